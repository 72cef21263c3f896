"""One request: what it asks for, and the memory as of the moment that it names."""

import os
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from typing import Generic, NamedTuple, TypeVar

from gitmem.errors import GitmemError, UsageError
from gitmem.files import when
from gitmem.memory.memory import Memory
from gitmem.memory.read import View
from gitmem.recall.show import Page
from gitmem.web import kept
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
        self.view = View(memory, commit=kept.commit(memory, self["at"]) if self["at"] else None)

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
        return [self.memory.redact(problem) for problem in dict.fromkeys(self.view.problems)]

    def has(self, path: str) -> bool:
        """By its listing, since MEMORY.md also opens as memory.md on some systems."""
        if self.view.commit:
            return self.memory.git.resolve(f"{self.view.commit}:{path}") is not None
        file = self.memory.root / path
        return file.is_file() and file.name in os.listdir(file.parent)

    def page(self, path: str) -> Page:
        return kept.page(self.view, path)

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
