"""One request: what it asks for, and the memory as of the moment that it names."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from typing import Generic, NamedTuple, TypeVar

from gitmem.errors import GitmemError, UsageError
from gitmem.files import when
from gitmem.memory import past
from gitmem.memory.memory import Memory
from gitmem.memory.read import View, commit_at
from gitmem.web.links import Links

T = TypeVar("T")

_PAGE_ROWS = 200
_PAGE_CHARACTERS = 100_000
_YEARS = range(1972, 3000)


class NotFoundError(GitmemError):
    pass


class Screen(NamedTuple):
    template: str
    title: str
    section: str  # of the navigation
    values: Mapping[str, object]


class Paged(NamedTuple, Generic[T]):
    rows: Sequence[T]
    number: int
    last: int


class Visit:
    def __init__(self, memory: Memory, links: Links) -> None:
        self.memory = memory
        self.links = links
        at = self["at"] and past.commit_named(memory, commit_at(memory, self["at"])).commit
        self.view = View(memory, commit=at or None)

    def __getitem__(self, name: str) -> str:
        return self.links.asked.get(name, "")

    def number(self, name: str) -> int:
        """0 if it is not given."""
        typed = self[name] or "0"
        if not typed.isdecimal() or len(typed) > 9:
            raise UsageError(f"The {name} must be a whole number.")
        return int(typed)

    def day(self, typed: str) -> date:
        day = when.parse(typed, self.memory.zone).date()
        if day.year not in _YEARS:
            raise UsageError(f"No memory reaches to {day}.")
        return day

    def moment(self) -> datetime | None:
        return self.view.time() if self.view.commit else None

    def problems(self) -> list[str]:
        return [self.memory.redact(problem) for problem in self.view.problems]

    def paged(
        self, rows: Sequence[T], size: Callable[[T], int], wanted: int | None = None
    ) -> Paged[T]:
        """The page that was asked for, or else the one with the row at `wanted`."""
        starts, filled = [0], 0
        for at, row in enumerate(rows):
            if at - starts[-1] >= _PAGE_ROWS or filled >= _PAGE_CHARACTERS:
                starts.append(at)
                filled = 0
            filled += size(row)
        holding = sum(start <= (wanted or 0) for start in starts)
        number = min(self.number("page") or holding, len(starts))
        ends = [*starts[1:], len(rows)]
        return Paged(rows[starts[number - 1] : ends[number - 1]], number, len(starts))
