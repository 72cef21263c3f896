"""Claude Code: what was typed and what was replied, keyed by each record's uuid."""

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.json import Decoder

from gitmem.files.message import Message, Role, message_id
from gitmem.memory.project import project_name
from gitmem.sources.content import Content, join, texts, without_blocks
from gitmem.sources.discover import is_openclaw_workspace
from gitmem.sources.lines import Lines
from gitmem.sources.own_output import SUMMARISER_MARK
from gitmem.sources.records import NULL, BadRecord, decode, parse_time

NOT_TYPED = (
    "<command-name>",
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<task-notification>",
    "[Request interrupted by user",
)
CONTEXT_TAGS = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics")


class Record(msgspec.Struct, rename="camel", gc=False):
    """Any line. The bulky parts stay undecoded until the type says that they matter."""

    type: Any = None
    uuid: Any = None
    timestamp: Any = None
    cwd: Any = None
    entrypoint: Any = None
    is_sidechain: Any = False
    is_meta: Any = False
    is_compact_summary: Any = False
    origin: Any = None
    user_feedback: Any = None
    message: msgspec.Raw = NULL
    attachment: msgspec.Raw = NULL
    tool_use_result: msgspec.Raw = NULL


class Body(msgspec.Struct):
    content: Content
    model: Any = None


class Attachment(msgspec.Struct, rename="camel"):
    type: Any = None
    command_mode: Any = None
    is_meta: Any = False
    origin: Any = None
    prompt: msgspec.Raw = NULL


class ToolResult(msgspec.Struct):
    answers: Any = None


_record = Decoder(Record)
_body = Decoder(Body)
_attachment = Decoder(Attachment)
_content: Decoder[Content] = Decoder(Content)
_tool_result = Decoder(ToolResult)


def parse(lines: Lines, env: Mapping[str, str]) -> list[Message]:
    return lines.parse(lambda line: _messages(decode(line, _record), lines.state, env))


def _messages(record: Record, state: dict[str, Any], env: Mapping[str, str]) -> list[Message]:
    if record.cwd and "cwd" not in state:
        state["cwd"] = str(record.cwd)  # later records follow the agent's `cd`
    if record.is_sidechain or record.is_meta or record.is_compact_summary or state.get("skip"):
        return []
    role: Role = "assistant" if record.type == "assistant" else "user"
    text = _words(record, state)
    if not text:
        return []
    if role == "user" and "skip" not in state:
        state["skip"] = text.startswith(SUMMARISER_MARK) or _is_openclaws(record, env)
        if state["skip"]:
            return []
    time = parse_time(record.timestamp)
    if not record.uuid:
        raise BadRecord("a message without a uuid")
    project = project_name(state["cwd"]) if "cwd" in state else ""
    speaker = "Claude Code" if role == "assistant" else ""
    identity = message_id("claude-code", str(record.uuid))
    return [Message(identity, time, role, text, project or "claude-code", speaker, project)]


def _is_openclaws(record: Record, env: Mapping[str, str]) -> bool:
    """OpenClaw can run Claude Code as its model, for group chats too. It keeps its own record."""
    return str(record.entrypoint).startswith("sdk") and is_openclaw_workspace(str(record.cwd), env)


def _words(record: Record, state: dict[str, Any]) -> str:
    if record.type == "attachment":
        return _typed_mid_turn(decode(record.attachment, _attachment))
    if record.type not in ("user", "assistant"):
        if record.uuid and record.message != NULL and record.type != "api-request-blob":
            state["turns"] = True
        return ""
    state["turns"] = True
    if record.user_feedback:
        return str(record.user_feedback)
    if record.tool_use_result != NULL:
        return _answers(bytes(record.tool_use_result))
    body = decode(record.message, _body)
    parts = texts(body.content)
    if parts:
        state["recognised"] = True
    if record.type == "assistant":
        return "" if body.model == "<synthetic>" else join(parts)
    return join([_typed(part) for part in parts]) if _is_human(record.origin) else ""


def _typed_mid_turn(attachment: Attachment) -> str:
    if attachment.type != "queued_command" or attachment.command_mode not in ("prompt", None):
        return ""
    if attachment.is_meta or not _is_human(attachment.origin):
        return ""
    return join([_typed(part) for part in texts(decode(attachment.prompt, _content))])


def _is_human(origin: Any) -> bool:
    return not isinstance(origin, dict) or origin.get("kind", "human") == "human"


def _answers(result: bytes) -> str:
    """What the user chose in a question dialog."""
    if not result.startswith(b"{") or b'"answers"' not in result:
        return ""
    answers = decode(result, _tool_result).answers
    if not isinstance(answers, dict):
        return ""
    return "\n".join(
        f"{question} {', '.join(map(str, answer)) if isinstance(answer, list) else answer}"
        for question, answer in answers.items()
    )


def _typed(text: str) -> str:
    for tag in CONTEXT_TAGS:
        text = without_blocks(text, f"<{tag}>", f"</{tag}>")
    text = text.strip()
    if text.startswith("<command-message>"):  # a skill; its arguments are the user's
        return f"{_between(text, 'command-name')} {_between(text, 'command-args')}"
    return "" if text.startswith(NOT_TYPED) else text


def _between(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()
