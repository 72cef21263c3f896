"""Topics as people read them. Files hold UTC; the setting `time_display` decides what is shown."""

import re
from datetime import UTC, datetime, tzinfo

from gitmem.files import markdown, marker, topic, when
from gitmem.files.topic import Entry
from gitmem.memory import topics
from gitmem.memory.memory import Memory


def _zone(memory: Memory) -> tzinfo | None:
    return memory.zone if memory.settings["time_display"] == "local" else UTC


def time(memory: Memory, moment: datetime) -> str:
    return f"{moment.astimezone(_zone(memory)):%Y-%m-%d %H:%M %Z}"


def line(memory: Memory, entry: Entry) -> str:
    parts = (
        f"- **{_restamped(memory, entry.stamp)}**",
        entry.type and f"[{entry.type}]",
        topic.indented(entry.text),
        entry.actor and f"({entry.actor})",
    )
    return " ".join(filter(None, parts))


def whole(memory: Memory, found: topics.Topic) -> str:
    """The file with all that people added, and each entry's writer in place of its marker."""
    edits = [(entry.line, entry.end, line(memory, entry)) for entry in found.entries]
    text = markdown.splice(found.text, edits)
    top = topic.header(text)
    return marker.PATTERN.sub("", _restamped(memory, top) + text[len(top) :]).strip()


def _restamped(memory: Memory, text: str) -> str:
    def shown(stamp: re.Match[str]) -> str:
        moment = topic.read_time(stamp[0])
        return time(memory, moment) if moment else stamp[0]

    return topic.STAMP.sub(shown, text)


def filtered(
    memory: Memory, entries: list[Entry], type: str = "", since: str = "", until: str = ""
) -> list[Entry]:
    """Days are those of the times that are shown."""
    zone = _zone(memory)
    if type:
        type = topics.checked_type(type, *{entry.type for entry in entries})
        entries = [entry for entry in entries if entry.type == type]
    if since:
        first = when.parse(since, zone)
        entries = [entry for entry in entries if _moment(entry, zone) >= first]
    if until:
        last = when.parse(until, zone, end_of_day=True)
        entries = [entry for entry in entries if _moment(entry, zone) <= last]
    return entries


def _moment(entry: Entry, zone: tzinfo | None) -> datetime:
    """A time that does not say UTC is shown as it was written, and filtered so."""
    if "UTC" in entry.stamp:
        return entry.time
    return when.localise(entry.time.replace(tzinfo=None), zone)
