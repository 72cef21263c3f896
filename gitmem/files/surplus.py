"""What merging file by file leaves too much of, when two machines captured the same messages."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from typing import NamedTuple

from gitmem.files import facts, layout, marker, removal, summaries
from gitmem.files.ledger import Record
from gitmem.files.pieces import Piece
from gitmem.files.summaries import Read

Place = tuple[str, str]  # a path and an id
Contents = dict[Place, Piece]


class Side(NamedTuple):
    records: list[Record]  # added since the base
    paths: list[str]  # changed since the base
    read: Read


def surplus(
    ours: Side, theirs: Side, base: Read, merged: Read, edited: Callable[[list[Record]], set[str]]
) -> dict[str, bytes]:
    """The new content of each merged file that holds something undone, covered or said twice."""
    overlapping = _overlapping(ours, theirs, merged)
    paths = {path for path in ours.paths + theirs.paths if layout.is_memory(path)}
    paths.update(path for record in overlapping for path in summaries.logs_of(record))
    if not (overlapping or _named(ours) & _named(theirs) or _undone(ours) or _undone(theirs)):
        paths = {path for path in paths if layout.kind_of(path) in ("long_term", "tasks")}
    old, own, foreign, result = (
        _contents(sorted(paths), read) for read in (base, ours.read, theirs.read, merged)
    )
    undone = (_undone(ours) - _ids(own)) | (_undone(theirs) - _ids(foreign))
    counted = _ids(result) | undone  # an entry whose messages were undone with another goes too
    rivals = [record for record in overlapping if record.of in counted]
    dropped = undone | summaries.covered(rivals, fixed=undone | edited(rivals))
    unwanted = {
        place
        for place, piece in result.items()
        if piece.id in dropped
        or (piece.fields.get("entry") in undone and not (place in own and place in foreign))
    }
    fresh = {p: piece for p, piece in result.items() if p not in old and p not in unwanted}
    only_own = {place: piece for place, piece in fresh.items() if place not in foreign}
    only_foreign = {place: piece for place, piece in fresh.items() if place not in own}
    unwanted.update(_repeats(only_own, only_foreign))
    return {path: _without(path, merged(path) or b"", unwanted) for path, _ in unwanted}


def _overlapping(ours: Side, theirs: Side, merged: Read) -> list[Record]:
    """The entries that share a message with another, on the days that the sides wrote about.

    Older ones count too: a third machine's entry can be covered half by each side.
    """
    if not (ours.records and theirs.records):
        return []
    days = {summaries.day_of(r) for r in ours.records + theirs.records if summaries.is_entry(r)}
    near = {day + timedelta(days=shift) for day in days if day for shift in (-1, 0, 1)}  # by zone
    entries = {record.of: record for day in sorted(near) for record in summaries.on(day, merged)}
    uses = Counter(id_ for record in entries.values() for id_ in record.ids)
    return [record for record in entries.values() if any(uses[id_] > 1 for id_ in record.ids)]


def _without(path: str, data: bytes, unwanted: set[Place]) -> bytes:
    return removal.without(path, data, lambda piece: (path, piece.id) in unwanted)


def _contents(paths: Iterable[str], read: Read) -> Contents:
    return {
        (path, piece.id): piece
        for path in paths
        for piece in removal.parts(path, read(path) or b"")
        if piece.id
    }


def _ids(contents: Contents) -> set[str]:
    return {id_ for _, id_ in contents}


def _named(side: Side) -> set[str]:
    return {id_ for record in side.records for id_ in record.ids}


def _undone(side: Side) -> set[str]:
    undone, restored = (
        Counter(id_ for record in side.records if record.type == type_ for id_ in record.ids)
        for type_ in ("undone", "restored")
    )
    return set(undone - restored)


def _repeats(ours: Contents, theirs: Contents) -> Iterator[Place]:
    """One of each pair that says the same. A finished task outlasts its open twin."""
    twins = {_meaning(*item): item for item in theirs.items()}
    for place, piece in ours.items():
        if twin := twins.get(_meaning(place, piece)):
            is_ahead = piece.fields.get("status") == "done" != twin[1].fields.get("status")
            yield twin[0] if is_ahead else place


def _meaning(place: Place, piece: Piece) -> object:
    """A message or entry can lie in two days' files if the machines' zones differ."""
    path, kind = place[0], layout.kind_of(place[0])
    if piece.role == "record":
        return kind, piece.id
    if kind == "long_term" or piece.fields.get("entry"):
        wording = facts.gist(piece.fields.get("title") or marker.split(piece.plain)[0])
        return path, wording, piece.fields.get("project"), piece.fields.get("channel")
    return place
