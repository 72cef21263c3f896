"""A file cut into the pieces that merging and forgetting handle. Joined, they are the file again.

An entry, message or marked block is one piece. Of all other text, each line is one.
"""

import codecs
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Literal, NamedTuple

from gitmem.files import daily, layout, markdown, marker, transcript
from gitmem.files.text import decode

# A record is an entry or a message. An opening starts a block, and a sequel needs the line above.
Role = Literal["record", "heading", "opening", "sequel"]
_Span = tuple[int, Role, dict[str, str]]  # the last line, the role and the marker's fields


class Piece(NamedTuple):
    line: int
    gap: str  # the blank lines before it
    text: str  # with its line ends; empty for the last piece, which holds the final gap
    role: Role
    fields: dict[str, str]

    @property
    def id(self) -> str:
        return self.fields.get("id", "")

    @property
    def level(self) -> int:
        """Of a heading; 0 for anything else."""
        return len(self.text) - len(self.text.lstrip("#")) if self.role == "heading" else 0

    @property
    def plain(self) -> str:
        return self.text.replace("\r\n", "\n").rstrip()


def to_text(data: bytes) -> str:
    """Unlike `decode`, this keeps line ends and bytes that are not UTF-8."""
    return data.decode(_codec(data), "replace" if _codec(data) == "utf-16" else "surrogateescape")


def to_bytes(text: str, like: bytes) -> bytes:
    return text.encode(_codec(like), "replace" if _codec(like) == "utf-16" else "surrogateescape")


def _codec(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"


def split(path: str, text: str) -> list[Piece]:
    return _cut(text, dict(_spans(path, decode(text.encode(errors="replace")))))


def lines(text: str) -> list[Piece]:
    return _cut(text, {})


def join(pieces: Iterable[Piece]) -> str:
    parts: list[str] = []
    for piece in pieces:
        if part := piece.gap + piece.text:
            parts += ["\n", part] if parts and not parts[-1].endswith("\n") else [part]
    return "".join(parts)


def _cut(text: str, spans: dict[int, _Span]) -> list[Piece]:
    *ended, last = text.split("\n")
    rows = [*(row + "\n" for row in ended), last]
    pieces = []
    gap_start = at = 0
    while at < len(rows):
        if not rows[at].strip():
            at += 1
            continue
        end, role, fields = spans.get(at + 1, (at + 1, "sequel", {}))
        pieces.append(
            Piece(at + 1, "".join(rows[gap_start:at]), "".join(rows[at:end]), role, fields)
        )
        gap_start = at = end
    return [*pieces, Piece(len(rows), "".join(rows[gap_start:]), "", "opening", {})]


def _spans(path: str, text: str) -> Iterator[tuple[int, _Span]]:
    rows = text.split("\n")
    for line, end, fields in _records(path, text):
        yield line, (end, "record", fields)
        rows[line - 1 : end] = [""] * (end - line + 1)
    for block in markdown.blocks("\n".join(rows)):
        if "id" in block.fields and marker.PATTERN.search(rows[block.line - 1]):
            yield block.line, (block.end, "opening", block.fields)
        elif not block.text.startswith(("```", "~~~")):
            yield block.line, (block.line, "heading" if block.level else "opening", {})


def _records(path: str, text: str) -> Iterator[tuple[int, int, dict[str, str]]]:
    if layout.kind_of(path) == "transcript":
        for message, line, end in transcript.messages(text, layout.day_of(path) or date.min):
            yield line, end, {"id": message.id, "channel": message.channel}
    else:
        for entry, line, end in daily.entries(text):
            yield line, end, {"id": entry.id, "channel": entry.channel}
