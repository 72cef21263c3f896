"""Which commits there are and what they touched, from a cache so that years of them cost nothing.

The cache holds ids, times and redacted names. Messages and file contents stay in git.
"""

import json
import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache as remembered
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from gitmem import __version__
from gitmem.files import layout, trailers
from gitmem.files.compare import split_lines
from gitmem.files.text import one_line
from gitmem.store import cache
from gitmem.store.git import Git

T = TypeVar("T")

# `rank` is the committer's time, raised where a clock was wrong so that no parent outranks a child.
_SCHEMA = f"""
CREATE TABLE state (tip TEXT, cut TEXT); -- redacted by gitmem {__version__}
CREATE TABLE commits (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE, parents TEXT, rank INTEGER, time INTEGER,
    kind TEXT, actor TEXT, model TEXT, channels TEXT, paths TEXT
);
CREATE INDEX commits_by_rank ON commits (rank);
CREATE TABLE touches (
    path TEXT, rank INTEGER, number INTEGER, PRIMARY KEY (path, rank, number)
) WITHOUT ROWID;
CREATE TABLE blames (path TEXT, tip TEXT, origins TEXT, PRIMARY KEY (path, tip))
"""
_COLUMNS = "id, parents, time, kind, actor, model, channels, paths"
_PLACE = "(commits.rank, commits.number)"
_PLACE_OF = "(SELECT rank, number FROM commits WHERE id = ?)"
_PARENTS_FIRST = ("--reverse", "--date-order")
_RECORD = "--format=%x00%x00%x00%H %ct %at %P%n%an%n%B"
_DETAILS = ("--root", "-c", "--name-only", "--no-renames", "-z", "--encoding=UTF-8", _RECORD)
_BATCH = 2_000  # commits
_MOST_PROCESSES = 8
_MOST_PATHSPECS = 100


class Stamp(NamedTuple):
    """All that is known of a commit without reading its message."""

    id: str
    parents: list[str]
    time: int
    kind: str  # for a commit made with plain git, edit or merge
    actor: str
    model: str
    channels: list[str]
    paths: list[str]  # memory files only


class Filter(NamedTuple):
    path: str = ""  # a file, or a folder with its final slash
    kind: str = ""
    actor: str = ""  # part of the name of an actor or a model
    channel: str = ""
    since: float | None = None
    until: float | None = None
    after: str | None = None  # a commit


class History:
    """The commits that HEAD leads to."""

    def __init__(self, git: Git, cache_folder: Path, redact: Callable[[str], str]) -> None:
        self.git = git
        self.cache_folder = cache_folder
        self._name = remembered(lambda name: name and one_line(redact(name), 200))
        self.is_served = remembered(lambda path: layout.is_memory(path) and redact(path) == path)

    def select(self, wanted: Filter, limit: int = -1, at: str | None = None) -> list[Stamp]:
        """Newest first. `at` leaves out what was committed after that commit."""
        tables, conditions, values = query_for(wanted, at)
        order = "touches" if wanted.path else "commits"
        query = (
            f"SELECT DISTINCT {_COLUMNS} FROM {tables} WHERE {conditions}"
            f" ORDER BY {order}.rank DESC, {order}.number DESC LIMIT ?"
        )
        return [_stamp(row) for row in self.rows(query, *values, limit)]

    def stamps(self, ids: Iterable[str]) -> dict[str, Stamp]:
        """Commits that HEAD does not lead to are left out."""
        query = f"SELECT {_COLUMNS} FROM commits WHERE id IN (SELECT value FROM json_each(?))"
        return {row[0]: _stamp(row) for row in self.rows(query, json.dumps(list(ids)))}

    def cut_off(self) -> set[str]:
        """The commits of a shallow clone whose parents are missing."""
        shallow = self.git.folder / "shallow"
        return set(shallow.read_text().split()) if shallow.exists() else set()

    def consult(self, use: Callable[[sqlite3.Connection, str], T]) -> T:
        """Run `use` on the cache, and the commit that it has been brought up to."""

        def answer(database: sqlite3.Connection) -> T:
            database.create_function("casefold", 1, str.casefold)
            return use(database, self._refresh(database))

        return cache.consult(self.cache_folder / "history.sqlite", _SCHEMA, answer)

    def rows(self, query: str, *values: object) -> list[Any]:
        return self.consult(lambda database, _: database.execute(query, values).fetchall())

    def _refresh(self, database: sqlite3.Connection) -> str:
        head, cut = self.git.resolve("HEAD") or "", " ".join(sorted(self.cut_off()))
        if database.execute("SELECT * FROM state").fetchone() == (head, cut):
            return head
        with database:
            database.execute("BEGIN IMMEDIATE")
            head = self.git.resolve("HEAD") or ""  # it may have moved while we waited
            tip, known_cut = database.execute("SELECT * FROM state").fetchone() or ("", "")
            found = self._since(tip, head) if cut == known_cut else None
            if found is None:
                for table in ("commits", "touches", "blames"):
                    database.execute(f"DELETE FROM {table}")
                ids = self.git.text("rev-list", *_PARENTS_FIRST, head, "--") if head else ""
                found = self._parse(log_of(self.git, ids.split(), *_DETAILS))
            _store(database, found)
            database.execute("DELETE FROM state")
            database.execute("INSERT INTO state VALUES (?, ?)", (head, cut))
        return head

    def _since(self, tip: str, head: str) -> Iterable[tuple[Stamp, int]] | None:
        """None unless `head` leads to `tip`."""
        if not (head and tip and self.git.resolve(tip)):
            return None
        output = self.git.run("log", *_PARENTS_FIRST, *_DETAILS, head, f"^{tip}", "--")
        found = list(self._parse(output.decode(errors="replace")))
        return found if tip == head or any(tip in stamp.parents for stamp, _ in found) else None

    def _parse(self, output: str) -> Iterator[tuple[Stamp, int]]:
        """Each commit with its committer's time."""
        for record in filter(None, output.split("\0\0\0")):
            text, *paths = record.lstrip("\0").split("\0")
            header, author, message = text.split("\n", 2)
            id_, committed, written, *parents = header.split()
            fields = own_trailers(message)
            kind = fields.get("kind", ["merge" if len(parents) > 1 else "edit"])[0]
            stamp = Stamp(
                id_,
                parents,
                int(written),
                self._name(kind),
                actor=self._name(fields.get("actor", [author])[0]),
                model=self._name(fields.get("model", [""])[0]),
                channels=[self._name(channel) for channel in fields.get("channel", [])],
                paths=list(filter(self.is_served, (path.lstrip("\n") for path in paths))),
            )
            yield stamp, int(committed)


