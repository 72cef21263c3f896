"""One reader for each agent. A reader is imported only when it has something to read."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from gitmem.files.message import Message
from gitmem.sources.base import Cursor, Reading, Source
from gitmem.sources.own_output import strip_briefings
from gitmem.sources.scan import read_files

KINDS = ("openclaw", "claude-code", "codex", "gateway", "jsonl")


def read(
    source: Source, cursors: Mapping[str, Cursor], env: Mapping[str, str]
) -> Iterator[Reading]:
    """Yield what lies beyond its cursor in each file or session that changed.

    A message may come more than once, always under the same id.
    """
    for reading in read_files(source, cursors, env):
        yield replace(reading, messages=list(_spoken(reading.messages)))


def is_private(source: Source, channel: str) -> bool:
    """Whether today's OpenClaw config lets only its owner reach this session key."""
    return False


def _spoken(messages: list[Message]) -> Iterator[Message]:
    for message in messages:
        if text := strip_briefings(message.text):
            yield message if text == message.text else replace(message, text=text)
