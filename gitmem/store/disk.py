"""Locks and writes that survive being killed."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gitmem.errors import GitmemError

_PATIENCE_SECONDS = 3600


@contextmanager
def lock(path: Path) -> Iterator[None]:
    """An operating-system lock, gone with its process.

    SQLite provides it on every system, and loads in a fifth of the time of a locking library.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise GitmemError(
            f"{path.parent} is read-only, so this memory cannot be changed from here."
        )
    with closing(sqlite3.connect(path, timeout=_PATIENCE_SECONDS)) as holder:
        try:
            holder.execute("PRAGMA journal_mode = OFF")
            holder.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            raise GitmemError(f"Cannot lock {path}: {error}.") from None
        yield


def write_atomically(path: Path, data: bytes, mode: int | None = None) -> None:
    """Readers see the old content or the new. An existing file keeps its permissions."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if mode is None and path.exists():
        mode = path.stat().st_mode
    temporary = path.with_name(f".{path.name[-100:]}.gitmem-tmp")
    try:
        with temporary.open("wb") as file:
            if mode is not None:
                temporary.chmod(mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
