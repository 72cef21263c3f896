"""A topic in dia-log's form: a title, date lines, a Summary and a Timeline.

An entry is an unindented bullet that starts with a bold date, under `## Timeline` and outside code
fences. gitmem's own end their first line with a marker, so no two are the same line.
"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from gitmem.files import markdown, marker
from gitmem.files.text import printable, words

TYPES = ("log", "dialogue", "monologue")
STARTED, UPDATED, REMINDER = "Started", "Last updated", "Reminder"
STAMP = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d UTC")

_TIME = r"[12]\d{3}-\d\d-\d\d(?:[ T]\d\d?:\d\d)?"
_ENTRY = re.compile(rf"[-*+] +\*\*({_TIME}[^*\n]*)\*\*:?[ \t]*(?:\[([\w -]{{1,30}})\](?!\())?")
_LANDMARK = re.compile(r"\n(?:(#{1,2}[^\S\n].*)| {0,3}(`{3,}(?!.*`)|~{3,}))")
# What could pass for structure, and the empty line, which would end an entry.
_STRUCTURE = r"\\*(?:#{1,6}(?:\s|$)|[-*+] +\*\*\d|```|~~~|[-=*_]+$|$)"
_EXAMPLE = re.compile(r"(?m)^[-*+] +\*\*(?:YYYY|[{\[<$]).*\n?")


class Entry(NamedTuple):
    time: datetime
    type: str  # empty if it has none
    text: str
    line: int
    end: int
    stamp: str  # the bold part as written, which may lack the hour or name another zone
    actor: str
    id: str


class Section(NamedTuple):
    """Offsets of what stands between a heading's line and the next heading of level 1 or 2."""

    heading: str
    start: int
    end: int


