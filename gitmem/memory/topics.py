"""Find and read topics, now or at a past commit. They are for private audiences only."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import NamedTuple

from gitmem.errors import GitmemError, UsageError
from gitmem.files import topic, topic_names, topic_reminder, topic_summary
from gitmem.files.text import decode, printable
from gitmem.files.topic import Entry
from gitmem.files.topic_names import key, name_of
from gitmem.memory.health import Check
from gitmem.memory.memory import Memory
from gitmem.memory.read import View

_END_BYTES = 4096


class Glance(NamedTuple):
    """What the two ends of a topic's file tell."""

    name: str
    path: str
    latest: Entry | None  # its line numbers are not those of the file
    updated: datetime | None
    reminder: str
    due: date | None


class Row(NamedTuple):
    name: str
    entries: int
    updated: datetime | None
    reminder: str
    due: date | None
    path: str


class Topic(NamedTuple):
    name: str
    path: str
    summary: str
    entries: list[Entry]  # oldest first
    text: str


def paths(view: View) -> list[str]:
    if view.audience.shared:
        return []
    memory = view.memory
    if view.commit:
        found = list(memory.git.files(view.commit, *topic_names.FOLDERS))
    else:
        found = [
            file.relative_to(memory.root).as_posix()
            for folder in topic_names.FOLDERS
            for file in (memory.root / folder).rglob("*.[mM][dD]")
            if file.is_file() and os.path.realpath(file) == str(file)
        ]
    return sorted(filter(topic_names.is_topic, found), key=lambda path: (key(name_of(path)), path))


def names(view: View) -> list[str]:
    """Opens no file."""
    return [view.memory.redact(printable(name_of(path))) for path in paths(view)]


def for_filing(memory: Memory) -> list[str]:
    """The names that a model may file under, latest last. Free-form pages are left out."""
    known = glances(View(memory)) if memory.settings.model_name else []
    return [seen.name for seen in reversed(known) if seen.updated]


def find(view: View, name: str) -> str | None:
    """A topic's path, by its file's name or else by its title."""
    known, wanted = paths(view), key(name)
    if alike := [path for path in known if key(name_of(path)) == wanted]:
        return next((path for path in alike if name_of(path) == name), alike[0])
    titled = (path for path in known if wanted and key(topic.title(_ends(view, path))) == wanted)
    return next(titled, None)


def require(view: View, name: str) -> str:
    view.audience.require_private("use topics")
    if path := find(view, name):
        return path
    hint = topic_names.suggestion(name, names(view))
    raise GitmemError(f'There is no topic "{name}".{hint} See: gitmem topic list')


def read(view: View, name: str) -> Topic:
    path = require(view, name)
    text = view.text(path)
    if text is None:
        raise GitmemError(view.problems[-1] if view.problems else f"{path} is gone.")
    entries = sorted(topic.entries(text), key=lambda entry: entry.time)
    return Topic(_name(view, path, text), path, topic_summary.read(text), entries, text)


def checked_type(typed: str, *others: str) -> str:
    known = [*topic.TYPES, *filter(None, others)]
    if (type := typed.strip().strip("[]").lower()) in known:
        return type
    raise UsageError(
        f'There is no entry type "{typed}".{topic_names.suggestion(typed, known)} '
        "Use log, dialogue or monologue, and put text of several words in quotes."
    )


def listing(view: View) -> list[Row]:
    view.audience.require_private("use topics")
    return [
        Row(
            name=seen.name,
            entries=sum(1 for _ in topic.entries(_whole(view, seen.path))),
            updated=seen.updated,
            reminder=seen.reminder,
            due=seen.due,
            path=view.memory.redact(seen.path),
        )
        for seen in glances(view)
    ]


def glances(view: View) -> list[Glance]:
    """Every topic, the one updated last first. The cost does not depend on their length."""
    found = [glance(view, path) for path in paths(view)]
    return sorted(found, key=lambda seen: -seen.updated.timestamp() if seen.updated else 0)


def due(view: View, known: list[Glance] | None = None) -> list[Glance]:
    """`known` saves a second look for whoever has called `glances`."""
    known = glances(view) if known is None else known
    return [seen for seen in known if seen.due and seen.due <= view.time().date()]


def health(memory: Memory) -> Iterator[Check]:
    for seen in due(View(memory)):
        text = f"{seen.name} has been due for an entry since {seen.due} ({seen.reminder})."
        yield Check("Topics", text, "warning")


def glance(view: View, path: str) -> Glance:
    text = _ends(view, path)
    horizon = view.memory.now() + timedelta(days=1)  # a plan dated ahead satisfies no reminder
    past = [entry for entry in topic.entries(text) if entry.time < horizon]
    latest = max(reversed(past), key=lambda entry: entry.time, default=None)
    if latest:
        redact = view.memory.redact
        latest = latest._replace(
            text=redact(latest.text), stamp=redact(latest.stamp), actor=redact(latest.actor)
        )
    updated = max(filter(None, (topic.last_updated(text), latest and latest.time)), default=None)
    reminder = topic_reminder.read(text)
    return Glance(
        _name(view, path, text),
        path,
        latest,
        updated,
        reminder=reminder.frequency if reminder else "",
        due=reminder.due_on(updated, view.memory.zone) if reminder else None,
    )


def _name(view: View, path: str, text: str) -> str:
    """The title, where that is only another spelling of the file's name."""
    title, name = topic.title(text), name_of(path)
    return view.memory.redact(printable(title if key(title) == key(name) else name))


def _ends(view: View, path: str) -> str:
    """A long topic without the middle of its timeline. Like `_whole`, it is not redacted."""
    head, tail = b"", b""
    if view.commit:
        data = view.memory.git.blob(view.commit, path) or b""
        head, tail = data[: 4 * _END_BYTES], data[-_END_BYTES:]
    else:
        with suppress(OSError), view.memory.path(path).open("rb") as file:
            head = file.read(4 * _END_BYTES)
            file.seek(max(file.seek(0, os.SEEK_END) - _END_BYTES, 0))
            tail = file.read()
    text = decode(head)
    if len(head) < 4 * _END_BYTES:
        return printable(text)
    timelines, first_entry = topic.sections(text, "timeline"), tail.find(b"\n- **")
    if timelines and first_entry >= 0:
        return printable(text[: timelines[0].start] + decode(tail[first_entry:]))
    return printable(_whole(view, path))


def _whole(view: View, path: str) -> str:
    memory = view.memory
    with suppress(GitmemError, PermissionError):  # status names such files
        data = memory.git.blob(view.commit, path) if view.commit else memory.read(path)
        return decode(data or b"")
    return ""
