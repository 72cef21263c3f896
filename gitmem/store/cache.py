"""Disposable SQLite files: rebuilt when missing, damaged or of another schema, never migrated."""

import sqlite3
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


def consult(path: Path, schema: str, use: Callable[[sqlite3.Connection], T]) -> T:
    """Run `use`, which brings the cache up to date and queries it. It may be run again.

    Where the file cannot be written, as in a sandbox, `use` gets a private copy in memory.
    """
    for _ in range(2):
        try:
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(path, timeout=60)) as connection:
                return use(_prepared(connection, schema))
        except sqlite3.DatabaseError as error:
            if not getattr(error, "sqlite_errorname", "").startswith(_DAMAGED):
                break
            with suppress(OSError):
                path.unlink()
    with closing(sqlite3.connect(":memory:")) as copy:
        with suppress(sqlite3.DatabaseError):
            with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as stored:
                stored.execute("SELECT 1 FROM sqlite_schema")
                stored.backup(copy)
            return use(_prepared(copy, schema))
    with closing(sqlite3.connect(":memory:")) as empty:
        return use(_prepared(empty, schema))


def _prepared(connection: sqlite3.Connection, schema: str) -> sqlite3.Connection:
    version = zlib.crc32(schema.encode()) >> 1
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("PRAGMA synchronous = OFF")
    if _version(connection) != version:
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            if _version(connection) != version:
                # On an older schema this fails with "already exists", which counts as damage.
                for statement in schema.split(";"):
                    connection.execute(statement)
                connection.execute(f"PRAGMA user_version = {version}")
    return connection


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
