"""One file of the search index, and how it is kept up to date.

A stream is one file's items of one kind, channel and project, in order. An item's number is its
stream's, shifted, plus its position, so its neighbours in a conversation are the next numbers.
"""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from gitmem.files.items import Item
from gitmem.store import cache
from gitmem.store.terms import TOKENIZER, fold

POSITION_BITS = 25
_SPOKEN = ("message", "line")

_SCHEMA = f"""
CREATE TABLE files (path TEXT PRIMARY KEY, stamp INTEGER, blob TEXT, problem TEXT) WITHOUT ROWID;
CREATE TABLE streams (
    stream INTEGER PRIMARY KEY, path TEXT, kind TEXT, channel TEXT, project TEXT,
    size INTEGER, first REAL, last REAL, speakers TEXT
);
CREATE INDEX streams_by_path ON streams (path);
CREATE TABLE items (
    number INTEGER PRIMARY KEY, line INTEGER, end INTEGER, text TEXT, time REAL, id TEXT,
    speaker TEXT, heading TEXT, above TEXT
);
CREATE VIRTUAL TABLE words USING fts5(text, content = '', columnsize = 0, tokenize = '{TOKENIZER}');
INSERT INTO words (words, rank) VALUES ('hashsize', 8000000);
CREATE TABLE remnants (present)
"""
if sqlite3.sqlite_version_info >= (3, 42):  # where merging segments may keep deleted words
    _SCHEMA += "; INSERT INTO words (words, rank) VALUES ('secure-delete', 1)"
_OF_STREAM = f"number BETWEEN ?1 << {POSITION_BITS} AND (?1 + 1 << {POSITION_BITS}) - 1"
_DATE_OR_CLOCK = re.compile(r"\d{4}-\d\d(?:-\d\d)?|\d\d?:\d\d(?: [A-Z]{3,4}\b)?|Captain's Log")
_NO_PHRASE = " \x80 "  # a token that no query has

Row = tuple[int, int, str, float | None, str, str, str, str]


class _Stream(NamedTuple):
    path: str
    kind: str
    channel: str
    project: str


class File(NamedTuple):
    path: str
    stamp: int  # changes whenever the file on disk does, or is renamed
    blob: str  # git's id for its content
    problem: str = ""


