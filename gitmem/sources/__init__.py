"""One reader for each agent. A reader is imported only when it has something to read."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from gitmem.files.message import Message
from gitmem.sources.base import Cursor, Reading, Source
from gitmem.sources.own_output import strip_briefings
from gitmem.sources.scan import read_files

KINDS = ("openclaw", "claude-code", "codex", "gateway", "jsonl")

Reader = Callable[[Source, Mapping[str, Cursor], Mapping[str, str]], Iterator[Reading]]


def read(
    source: Source, cursors: Mapping[str, Cursor], env: Mapping[str, str]
) -> Iterator[Reading]:
    """Yield what lies beyond its cursor in each file or session that changed.

    A message may come more than once, always under the same id.
    """
    for reading in _reader(source.kind)(source, cursors, env):
        yield replace(reading, messages=list(_spoken(reading.messages)))


def is_private(source: Source, channel: str, env: Mapping[str, str] = os.environ) -> bool:
    """Whether today's OpenClaw config lets only its owner reach this session key."""
    if source.kind != "openclaw":
        return False
    from gitmem.sources.openclaw_audience import Audience, agent_of

    own_agent = source.agent.lower() in ("", agent_of(channel))
    return own_agent and Audience(source.path, env).is_private(channel)


def _reader(kind: str) -> Reader:
    if kind == "openclaw":
        from gitmem.sources.openclaw import read_openclaw

        return read_openclaw
    if kind == "gateway":
        from gitmem.sources.gateway import read_gateway

        return read_gateway
    return read_files


def _spoken(messages: list[Message]) -> Iterator[Message]:
    for message in messages:
        if text := strip_briefings(message.text):
            yield message if text == message.text else replace(message, text=text)