def log_of(git: Git, ids: Sequence[str], *options: str, locale: str = "C") -> str:
    """`git log` of just these commits, in this order. Many are shared out among the processors."""

    def batch(start: int) -> str:
        listing = "".join(f"{id_}\n" for id_ in ids[start : start + _BATCH]).encode()
        command = ("log", "--no-walk=unsorted", "--stdin", *options)
        return git.run(*command, stdin=listing, env={"LC_ALL": locale}).decode(errors="replace")

    if len(ids) <= _BATCH:
        return batch(0) if ids else ""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_PROCESSES)) as pool:
        return "".join(pool.map(batch, range(0, len(ids), _BATCH)))


def pathspecs(paths: Collection[str], or_else: Collection[str]) -> list[str]:
    """Naming a few files saves git from comparing the rest. Naming many slows it down."""
    named = paths if 0 < len(paths) <= _MOST_PATHSPECS else or_else
    return [f":(literal){path}" for path in named]


def own_trailers(message: str) -> dict[str, list[str]]:
    """A squashed commit carries the trailers of several, and none of them speaks for it."""
    return trailers.parse(message) if message.count("\nGitmem-Kind: ") == 1 else {}


def message_of(git: Git, commit: str) -> str:
    """Unredacted."""
    found = git.read(commit)
    return found[1].partition(b"\n\n")[2].decode(errors="replace") if found else ""


def _store(database: sqlite3.Connection, found: Iterable[tuple[Stamp, int]]) -> None:
    ranks: dict[str, int] = {}

    def rank_of(id_: str) -> int:
        if id_ in ranks:
            return ranks[id_]
        return int(database.execute("SELECT rank FROM commits WHERE id = ?", [id_]).fetchone()[0])

    (last,) = database.execute("SELECT coalesce(max(number), 0) FROM commits").fetchone()
    commits, touches = [], []
    for number, (stamp, committed) in enumerate(found, last + 1):
        rank = ranks[stamp.id] = max([committed, *map(rank_of, stamp.parents)])
        commits.append((number, rank, *_row(stamp)))
        touches += [(path, rank, number) for path in stamp.paths]
    insert = f"INSERT INTO commits (number, rank, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    database.executemany(insert, commits)
    database.executemany("INSERT OR IGNORE INTO touches VALUES (?, ?, ?)", touches)


def _row(stamp: Stamp) -> tuple[object, ...]:
    id_, parents, time, kind, actor, model, channels, paths = stamp
    return id_, " ".join(parents), time, kind, actor, model, "\n".join(channels), "\n".join(paths)


def _stamp(row: Sequence[Any]) -> Stamp:
    id_, parents, time, kind, actor, model, channels, paths = row
    channels, paths = split_lines(channels), split_lines(paths)
    return Stamp(id_, parents.split(), time, kind, actor, model, channels, paths)


def query_for(wanted: Filter, at: str | None) -> tuple[str, str, list[object]]:
    is_folder = wanted.path.endswith("/")
    channel = f"\n{wanted.channel}\n" if wanted.channel else None
    tests = {
        "instr(path, ?) = 1" if is_folder else "path = ?": wanted.path or None,
        "kind = ?": wanted.kind or None,
        "instr(casefold(actor || ' ' || model), ?)": wanted.actor.casefold() or None,
        "instr(char(10) || channels || char(10), ?)": channel,
        "time >= ?": wanted.since,
        "time <= ?": wanted.until,
        f"{_PLACE} <= {_PLACE_OF}": at,
        f"{_PLACE} > {_PLACE_OF}": wanted.after,
    }
    used = {test: value for test, value in tests.items() if value is not None}
    tables = "touches CROSS JOIN commits USING (number)" if wanted.path else "commits"
    return tables, " AND ".join(used) or "1", list(used.values())
