"""Take away the headings that a forget has left with nothing under them."""

from collections.abc import Iterator
from itertools import takewhile

from gitmem.files import layout, pieces
from gitmem.files.pieces import Piece

_LOGS = ("note", "channel_log")
_WITHOUT_A_FORM = (*_LOGS, "long_term", "page")  # a context or topic keeps its sections


def without_emptied(path: str, before: bytes, after: bytes) -> bytes | None:
    """A file keeps its title, unless it is a log with nothing else: that is None."""
    kind = layout.kind_of(path)
    if kind not in _WITHOUT_A_FORM:
        return after
    old, new = (pieces.split(path, pieces.to_text(data)) for data in (before, after))
    if kind in _LOGS and all(map(_is_frame, new)) and not all(map(_is_frame, old)):
        return None
    were_empty = {section[0].plain for section in _empty_sections(old)}
    emptied = (section for section in _empty_sections(new) if section[0].plain not in were_empty)
    lines = {piece.line for section in emptied for piece in section}
    kept = [piece for piece in new if piece.line not in lines or not piece.text]
    return pieces.to_bytes(pieces.join(kept), like=after) if lines else after


def _empty_sections(found: list[Piece]) -> Iterator[list[Piece]]:
    for at, heading in enumerate(found):
        if heading.level > 1 and all(
            map(_is_frame, below := _below(heading.level, found[at + 1 :]))
        ):
            yield [heading, *below]


def _below(level: int, following: list[Piece]) -> list[Piece]:
    """An entry has a heading of its own, so it ends the section above it."""
    return list(takewhile(lambda p: p.role != "record" and not 0 < p.level <= level, following))


def _is_frame(piece: Piece) -> bool:
    return piece.role == "heading" or piece.plain in ("", "---")
