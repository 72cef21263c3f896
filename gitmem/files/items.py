"""Any memory file as a list of items: the unit of briefings, search, audit and privacy."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time, tzinfo

from gitmem.files import daily, layout, markdown, transcript
from gitmem.files.tasks import TaskFile
from gitmem.files.when import localise

_CLOCK = re.compile(r"(?<![\d:])([01]?\d|2[0-3]):([0-5]\d)(?!\d)")
_BOLD_DATE = re.compile(r"\*\*(\d{4}-\d\d-\d\d(?: \d\d:\d\d)?)( UTC)?")
_KIND_BY_FILE = {"long_term": "fact", "channel_context": "context", "transcript": "line"}


@dataclass(frozen=True, slots=True)
class Item:
    path: str
    line: int
    end: int
    # From gitmem: message, entry, pointer, quiet. From anybody: fact, context, task, note,
    # topic, summary, page, and line (of a transcript that another tool wrote).
    kind: str
    text: str
    time: datetime | None = None
    id: str = ""  # empty unless gitmem wrote it, or it is a task
    channel: str = ""
    project: str = ""
    speaker: str = ""
    heading: str = ""  # for a task, its status; for a message, its role
    above: str = field(default="", compare=False)  # outer headings, on the first item under them


def parse(path: str, text: str, zone: tzinfo | None) -> list[Item]:
    """In file order. Raises GitmemError for a task file that cannot be read."""
    kind = layout.kind_of(path)
    if kind == "tasks":
        return list(_tasks(path, text))
    day = layout.day_of(path) if kind in ("note", "transcript", "summary") else None
    own = list(_messages(path, text, day) if kind == "transcript" and day else _entries(path, text))
    lines = text.split("\n")
    items: list[Item] = []
    next_line = 1
    for item in [*own, None]:
        between = lines[next_line - 1 : item.line - 1 if item else None]
        if any(between):
            items += _blocks(path, _KIND_BY_FILE.get(kind, kind), between, next_line, day, zone)
        if item:
            items.append(item)
            next_line = item.end + 1
    return items


def _messages(path: str, text: str, day: date) -> Iterator[Item]:
    for message, line, end in transcript.messages(text, day):
        yield Item(
            path,
            line,
            end,
            "message",
            message.text,
            message.time,
            message.id,
            channel=message.channel,
            speaker=message.who,
            heading=message.role,
        )


def _entries(path: str, text: str) -> Iterator[Item]:
    for entry, line, end in daily.entries(text):
        body = f"{entry.text}\nRemarks: {entry.remarks}" if entry.remarks else entry.text
        yield Item(
            path, line, end, entry.kind, body, entry.time, entry.id, entry.channel, entry.project
        )


def _tasks(path: str, text: str) -> Iterator[Item]:
    position, line = 0, 1
    for task in TaskFile(text).tasks:
        for clue in (task.get("id"), task.title[:20]):
            if clue and (found := text.find(f'"{clue}', position)) >= 0:
                position, line = found, line + text.count("\n", position, found)
        note = task.get("note")
        yield Item(
            path,
            line,
            line,
            "task",
            f"{task.title} ({note})" if note else task.title,
            task.created,
            task.id,
            task.get("channel"),
            task.get("project"),
            heading=task.status,
        )


def _blocks(
    path: str, kind: str, lines: list[str], first: int, day: date | None, zone: tzinfo | None
) -> Iterator[Item]:
    """A heading counts as an item only where nothing stands under it to carry it."""
    midnight = localise(datetime.combine(day, time()), zone) if day else None
    found = list(markdown.blocks("\n".join(lines), first))
    when, above = midnight, ""
    for block, following in zip(found, [*found[1:], None], strict=False):
        if block.level:
            clock = _CLOCK.search(block.heading)
            when = midnight
            if midnight and clock:
                when = midnight.replace(hour=int(clock[1]), minute=int(clock[2]))
            if following and following.level > block.level:
                above = f"{above} {block.heading}".lstrip()
            if (following and not following.level) or block.level == 1 or not clock:
                continue
        text, fields = block.heading if block.level else block.content, block.fields
        yield Item(
            path,
            block.line,
            block.end,
            kind,
            text,
            _own_time(text, fields, zone) or when,
            fields.get("id", ""),
            fields.get("channel", ""),
            fields.get("project", ""),
            heading=block.heading,
            above=above,
        )
        above = ""


def _own_time(text: str, fields: dict[str, str], zone: tzinfo | None) -> datetime | None:
    stamp = fields.get("at")
    if not stamp and (bold := _BOLD_DATE.match(text)):
        stamp = bold[1] + ("Z" if bold[2] and ":" in bold[1] else "")
    try:
        return localise(datetime.fromisoformat(stamp), zone) if stamp else None
    except (ValueError, OverflowError):
        return None
