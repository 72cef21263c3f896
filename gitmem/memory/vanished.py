"""Committed text that an outside edit has wiped out, and that is still missing."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.files import layout, losses
from gitmem.files.items import Item
from gitmem.files.text import decode, one_line, plural
from gitmem.memory.hand_edits import ONLY_OUTSIDE_EDITS
from gitmem.memory.health import Check
from gitmem.memory.memory import Memory
from gitmem.store import cache
from gitmem.store.git import Git, Status

_NEWS_SECONDS = 7 * 86400
_MOST_NAMED = 3
_SCHEMA = """
CREATE TABLE state (tip TEXT);
CREATE TABLE suspects (id TEXT PRIMARY KEY, time INTEGER)
"""
_OUTSIDE_EDITS = ("log", "--no-renames", "--numstat", "--format=%x00%H %ct", *ONLY_OUTSIDE_EDITS)


class Loss(NamedTuple):
    commit: str | None  # None until it is committed
    files: dict[str, list[Item]]  # not redacted

    def describe(self, memory: Memory, quoting: bool = False) -> str:
        paths = list(self.files)
        places = ", ".join(paths) if len(paths) <= _MOST_NAMED else plural(len(paths), "file")
        count = plural(sum(map(len, self.files.values())), "passage")
        first = one_line(memory.redact(self.files[paths[0]][0].text), 80) if quoting else ""
        example = f', starting with "{first}"' if first else ""
        return memory.redact(f"{count} vanished from {places}{example}")


def recent(memory: Memory) -> list[Loss]:
    """Newest first, made with plain git or not. Each commit is examined once."""
    git = memory.git
    suspects = cache.consult(
        memory.cache / "vanished.sqlite", _SCHEMA, lambda db: _suspects(db, git)
    )
    found = (Loss(commit, _still_missing(memory, commit)) for commit in suspects)
    return [loss for loss in found if loss.files and git.is_ancestor(str(loss.commit), "HEAD")]


def warnings(memory: Memory, quoting: bool = False) -> list[str]:
    return [
        f"{loss.describe(memory, quoting)} in an outside edit. "
        f"To bring the text back: gitmem undo {loss.commit[:8]}"
        for loss in recent(memory)
        if loss.commit
    ]


def health(memory: Memory, status: Status) -> Iterator[Check]:
    if loss := uncommitted(memory, status):
        lost = loss.describe(memory, quoting=True)
        text = f"{lost}, not committed yet. To bring the text back: gitmem undo"
        yield Check("Lost text", text, "warning")
    yield from (Check("Lost text", text, "warning") for text in warnings(memory, quoting=True))


def uncommitted(memory: Memory, status: Status) -> Loss | None:
    after = _working(memory, filter(memory.holds, status.changed))
    files = losses.of_edit(_stored(memory.git, status.head, after), after)
    return Loss(None, files) if files else None


def in_commit(git: Git, commit: str) -> dict[str, list[Item]]:
    changed = git.paths("diff-tree", "-r", "-z", "--name-only", "--no-commit-id", commit, "--")
    paths = list(filter(layout.is_memory, changed))
    return losses.of_edit(_stored(git, f"{commit}^", paths), _stored(git, commit, paths))


def _still_missing(memory: Memory, commit: str) -> dict[str, list[Item]]:
    lost = in_commit(memory.git, commit)
    now = _working(memory, lost)
    missing = {path: losses.unrestored(lost[path], path, text) for path, text in now.items()}
    return {path: passages for path, passages in missing.items() if passages}


def _stored(git: Git, commit: str | None, paths: Iterable[str]) -> dict[str, str]:
    return {path: decode(git.blob(commit, path) or b"") for path in paths}


def _working(memory: Memory, paths: Iterable[str]) -> dict[str, str]:
    texts = {}
    for path in paths:
        with suppress(GitmemError, PermissionError):  # status names such files
            texts[path] = decode(memory.redact_bytes(memory.read(path) or b""))
    return texts


def _suspects(database: sqlite3.Connection, git: Git) -> list[str]:
    head, oldest = git.resolve("HEAD"), int(time.time()) - _NEWS_SECONDS
    (tip,) = database.execute("SELECT max(tip) FROM state").fetchone()
    if head and head != tip:
        revisions = [head, f"^{tip}"] if tip and git.resolve(tip) else [head]
        found = [row for row in _shortening(git, revisions, oldest) if in_commit(git, row[0])]
        with database:
            database.execute("DELETE FROM state")
            database.execute("INSERT INTO state VALUES (?)", [head])
            database.execute("DELETE FROM suspects WHERE time < ?", [oldest])
            database.executemany("REPLACE INTO suspects VALUES (?, ?)", reversed(found))
    query = "SELECT id FROM suspects WHERE time >= ? ORDER BY time DESC, rowid DESC"
    return [id_ for (id_,) in database.execute(query, [oldest])]


def _shortening(git: Git, revisions: list[str], oldest: int) -> Iterator[tuple[str, int]]:
    """The outside edits that removed a line from a file that matters, with their times."""
    log = git.text(*_OUTSIDE_EDITS, f"--max-age={oldest}", *revisions, "--")
    for record in log.split("\0")[1:]:
        header, *counts = filter(None, record.split("\n"))
        rows = (count.split("\t", 2) for count in counts)
        if any(removed != "0" and losses.is_watched(path.strip('"')) for _, removed, path in rows):
            id_, committed = header.split()
            yield id_, int(committed)
