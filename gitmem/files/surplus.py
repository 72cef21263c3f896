"""What merging file by file leaves too much of, when two machines captured the same messages."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from gitmem.files import facts, layout, marker, removal
from gitmem.files.ledger import Record
from gitmem.files.pieces import Piece

Read = Callable[[str], bytes | None]
Place = tuple[str, str]  # a path and an id
Contents = dict[Place, Piece]


class Side(NamedTuple):
    records: list[Record]  # added since the base
    paths: list[str]  # changed since the base
    read: Read


def surplus(ours: Side, theirs: Side, base: Read, merged: Read) -> dict[str, bytes]:
    """The new content of each merged file that holds something undone, covered or said twice."""
    paths = [path for path in dict.fromkeys(ours.paths + theirs.paths) if layout.is_memory(path)]
    mine, other = ({id_ for r in side.records for id_ in r.ids} for side in (ours, theirs))
    if mine.isdisjoint(other) and not (_undone(ours) or _undone(theirs)):
        paths = [path for path in paths if layout.kind_of(path) in ("long_term", "tasks")]
    old, own, foreign, result = (
        _contents(paths, read) for read in (base, ours.read, theirs.read, merged)
    )
    undone = (_undone(ours) - _ids(own)) | (_undone(theirs) - _ids(foreign))
    dropped = undone | set(_covered(ours.records + theirs.records, _ids(result), undone))
    unwanted = {
        place
        for place, piece in result.items()
        if piece.id in dropped
        or (piece.fields.get("entry") in undone and not (place in own and place in foreign))
    }
    only_own, only_foreign = (
        {p: result[p] for p in one if p in result and not (p in old or p in two or p in unwanted)}
        for one, two in ((own, foreign), (foreign, own))
    )
    unwanted.update(_repeats(only_own, only_foreign))
    return {path: _without(path, merged(path) or b"", unwanted) for path, _ in unwanted}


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


def _undone(side: Side) -> set[str]:
    undone, restored = (
        Counter(id_ for record in side.records if record.type == type_ for id_ in record.ids)
        for type_ in ("undone", "restored")
    )
    return set(undone - restored)


def _covered(records: list[Record], standing: set[str], undone: set[str]) -> Iterator[str]:
    """Entries all of whose messages are in other entries, or were undone with one."""
    entries = {
        record.of: set(record.ids)
        for record in records
        if record.type == "summarised"
        and record.ids
        and (record.of in standing or record.of in undone)
    }
    uses = Counter(id_ for ids in entries.values() for id_ in ids)
    for entry in sorted(entries, key=lambda entry: len(entries[entry])):
        if entry not in undone and all(uses[id_] > 1 for id_ in entries[entry]):
            uses.subtract(entries[entry])
            yield entry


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