class Index:
    def __init__(self, path: Path | None, edition: str = "") -> None:
        """An index of another `edition` counts as damaged. Without a path it lives in memory."""
        self.database = cache.connect(path, f"{_SCHEMA} -- {edition.encode().hex()}")

    def close(self) -> None:
        self.database.close()

    def stamps(self) -> dict[str, int]:
        return dict(self.database.execute("SELECT path, stamp FROM files"))

    def count_and_sum(self) -> tuple[int, int]:
        """Of the stamps."""
        query = "SELECT count(*), ifnull(sum(stamp), 0) FROM files"
        return tuple(self.database.execute(query).fetchone())

    def blobs(self) -> dict[str, str]:
        return dict(self.database.execute("SELECT path, blob FROM files"))

    def problems(self) -> dict[str, str]:
        return dict(self.database.execute("SELECT path, problem FROM files WHERE problem > ''"))

    def restamp(self, path: str, stamp: int) -> None:
        self.database.execute("UPDATE files SET stamp = ? WHERE path = ?", (stamp, path))

    def put(self, file: File, items: Iterable[Item]) -> None:
        """Only what was appended to a file is indexed anew."""
        self.database.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", file)
        streams: dict[_Stream, list[Row]] = {}
        for key, run in groupby(items, attrgetter(*_Stream._fields)):
            if (stream := _Stream(*key)).kind not in ("pointer", "quiet"):
                streams.setdefault(stream, []).extend(map(_row, run))
        query = "SELECT stream, path, kind, channel, project FROM streams WHERE path = ?"
        for number, *fields in self.database.execute(query, [file.path]).fetchall():
            stream, stored = _Stream(*fields), self._rows(number)
            if streams.get(stream, [])[: len(stored)] == stored:
                self._extend(number, stream, streams.pop(stream), len(stored))
            else:
                self._remove(number, stream, stored)
        for stream, rows in streams.items():
            self._extend(self._next_number(stream), stream, rows)

    def drop(self, path: str) -> None:
        self.put(File(path, 0, ""), [])
        self.database.execute("DELETE FROM files WHERE path = ?", [path])

    def has_remnants(self) -> bool:
        return self.database.execute("SELECT 1 FROM remnants").fetchone() is not None

    def purge(self) -> None:
        """FTS5 keeps deleted words until its segments merge, and pages keep scraps of old rows."""
        self.database.executescript(
            "INSERT INTO words (words) VALUES ('optimize'); VACUUM; DELETE FROM remnants"
        )

    def _next_number(self, stream: _Stream) -> int:
        """Conversations get odd numbers."""
        (latest,) = self.database.execute("SELECT ifnull(max(stream), 0) FROM streams").fetchone()
        return int(latest | 1) + 1 + (stream.kind in _SPOKEN)

    def _rows(self, number: int) -> list[Any]:
        query = f"SELECT * FROM items WHERE {_OF_STREAM}"
        return [row[1:] for row in self.database.execute(query, [number])]

    def _extend(self, number: int, stream: _Stream, rows: list[Row], known: int = 0) -> None:
        first = (number << POSITION_BITS) + known
        self.database.executemany(
            "INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [(place, *row) for place, row in enumerate(rows[known:], first)],
        )
        self.database.executemany(
            "INSERT INTO words (rowid, text) VALUES (?, ?)", _words(stream, rows[known:], first)
        )
        times = [time for _, _, _, time, *_ in rows if time is not None]
        span = min(times, default=None), max(times, default=None)
        speakers = {f"{speaker} {role}" for *_, speaker, role, _ in rows if speaker}
        self.database.execute(
            "INSERT OR REPLACE INTO streams VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (number, *stream, len(rows), *span, " ".join(sorted(speakers))),
        )

    def _remove(self, number: int, stream: _Stream, rows: list[Row]) -> None:
        self.database.executemany(
            "INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)",
            _words(stream, rows, number << POSITION_BITS),
        )
        self.database.execute(f"DELETE FROM items WHERE {_OF_STREAM}", [number])
        self.database.execute("DELETE FROM streams WHERE stream = ?", [number])
        self.database.execute("INSERT INTO remnants VALUES (1)")


def is_spoken(number: int) -> bool:
    return bool(number >> POSITION_BITS & 1)


def _row(item: Item) -> Row:
    time = _seconds(item.time, item.time.fold) if item.time else None
    return item.line, item.end, item.text, time, item.id, item.speaker, item.heading, item.above


@lru_cache(maxsize=1)
def _seconds(time: datetime, _fold: int) -> float | None:
    """Items in a row often share a time. In the repeated hour of autumn, only the fold differs."""
    return time.timestamp() if 1 < time.year < 9999 else None  # some programs write 1 for never


def _words(stream: _Stream, rows: list[Row], first: int) -> Iterator[tuple[int, str]]:
    """An item is also found by its speaker, or by its headings and the name of its file."""
    is_named = stream.kind in ("note", "topic", "page", "summary")
    name = stream.path.rpartition("/")[2].rpartition(".")[0] if is_named else ""
    for number, (_, _, text, _, _, speaker, heading, above) in enumerate(rows, first):
        if stream.kind == "message":
            label = "" if speaker.lower() == heading else speaker
        else:
            label = "" if stream.kind == "task" else _label(above, heading, name)
        yield number, fold(text) + _NO_PHRASE + fold(label) if label else fold(text)


@lru_cache(maxsize=1)
def _label(*parts: str) -> str:
    return _DATE_OR_CLOCK.sub("", " ".join(parts)).strip(" -—")
