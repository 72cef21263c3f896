"""Any other agent: one object a line, with id, time, role and text."""

from collections.abc import Mapping
from datetime import UTC, datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from gitmem.files.message import Message, Role, message_id
from gitmem.sources.lines import Lines
from gitmem.sources.records import BadRecord, decode_any, iso_time

DEFAULT_CHANNEL = "chat"
ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant"}
NOT_SHARED = ("", "false", "no", "0")


def parse(lines: Lines, env: Mapping[str, str]) -> list[Message]:
    zone = _zone(env.get("TZ", ""))
    return lines.parse(lambda line: _messages(line, zone), open_end=True)


def _messages(line: bytes, zone: tzinfo | None) -> list[Message]:
    if not line.removeprefix(b"\xef\xbb\xbf").strip():
        return []
    if b"}\r{" in line:
        raise BadRecord("lines end in CR alone; save the file with LF or CRLF")
    record = decode_any(line)
    if not isinstance(record, dict):
        raise BadRecord("not a JSON object")
    fields = {name.strip().lower(): value for name, value in record.items()}
    own_id = _field(fields, "id")
    if not own_id:
        raise BadRecord('"id" is missing')
    role = ROLES.get(_field(fields, "role").lower())
    if role is None:
        raise BadRecord('"role" must be "user" or "assistant"')
    if fields.get("text") is None:
        raise BadRecord('"text" is missing')
    time, written = _time(_field(fields, "time"), zone)
    channel = _field(fields, "channel") or DEFAULT_CHANNEL
    message = Message(
        id=message_id("jsonl", own_id, written, channel),
        time=time,
        role=role,
        text=_field(fields, "text"),
        channel=channel,
        speaker=_field(fields, "speaker"),
        shared=_field(fields, "shared").lower() not in NOT_SHARED,
    )
    return [message]


def _field(fields: Mapping[str, Any], name: str) -> str:
    value = fields.get(name)
    if isinstance(value, dict | list):
        raise BadRecord(f'"{name}" must be text, not a list or an object')
    return "" if value is None else str(value).strip()


def _time(text: str, zone: tzinfo | None) -> tuple[datetime, str]:
    """The time, and a spelling of it that does not depend on this machine's zone."""
    try:
        time = iso_time(text.upper())
        if time.tzinfo:
            return time, time.astimezone(UTC).isoformat()
        return (time.replace(tzinfo=zone) if zone else time.astimezone()), time.isoformat()
    except (ValueError, OverflowError, OSError):
        raise BadRecord('"time" must be ISO 8601, like 2027-01-02T14:30:00Z') from None


def _zone(name: str) -> tzinfo | None:
    """None is local time, which also covers a POSIX rule such as `CET-1`."""
    try:
        return ZoneInfo(name.removeprefix(":"))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None
