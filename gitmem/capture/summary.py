"""What a summariser is given beside the messages, and what it returns."""

from dataclasses import dataclass, field
from datetime import date

BUILT_IN = "built-in"


@dataclass(frozen=True)
class Background:
    """What memory already holds that the window's channel is allowed to see."""

    earlier_entries: list[str] = field(default_factory=list)
    in_progress: list[str] = field(default_factory=list)
    blocked: list[str] = field(default_factory=list)
    open_tasks: dict[str, str] = field(default_factory=dict)  # id -> title
    topics: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Promise:
    title: str
    due: date | None = None


@dataclass(frozen=True)
class Summary:
    """One window of one channel. An empty `text` means that nothing new was said.

    `in_progress` and `blocked` replace the channel's earlier items; None leaves them as they are.
    """

    text: str
    by: str = BUILT_IN
    remarks: str = ""
    in_progress: list[str] | None = None
    blocked: list[str] | None = None
    completed: list[str] = field(default_factory=list)
    decisions: list[str] = field(default_factory=list)
    promises: list[Promise] = field(default_factory=list)
    finished_tasks: list[str] = field(default_factory=list)
    topic: str = ""
