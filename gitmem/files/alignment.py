"""Give the pieces of a file's versions keys, so that the same piece has the same key in each."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from gitmem.files import marker
from gitmem.files.pieces import Piece
from gitmem.files.text import words

_MOST_COMPARISONS = 10_000
_RULE = re.compile(r"[-*_]{3,}")


class Version(NamedTuple):
    pieces: dict[int, Piece]  # in order; a key of the base is its position there, others are < 0
    moved: set[int]


def align(
    base: list[Piece], ours: list[Piece], theirs: list[Piece], ids_change: bool
) -> tuple[Version, Version]:
    """With `ids_change`, a piece with a new id can be the new wording of one that is gone."""
    known: dict[Hashable, int] = {}
    versions = []
    for side, other in ((ours, theirs), (theirs, ours)):
        origins, moved = _origins(base, side, set(map(_name, other)), ids_change)
        versions.append(Version(dict(_keyed(side, origins, known)), moved))
    return versions[0], versions[1]


def likeness(one: str, other: str) -> float:
    """From 0 to 1, by the words that the two have in common."""
    first, second = (set(words(marker.split(text)[0])) for text in (one, other))
    return 2 * len(first & second) / (len(first) + len(second) or 1)


def _name(piece: Piece) -> str:
    return f"\0{piece.id}" if piece.id else piece.plain


def _origins(
    base: list[Piece], side: list[Piece], other_names: set[str], ids_change: bool
) -> tuple[dict[int, int], set[int]]:
    """For each position of `side`, the position in `base` that it continues; and those moved."""
    old, new = [*map(_name, base)], [*map(_name, side)]
    origins = {len(new) - 1: len(old) - 1}
    same = 0
    while same < min(len(old), len(new)) - 1 and old[same] == new[same]:
        origins[same] = same
        same += 1
    replaced = []
    matcher = SequenceMatcher(None, old[same:-1], new[same:-1], autojunk=len(new) - same > 2000)
    for tag, start, end, first, last in matcher.get_opcodes():
        before, after = range(same + start, same + end), range(same + first, same + last)
        if tag == "equal":
            origins.update(zip(after, before, strict=True))
        elif tag == "replace":
            replaced.append((before, after))
    in_place = set(origins.values())
    left = {
        old[at]: at for at in range(len(old)) if at not in in_place and base[at].role != "sequel"
    }
    moved = {
        at: left.pop(name) for at, name in enumerate(new) if at not in origins and name in left
    }
    origins |= moved
    taken = set(origins.values())

    def can_change(piece: Piece) -> bool:
        return piece.role != "record" and (ids_change or not piece.id)

    for before, after in replaced:
        gone = {at: base[at] for at in before if at not in taken and can_change(base[at])}
        come = {
            at: side[at]
            for at in after
            if at not in origins and can_change(side[at]) and new[at] not in other_names
        }
        origins.update(_rewordings(gone, come))
    return origins, set(moved.values())


def _rewordings(gone: dict[int, Piece], come: dict[int, Piece]) -> Iterator[tuple[int, int]]:
    if len(gone) * len(come) > _MOST_COMPARISONS:
        return
    least = 0 if len(gone) == len(come) == 1 else 0.4
    pairs = [
        (-likeness(old.plain, new.plain), at, origin)
        for origin, old in gone.items()
        for at, new in come.items()
        if (old.role == "heading") == (new.role == "heading")
        and not (_RULE.fullmatch(old.plain) or _RULE.fullmatch(new.plain))
    ]
    for score, at, origin in sorted(pairs):
        if -score >= least and at in come and origin in gone:
            del come[at], gone[origin]
            yield at, origin


def _keyed(
    side: list[Piece], origins: dict[int, int], known: dict[Hashable, int]
) -> Iterator[tuple[int, Piece]]:
    """New pieces share a key if they have the same id, or the same text in the same place."""
    seen: Counter[Hashable] = Counter()
    headings: list[tuple[int, int]] = []  # level and key
    previous = None
    for at, piece in enumerate(side):
        if level := piece.level:
            headings = [heading for heading in headings if heading[0] < level]
        if (key := origins.get(at)) is None:
            place: Hashable = headings[-1] if headings and headings[-1][0] > 1 else None
            if piece.id:
                place = None
            elif piece.role == "sequel":
                place = ("after", previous)
            elif level and re.search(r"\d:\d\d", piece.text):  # two notes of the same minute
                place = ("before", side[at + 1].plain)
            name = (place, _name(piece))
            seen[name] += 1
            key = known.setdefault((name, seen[name]), -1 - len(known))
        if level:
            headings.append((level, key))
        previous = key
        yield key, piece
