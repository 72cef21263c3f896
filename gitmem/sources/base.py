"""What every reader takes and yields."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gitmem.errors import GitmemError
from gitmem.files.message import Message


class SourceUnreachable(GitmemError):
    """A source's path or server is missing. Other sources can still be read."""


class Source(NamedTuple):
    kind: str
    path: str
    agent: str = ""  # OpenClaw only; empty means every agent


class Cursor(NamedTuple):
    """How far a reader got in one file or session. Only a shortcut: losing it repeats nothing."""

    stamp: str  # changes whenever the content may have
    position: Any = None  # JSON that only the reader understands; None is the start
    channel: str = ""  # remembered, because an archived session no longer says


@dataclass(frozen=True)
class Reading:
    """What lies beyond the cursor in one changed file or session."""

    key: str
    cursor: Cursor
    messages: list[Message] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
