"""One request: what it asks for, and the memory as of the moment that it names."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from functools import lru_cache
from hashlib import blake2b
from typing import Generic, NamedTuple, TypeVar

from gitmem.errors import GitmemError, UsageError
from gitmem.files import items, when
from gitmem.memory import past
from gitmem.memory.memory import Memory
from gitmem.memory.read import View, commit_at
from gitmem.recall.blame import whole_text
from gitmem.recall.show import Page
from gitmem.secrets import redact
from gitmem.web.links import Links

T = TypeVar("T")

_PAGE_ROWS = 200
_PAGE_CHARACTERS = 100_000
_YEARS = range(1972, 3000)
_WORTH_KEEPING = range(2_000, 300_000)  # characters
_redacted = lru_cache(maxsize=64)(redact)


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


class _Last(Generic[T]):
    """Keeps one result for as long as the same is asked."""

    def __init__(self) -> None:
        self._kept: tuple[object, T] | None = None

    def get(self, key: object, make: Callable[[], T]) -> T:
        if self._kept is None or self._kept[0] != key:
            self._kept = key, make()
        return self._kept[1]


_LAST_FILE = _Last[tuple[Page, list[str]]]()
_LAST_DAY = _Last[str]()


class ServedMemory(Memory):
    """One view after another reads the same files, and redaction is most of that work."""

    def redact(self, text: str) -> str:
        if len(text) in _WORTH_KEEPING:
            return _redacted(text, self.allowed_secrets)
        return super().redact(text)


class Visit:
    def __init__(self, memory: Memory, links: Links) -> None:
        self.memory = memory
        self.links = links
        self.view = View(memory, commit=_commit_at(memory, self["at"]) if self["at"] else None)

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
        """Turning the pages of a huge file must not redact and parse it every time."""
        memory, commit = self.memory, self.view.commit

        def read() -> tuple[Page, list[str]]:
            view = View(memory, commit=commit)
            text = whole_text(view, path)
            return Page(path, text, items.parse(path, text, memory.zone)), view.problems

        state = commit or blake2b(memory.read(path) or b"").digest()
        key = (memory.root, path, state, memory.allowed_secrets, memory.zone)
        page, problems = _LAST_FILE.get(key, read)
        self.view.problems += problems
        return page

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


def _commit_at(memory: Memory, moment: str) -> str:
    """Git walks all of history back to a day, which every link of the page would ask for again."""

    def find() -> str:
        return past.commit_named(memory, commit_at(memory, moment)).commit

    if not re.fullmatch(r"\d{4}-\d\d-\d\d", moment):
        return find()
    return _LAST_DAY.get((memory.git.resolve("HEAD"), moment, memory.zone), find)
