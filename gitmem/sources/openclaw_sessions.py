"""Read an OpenClaw agent's changed sessions, and give each its channel."""

import os
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from gitmem.files.message import Message
from gitmem.sources import openclaw_database
from gitmem.sources.base import Cursor, Reading
from gitmem.sources.lines import Lines
from gitmem.sources.openclaw import Store
from gitmem.sources.openclaw_audience import agent_of, placed
from gitmem.sources.openclaw_config import listed, section
from gitmem.sources.openclaw_events import Conversation, decode_event
from gitmem.sources.records import BadRecord, decode_any


class Session(NamedTuple):
    started: str
    key: str
    messages: list[Message]
    reading: Reading


def read_changed(store: Store, stamps: dict[str, str]) -> list[Reading]:
    readings: list[Reading] = []
    sessions: list[Session] = []
    keys = SessionKeys(store)
    for path, stamp in stamps.items():
        if path == store.database:
            found = openclaw_database.read_new(path, store.agent, store.cursor(path).position)
            cursor = Cursor("failed" if found.failed else stamp, found.position)
            readings.append(Reading(store.key(path), cursor, problems=found.problems))
            for started, key, messages in found.sessions:
                sessions.append(Session(started, key, messages, readings[-1]))
        else:
            sessions.append(_read_file(store, path, stamp, keys))
            readings.append(sessions[-1].reading)
    # A fork copies messages under another key. They belong where they were first said.
    seen: set[str] = set()
    for session in sorted(sessions, key=lambda session: session.started):
        new = [message for message in session.messages if message.id not in seen]
        seen.update(message.id for message in new)
        if new:
            private = store.audience.is_private(session.key)
            session.reading.messages.extend(placed(new, session.key, private))
    return readings


def _read_file(store: Store, path: str, stamp: str, keys: "SessionKeys") -> Session:
    cursor = store.cursor(path)
    lines = Lines(path, cursor.position)
    conversation = Conversation(store.agent, lines.state)
    messages = lines.parse(lambda line: conversation.read(decode_event(line)))
    if not path.endswith(".jsonl"):
        messages += conversation.finish()
    elif conversation.undecided and not lines.problems:
        lines.position = cursor.position

    stem = os.path.basename(path).partition(".jsonl")[0]
    session_id = lines.state.get("session", stem)
    live = store.cursor(os.path.join(os.path.dirname(path), f"{stem}.jsonl"))
    known = keys.find(stem, session_id) or cursor.channel or live.channel
    key = known
    if not known and messages and ".jsonl.deleted." not in path:
        key = store.audience.recognise(store.agent, lines.state)
    key = key or f"agent:{store.agent}:session:{session_id}"
    if not _belongs_to(store, path, known):
        messages = []
    problems = lines.problems + ([] if known else keys.problems)
    reading = Reading(store.key(path), Cursor(stamp, lines.position, known), problems=problems)
    return Session(lines.state.get("started", ""), key, messages, reading)


def _belongs_to(store: Store, path: str, key: str) -> bool:
    """`session.store` can put several agents' sessions in one folder."""
    own_folder = path.startswith(store.folder) or store.agent in Path(path).parts
    return own_folder or (agent_of(key) or "main") == store.agent


class SessionKeys:
    """A transcript does not name its session key; the index or the database may."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.problems: list[str] = []

    def find(self, stem: str, session_id: str) -> str:
        key = self._indexed.get(stem) or self._indexed.get(session_id)
        return key or self._stored.get(session_id, "")

    @cached_property
    def _stored(self) -> dict[str, str]:
        return openclaw_database.session_keys(self._store.database)

    @cached_property
    def _indexed(self) -> dict[str, str]:
        try:
            index = section(decode_any(Path(self._store.index).read_bytes()))
        except FileNotFoundError:
            return {}
        except (OSError, BadRecord) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            self.problems.append(f"{self._store.index}: {cause}")
            return {}
        keys: dict[str, str] = {}
        for key in index:
            entry = section(index, key)
            file = os.path.basename(str(entry.get("sessionFile", ""))).removesuffix(".jsonl")
            for name in (entry.get("sessionId"), file, *listed(entry.get("usageFamilySessionIds"))):
                keys.setdefault(str(name), key)
        return keys
