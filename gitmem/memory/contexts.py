"""`context`: what is in progress, blocked and completed, overall or in one channel."""

import re
from datetime import datetime, timedelta

from gitmem.errors import GitmemError, UsageError
from gitmem.files import context, layout, markdown, marker
from gitmem.files.facts import gist
from gitmem.files.items import Item
from gitmem.files.markdown import Block
from gitmem.files.text import one_line
from gitmem.memory.audience import Audience
from gitmem.memory.change import Change
from gitmem.memory.memory import Memory
from gitmem.memory.notes import Written, random_id
from gitmem.memory.read import View
from gitmem.memory.write import write

# Each state's section in the active context, and in a channel's.
SECTIONS = {
    "in-progress": (context.IN_PROGRESS, context.TOPICS),
    "blocked": (context.BLOCKED, context.UNRESOLVED),
    "completed": (context.COMPLETED, context.DECISIONS),
}
_OTHER_NAMES = {"start": "in-progress", "block": "blocked", "done": "completed"}
_LONGEST_ITEM = 1_000
_MOST_ITEMS = 15  # in one section, of those that age
ITEM_AGE = timedelta(days=14)
_COMPLETED_AGE = timedelta(days=3)


def path_for(audience: Audience) -> str:
    return layout.channel_context(audience.channel) if audience.channel else layout.ACTIVE_CONTEXT


def state_of(block: Block) -> str:
    """Empty in a section that somebody added."""
    for state, names in SECTIONS.items():
        if any(markdown.same_heading(block.heading, name) for name in names):
            return state
    return ""


def shown(view: View) -> list[Item]:
    project = view.audience.project
    return [
        item
        for item in view.items(path_for(view.audience))
        if (not project or item.project in ("", project)) and not context.FOOTER.match(item.text)
    ]


def state_named(state: str) -> str:
    state = re.sub(r"[ _]", "-", state.lower())
    state = _OTHER_NAMES.get(state, state)
    if state not in SECTIONS:
        raise UsageError(f'The state is "{state}", but must be one of {", ".join(SECTIONS)}.')
    return state


def move(memory: Memory, audience: Audience, state: str, text: str) -> Written:
    """Move the item that `text` names (by id, or by its words or a run of them), or add it."""
    state = state_named(state)
    text = one_line(memory.redact(text)).removeprefix("- ")
    if len(text) > _LONGEST_ITEM:
        raise UsageError(f"An item has at most {_LONGEST_ITEM:,} characters. Try: gitmem note")
    path, section = path_for(audience), SECTIONS[state][bool(audience.channel)]

    def edit(change: Change) -> Written:
        now = memory.now()
        empty = context.empty_for_channel(audience.channel) if audience.channel else None
        old = change.text(path) or empty or context.EMPTY_ACTIVE
        item = _named(_movable(old, audience), text)
        if item and markdown.same_heading(item.heading, section):
            return Written(path, item.fields.get("id", ""), item.content, is_new=False)
        fields = {"id": random_id(), "at": "", "channel": audience.channel}
        fields |= item.fields if item else {"project": audience.project}
        said = item.content if item else text
        # Without `entry` it is no longer capture's to replace.
        fields |= {"at": now.isoformat(timespec="seconds"), "entry": ""}
        fields["sum"] = markdown.checksum(fields["id"], said)
        first, *rest = (item.text if item else f"- {marker.escape(text)}").split("\n")
        line = "\n".join([f"{first} {marker.render(**fields)}", *map(_indented, rest)])
        new = markdown.add(markdown.remove(old, [item] if item else []), section, line, first=True)
        change.replace(path, context.stamped(without_aged(new, now), now))
        what = "an item in a shared channel" if audience.shared else one_line(said, 56)
        change.commit("context", f"Mark {state}: {what}", channels=[audience.channel])
        return Written(path, fields["id"], said)

    return write(memory, edit)


def _indented(line: str) -> str:
    return line if line[0].isspace() else f"  {line}"


def _movable(text: str, audience: Audience) -> list[Block]:
    return [
        block
        for block in context.bullets(text)
        if state_of(block)
        and audience.may_see_in(path_for(audience), block.fields.get("channel", ""))
        and (not audience.project or block.fields.get("project", "") in ("", audience.project))
    ]


def _named(items: list[Block], text: str) -> Block | None:
    wanted = gist(text)
    for item in items:
        if item.fields.get("id") == text or gist(item.content) == wanted:
            return item
    found = [
        item for item in items if f" {' '.join(wanted)} " in f" {' '.join(gist(item.content))} "
    ]
    if len(found) > 1:
        names = "; ".join(one_line(item.content, 60) for item in found)
        raise GitmemError(f'"{text}" is ambiguous: it is in {names}. Give more of its words.')
    return found[0] if found else None


def without_aged(text: str, now: datetime) -> str:
    """Captured and completed items age out. What people wrote or left open stays."""
    dated = [
        (time, block)
        for block in context.bullets(text)
        if (time := context.written_at(block))
        and ("entry" in block.fields or state_of(block) == "completed")
        and block.is_unedited
    ]
    seen: dict[str, int] = {}
    aged = []
    for time, block in sorted(dated, key=lambda pair: pair[0], reverse=True):
        seen[block.heading] = seen.get(block.heading, 0) + 1
        limit = _COMPLETED_AGE if block.heading == context.COMPLETED else ITEM_AGE
        if seen[block.heading] > _MOST_ITEMS or now - time > limit:
            aged.append(block)
    return markdown.remove(text, aged)
