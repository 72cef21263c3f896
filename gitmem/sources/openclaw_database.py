"""Read the new rows of each session in OpenClaw's SQLite store."""

import os
import sqlite3
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from gitmem.files.message import Message
from gitmem.sources.lines import MOST_PROBLEMS, NO_MESSAGES, is_unrecognised
from gitmem.sources.openclaw_events import Conversation, decode_event
from gitmem.sources.records import BadRecord
from gitmem.sources.sqlite import columns, read_database

NEEDED = {
    "transcript_events": {"session_id", "seq", "event_json", "created_at"},
    "session_windows": {"session_id", "session_key"},
}
SESSIONS = """
    SELECT w.session_id, w.session_key, {generation}, e.seq, e.created_at
    FROM session_windows w CROSS JOIN transcript_events e
    WHERE e.session_id = w.session_id
      AND e.seq = (SELECT max(seq) FROM transcript_events WHERE session_id = w.session_id)
"""
GENERATION = (
    "(SELECT generation FROM transcript_rewrite_watermarks WHERE session_id = w.session_id)"
)
EVENTS = """
    SELECT seq, CAST(event_json AS BLOB), {packed} FROM transcript_events
    WHERE session_id = ? AND seq > ? ORDER BY seq
"""
WRITTEN = "SELECT created_at FROM transcript_events WHERE session_id = ? AND seq = ?"


@dataclass
class Found:
    position: Any = field(default_factory=dict)  # for each session: its last row, and its state
    sessions: list[tuple[str, str, list[Message]]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    failed: bool = False


def read_new(path: str, agent: str, position: Any) -> Found:
    """`sessions` holds the start time, key and new messages of each session that changed."""
    known = position if isinstance(position, dict) else {}
    try:
        return read_database(path, lambda database: _read(database, path, agent, known))
    except sqlite3.Error as error:
        return Found(position, problems=[f"{path}: {error}"], failed=True)


def session_keys(path: str) -> dict[str, str]:
    """The key of every session id, deleted ones included."""

    def read(database: sqlite3.Connection) -> dict[str, str]:
        keys: dict[str, str] = {}
        for table in ("session_transcript_archives", "session_windows"):
            if columns(database, table) >= NEEDED["session_windows"]:
                keys.update(database.execute(f"SELECT session_id, session_key FROM {table}"))
        return keys

    try:
        return read_database(path, read) if os.path.exists(path) else {}
    except sqlite3.Error:
        return {}  # `read_new` reports it


def _read(database: sqlite3.Connection, path: str, agent: str, known: dict[str, Any]) -> Found:
    found = Found()
    tables = {table: columns(database, table) for table in NEEDED}
    if not any(tables.values()):
        return found  # releases before 2026.8 keep other things here
    for table, needed in NEEDED.items():
        if missing := ", ".join(sorted(needed - tables[table])):
            cause = f"table {table} lacks {missing}; a newer gitmem may read it"
            return Found(known, problems=[f"{path}: {cause}"])
    rewrites = "generation" in columns(database, "transcript_rewrite_watermarks")
    packed = "event_zstd" in tables["transcript_events"]
    events = EVENTS.format(packed="event_zstd" if packed else "NULL")
    sessions = database.execute(SESSIONS.format(generation=GENERATION if rewrites else "NULL"))
    for session, key, *last_row in sessions.fetchall():
        place = known.get(session, [None, {}])
        state = place[1]
        if place[0] != last_row:
            seq, state = _resume(database, session, last_row[0], place)
            conversation = Conversation(agent, state)
            messages = _messages(database.execute(events, (session, seq)), conversation)
            found.sessions.append((state.get("started", ""), key, messages))
            if not conversation.undecided:
                place = [last_row, state]
        found.position[session] = place
        found.problems += [f"{path}: session {session}{cause}" for cause in _problems(state)]
    del found.problems[MOST_PROBLEMS:]
    return found


def _resume(
    database: sqlite3.Connection, session: str, generation: Any, place: list[Any]
) -> tuple[int, dict[str, Any]]:
    """Carry on after the last row read, if that row is still the same."""
    match place:
        case [[old_generation, int(seq), written], dict(state)] if old_generation == generation:
            if database.execute(WRITTEN, (session, seq)).fetchone() == (written,):
                return seq, deepcopy(state)
    return -1, {}


def _messages(rows: sqlite3.Cursor, conversation: Conversation) -> list[Message]:
    messages = []
    for seq, plain, packed in rows:
        try:
            messages += conversation.read(decode_event(plain or _unpack(packed)))
        except BadRecord as error:
            broken = conversation.state.setdefault("broken", [])
            if len(broken) < MOST_PROBLEMS:
                broken.append(f", row {seq}: {error}")
    return messages


def _unpack(packed: Any) -> bytes:
    from gitmem.sources.zstd import unpack

    if not isinstance(packed, bytes):
        raise BadRecord("an event in an unknown encoding")
    return unpack(packed)


def _problems(state: dict[str, Any]) -> list[str]:
    broken: list[str] = state.get("broken", [])
    return [*broken, f" {NO_MESSAGES}"] if is_unrecognised(state) else broken