def stamp(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def read_time(text: str) -> datetime | None:
    """The first date in the text. A topic's times are in UTC."""
    if not (found := re.search(_TIME, text)):
        return None
    year, month, day, hour, minute = [*map(int, re.findall(r"\d+", found[0])), 0, 0][:5]
    try:
        return datetime(year, month, day, hour, minute, tzinfo=UTC)
    except ValueError:
        return None


def render(time: datetime, type: str, text: str, **fields: str) -> str:
    return hanging(f"- **{stamp(time)}** [{type}] ", text, **fields)


def hanging(lead: str, text: str, **fields: str) -> str:
    """One block, whatever the text holds, with a marker on its first line."""
    first, newline, rest = indented(marker.escape(printable(text))).partition("\n")
    return f"{lead}{first} {marker.render(**fields)}{newline}{rest}"


def indented(text: str) -> str:
    lines = (line.rstrip() for line in text.strip().split("\n"))
    return "\n  ".join(re.sub(rf"^([ \t]*)(?={_STRUCTURE})", r"\1\\", line) for line in lines)


def with_blank_line(text: str) -> str:
    """So that what follows is a block of its own."""
    return text if not text or text.endswith("\n\n") else text.removesuffix("\n") + "\n\n"


def unhang(text: str) -> str:
    text = text.strip().replace("\n  ", "\n")
    return marker.unescape(re.sub(rf"(?m)^([ \t]*)\\(?={_STRUCTURE})", r"\1", text))


def sections(text: str, named: str = "") -> list[Section]:
    """Looks only at headings and fences, so that a long timeline costs next to nothing."""
    padded = "\n" + text
    headings = []
    unclosed = set()  # so that the rest is searched once for each kind of fence
    position = 0
    while found := _LANDMARK.search(padded, position):
        position = found.end()
        if found[1]:
            headings.append(found)
        elif found[2] not in unclosed and not _hangs(padded, found.start() + 1):
            closing = re.compile(rf"\n {{0,3}}{found[2]}+[ \t]*(?=\n|\Z)").search(padded, position)
            if closing:
                position = closing.end()
            else:
                unclosed.add(found[2])
    ends = [*(heading.start() for heading in headings[1:]), len(text)]
    return [
        Section(heading[1], min(heading.end(), len(text)), end)
        for heading, end in zip(headings, ends, strict=False)
        if not named or words(heading[1]) == [named]
    ]


def _hangs(text: str, start: int) -> bool:
    """Whether the line at `start` is an indented part of the block above it."""
    above = text[text.rfind("\n", 0, start - 1) + 1 : start].strip()
    return text[start] == " " and bool(above) and not above.startswith("#")


def entries(text: str) -> Iterator[Entry]:
    """In file order."""
    line, counted = 1, 0
    for _, start, end in sections(text, "timeline"):
        line, counted = line + text.count("\n", counted, start), start
        for block in markdown.blocks(text[start:end], line):
            if (found := _ENTRY.match(block.text)) and (time := read_time(found[1])):
                yield Entry(
                    time,
                    (found[2] or "").lower(),
                    unhang(block.text[found.end() :]),
                    block.line,
                    block.end,
                    found[1],
                    actor=block.fields.get("actor", ""),
                    id=block.fields.get("id", ""),
                )


def add(text: str, entry: str) -> str:
    """Put a rendered entry last in the timeline, above any footer that a rule sets off."""
    timelines = sections(text, "timeline")
    if not timelines:
        return f"{with_blank_line(text)}## Timeline\n{entry}\n"
    _, start, end = timelines[-1]
    rule = text.rfind("\n---", start - 1, end)
    if rule >= 0 and not re.search(r"\n(?:[-*+] +\*\*\d|```|~~~|#)", text[rule:end]):
        end = rule
    while text[end - 1].isspace():
        end -= 1
    end = text.find("\n", end)
    return f"{text}\n{entry}\n" if end < 0 else f"{text[:end]}\n{entry}{text[end:]}"


def header(text: str) -> str:
    """What stands above the first section."""
    found = re.search(r"(?m)^(?:##|```|~~~|[-*+] +\*\*\d)", text)
    return text[: found.start()] if found else text


def title(text: str) -> str:
    found = re.search(r"(?im)^# +Topic: *(.*\S)", header(text))
    return found[1] if found else ""


def with_title(text: str, name: str) -> str:
    """A page with a title of another form keeps it."""
    top = header(text)
    renamed = re.sub(r"(?im)^(# +Topic:).*", lambda old: f"{old[1]} {name}", top, count=1)
    return renamed + text[len(top) :]


def _field(label: str) -> re.Pattern[str]:
    return re.compile(rf"(?im)^[*_]+{label}[*_]*:(.*)\n?")


def fields(text: str, label: str) -> list[str]:
    """The values of the header's lines `*label: value*`. A merge can leave several."""
    return [value.strip("*_ ") for value in _field(label).findall(header(text))]


def with_field(text: str, label: str, value: str | None) -> str:
    """Set a header line, or with None remove it. A new one goes below the others."""
    top = header(text)
    line = "" if value is None else f"*{label}: {value}*\n"
    if old := _field(label).search(top):
        below = _field(label).sub("", top[old.end() :])
        return top[: old.start()] + line + below + text[len(top) :]
    dates = list(_field(f"(?:{STARTED}|{UPDATED})").finditer(top))
    above = dates[-1] if dates else re.search(r"(?m)^# .*\n?", top)
    at = above.end() if above else len(top)
    gap = "\n" if line and at and text[at - 1] != "\n" else ""
    return text[:at] + gap + line + text[at:]


def last_updated(text: str) -> datetime | None:
    return max(filter(None, map(read_time, fields(text, UPDATED))), default=None)


def stamped(text: str, time: datetime) -> str:
    """`Last updated` never goes back, and a free-form page does not get one."""
    if not (title(text) or fields(text, STARTED) or fields(text, UPDATED)):
        return text
    return with_field(text, UPDATED, stamp(max(time, last_updated(text) or time)))


def from_template(template: str, name: str, time: datetime) -> str:
    """The title and date lines are set whatever stands in them, and example entries go."""
    text = _EXAMPLE.sub("", template)
    for placeholder, value in (
        (r"topic(?:[ _]name)?|name|title", name),
        (r"date(?:time)?|timestamp", stamp(time)),
    ):
        pattern = rf"(?i)\{{\{{ *(?:{placeholder}) *\}}\}}|\$?\{{(?:{placeholder})\}}"
        text = value.join(re.split(pattern, text))
    if not re.search(r"(?m)^# ", header(text)):
        text = f"# Topic:\n{text}"
    text = with_field(with_title(text, name), STARTED, stamp(time))
    return with_field(text, UPDATED, stamp(time))


def settled(text: str) -> str:
    """After a merge, one of each header line: the earliest start, and the latest of the others."""
    for label, pick in ((STARTED, min), (UPDATED, max), (REMINDER, max)):
        if len(values := fields(text, label)) > 1:
            text = with_field(text, label, pick(values, key=STAMP.findall))
    return text
