"""One file of the search index, and how it is kept up to date.

A stream is one file's items of one channel and project, in order. An item's number is its
stream's, shifted, plus its position, so its neighbours in a conversation are the next numbers.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from gitmem.files.items import Item
from gitmem.store import cache
from gitmem.store.terms import TOKENIZER, fold

POSITION_BITS = 25
SPOKEN = ("message", "line")

_SCHEMA = f"""
CREATE TABLE files (path TEXT PRIMARY KEY, stamp INTEGER, blob TEXT, problem TEXT) WITHOUT ROWID;
CREATE TABLE streams (
    stream INTEGER PRIMARY KEY, path TEXT, channel TEXT, project TEXT,
    size INTEGER, first REAL, last REAL
);
CREATE INDEX streams_by_path ON streams (path);
CREATE TABLE items (
    number INTEGER PRIMARY KEY, line INTEGER, end INTEGER, kind TEXT, text TEXT, time REAL,
    id TEXT, speaker TEXT, heading TEXT
);
CREATE VIRTUAL TABLE words USING fts5(text, content = '', columnsize = 0, tokenize = '{TOKENIZER}');
INSERT INTO words (words, rank) VALUES ('hashsize', 8000000);
CREATE TABLE remnants (present)
"""
_OF_STREAM = f"number BETWEEN ?1 << {POSITION_BITS} AND (?1 + 1 << {POSITION_BITS}) - 1"
_DATE_OR_CLOCK = re.compile(r"\d{4}-\d\d(?:-\d\d)?|\d\d?:\d\d(?: [A-Z]{3,4}\b)?|Captain's Log")
_NO_PHRASE = " \x80 "  # a token that no query has

Row = tuple[int, int, str, str, float | None, str, str, str]


class File(NamedTuple):
    path: str
    stamp: int  # changes whenever the file on disk does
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

    def blobs(self) -> dict[str, str]:
        return dict(self.database.execute("SELECT path, blob FROM files"))

    def problems(self) -> dict[str, str]:
        return dict(self.database.execute("SELECT path, problem FROM files WHERE problem > ''"))

    def restamp(self, path: str, stamp: int) -> None:
        self.database.execute("UPDATE files SET stamp = ? WHERE path = ?", (stamp, path))

    def put(self, file: File, items: Iterable[Item]) -> None:
        """Only what was appended to a file is indexed anew."""
        self.database.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", file)
        streams: dict[tuple[str, str, bool], list[Row]] = {}
        for item in items:
            if item.kind not in ("pointer", "quiet"):
                key = (item.channel, item.project, item.kind in SPOKEN)
                streams.setdefault(key, []).append(_row(item))
        query = "SELECT stream, channel, project FROM streams WHERE path = ?"
        for stream, channel, project in self.database.execute(query, [file.path]).fetchall():
            key = (channel, project, bool(stream % 2))
            stored = self._rows(stream)
            if streams.get(key, [])[: len(stored)] == stored:
                self._extend(file.path, stream, streams.pop(key), len(stored))
            else:
                self._remove(file.path, stream, stored)
        for (channel, project, is_spoken), rows in streams.items():
            self._extend(file.path, self._new_stream(file.path, channel, project, is_spoken), rows)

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

    def _new_stream(self, path: str, channel: str, project: str, is_spoken: bool) -> int:
        """Conversations get odd numbers."""
        (latest,) = self.database.execute("SELECT ifnull(max(stream), 0) FROM streams").fetchone()
        stream: int = (latest | 1) + 1 + is_spoken
        self.database.execute(
            "INSERT INTO streams VALUES (?, ?, ?, ?, 0, NULL, NULL)",
            (stream, path, channel, project),
        )
        return stream

    def _rows(self, stream: int) -> list[Any]:
        query = f"SELECT * FROM items WHERE {_OF_STREAM}"
        return [row[1:] for row in self.database.execute(query, [stream])]

    def _extend(self, path: str, stream: int, rows: list[Row], known: int = 0) -> None:
        first = (stream << POSITION_BITS) + known
        self.database.executemany(
            "INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [(number, *row) for number, row in enumerate(rows[known:], first)],
        )
        self.database.executemany(
            "INSERT INTO words (rowid, text) VALUES (?, ?)", _words(path, rows[known:], first)
        )
        times = [row[4] for row in rows if row[4] is not None]
        self.database.execute(
            "UPDATE streams SET size = ?, first = ?, last = ? WHERE stream = ?",
            (len(rows), min(times, default=None), max(times, default=None), stream),
        )

    def _remove(self, path: str, stream: int, rows: list[Row]) -> None:
        self.database.executemany(
            "INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)",
            _words(path, rows, stream << POSITION_BITS),
        )
        self.database.execute(f"DELETE FROM items WHERE {_OF_STREAM}", [stream])
        self.database.execute("DELETE FROM streams WHERE stream = ?", [stream])
        self.database.execute("INSERT INTO remnants VALUES (1)")


def is_spoken(number: int) -> bool:
    return bool(number >> POSITION_BITS & 1)


def _row(item: Item) -> Row:
    time = _seconds(item.time, item.time.fold) if item.time else None
    return item.line, item.end, item.kind, item.text, time, item.id, item.speaker, item.heading


@lru_cache(maxsize=1)
def _seconds(time: datetime, _fold: int) -> float | None:
    """Items in a row often share a time. In the repeated hour of autumn, only the fold differs."""
    return time.timestamp() if 1 < time.year < 9999 else None  # some programs write 1 for never


def _words(path: str, rows: list[Row], first: int) -> Iterator[tuple[int, str]]:
    """An item is also found by its speaker, or by its heading and the name of its file."""
    for number, (_, _, kind, text, _, _, speaker, heading) in enumerate(rows, first):
        if kind == "message":
            label = "" if speaker.lower() == heading else speaker
        else:
            label = _label(path, heading) if kind not in ("task", "entry") else ""
        yield number, fold(text) + _NO_PHRASE + fold(label) if label else fold(text)


@lru_cache(maxsize=256)
def _label(path: str, heading: str) -> str:
    is_named = path.count("/") and not path.endswith(("active_context.md", "long_term.md"))
    name = path.rpartition("/")[2].rpartition(".")[0] if is_named else ""
    return _DATE_OR_CLOCK.sub("", f"{heading} {name}").strip(" -—")
