"""Take one change out of a markdown file or transcript that may have changed again since."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import takewhile
from typing import Literal, NamedTuple

from gitmem.errors import GitmemError
from gitmem.files import layout, marker
from gitmem.files.compare import Rewordings, aligned, split_lines
from gitmem.files.differences import is_date_line
from gitmem.files.pieces import split
from gitmem.files.text import one_line

# exact: refuse if what the change wrote has been reworked since.
# passing: for what is rewritten all the time; take out what is left of it.
# restoring: only bring back what the change removed.
Manner = Literal["exact", "passing", "restoring"]

_FRAME = re.compile(r"\s*(?:[-*_]{3,}\s*)?|(#{1,6})\s.*")


class ConflictError(GitmemError):
    def __init__(self, path: str, what: str) -> None:
        super().__init__(f'in {path}, "{one_line(what, 200)}" has been changed since')


class Piece(NamedTuple):
    """One of gitmem's items, or any other line."""

    text: str
    id: str = ""
    entry: str = ""  # the id of the entry that it was derived from

    @property
    def key(self) -> str:
        """What stays the same when it is rewritten."""
        return self.id or (self.text.partition(":")[0] if is_date_line(self.text) else self.text)

    @property
    def level(self) -> int:
        """Of a heading; 0 for anything else."""
        found = None if self.id else _FRAME.fullmatch(self.text)
        return len(found[1] or "") if found else 0

    @property
    def is_frame(self) -> bool:
        return not self.id and bool(_FRAME.fullmatch(self.text) or is_date_line(self.text))


class _Hunk(NamedTuple):
    removed: range  # positions before the change
    added: range  # positions after it


def pieces(path: str, text: str) -> list[Piece]:
    """Cut as for merging, but blank lines are pieces too. An entry takes the one above it."""
    lines = split_lines(text)
    found: list[Piece] = []
    done = 0
    for item in (piece for piece in split(path, text) if piece.id):
        first = item.line - 1
        last = first + len(split_lines(item.text))
        if item.role == "record" and layout.kind_of(path) != "transcript":
            first -= first > done and not lines[first - 1]
        found += map(Piece, lines[done:first])
        found.append(Piece("\n".join(lines[first:last]), item.id, item.fields.get("entry", "")))
        done = last
    return found + [Piece(line) for line in lines[done:]]


def reverted(
    path: str, before: str, after: str, current: str, manner: Manner, barred: Collection[str] = ()
) -> str:
    """`current` without the change from `before` to `after`. The ids `barred` never come back."""
    old, new, now = (pieces(path, text) for text in (before, after, current))
    hunks = list(_hunks(old, new))
    added = [at for hunk in hunks for at in hunk.added] if manner != "restoring" else []
    places = _places(old, new, now, added)
    if manner == "passing" and any(new[at].id for at in added):
        content = [at for at in added if new[at].id]  # the rest is a template
    else:
        content = [at for at in added if not new[at].is_frame]
    superseded = [new[at] for at in content if at not in places]
    dropped = {places[at] for at in content if at in places}
    if manner != "restoring":
        done = (h for h in hunks if all(at in places for at in h.added if new[at].text.strip()))
        frames = (_spare_frame(hunk, old, new, now, places) for hunk in done)
        dropped.update(at for frame in frames for at in frame)
    rest = [piece for at, piece in enumerate(now) if at not in dropped]
    wanted = _wanted(hunks, old, rest, barred)
    if manner == "exact":
        edited = [new[at] for at in content if at in places and now[places[at]] != new[at]]
        returns = {old[at].key for at in wanted if not old[at].is_frame} - {p.key for p in now}
        replaced = superseded if returns else _reworded(superseded, old + new, now)
        for piece in edited + replaced:
            raise ConflictError(path, marker.split(piece.text)[0])
    elif superseded:
        wanted = [at for at in wanted if old[at].is_frame]
    result = _with(rest, old, wanted)
    return current if result == now else "".join(f"{piece.text}\n" for piece in result)


