"""Keep the index in step with the files, and read directly whatever it cannot answer for.

The index is several files, or shelves: one for each year, one for the last days and one for
undated files. Erasing text rewrites a shelf, so what changes often is kept apart from the bulk.
"""

import hashlib
import re
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import date, timedelta
from typing import NamedTuple, TypeVar

from gitmem import __version__
from gitmem.errors import GitmemError
from gitmem.files import layout
from gitmem.files.text import printable
from gitmem.memory.memory import Memory
from gitmem.memory.read import View
from gitmem.store import cache
from gitmem.store.index import File, Index

T = TypeVar("T")
Stamps = dict[str, int]

_DATE = re.compile(r"((?:19|20)\d\d)-\d\d(?:-\d\d)?")
_RECENT_DAYS = 2
_UNSETTLED_SECONDS = 2  # some file systems keep times no finer


class Shelf(NamedTuple):
    held: Index
    hidden: set[str]  # paths that it holds in another version than the one wanted


def refresh(memory: Memory) -> None:
    """Index what changed, so that the next search need not, and erase what was deleted."""

    def update(_: ExitStack) -> None:
        for name, stamps in _on_disk(memory).items():
            with ExitStack() as shelf:
                _open(memory, name, stamps, shelf)

    with suppress(sqlite3.DatabaseError):  # the next search reads the files themselves
        _repairing(memory, update)
    memory.ledger.channels()  # a search in a sandbox could not bring the ledger up to date


def consult(view: View, use: Callable[[list[Shelf]], T]) -> T:
    """Run `use` on shelves that together hold the view's files, the latest first."""
    try:
        return _repairing(view.memory, lambda stack: use(_shelves(view, stack)))
    except sqlite3.DatabaseError:
        with closing(_read_directly(view, view.paths())) as index:
            return use([Shelf(index, set())])


def _repairing(memory: Memory, work: Callable[[ExitStack], T]) -> T:
    try:
        with ExitStack() as stack:
            return work(stack)
    except sqlite3.DatabaseError as error:
        if not cache.is_damage(error):
            raise
    for path in memory.cache.glob("search-*.sqlite"):
        cache.discard(path)
    with ExitStack() as stack:
        return work(stack)


def _shelves(view: View, stack: ExitStack) -> list[Shelf]:
    memory, shelves = view.memory, []
    on_disk = _on_disk(memory)
    blobs = _committed(memory, view.commit) if view.commit else None
    missing = set(blobs) if blobs is not None else set().union(*on_disk.values())
    for name, stamps in on_disk.items():
        if opened := _open(memory, name, stamps, stack):
            index, stored = opened
            if blobs is None:
                hidden = _outdated(memory, index, stored, stamps)
            else:
                hidden = {path for path, blob in index.blobs().items() if blob != blobs.get(path)}
            missing -= stored.keys() - hidden
            shelves.append(Shelf(index, hidden))
    if missing:
        index = stack.enter_context(closing(_read_directly(view, sorted(missing))))
        shelves.insert(0, Shelf(index, set()))
    return shelves


def _outdated(memory: Memory, index: Index, stored: Stamps, stamps: Stamps) -> set[str]:
    if stored == stamps:
        return set()
    blobs = index.blobs()
    suspects = (path for path, stamp in stored.items() if stamp != stamps.get(path))
    return {p for p in suspects if p not in stamps or _identify(memory, p, 0).blob != blobs[p]}


def _committed(memory: Memory, commit: str) -> dict[str, str]:
    stored = memory.git.files(commit, *layout.FOLDERS, *layout.ROOT_FILES)
    return {
        path: blob
        for path, blob in stored.items()
        if memory.holds(path) and _is_storable(memory, path)
    }


def _is_storable(memory: Memory, path: str) -> bool:
    """SQLite cannot hold a name that is not UTF-8, and must not hold one with a credential."""
    return (path.isascii() or printable(path) == path) and memory.has_safe_name(path)


def _on_disk(memory: Memory) -> dict[str, Stamps]:
    """The files by shelf, the latest shelf first. A shelf that has none left is removed."""
    recent = str(date.today() - timedelta(days=_RECENT_DAYS))
    shelves: dict[str, Stamps] = {}
    for path, entry in memory.working_files():
        if not _is_storable(memory, path):
            continue
        dated = _DATE.search(entry.name)
        name = "undated" if not dated else "recent" if dated[0] >= recent else dated[1]
        try:
            status = entry.stat()
        except FileNotFoundError:
            continue
        stamp = hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size))
        shelves.setdefault(name, {})[path] = stamp
    for file in memory.cache.glob("search-*.sqlite"):
        if file.stem.removeprefix("search-") not in shelves:
            cache.discard(file)
    return dict(sorted(shelves.items(), reverse=True))


def _open(
    memory: Memory, name: str, stamps: Stamps, stack: ExitStack
) -> tuple[Index, Stamps] | None:
    """A shelf, updated if it can be written and then held still, with the stamps that it has."""
    zone = memory.zone or (time.tzname, time.timezone)
    edition = f"{__version__} {zone} {sorted(memory.allowed_secrets)}"
    with _unless_unwritable():
        index = stack.enter_context(closing(Index(memory.cache / f"search-{name}.sqlite", edition)))
        index.database.execute("BEGIN")
        if (stored := index.stamps()) == stamps and not index.has_remnants():
            return index, stored
        index.database.rollback()
        with _unless_unwritable():
            _update(memory, index, stamps)
        index.database.execute("BEGIN")
        return index, index.stamps()
    return None


@contextmanager
def _unless_unwritable() -> Iterator[None]:
    """A sandbox, a full disk or a writer that never ends must not stop a search."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        if cache.is_damage(error):
            raise


def _update(memory: Memory, index: Index, stamps: Stamps) -> None:
    with index.database:
        index.database.execute("BEGIN IMMEDIATE")
        stored, blobs = index.stamps(), index.blobs()
        for path in stored.keys() - stamps.keys():
            index.drop(path)
        changed = (path for path, stamp in stamps.items() if stamp != stored.get(path))
        for path in sorted(changed, key=lambda path: path.rpartition("/")[2]):
            file = _identify(memory, path, stamps[path])
            if file.blob and file.blob == blobs.get(path):
                index.restamp(path, file.stamp)
            else:
                _learn(index, View(memory), file)
    if index.has_remnants():
        index.purge()


def _identify(memory: Memory, path: str, stamp: int) -> File:
    """A file that could change again without a new stamp gets none, and is checked next time."""
    try:
        age = time.time() - (memory.root / path).stat().st_mtime
        data = memory.read(path) or b""
    except (GitmemError, OSError):
        return File(path, stamp, "")
    blob = hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
    return File(path, 0 if abs(age) < _UNSETTLED_SECONDS else stamp, blob)


def _read_directly(view: View, paths: list[str]) -> Index:
    index = Index(None)
    for path in paths:
        _learn(index, View(view.memory, view.audience, view.commit), File(path, 0, ""))
    return index


def _learn(index: Index, view: View, file: File) -> None:
    items = view.items(file.path)
    index.put(file._replace(problem=" ".join(view.problems)), items)
