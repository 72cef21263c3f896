"""Codex: the events that the person saw, in the current format and the legacy one."""

import os
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.json import Decoder

from gitmem.files.message import Message, Role, message_id
from gitmem.memory.project import project_name, remote_name
from gitmem.sources.content import Content, join, texts
from gitmem.sources.lines import Lines
from gitmem.sources.own_output import SUMMARISER_MARK
from gitmem.sources.records import NULL, decode, parse_time

ROLES: dict[str, Role] = {
    "UserMessage": "user",
    "AgentMessage": "assistant",
    "user_message": "user",
    "agent_message": "assistant",
}
WITH_PAYLOAD = ("event_msg", "response_item")
WORDLESS = ("CommandExecution", "ContextCompaction", "exec_command_end", "context_compacted")
OTHER_FORMATS = ("message", "turn.completed")  # the oldest rollouts, and `codex exec --json`
EDITOR_CONTEXT_END = "## My request for Codex:"


class Record(msgspec.Struct, gc=False):
    type: Any = None
    timestamp: Any = None
    payload: msgspec.Raw = NULL


class Session(msgspec.Struct):
    id: Any = ""
    cwd: Any = ""
    git: Any = None
    source: Any = None
    thread_source: Any = None


class Item(msgspec.Struct):
    type: str = ""
    content: msgspec.Raw = NULL


class Event(msgspec.Struct):
    type: str = ""
    turn_id: Any = None
    role: Any = None
    message: msgspec.Raw = NULL
    last_agent_message: Any = None
    item: Item | None = None


_record = Decoder(Record)
_session = Decoder(Session)
_event = Decoder(Event)
_content: Decoder[Content] = Decoder(Content)


def parse(lines: Lines, env: Mapping[str, str]) -> list[Message]:
    return lines.parse(lambda line: _messages(decode(line, _record), lines.state))


def _messages(record: Record, state: dict[str, Any]) -> list[Message]:
    if state.get("skip"):
        return []
    # A copied history brings its parent's `session_meta` along.
    if record.type == "session_meta" and "project" not in state:
        _start_session(decode(record.payload, _session), state)
    elif record.type == "event_msg":
        event = decode(record.payload, _event)
        if event.type == "task_started":
            state["turn"] = str(event.turn_id or state.get("turn", ""))
        elif role := ROLES.get(_kind(event)):
            return _said(record, event, role, state)
    if not state.get("recognised"):
        _note_turns(record, state)
    return []


def _note_turns(record: Record, state: dict[str, Any]) -> None:
    """Signs that something was said. A shell command or a compaction is a turn without words."""
    event = decode(record.payload, _event) if record.type in WITH_PAYLOAD else Event()
    if _kind(event) in WORDLESS:
        state.update(turns=False, wordless=True)
    elif (
        record.type in OTHER_FORMATS
        or event.role == "assistant"
        or event.last_agent_message
        or _kind(event).endswith("Message")
        or (event.type == "task_complete" and not state.pop("wordless", False))
    ):
        state["turns"] = True


def _start_session(session: Session, state: dict[str, Any]) -> None:
    folder = str(session.cwd or "")
    state["project"] = project_name(folder)
    if isinstance(session.git, dict) and not os.path.isdir(folder):  # such as a removed worktree
        state["project"] = remote_name(str(session.git.get("repository_url"))) or state["project"]
    state["turn"] = str(session.id)  # for files too old to name their turns
    state["skip"] = session.thread_source == "subagent" or (
        isinstance(session.source, dict) and "subagent" in session.source
    )


def _kind(event: Event) -> str:
    return event.item.type if event.type == "item_completed" and event.item else event.type


def _said(record: Record, event: Event, role: Role, state: dict[str, Any]) -> list[Message]:
    parts = texts(decode(event.item.content if event.item else event.message, _content))
    # Legacy events hold the parts run together, and migration must not change the key.
    whole = "".join(parts).strip()
    if not whole:
        return []
    state["recognised"] = True
    text = _typed(join(parts)) if role == "user" else join(parts)
    if role == "user" and not state.get("prompted"):
        state.update(prompted=True, skip=text.startswith(SUMMARISER_MARK))
        if state["skip"]:
            return []
    identity = _identity(str(event.turn_id or state.get("turn", "")), role, whole, state)
    project = state.get("project", "")
    speaker = "Codex" if role == "assistant" else ""
    time = parse_time(record.timestamp)
    return [Message(identity, time, role, text, project or "codex", speaker, project)]


def _identity(turn: str, role: Role, text: str, state: dict[str, Any]) -> str:
    """Forks restamp messages and migration renumbers them; turn, role and text survive both."""
    if state.get("counted_turn") != turn:
        state.update(counted_turn=turn, counts={})
    words = message_id(role, text)
    count = state["counts"][words] = state["counts"].get(words, 0) + 1
    return message_id("codex", turn, words, str(count))


def _typed(text: str) -> str:
    """Editors put a markdown description of the open files before the person's words."""
    context, found, request = text.partition(f"\n{EDITOR_CONTEXT_END}")
    return request.strip() if found and context.startswith("#") else text
