"""Disposable SQLite files: rebuilt when missing, damaged or of another schema, never migrated."""

import sqlite3
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_CONSTRAINT")


def consult(path: Path, schema: str, use: Callable[[sqlite3.Connection], T]) -> T:
    """Run `use`, which brings the cache up to date and queries it. It may be run again.

    Where the file cannot be written, as in a sandbox, `use` gets a private copy in memory.
    """
    for _ in range(2):
        try:
            with closing(connect(path, schema)) as connection:
                return use(connection)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                break
            discard(path)
    with closing(sqlite3.connect(":memory:")) as copy, suppress(sqlite3.DatabaseError):
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as stored:
            stored.execute("SELECT 1 FROM sqlite_schema")
            stored.backup(copy)
        _prepare(copy, schema)
        return use(copy)
    with closing(connect(None, schema)) as empty:
        return use(empty)


def connect(path: Path | None, schema: str) -> sqlite3.Connection:
    """None is a database in memory. A file that cannot be written is opened for reading."""
    if path:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(path or ":memory:", timeout=60)
    try:
        _prepare(connection, schema)
    except sqlite3.DatabaseError:
        connection.close()
        raise
    return connection


def is_damage(error: sqlite3.DatabaseError) -> bool:
    """An error without a name comes from Python, which could not decode what was stored."""
    return getattr(error, "sqlite_errorname", _DAMAGED[0]).startswith(_DAMAGED)


def discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
        path.with_name(f"{path.name}-journal").unlink()


def _prepare(connection: sqlite3.Connection, schema: str) -> None:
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


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
