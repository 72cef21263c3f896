"""Read another program's SQLite database without leaving a trace in its folder."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from gitmem.sources.scan import database_stamp

T = TypeVar("T")

BUSY_SECONDS = 5


def read_database(path: str, read: Callable[[sqlite3.Connection], T]) -> T:
    """Run `read` on one consistent snapshot. It may be run twice."""
    # Even a read-only connection creates -wal and -shm files. A database without them is closed
    # and complete, and can be read as it is, provided that nobody opens it meanwhile.
    before = database_stamp(path)
    if not any(os.path.exists(path + suffix) for suffix in ("-wal", "-journal")):
        try:
            result = _read(path, "mode=ro&immutable=1", read)
            if database_stamp(path) == before:
                return result
        except sqlite3.Error:
            if database_stamp(path) == before:
                raise
    return _read(path, "mode=ro", read)


def columns(database: sqlite3.Connection, table: str) -> set[str]:
    """Empty if there is no such table."""
    return {name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", [table])}


def _read(path: str, options: str, read: Callable[[sqlite3.Connection], T]) -> T:
    uri = f"{Path(path).absolute().as_uri()}?{options}"
    with closing(sqlite3.connect(uri, timeout=BUSY_SECONDS, uri=True)) as database:
        database.execute("BEGIN")
        return read(database)
