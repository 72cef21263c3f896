"""Questions to the committed ledger, answered from a cache so that years of it cost nothing."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from gitmem.files import layout, ledger
from gitmem.files.ledger import Record, RecordType
from gitmem.files.text import decode
from gitmem.store import cache
from gitmem.store.git import Git

_SCHEMA = """
CREATE TABLE files (path TEXT PRIMARY KEY, blob TEXT);
CREATE TABLE records (
    number INTEGER PRIMARY KEY, path TEXT, type TEXT, time TEXT, of TEXT, channel TEXT,
    project TEXT, shared INTEGER, unfinished INTEGER, line TEXT
);
CREATE INDEX records_by_path ON records (path);
CREATE INDEX records_by_of ON records (of);
CREATE INDEX records_by_channel ON records (type, channel, time);
CREATE INDEX shared_records ON records (channel) WHERE shared;
CREATE INDEX unfinished_records ON records (unfinished) WHERE unfinished;
CREATE TABLE ids (id TEXT, record INTEGER, PRIMARY KEY (id, record)) WITHOUT ROWID;
CREATE TABLE channels (name TEXT PRIMARY KEY, project TEXT, shared INTEGER, last TEXT)
"""
# One shared message makes a channel shared for good.
_LATEST_OF_CHANNEL = """
INSERT INTO channels
SELECT channel, project, EXISTS (SELECT 1 FROM records WHERE shared AND channel = ?1), time
FROM records WHERE type = 'captured' AND channel = ?1 ORDER BY time DESC, number DESC LIMIT 1
"""
_NAMING = "FROM json_each(?) JOIN ids ON ids.id = value CROSS JOIN records ON number = record"
_UNFINISHED = "SELECT number FROM records WHERE unfinished"
# The entries that summed up a message which is now forgotten.
_SPOILED = """
SELECT entry.number FROM records AS forget CROSS JOIN json_each(forget.line, '$.ids')
CROSS JOIN ids ON ids.id = value CROSS JOIN records AS entry ON entry.number = ids.record
WHERE forget.type = 'forgotten' AND entry.type = 'summarised' AND entry.of != ''
"""


class Channel(NamedTuple):
    name: str
    project: str
    shared: bool
    last_active: str


class Ledger:
    def __init__(self, git: Git, cache_folder: Path) -> None:
        self._git = git
        self._path = cache_folder / "ledger.sqlite"

    def known(self, ids: Iterable[str], *types: RecordType) -> set[str]:
        """Those of `ids` that a record of one of these types lists."""
        query = f"SELECT ids.id {_NAMING} WHERE records.type IN (SELECT value FROM json_each(?))"
        return {id_ for (id_,) in self._rows(query, json.dumps(list(ids)), json.dumps(types))}

    def naming(self, ids: Iterable[str]) -> list[Record]:
        """The records that list any of `ids`."""
        return self._records(f"number IN (SELECT record {_NAMING})", json.dumps(list(ids)))

    def withdrawn(self, ids: Iterable[str]) -> set[str]:
        """Those of `ids` that are forgotten, or undone and not restored since."""
        wanted = self.known(ids, "undone", "forgotten")
        balance: Counter[str] = Counter()
        weights = {"undone": 1, "restored": -1, "forgotten": 10**6}
        for record in self.naming(wanted):
            balance.update(
                dict.fromkeys(wanted.intersection(record.ids), weights.get(record.type, 0))
            )
        return set(+balance)

    def about(self, ids: Iterable[str]) -> list[Record]:
        """The records of these entries or facts."""
        return self._records("of IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))

    def of_type(
        self, type_: RecordType, first: date = date.min, last: date = date.max
    ) -> list[Record]:
        days = (layout.ledger(first), layout.ledger(last))
        return self._records("type = ? AND path BETWEEN ? AND ?", type_, *days)

    def pending(self) -> list[Record]:
        """Records, reduced to the messages that wait for an entry, or lost theirs to a forget."""
        candidates = self._records(f"number IN ({_UNFINISHED} UNION {_SPOILED})")
        if not candidates:
            return []
        listed = (id_ for record in candidates for id_ in record.ids)
        settling = set(self.naming(listed)).difference(candidates)
        types = ("summarised", "undone", "forgotten")
        settled = {id_ for record in settling if record.type in types for id_ in record.ids}
        waiting = []
        for record in candidates:
            if ids := tuple(id_ for id_ in record.ids if id_ not in settled):
                waiting.append(record._replace(ids=ids))
                settled.update(ids)
        return waiting

    def channels(self) -> dict[str, Channel]:
        rows = self._rows("SELECT * FROM channels ORDER BY last DESC")
        return {
            name: Channel(name, project, bool(shared), last) for name, project, shared, last in rows
        }

    def active_days(self, channel: str, until: date, limit: int) -> list[date]:
        """The channel's latest days with messages, newest first."""
        rows = self._rows(
            "SELECT DISTINCT substr(time, 1, 10) FROM records"
            " WHERE type = 'captured' AND channel = ? AND time < ? ORDER BY time DESC LIMIT ?",
            channel,
            f"{until}U",
            limit,  # "U" sorts after the "T" of every time on that day
        )
        return [day for (text,) in rows if (day := layout.day_of(text))]

    def _records(self, condition: str, *values: object) -> list[Record]:
        rows = self._rows(f"SELECT line FROM records WHERE {condition} ORDER BY +time", *values)
        return list(ledger.records("".join(line for (line,) in rows)))

    def _rows(self, query: str, *values: object) -> list[Any]:
        def answer(database: sqlite3.Connection) -> list[Any]:
            self._refresh(database)
            return database.execute(query, values).fetchall()

        return cache.consult(self._path, _SCHEMA, answer)

    def _refresh(self, database: sqlite3.Connection) -> None:
        tree = self._git.resolve(f"HEAD:{layout.LEDGER}") or ""
        if database.execute("SELECT 1 FROM files WHERE path = '' AND blob = ?", [tree]).fetchone():
            return
        files = self._git.files(tree) if tree else {}
        blobs = {f"{layout.LEDGER}/{name}": blob for name, blob in files.items()} | {"": tree}
        with database:
            database.execute("BEGIN IMMEDIATE")
            stored = dict(database.execute("SELECT * FROM files"))
            touched: set[str] = set()
            for path in sorted({path for path, _ in stored.items() ^ blobs.items()}):
                touched |= _forget_file(database, path)
                if path and path in blobs and (found := self._git.read(blobs[path])):
                    touched |= _learn_file(database, path, decode(found[1]))
                if path in blobs:
                    database.execute("INSERT INTO files VALUES (?, ?)", (path, blobs[path]))
            for channel in touched:
                database.execute("DELETE FROM channels WHERE name = ?", [channel])
                database.execute(_LATEST_OF_CHANNEL, [channel])


