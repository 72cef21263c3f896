"""Markdown as blocks with line numbers, and the smallest edits to it.

Parsers such as mistune report no positions and cannot write a file back unchanged.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from gitmem.files import marker
from gitmem.files.text import one_line

_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_BULLET = re.compile(r"(?:[-*+]|\d{1,3}[.)])\s")
_FENCE = re.compile(r" {0,3}(`{3,}+(?!.*`)|~{3,})")
_NO_CONTENT = re.compile(r"\s*+(?:[-*_]{3,}|<!--(?:(?!-->).)*-->)?\s*")
# Regions that repeat what memory already holds.
_ECHO_START = re.compile(r"<!-- openclaw:dreaming:\w+:start -->|<gitmem-briefing>\s*$")
_ECHO_END = re.compile(r"<!-- openclaw:dreaming:\w+:end -->|</gitmem-briefing>\s*$")


class Block(NamedTuple):
    """A heading, a bullet with all that hangs from it, a paragraph or a code block."""

    line: int  # counted from 1
    end: int  # the last line
    text: str  # as written, without the marker
    heading: str  # the nearest one above, or its own
    fields: dict[str, str]
    level: int = 0  # of a heading

    @property
    def is_bullet(self) -> bool:
        return _BULLET.match(self.text) is not None

    @property
    def content(self) -> str:
        """The text without its bullet and escapes."""
        found = _BULLET.match(self.text)
        return marker.unescape(self.text[found.end() :] if found else self.text).strip()

    @property
    def is_unedited(self) -> bool:
        """Whether gitmem wrote it with a checksum that still fits. If not, it is somebody's own."""
        return self.fields.get("sum") == checksum(self.fields.get("id", ""), self.content)


@lru_cache(maxsize=1024)
def checksum(id_: str, content: str) -> str:
    """Too short to give the text away."""
    return marker.new_id(id_, marker.unescape(content))[:4]


def blocks(text: str, first_line: int = 1) -> Iterator[Block]:
    lines = text.split("\n")
    unclosed: set[re.Pattern[str]] = set()  # so that the rest is searched once for each

    def past(closing: re.Pattern[str], opening: int) -> int | None:
        if closing not in unclosed:
            for at in range(opening + 1, len(lines)):
                if closing.match(lines[at]):
                    return at + 1
            unclosed.add(closing)
        return None

    heading = ""
    start = 0
    while start < len(lines):
        line = lines[start]
        end = start + 1
        if _ECHO_START.match(line):
            end = past(_ECHO_END, start) or end
        elif found := _HEADING.match(line):
            heading = found[2].strip()
            yield Block(first_line + start, first_line + start, line, heading, {}, len(found[1]))
        elif not _NO_CONTENT.fullmatch(line):
            fence = _FENCE.match(line)
            closed = fence and past(re.compile(rf" {{0,3}}{fence[1]}+\s*$"), start)
            end = closed or _end_of_paragraph(lines, start)
            body, fields = marker.split("\n".join(lines[start:end]))
            yield Block(first_line + start, first_line + end - 1, body, heading, fields)
        start = end


def without_echoes(text: str) -> str:
    kept: list[str] = []
    openings: list[int] = []
    for line in text.split("\n"):
        if _ECHO_START.match(line):
            openings.append(len(kept))
        kept.append(line)
        if openings and _ECHO_END.match(line):
            del kept[openings.pop() :]
    return "\n".join(kept).strip()


def _end_of_paragraph(lines: list[str], start: int) -> int:
    # What somebody appends below one of gitmem's bullets is not part of it.
    is_ours = "<!-- gitmem" in lines[start]
    end = start + 1
    while end < len(lines) and _continues(lines[end], indented_only=is_ours):
        end += 1
    return end


def _continues(line: str, indented_only: bool) -> bool:
    if line.startswith((" ", "\t")):
        return not line.isspace()
    if indented_only or not line or line.startswith("- "):
        return False
    starts = (_BULLET, _HEADING, _FENCE, _ECHO_START)
    return not (_NO_CONTENT.fullmatch(line) or any(start.match(line) for start in starts))


def bullet(text: str, **fields: str) -> str:
    return f"- {marker.escape(one_line(text))} {marker.render(**fields)}"


@lru_cache(maxsize=256)
def same_heading(one: str, other: str) -> bool:
    return one_line(one).casefold() == one_line(other).casefold()


def add(text: str, heading: str, line: str, first: bool = False) -> str:
    """Put `line` last (or first) in the section, which is added at the end if it is missing."""
    heading = marker.escape(one_line(heading))
    section = [block for block in blocks(text) if same_heading(block.heading, heading)]
    if not section:
        gap = "\n" * (2 - len(text) + len(text.rstrip("\n"))) if text else ""
        return f"{text}{gap}## {heading}\n{line}\n"
    bullets = [block for block in section if block.is_bullet]
    after = section[0].end
    if bullets:
        after = bullets[0].line - 1 if first else bullets[-1].end
    lines = text.split("\n")
    if after < len(lines) and not bullets and _continues(lines[after], indented_only=False):
        line += "\n"
    return "\n".join([*lines[:after], line, *(lines[after:] or [""])])


def splice(text: str, edits: Iterable[tuple[int, int, str | None]]) -> str:
    """Replace each range of lines (first, last, both included); None removes it."""
    lines = text.split("\n")
    for first, last, replacement in sorted(edits, key=lambda edit: -edit[0]):
        lines[first - 1 : last] = [] if replacement is None else [replacement]
    return "\n".join(lines)


def remove(text: str, unwanted: Iterable[Block]) -> str:
    return splice(text, ((block.line, block.end, None) for block in unwanted))