def _hunks(old: list[Piece], new: list[Piece]) -> Iterator[_Hunk]:
    was = now = 0
    for kept_was, kept_now in [*sorted(aligned(old, new).items()), (len(old), len(new))]:
        if (was, now) != (kept_was, kept_now):
            yield _Hunk(range(was, kept_was), range(now, kept_now))
        was, now = kept_was + 1, kept_now + 1


def _places(
    old: list[Piece], new: list[Piece], now: list[Piece], added: list[int]
) -> dict[int, int]:
    """Where each added piece is now. A twin that was there before is never taken for it."""
    keys = [[piece.key for piece in each] for each in (old, new, now)]
    had, got, has = map(Counter, keys)
    in_place = aligned(keys[1], keys[2])
    anywhere = {key: at for at, key in enumerate(keys[2])}
    places = {}
    for at in added:
        key = keys[1][at]
        if new[at].is_frame or has[key] > had[key] or got[key] <= had[key]:
            if at in in_place:
                places[at] = in_place[at]
            elif not new[at].is_frame and has[key] == got[key] == 1:
                places[at] = anywhere[key]
    return places


def _spare_frame(
    hunk: _Hunk, old: list[Piece], new: list[Piece], now: list[Piece], places: dict[int, int]
) -> list[int]:
    """All that the hunk added, unless only later work stands under one of its headings."""
    own = [places[at] for at in hunk.added if at in places and now[places[at]] == new[at]]
    if any(old[at].level for at in hunk.removed):  # renamed, and the old name returns
        return own
    older, known = {piece.key for piece in old}, {piece.key for piece in new}
    sections = (_under(now, at) for at in own if now[at].level)
    return [] if any(keys - known and not keys & older for keys in sections) else own


def _under(now: list[Piece], heading: int) -> set[str]:
    section = takewhile(lambda p: not 0 < p.level <= now[heading].level, now[heading + 1 :])
    return {piece.key for piece in section if not piece.is_frame}


def _wanted(
    hunks: list[_Hunk], old: list[Piece], rest: list[Piece], barred: Collection[str]
) -> list[int]:
    """The removed pieces that are still missing, with the blank lines around them."""
    short = Counter(piece.key for piece in old)
    short.subtract(piece.key for piece in rest)
    wanted: list[int] = []
    for hunk in hunks:
        missing = []
        for at in hunk.removed:
            piece = old[at]
            is_barred = piece.id in barred or piece.entry in barred
            if piece.text.strip() and short[piece.key] > 0 and not is_barred:
                missing.append(at)
                short[piece.key] -= 1
        if missing:
            wanted += [*missing, *(at for at in hunk.removed if not old[at].text.strip())]
    return wanted


def _reworded(gone: list[Piece], known: list[Piece], now: list[Piece]) -> list[Piece]:
    keys = {piece.key for piece in known}
    later = [piece.text for piece in now if piece.key not in keys and not piece.id]
    rewordings = Rewordings(later if gone else [])
    return [piece for piece in gone if not piece.id and rewordings.of(piece.text) is not None]


def _with(rest: list[Piece], old: list[Piece], wanted: list[int]) -> list[Piece]:
    """Each wanted piece goes after the nearest one that stood above it and is still there."""
    returning = set(wanted)
    staying = [at for at, piece in enumerate(old) if at not in returning]
    kept = aligned([old[at].key for at in staying], [piece.key for piece in rest])
    anchors = {staying[was]: now for was, now in kept.items()}
    following: dict[int, list[Piece]] = {}
    anchor = -1
    for at, piece in enumerate(old):
        anchor = anchors.get(at, anchor)
        if at in returning:
            following.setdefault(anchor, []).append(piece)
    result = following.get(-1, [])
    for at, piece in enumerate(rest):
        result += [piece, *following.get(at, [])]
    return result
