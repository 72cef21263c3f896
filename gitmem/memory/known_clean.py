"""Redact a file that is read often. Most hold no credential, which need be found out only once."""

import hashlib
import sqlite3
from datetime import date, timedelta

from gitmem import __version__
from gitmem.files import layout
from gitmem.memory.memory import Memory
from gitmem.store import cache

_WORTH_KEEPING = 500  # characters
_OFTEN_READ = timedelta(days=7)
_MOST_KEPT = 5_000
_SCHEMA = "CREATE TABLE clean (digest BLOB UNIQUE)"


def redact(memory: Memory, path: str, text: str) -> str:
    """The same as `memory.redact(text)`."""
    day = layout.day_of(path)
    if len(text) < _WORTH_KEEPING or (day and day < date.today() - _OFTEN_READ):
        return memory.redact(text)
    digest = hashlib.sha256(f"{__version__} {sorted(memory.allowed_secrets)} {text}".encode())

    def answer(database: sqlite3.Connection) -> str:
        if database.execute("SELECT 1 FROM clean WHERE digest = ?", [digest.digest()]).fetchone():
            return text
        redacted = memory.redact(text)
        if redacted == text:
            with database:
                row = database.execute("REPLACE INTO clean VALUES (?)", [digest.digest()]).lastrowid
                database.execute("DELETE FROM clean WHERE rowid <= ? - ?", (row, _MOST_KEPT))
        return redacted

    return cache.consult(memory.cache / "clean.sqlite", _SCHEMA, answer)
