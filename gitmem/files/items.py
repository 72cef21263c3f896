"""Any memory file as a list of items: the unit of briefings, search, audit and privacy."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time, tzinfo
from itertools import zip_longest

from gitmem.files import daily, layout, markdown, transcript
from gitmem.files.tasks import TaskFile
from gitmem.files.when import localise, start_of

_CLOCK = re.compile(r"(?i)(?<![\d:])([01]?\d|2[0-3]):([0-5]\d)(?!\d)(?::\d\d)?\s?([ap]\.?m\b)?")
_BOLD_DATE = re.compile(r"(?i)\*\*(\d{4}-\d\d-\d\d)(?:[ T](\d\d?:\d\d)(?::\d\d)?( UTC|Z)?)?")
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
    own = _messages(path, text, day) if kind == "transcript" and day else _entries(path, text)
    kind = _KIND_BY_FILE.get(kind, kind)
    lines = text.split("\n")
    items: list[Item] = []
    done = 0
    for item in own:
        items += _blocks(path, kind, lines[done : item.line - 1], done + 1, day, zone)
        items.append(item)
        done = item.end
    items += _blocks(path, kind, lines[done:], done + 1, day, zone)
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
    if not any(lines):
        return
    found = list(markdown.blocks("\n".join(lines), first))
    when, above = start_of(day, zone) if day else None, ""
    for block, following in zip_longest(found, found[1:]):
        if block.level:
            clock = _clock(block.heading)
            if day:
                when = localise(datetime.combine(day, clock or time.min), zone)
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


def _clock(heading: str) -> time | None:
    if not (found := _CLOCK.search(heading)):
        return None
    hour, half = int(found[1]), found[3]
    if half and hour <= 12:
        hour = hour % 12 + (12 if half[0] in "pP" else 0)
    return time(hour, int(found[2]))


def _own_time(text: str, fields: dict[str, str], zone: tzinfo | None) -> datetime | None:
    stamp = fields.get("at")
    if not stamp and (bold := _BOLD_DATE.match(text)):
        day, clock, utc = bold.groups("")
        stamp = f"{day} {(clock or '0:00').zfill(5)}{'Z' if utc else ''}"
    try:
        return localise(datetime.fromisoformat(stamp), zone) if stamp else None
    except (ValueError, OverflowError):
        return None
