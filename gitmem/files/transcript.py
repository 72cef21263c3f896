"""A day's transcript: a header line, the text as it was said, and a rule.

14:30:05 +0100 [user] Mara | studio | 3fa91c07aa01bb22
Deliveries are on Tuesdays.
---
"""

import re
from collections.abc import Iterator
from datetime import date, datetime
from typing import NamedTuple, cast

from gitmem.files.message import Message, Role
from gitmem.files.text import one_line

# A line of text that looks like a header or a rule gains a backslash.
_STRUCTURE = r"\\*(?:---\s*$|\d\d:\d\d:\d\d .*\[(?:user|assistant)\])"
_HEADER = re.compile(
    r"((?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d) ([+-](?:[01]\d|2[0-3])[0-5]\d) \[(user|assistant)\]"
    r" ?([^|]*) \| (.+) \| ([0-9a-f]{16})"
)


class Placed(NamedTuple):
    """A message with the lines of its header and its rule, counted from 1."""

    message: Message
    line: int
    end: int


def render(message: Message) -> str:
    speaker = one_line(message.speaker.replace("|", "/"), 80)
    header = f"{message.time:%H:%M:%S %z} [{message.role}] {speaker}".rstrip()
    text = message.text
    if "---" in text or "[user]" in text or "[assistant]" in text:
        text = re.sub(f"(?m)^(?={_STRUCTURE})", r"\\", text)
    return f"{header} | {message.channel} | {message.id}\n{text}\n---\n"


def messages(text: str, day: date) -> Iterator[Placed]:
    """gitmem's own records, in file order. The ledger knows their project and audience."""
    lines = text.split("\n")
    header, start = None, 0
    for at, line in enumerate(lines):
        if line == "---" and header:
            clock, offset, role, speaker, channel, id_ = header.groups()
            body = "\n".join(lines[start + 1 : at])
            if "\\" in body:
                body = re.sub(rf"(?m)^\\(?={_STRUCTURE})", "", body)
            time = datetime.fromisoformat(f"{day}T{clock}{offset}")
            message = Message(id_, time, cast(Role, role), body, channel, speaker)
            yield Placed(message, start + 1, at + 1)
            header = None
        elif line[2:3] == ":" and (found := _HEADER.fullmatch(line)):
            header, start = found, at
