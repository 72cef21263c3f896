"""What the server keeps from one request to the next, keyed by all that it depends on."""

import re
from collections.abc import Callable
from functools import lru_cache
from hashlib import blake2b
from typing import Generic, TypeVar

from gitmem.files import items
from gitmem.memory import past
from gitmem.memory.memory import Memory
from gitmem.memory.read import View, commit_at
from gitmem.recall.blame import whole_text
from gitmem.recall.show import Page
from gitmem.secrets import redact

T = TypeVar("T")

_WORTH_KEEPING = range(2_000, 300_000)  # characters


class _Last(Generic[T]):
    """Keeps one result for as long as the same is asked."""

    def __init__(self) -> None:
        self._kept: tuple[object, T] | None = None

    def get(self, key: object, make: Callable[[], T]) -> T:
        if self._kept is None or self._kept[0] != key:
            self._kept = key, make()
        return self._kept[1]


_redacted = lru_cache(maxsize=64)(redact)
_last_file = _Last[tuple[Page, list[str]]]()
_last_day = _Last[str]()


class ServedMemory(Memory):
    """One view after another reads the same files, and redaction is most of that work."""

    def redact(self, text: str) -> str:
        if len(text) in _WORTH_KEEPING:
            return _redacted(text, self.allowed_secrets)
        return super().redact(text)


def page(view: View, path: str) -> Page:
    """Turning the pages of a huge file must not redact and parse it every time."""
    memory = view.memory

    def read() -> tuple[Page, list[str]]:
        alone = View(memory, commit=view.commit)
        text = whole_text(alone, path)
        return Page(path, text, items.parse(path, text, memory.zone)), alone.problems

    state = view.commit or blake2b(memory.read(path) or b"").digest()
    key = (memory.root, path, state, memory.allowed_secrets, memory.zone)
    found, problems = _last_file.get(key, read)
    view.problems += problems
    return found


def commit(memory: Memory, moment: str) -> str:
    """Git walks all of history back to a day, which every link of the page would ask for again."""

    def find() -> str:
        return past.commit_named(memory, commit_at(memory, moment)).commit

    if not re.fullmatch(r"\d{4}-\d\d-\d\d", moment):
        return find()
    return _last_day.get((memory.git.resolve("HEAD"), moment, memory.zone), find)
