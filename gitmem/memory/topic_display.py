"""Topics as people read them. Files hold UTC; the setting `time_display` decides what is shown."""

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
    stamp = time(memory, entry.time) if entry.has_clock else entry.time.date()
    text = topic.indented(entry.text)
    parts = (f"- **{stamp}**", entry.type and f"[{entry.type}]", text)
    return " ".join(filter(None, (*parts, entry.actor and f"({entry.actor})")))


def whole(memory: Memory, found: topics.Topic) -> str:
    """The file with all that people added, and each entry's writer in place of its marker."""
    edits = [(entry.line, entry.end, line(memory, entry)) for entry in found.entries]
    text = markdown.splice(found.text, edits)
    top = topic.header(text)
    shown = topic.STAMP.sub(lambda stamp: _restamped(memory, stamp[0]), top)
    return marker.PATTERN.sub("", shown + text[len(top) :]).strip()


def _restamped(memory: Memory, stamp: str) -> str:
    moment = topic.read_time(stamp)
    return time(memory, moment) if moment else stamp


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
    return entry.time if entry.has_clock else when.start_of(entry.time.date(), zone)
