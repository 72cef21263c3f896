"""Merge two versions of a file by meaning, given the version that both began with.

What either side added stays, and what either side deleted goes, unless the other changed it.
"""

import re
from collections.abc import Iterator
from itertools import count

from gitmem.files import context, disputes, layout, marker, merge_json, pieces, topic
from gitmem.files.alignment import Version, align
from gitmem.files.differences import is_date_line
from gitmem.files.pieces import Piece

_STAMP = re.compile(r"(?i)[*_]*(?:Last updated|Reminder)[*_]*:.*\d{4}-\d\d-\d\d")


def can_merge(path: str) -> bool:
    return layout.is_memory(path) or layout.is_setting(path) or is_ledger(path)


def is_ledger(path: str) -> bool:
    return path.startswith(f"{layout.LEDGER}/")


def merge(path: str, base: bytes | None, ours: bytes | None, theirs: bytes | None) -> bytes | None:
    """None is a missing file. Raises GitmemError for JSON that cannot be read."""
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    old, mine, other = (pieces.to_text(data or b"") for data in (base, ours, theirs))
    if is_ledger(path) or path == layout.ALLOWED_SECRETS:
        merged = _merge_lines("" if is_ledger(path) else old, mine, other)  # a ledger only grows
    elif path in (layout.TASKS, layout.SETTINGS):
        if ours is None or theirs is None:
            return ours or theirs
        merged = merge_json.merge(path, old, mine, other)
    else:
        merged = _merge_text(path, old, mine, other)
    if not merged.strip() and None in (ours, theirs):
        return None
    return pieces.to_bytes(merged, like=theirs or ours or b"")


def _merge_lines(old: str, mine: str, other: str) -> str:
    ours, theirs = mine.split("\n"), other.split("\n")
    dropped = set(old.split("\n")) - (set(ours) & set(theirs))
    return "".join(f"{row}\n" for row in dict.fromkeys(theirs + ours) if row and row not in dropped)


def _merge_text(path: str, old: str, mine: str, other: str) -> str:
    kind = layout.kind_of(path)
    numbers = count(disputes.next_number(old, mine, other))
    base, ours, theirs = (pieces.split(path, text) for text in (old, mine, other))
    merged = _merge_pieces(base, ours, theirs, kind == "long_term", numbers)
    if not (mine and other) and any(piece.text for piece in merged):
        # What outlives the deletion of its file still needs the file's title and form.
        content = [piece for piece in base if not _is_frame(piece, kind)]
        merged = _merge_pieces(content, ours, theirs, kind == "long_term", numbers)
    stamps = [piece for piece in merged if context.FOOTER.match(piece.text)]
    if kind == "channel_context" and len(stamps) > 1:
        latest = max(stamps, key=_time)
        merged = [piece for piece in merged if piece is latest or piece not in stamps]
    return topic.settled(pieces.join(merged)) if kind == "topic" else pieces.join(merged)


def _is_frame(piece: Piece, kind: str | None) -> bool:
    if piece.role == "heading":
        return kind == "topic" or (piece.line == 1 and piece.level == 1)
    return is_date_line(piece.plain)


def _merge_pieces(
    base: list[Piece],
    mine: list[Piece],
    other: list[Piece],
    ids_change: bool,
    numbers: Iterator[int],
) -> list[Piece]:
    ours, theirs = align(base, mine, other, ids_change)
    kept = {}
    for key in theirs.pieces | ours.pieces:
        versions = (base[key] if key >= 0 else None, ours.pieces.get(key), theirs.pieces.get(key))
        if chosen := _choose(*versions, numbers):
            kept[key] = chosen
    for side in (ours, theirs):
        kept = _headings_in_use(side, kept) | kept
    top = [key for key in _top(ours, theirs) if key in kept]
    order = dict.fromkeys([*top, *_order(ours, theirs, kept)])
    return [piece for key in order for piece in kept[key]]


def _choose(
    base: Piece | None, ours: Piece | None, theirs: Piece | None, numbers: Iterator[int]
) -> list[Piece]:
    if not (ours and theirs):
        return [side for side in (ours, theirs) if side and not (base and base.plain == side.plain)]
    if base and theirs.plain == base.plain and (ours.gap, ours.text) != (base.gap, base.text):
        return [ours]
    if (base and ours.plain == base.plain) or ours.plain == theirs.plain:
        return [theirs]
    if _wording(ours) == _wording(theirs):
        return [theirs]
    if ours.role == "record":
        if not base:  # two summaries of the same messages
            return [theirs]
        old, mine, other = (pieces.lines(version.text) for version in (base, ours, theirs))
        return [theirs._replace(text=pieces.join(_merge_pieces(old, mine, other, False, numbers)))]
    if _STAMP.match(ours.text) and _STAMP.match(theirs.text):
        return [max(theirs, ours, key=_time)]
    number = disputes.number_in(theirs.text + ours.text) or next(numbers)
    versions = (theirs, ours._replace(gap=""))
    return [version._replace(text=disputes.marked(version.text, number)) for version in versions]


def _time(stamp: Piece) -> list[str]:
    return re.findall(r"\d{4}-[\d: -]+", stamp.text)


def _wording(piece: Piece) -> str:
    return marker.split(piece.plain)[0]


def _headings_in_use(side: Version, kept: dict[int, list[Piece]]) -> dict[int, list[Piece]]:
    """A line means little without its heading, even if the other side deleted that."""
    needed: dict[int, list[Piece]] = {}
    above: dict[int, list[Piece]] = {}
    for key, piece in side.pieces.items():
        if piece.role == "heading":
            above = {key: [piece]}
        elif piece.role == "record":
            above = {}
        elif key in kept and piece.text:
            needed |= above
    return needed


def _top(ours: Version, theirs: Version) -> list[int]:
    """What must open the file where one side has a title and the other, overwritten, has none."""
    for titled, other in ((ours, theirs), (theirs, ours)):
        title = _title(titled)
        if title is not None and _title(other) is None and title not in other.pieces:
            return [*(_front_matter(other) or _front_matter(titled)), title]
    return []


def _title(side: Version) -> int | None:
    key, piece = list(side.pieces.items())[len(_front_matter(side))]
    return key if piece.level == 1 else None


def _front_matter(side: Version) -> list[int]:
    first, *rest = (piece.plain for piece in side.pieces.values())
    return list(side.pieces)[: rest.index("---") + 2] if first == "---" and "---" in rest else []


def _order(ours: Version, theirs: Version, kept: dict[int, list[Piece]]) -> Iterator[int]:
    """Their order, with each run of our pieces behind what it followed and what they put there."""
    fixed = {key: None for key in theirs.pieces if key not in ours.moved - theirs.moved}
    runs: dict[int | None, list[int]] = {}
    anchor = None
    for key in ours.pieces:
        if key in fixed and key not in theirs.moved:
            anchor = key
        elif key in kept and key not in fixed:
            runs.setdefault(anchor, []).append(key)
    waiting = runs.get(None, [])
    for key in fixed:
        piece = theirs.pieces[key]
        if key in ours.pieces:
            yield from waiting
            waiting = runs.get(key, [])
        elif piece.text.startswith("#"):  # what is in our section must not slip into theirs
            starts = (at for at, own in enumerate(waiting) if kept[own][0].text.startswith("#"))
            end = next(starts, len(waiting))
            yield from waiting[:end]
            waiting = waiting[end:]
        if key in kept:
            yield key
