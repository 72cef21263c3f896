"""The part of one index that a search may use. Nothing outside it is counted, matched or read."""

import json
from collections.abc import Callable, Collection, Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from typing import NamedTuple

from gitmem.files.items import Item
from gitmem.store.index import POSITION_BITS, Index
from gitmem.store.terms import tokens

Period = tuple[float, float]  # in seconds, both included

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_AMONG = "IN (SELECT value FROM json_each(:{}))"
_STREAM_RULES = {
    "hidden": f"path NOT {_AMONG.format('hidden')}",
    "project": "project IN ('', :project)",
    "foreign": f"NOT (stream & 1 AND channel {_AMONG.format('foreign')})",
    "kinds": f"kind {_AMONG.format('kinds')}",
    "speaker": "is_named(speakers)",
    "since": "last >= :since",
    "until": "first <= :until",
}
_ITEM_RULES = {
    "since": "time >= :since",
    "until": "time <= :until",
    "speaker": "is_named(speaker || ' ' || heading)",
}


class Scope(NamedTuple):
    """None sets no condition."""

    admits: Callable[[str, str], bool] | None = None  # given a path and a channel
    project: str | None = None  # this one, or none
    foreign: Collection[str] | None = None  # channels whose messages are of another project
    since: float | None = None
    until: float | None = None
    kinds: Collection[str] | None = None
    speaker: str | None = None  # a name, part of one, or a role


class Selection:
    def __init__(self, index: Index, scope: Scope, hidden: Collection[str] = ()) -> None:
        """`hidden` are paths that the index has wrong, or that this search must not see."""
        self._database = database = index.database
        given = scope._asdict() | {"hidden": hidden or None}
        self._values = {
            name: json.dumps(list(value)) if isinstance(value, set | list | tuple) else value
            for name, value in given.items()
            if value is not None
        }
        stream_rules = [rule for name, rule in _STREAM_RULES.items() if name in self._values]
        item_rules = [rule for name, rule in _ITEM_RULES.items() if name in self._values]
        if scope.admits:
            database.create_function("admits", 2, scope.admits)
            stream_rules.append("admits(path, channel)")
        if scope.speaker:
            name = set(tokens(scope.speaker))
            database.create_function("is_named", 1, cache(lambda text: name <= set(tokens(text))))
        self._streams = "chosen" if stream_rules else "streams"
        self._item_rule = " AND ".join(item_rules) or "1"
        self._rule = "1"
        if stream_rules:
            self._choose(" AND ".join(stream_rules))
        if item_rules:
            item = f"SELECT 1 FROM items WHERE number = words.rowid AND {self._item_rule}"
            self._rule += f" AND EXISTS ({item})"
        self.size, self._first, self._last = database.execute(
            f"SELECT total(size), min(stream), max(stream) FROM {self._streams}"
        ).fetchone()

    def _choose(self, rule: str) -> None:
        columns = "path, kind, channel, project, size, first, last"
        self._database.execute(f"CREATE TEMP TABLE chosen (stream INTEGER PRIMARY KEY, {columns})")
        self._database.execute(
            f"INSERT INTO chosen SELECT stream, {columns} FROM streams WHERE {rule}", self._values
        )
        self._rule = f"words.rowid >> {POSITION_BITS} IN (SELECT stream FROM chosen)"

    def matching(self, expression: str, limit: int, streams: Collection[int] | None) -> list[int]:
        """The latest items that match, within the range of `streams` if those are given."""
        first, last = (min(streams), max(streams)) if streams else (self._first, self._last)
        # One row of JSON crosses into Python several times faster than a row for each number.
        (numbers,) = self._database.execute(
            "SELECT json_group_array(rowid) FROM (SELECT rowid FROM words(:expression)"
            f" WHERE rowid >= :low AND rowid < :high AND {self._rule}"
            " ORDER BY rowid DESC LIMIT :limit)",
            self._values
            | {"expression": expression, "limit": limit}
            | {"low": first << POSITION_BITS, "high": last + 1 << POSITION_BITS},
        ).fetchone()
        return list(json.loads(numbers))

    def size_from(self, number: int) -> float:
        """How many items there are from this one on."""
        query = f"SELECT total(size) FROM {self._streams} WHERE stream >= ?"
        (size,) = self._database.execute(query, [number >> POSITION_BITS]).fetchone()
        return float(size - number % (1 << POSITION_BITS))

    def streams_in(self, periods: Iterable[Period]) -> dict[int, int]:
        """The sizes of the streams that reach into one of the periods."""
        bounds = [bound for period in periods for bound in period]
        rule = " OR ".join(["(last >= ? AND first <= ?)"] * (len(bounds) // 2))
        query = f"SELECT stream, size FROM {self._streams} WHERE {rule}"
        return dict(self._database.execute(query, bounds))

    def items(self, numbers: list[int], zone: tzinfo | None) -> dict[int, Item]:
        rows = self._database.execute(
            "SELECT number, time, path, line, end, kind, text, id, channel, project, speaker,"
            f" heading FROM items CROSS JOIN {self._streams} ON stream = number >> {POSITION_BITS}"
            f" WHERE number {_AMONG.format('numbers')} AND {self._item_rule}",
            self._values | {"numbers": json.dumps(numbers)},
        )
        return {
            number: Item(path, line, end, kind, text, _moment(time, zone), *rest)
            for number, time, path, line, end, kind, text, *rest in rows
        }


def _moment(seconds: float | None, zone: tzinfo | None) -> datetime | None:
    if seconds is None:
        return None
    return (_EPOCH + timedelta(seconds=seconds)).astimezone(zone)
