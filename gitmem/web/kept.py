"""What the server keeps from one request to the next, keyed by all that it depends on."""

import re
from collections.abc import Callable, Hashable
from functools import lru_cache, partial
from hashlib import blake2b
from pathlib import Path
from typing import Any, Generic, TypeVar

from gitmem.files import items
from gitmem.memory import past
from gitmem.memory.memory import Memory
from gitmem.memory.read import View, commit_at
from gitmem.recall.blame import whole_text
from gitmem.recall.show import Page
from gitmem.secrets import redact
from gitmem.store.git import Git
from gitmem.store.ledger import Ledger

T = TypeVar("T")

_ID = "[0-9a-f]{40}"
_LISTS_COMMITS = re.compile(rf"(--literal-pathspecs ls-tree -rz|diff-tree -r {_ID}) {_ID}\^? ")
_WORTH_KEEPING = range(2_000, 300_000)  # characters


class _Latest(Generic[T]):
    """Like `lru_cache`, but the key is apart from what makes the result, which is the request's."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._kept: dict[Hashable, T] = {}

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        self._kept[key] = found = self._kept.pop(key) if key in self._kept else make()
        if len(self._kept) > self._most:
            del self._kept[next(iter(self._kept))]
        return found


_redacted = lru_cache(maxsize=64)(redact)
_pages = _Latest[tuple[Page, list[str]]](1)
_days = _Latest[str](8)
_listings = _Latest[list[str]](8)
_blobs = _Latest[bytes | None](32)


class _ServedGit(Git):
    """What a commit holds never changes. Whatever names HEAD or the working files is asked anew."""

    def paths(self, *args: str, **options: Any) -> list[str]:
        ask = partial(super().paths, *args, **options)
        return list(_listings.get(args, ask)) if _LISTS_COMMITS.match(" ".join(args)) else ask()

    def blob(self, commit: str | None, path: str) -> bytes | None:
        ask = partial(super().blob, commit, path)
        kept = _blobs.get((commit, path), ask) if re.fullmatch(_ID, commit or "") else None
        return kept or ask()  # a commit that was missing may have been fetched since


class ServedMemory(Memory):
    """One view after another reads the same files, and redaction is most of that work."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.git = _ServedGit(self.root)
        self.ledger = Ledger(self.git, self.cache)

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
    found, problems = _pages.get(key, read)
    view.problems += problems
    return found


def commit(memory: Memory, moment: str) -> str:
    """Git walks all of history back to a day, which every link of the page would ask for again."""

    def find() -> str:
        return past.commit_named(memory, commit_at(memory, moment)).commit

    if not re.fullmatch(r"\d{4}-\d\d-\d\d", moment):
        return find()
    return _days.get((memory.git.resolve("HEAD"), moment, memory.zone), find)
