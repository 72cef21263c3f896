"""Keep working memory in step with what was said: contexts, tasks and topics."""

from contextlib import suppress
from datetime import datetime

from gitmem.capture import logbook, upkeep_tasks
from gitmem.capture.summary import BUILT_IN, Background, Summary
from gitmem.capture.windows import Conversation
from gitmem.errors import GitmemError
from gitmem.files import context, layout, markdown, marker
from gitmem.files.facts import gist
from gitmem.files.markdown import Block
from gitmem.files.text import one_line
from gitmem.memory import contexts, topic_edits, topics
from gitmem.memory.change import Change

_ITEM_CHARACTERS = 400


def background(change: Change, conversation: Conversation) -> Background:
    """A shared channel is sealed: it is shown its own log and context, and nothing else."""
    is_private = not conversation.shared
    path = layout.channel_context(conversation.channel)
    if is_private and change.memory.settings.is_on("active_context"):
        path = layout.ACTIVE_CONTEXT
    captured: list[Block] = []
    open_tasks = {}
    with suppress(GitmemError):  # `keep_up` reports it
        captured = _captured_from(conversation.channel, change.text(path) or "")
    if is_private:
        with suppress(GitmemError):
            open_tasks = upkeep_tasks.open_titles(change, conversation)
    return Background(
        earlier_entries=logbook.earlier_entries(change, conversation),
        in_progress=[b.content for b in captured if contexts.state_of(b) == "in-progress"],
        blocked=[b.content for b in captured if contexts.state_of(b) == "blocked"],
        open_tasks=open_tasks,
        topics=topics.for_filing(change.memory) if is_private else [],
    )


def keep_up(change: Change, conversation: Conversation, summary: Summary) -> list[str]:
    """Returns what could not be done. A file that cannot be edited never holds up a capture."""
    is_on, is_private = change.memory.settings.is_on, not conversation.shared
    # Such items would age out before the run ends. Only a model reads them meanwhile.
    is_history = summary.by == BUILT_IN and conversation.followed_for > contexts.ITEM_AGE
    layers = {
        _update_channel: is_on("channel_context") and not is_history,
        _update_active: is_on("active_context") and is_private and not is_history,
        upkeep_tasks.update: is_on("tasks") and is_private,
        _file_under_topic: is_private,
    }
    problems = []
    for update, is_wanted in layers.items():
        try:
            if is_wanted:
                update(change, conversation, summary)
        except GitmemError as error:
            problems.append(str(error))
    return problems


def _file_under_topic(change: Change, conversation: Conversation, summary: Summary) -> None:
    topic_edits.file_entry(
        change,
        summary.topic,
        summary.text,
        conversation.end,
        conversation.entry_id,
        channel=conversation.channel,
        project=conversation.project,
    )


def _update_active(change: Change, conversation: Conversation, summary: Summary) -> None:
    old = change.text(layout.ACTIVE_CONTEXT) or context.EMPTY_ACTIVE
    sections = {
        context.IN_PROGRESS: summary.in_progress,
        context.BLOCKED: summary.blocked,
        context.COMPLETED: summary.completed,
    }
    if (new := _updated(change, old, conversation, sections)) != old:
        change.replace(layout.ACTIVE_CONTEXT, new)


def _update_channel(change: Change, conversation: Conversation, summary: Summary) -> None:
    path = layout.channel_context(conversation.channel)
    old = change.text(path) or context.empty_for_channel(conversation.channel)
    current = summary.in_progress
    is_unchanged = current is None and summary.by != BUILT_IN
    if not (current or (is_unchanged and _captured_from(conversation.channel, old))):
        current = [summary.text.rpartition("\n")[2].removeprefix("- ")]  # where it stopped
    sections = {
        context.TOPICS: current,
        context.UNRESOLVED: summary.blocked,
        context.DECISIONS: summary.decisions,
    }
    if (new := _updated(change, old, conversation, sections)) != old:
        change.replace(path, context.stamped(new, _latest(change, old, conversation)))


def _updated(
    change: Change, text: str, conversation: Conversation, sections: dict[str, list[str] | None]
) -> str:
    """Open items replace the channel's earlier ones, unless those are newer. Finished ones add."""
    captured = _captured_from(conversation.channel, text)
    now = _latest(change, text, conversation)
    times = filter(None, map(context.written_at, captured))
    is_late = any(conversation.end < time <= now for time in times)
    others = {gist(block.content) for block in context.bullets(text) if block not in captured}
    outdated, fresh = [], []
    for section, items in sections.items():
        replaces = section not in contexts.SECTIONS["completed"]
        if items is None or (replaces and is_late):
            continue
        cleaned = (one_line(change.memory.redact(item), _ITEM_CHARACTERS) for item in items)
        by_gist = {gist(item): item for item in cleaned if item}
        for block in captured:
            if markdown.same_heading(block.heading, section):
                if is_late:
                    by_gist.pop(gist(block.content), None)
                elif replaces or gist(block.content) in by_gist:
                    outdated.append(block)
        new = [item for key, item in by_gist.items() if key not in others]
        if lines := [_bullet(item, section, n, conversation) for n, item in enumerate(new)]:
            fresh.append((section, "\n".join(lines)))
    text = markdown.remove(text, outdated)
    for section, bullets in reversed(fresh):
        text = markdown.add(text, section, bullets, first=not is_late)
    return contexts.without_aged(text, now)


def _latest(change: Change, text: str, conversation: Conversation) -> datetime:
    """Age counts from the newest that was captured, so a backfill brings no stale items.

    A message that is dated in the future does not make the others old.
    """
    times = (context.written_at(b) for b in context.bullets(text) if "entry" in b.fields)
    return min(max([conversation.end, *filter(None, times)]), change.memory.now())


def _bullet(text: str, section: str, number: int, conversation: Conversation) -> str:
    id_ = marker.new_id(conversation.entry_id, section, str(number))
    return markdown.bullet(
        text,
        id=id_,
        at=conversation.end.isoformat(timespec="seconds"),
        channel=conversation.channel,
        project=conversation.project,
        entry=conversation.entry_id,
        sum=markdown.checksum(id_, text),
    )


def _captured_from(channel: str, text: str) -> list[Block]:
    return [
        block
        for block in context.bullets(text)
        if "entry" in block.fields and block.fields.get("channel") == channel and block.is_unedited
    ]
