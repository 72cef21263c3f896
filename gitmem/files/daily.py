"""The daily log and a shared channel's log, in the Captain's Log form."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import lru_cache
from typing import NamedTuple

from gitmem.files import marker, when
from gitmem.files.text import printable

_REMARKS = "**Remarks:** "
_STRUCTURE = r"\\*(?: {0,3}#{1,2}\s| {0,3}(?:-{3,}|={3,})\s*$|\*\*Remarks:\*\*)"
_REFERENCE = re.compile(rf"(?:\[[\w ]+\]\(\S+\))?{marker.PATTERN.pattern}")
_HEADING = re.compile(r"## (?:\d{4}-\d\d-\d\d )?\d\d:\d\d\b")
_CAPTAINS_HEADING = r"## ((?:[01][0-9]|2[0-3]):[0-5][0-9]) EST *"


@dataclass(frozen=True)
class Entry:
    id: str
    time: datetime
    text: str
    remarks: str = ""
    channel: str = ""
    project: str = ""
    kind: str = "entry"  # or note, quiet, or pointer (to the entry of that id in a channel's log)
    link: str = ""


class Placed(NamedTuple):
    """An entry with its first and last line, counted from 1."""

    entry: Entry
    line: int
    end: int


def title(day: date) -> str:
    return f"# Captain's Log — {day}\n"


def render(entry: Entry, dated: bool = False) -> str:
    """The text to append, which starts with a blank line."""
    clock = f"{entry.time:%Y-%m-%d %H:%M}" if dated else f"{entry.time:%H:%M}"
    reference = marker.render(
        id=entry.id,
        at=entry.time.isoformat(timespec="seconds"),
        kind="" if entry.kind == "entry" else entry.kind,
        channel=entry.channel,
        project=entry.project,
    )
    paragraphs = [
        f"## {clock} {entry.time.tzname()}\n{_escape(entry.text)}",
        _REMARKS + _escape(entry.remarks) if entry.remarks else "",
        f"{entry.link} {reference}".lstrip(),
        "---",
    ]
    return "\n" + "\n\n".join(filter(None, paragraphs)) + "\n"


def _escape(text: str) -> str:
    text = marker.escape(printable(text).strip())
    return re.sub(f"(?m)^(?={_STRUCTURE})", r"\\", text)


def _unescape(text: str) -> str:
    return marker.unescape(re.sub(rf"(?m)^\\(?={_STRUCTURE})", "", text.strip()))


def entries(text: str) -> Iterator[Placed]:
    """gitmem's own entries, in file order. All other lines belong to somebody else."""
    if "<!-- gitmem" not in text:
        return
    lines = text.split("\n")
    start = None
    for at, line in enumerate(lines):
        if line.startswith("## ") and _HEADING.match(line):
            start = at
        elif start is not None and "<!-- gitmem" in line and _REFERENCE.fullmatch(line.strip()):
            if entry := _entry("\n".join(lines[start + 1 : at]), line):
                closed = lines[at + 1 : at + 3] == ["", "---"]
                yield Placed(entry, start + 1, at + (3 if closed else 1))
            start = None


@lru_cache(maxsize=64)  # a capture reads the latest entries again for each window
def _entry(body: str, reference: str) -> Entry | None:
    link, fields = marker.split(reference.strip())
    moment = when.stored(fields.get("at", ""))
    if "id" not in fields or not moment:
        return None
    text, _, remarks = body.partition("\n" + _REMARKS)
    return Entry(
        id=fields["id"],
        time=moment,
        text=_unescape(text),
        remarks=_unescape(remarks),
        channel=fields.get("channel", ""),
        project=fields.get("project", ""),
        kind=fields.get("kind", "entry"),
        link=link,
    )


def captains_log_times(text: str) -> list[time]:
    """When Captain's Logs wrote its entries. It labels every zone EST."""
    if " EST" not in text:
        return []
    ours = {placed.line for placed in entries(text)}
    return [
        time.fromisoformat(heading[1])
        for number, line in enumerate(text.split("\n"), 1)
        if (heading := re.fullmatch(_CAPTAINS_HEADING, line)) and number not in ours
    ]