def _forget_file(database: sqlite3.Connection, path: str) -> set[str]:
    """Returns the channels concerned, as does `_learn_file`."""
    rows = database.execute("SELECT number, line, channel FROM records WHERE path = ?", [path])
    channels = set()
    for number, line, channel in rows.fetchall():
        pairs = ((id_, number) for id_ in json.loads(line).get("ids", ()))
        database.executemany("DELETE FROM ids WHERE id = ? AND record = ?", pairs)
        channels.add(channel)
    database.execute("DELETE FROM records WHERE path = ?", [path])
    database.execute("DELETE FROM files WHERE path = ?", [path])
    return channels


def _learn_file(database: sqlite3.Connection, path: str, text: str) -> set[str]:
    records = list(ledger.records(text))
    summarised = {id_ for record in records if record.type == "summarised" for id_ in record.ids}
    for record in records:
        unfinished = record.type == "captured" and not summarised.issuperset(record.ids)
        number = database.execute(
            "INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(path, record.type, record.time, record.of, record.channel, record.project),
                *(bool(record.shared), unfinished, ledger.render(record)),
            ),
        ).lastrowid
        pairs = ((id_, number) for id_ in record.ids)
        database.executemany("INSERT OR IGNORE INTO ids VALUES (?, ?)", pairs)
    return {record.channel for record in records}
