"""Small builders of each agent's files. A `turn` is (time, role, text), with an ISO 8601 time."""

import json
import sqlite3
from contextlib import closing
from hashlib import sha1
from pathlib import Path

import zstandard

from gitmem import sources
from gitmem.sources.base import Cursor, Source

T0 = "2027-01-02T10:00:00.000Z"
MAIN = "agent:main:main"
GROUP = "agent:main:telegram:group:-100"
ONE_SENDER = {"channels": {"telegram": {"dmPolicy": "allowlist", "allowFrom": ["5550101"]}}}


def append(path, *records):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def _id(*parts):
    return sha1(repr(parts).encode()).hexdigest()[:16]


def jsonl_record(time, role, text, **fields):
    return {"id": _id(time, role, text), "time": time, "role": role, "text": text, **fields}


def jsonl_file(path, turns, **fields):
    return append(path, *(jsonl_record(*turn, **fields) for turn in turns))


def claude_record(time, role, content, cwd="/home/user/shop", **fields):
    if role == "assistant" and isinstance(content, str):
        content = [{"type": "text", "text": content}]
    return {
        "type": role,
        "uuid": _id(time, role, content, cwd, fields),
        "timestamp": time,
        "cwd": str(cwd),
        "isSidechain": False,
        "message": {"role": role, "content": content},
        **fields,
    }


def claude_session(config_dir, turns, cwd="/home/user/shop", session="s1"):
    slug = "".join(letter if letter.isalnum() else "-" for letter in str(cwd))
    path = Path(config_dir, "projects", slug, f"{session}.jsonl")
    return append(path, *(claude_record(*turn, cwd=cwd) for turn in turns))


def codex_record(time, kind, **payload):
    return {"timestamp": time, "type": kind, "payload": payload}


def codex_event(time, kind, **payload):
    return codex_record(time, "event_msg", type=kind, **payload)


def codex_message(time, role, text, turn_id=None, legacy=False):
    user = role == "user"
    if legacy:
        return codex_event(time, "user_message" if user else "agent_message", message=text)
    content = [{"type": "text" if user else "Text", "text": text}]
    item = {"type": "UserMessage" if user else "AgentMessage", "id": "item-1", "content": content}
    return codex_event(time, "item_completed", turn_id=turn_id or _id(time), item=item)


def codex_session(codex_home, turns, cwd="/home/user/shop", session="s1", **meta):
    path = Path(codex_home, "sessions/2027/01/02", f"rollout-2027-01-02T10-00-00-{session}.jsonl")
    if not path.exists():
        append(path, codex_record(T0, "session_meta", id=session, cwd=str(cwd), **meta))
    return append(path, *(codex_message(*turn, turn_id=_id(session, turn[0])) for turn in turns))


def openclaw_event(time, role, content, sender=None, **fields):
    if role == "assistant" and isinstance(content, str):
        content = [{"type": "text", "text": content}]
    message = {"role": role, "content": content, **fields}
    if sender and role == "user":
        message["__openclaw"] = {"senderId": _id(sender), "senderName": sender}
    return {
        "type": "message",
        "id": _id(time, role, content),
        "timestamp": time,
        "message": message,
    }


def openclaw_config(state, config=ONE_SENDER):
    Path(state).mkdir(parents=True, exist_ok=True)
    Path(state, "openclaw.json").write_text(json.dumps(config))


def _events(turns, sender):
    return [turn if isinstance(turn, dict) else openclaw_event(*turn, sender) for turn in turns]


def _agent_folder(state, key):
    if not Path(state, "openclaw.json").exists():
        openclaw_config(state)
    return Path(state, "agents", key.split(":")[1] if key else "main")


def openclaw_session(state, turns, key=MAIN, session=None, sender=None, started=T0):
    """A JSONL session. A turn may be a whole event. With `key=None` it is not in the index."""
    folder = _agent_folder(state, key) / "sessions"
    session = session or _id(key)
    path = folder / f"{session}.jsonl"
    if not path.exists():
        append(path, {"type": "session", "version": 3, "id": session, "timestamp": started})
    if key:
        index = folder / "sessions.json"
        entries = json.loads(index.read_text()) if index.exists() else {}
        index.write_text(json.dumps(entries | {key: {"sessionId": session}}))
    return append(path, *_events(turns, sender))


def openclaw_database(state, turns, key=MAIN, session=None, sender=None):
    """A session in the SQLite store, with long events compressed."""
    path = _agent_folder(state, key) / "agent" / "openclaw-agent.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    session = session or _id(key)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE IF NOT EXISTS session_windows (session_id PRIMARY KEY, session_key);
            CREATE TABLE IF NOT EXISTS transcript_rewrite_watermarks (session_id, generation);
            CREATE TABLE IF NOT EXISTS transcript_events (
                session_id, seq, event_json, created_at, event_zstd, PRIMARY KEY (session_id, seq));
        """)
        database.execute("INSERT OR IGNORE INTO session_windows VALUES (?, ?)", (session, key))
        count = "SELECT count(*) FROM transcript_events WHERE session_id = ?"
        (first,) = database.execute(count, (session,)).fetchone()
        for seq, event in enumerate(_events(turns, sender), first):
            text = json.dumps(event)
            packed = zstd(text.encode()) if len(text) >= 1024 else None
            row = (session, seq, None if packed else text, seq, packed)
            database.execute("INSERT INTO transcript_events VALUES (?, ?, ?, ?, ?)", row)
    return path


def zstd(data):
    return zstandard.ZstdCompressor(write_content_size=False).compress(data)


class Follower:
    """Reads a source again and again, keeping cursors and problems as capture does."""

    def __init__(self, kind, path, agent="", **env):
        self.source = Source(kind, str(path), agent)
        self.env = {"HOME": "/nonexistent", **env}
        self.cursors = {}
        self._problems = {}

    def read(self):
        self.readings = list(sources.read(self.source, self.cursors, self.env))
        for reading in self.readings:
            self.cursors[reading.key] = Cursor(*json.loads(json.dumps(reading.cursor)))
            self._problems[reading.key] = reading.problems
        return [message for reading in self.readings for message in reading.messages]

    def texts(self):
        return [message.text for message in self.read()]

    @property
    def problems(self):
        return [problem for problems in self._problems.values() for problem in problems]


def at(second):
    return f"2027-01-02T10:{second // 60:02}:{second % 60:02}.000Z"


def chat(*texts, start=0):
    """Turns that alternate between the user and the assistant, a second apart."""
    roles = ("user", "assistant")
    return [(at(start + place), roles[place % 2], text) for place, text in enumerate(texts)]
