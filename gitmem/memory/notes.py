"""`note` and `remember`: one line or paragraph, one commit."""

import os
from collections import Counter
from typing import NamedTuple

from gitmem.errors import GitmemError, UsageError
from gitmem.files import daily, facts, layout, markdown, marker
from gitmem.files.daily import Entry
from gitmem.files.facts import Fact
from gitmem.files.text import one_line
from gitmem.memory.audience import Audience
from gitmem.memory.change import Change
from gitmem.memory.memory import Memory
from gitmem.memory.write import write

_LONGEST_FACT = 2_000
_LONGEST_RECURRING_NOTE = 200


class Written(NamedTuple):
    path: str
    id: str
    text: str
    is_new: bool = True
    warning: str = ""


def random_id() -> str:
    return os.urandom(6).hex()


def note(memory: Memory, audience: Audience, text: str) -> Written:
    """Append to today's log or, from a shared channel, to that channel's own."""
    text = markdown.without_echoes(memory.redact(text))
    if not text:
        raise GitmemError("This only repeats what memory said. Send what is new.")

    def edit(change: Change) -> Written:
        now = memory.now()
        path, title = layout.daily_log(now.date()), daily.title(now.date())
        if audience.shared:
            path = layout.channel_log(audience.channel, now.date())
            title = f"# {marker.escape(audience.channel)} — {now:%Y-%m}\n"
        new = _without_resent(text, change.text(path) or "")
        if not new:
            raise GitmemError(f"All of this is in {path} already. Send only what is new.")
        entry = Entry(random_id(), now, new, "", audience.channel, audience.project, "note")
        change.append(path, daily.render(entry, dated=audience.shared), title)
        subject = "Note in a shared channel" if audience.shared else f"Note: {one_line(new, 66)}"
        change.commit("note", subject, channels=[audience.channel])
        warning = "" if new == text else f"Left out the lines that {path} has already."
        return Written(path, entry.id, new, warning=warning)

    return write(memory, edit)


def _without_resent(text: str, log: str) -> str:
    """Agents resend a whole file to add to it. A short event may really happen again."""
    sent, held = _lines(text), Counter(_lines(log))
    has_title = len(sent) > 1 and sent[0].startswith("# ")
    opens_like_the_log = has_title and all(line in held for line in sent[1:3])
    wholes = [log, *(placed.entry.text for placed in daily.entries(log))]
    if not has_title:
        wholes = [whole for whole in wholes if len(whole) > _LONGEST_RECURRING_NOTE]
    if not (opens_like_the_log or _includes_one(set(sent), wholes)):
        return text
    held[sent[0]] |= has_title
    new: list[str] = []
    for line in text.split("\n"):
        if held[plain := _plain(line)]:
            held[plain] -= 1
        elif plain or (new and new[-1].strip()):
            new.append(line)
    return "\n".join(new).strip()


def _includes_one(sent: set[str], wholes: list[str]) -> bool:
    bodies = ({line for line in _lines(whole) if not line.startswith("# ")} for whole in wholes)
    return any(body and body <= sent for body in bodies)


def _lines(text: str) -> list[str]:
    return list(filter(None, map(_plain, text.split("\n"))))


def _plain(line: str) -> str:
    return marker.unescape(line).strip().lstrip("\\")


def remember(
    memory: Memory, audience: Audience, text: str, section: str = "", pin: bool = False
) -> Written:
    """Add a long-term fact, unless it is there already."""
    audience.require_private("write long-term memory")
    text = one_line(memory.redact(text)).removeprefix("- ")
    if len(text) > _LONGEST_FACT:
        raise UsageError(f"A fact has at most {_LONGEST_FACT:,} characters. Try: gitmem note")
    path = memory.long_term_file

    def edit(change: Change) -> Written:
        for place, fact in long_term_facts(change):
            is_same = fact.holds_in(audience.project) and facts.gist(fact.text) == facts.gist(text)
            if is_same and (fact.is_pinned or not pin) and not fact.is_distilled:
                return Written(place, fact.id, fact.text, is_new=False)
        id_ = random_id()
        said = f"{facts.PIN} {text}" if pin else text
        line = facts.render(said, id_, memory.now(), audience.channel, audience.project)
        heading = facts.heading(section, "" if section else audience.project)
        new = markdown.add(_without_copies(change, text, audience.project), heading, line)
        change.replace(path, new)
        change.commit("remember", f"Remember: {one_line(text, 62)}", channels=[audience.channel])
        return Written(path, id_, text, warning=over_budget(memory, new))

    return write(memory, edit)


def _without_copies(change: Change, text: str, project: str) -> str:
    """A distilled line can be pruned, so it gives way to the same fact remembered on purpose."""
    old = change.text(change.memory.long_term_file) or facts.TITLE
    copies = (
        fact.block
        for fact in facts.parse(old)
        if fact.is_distilled
        and (fact.project, facts.gist(fact.text)) == (project, facts.gist(text))
    )
    return markdown.remove(old, copies)


def long_term_facts(change: Change) -> list[tuple[str, Fact]]:
    """With the file of each. In an OpenClaw workspace, MEMORY.md counts beside gitmem's own."""
    return [
        (path, fact)
        for path in layout.LONG_TERM_FILES
        if path == change.memory.long_term_file or _is_listed(change.memory, path)
        for fact in facts.parse(change.text(path) or "")
    ]


def _is_listed(memory: Memory, path: str) -> bool:
    """By its exact name: on macOS, memory.md would also open MEMORY.md."""
    file = memory.root / path
    return file.is_file() and not file.is_symlink() and file.name in os.listdir(file.parent)


def over_budget(memory: Memory, text: str) -> str:
    budget = memory.settings.number("long_term_budget")
    if len(text) <= budget:
        return ""
    return (
        f"{memory.long_term_file} has {len(text):,} characters, over its budget of {budget:,}, "
        "and an agent may load only a part of it. Shorten it, or run: gitmem distill"
    )
