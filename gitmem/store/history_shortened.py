"""The files that ever lost a line. Any other file still holds all that it ever held."""

import sqlite3
from collections.abc import Iterator

from gitmem.store import cache
from gitmem.store.history import History, log_of

_SCHEMA = """
CREATE TABLE state (tip TEXT, cut TEXT);
CREATE TABLE shortened (path TEXT PRIMARY KEY)
"""
# A merge can lose lines too, against any of its parents.
_COUNTS = ("-m", "--numstat", "--no-renames", "--no-textconv", "-z", "--format=")


def paths(history: History) -> set[str]:
    """Each commit is examined once. After history was rewritten, a few too many may be named."""
    git = history.git
    head, cut = git.resolve("HEAD"), " ".join(sorted(history.cut_off()))

    def answer(database: sqlite3.Connection) -> set[str]:
        (tip,) = database.execute("SELECT max(tip) FROM state WHERE cut = ?", [cut]).fetchone()
        if head and head != tip:
            examined = [f"^{tip}"] if tip and git.resolve(tip) else []
            ids = git.text("rev-list", head, *examined, "--").split()
            found = {(path,) for path in _shortened_in(history, ids)}
            with database:
                database.executemany("REPLACE INTO shortened VALUES (?)", found)
                database.execute("DELETE FROM state")
                database.execute("INSERT INTO state VALUES (?, ?)", (head, cut))
        return {path for (path,) in database.execute("SELECT path FROM shortened")}

    return cache.consult(history.cache_folder / "shortened.sqlite", _SCHEMA, answer)


def _shortened_in(history: History, ids: list[str]) -> Iterator[str]:
    for row in filter(None, log_of(history.git, ids, *_COUNTS).split("\0")):
        _, removed, path = row.split("\t", 2)
        if removed != "0" and history.is_served(path):
            yield path
