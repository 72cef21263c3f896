"""Keep the index in step with the working files.

The index is several files, or shelves: one for each year, one for the last days and one for
undated files. Erasing text rewrites a shelf, so what changes often is kept apart from the bulk.
"""

import hashlib
import re
import sqlite3
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import date, timedelta
from pathlib import Path

from gitmem import __version__
from gitmem.errors import GitmemError
from gitmem.files.text import printable
from gitmem.memory.memory import Memory
from gitmem.memory.read import View
from gitmem.store import cache
from gitmem.store.index import File, Index

Stamps = dict[str, int]

_DATE = re.compile(r"((?:19|20)\d\d)-\d\d(?:-\d\d)?")
_RECENT_DAYS = 2
_STAMP_RANGE = 2**40  # SQLite can add up millions of them
_UNSETTLED_SECONDS = 2  # some file systems keep times no finer


def on_disk(memory: Memory) -> Stamps:
    stamps = {}
    for path, entry in memory.working_files():
        try:
            status = entry.stat()
        except FileNotFoundError:
            continue
        name = zlib.crc32(path.encode("utf-8", "replace"))  # hash() of a text varies by process
        stamp = hash((name, status.st_mtime_ns, status.st_ctime_ns, status.st_size))
        stamps[path] = stamp % _STAMP_RANGE
    return stamps


def in_step(memory: Memory, stamps: Stamps, stack: ExitStack) -> list[Index]:
    """The latest first, each updated if it can be written, and then held still."""
    with ExitStack() as attempt:
        indexes = [index for file in shelf_files(memory) if (index := _open(memory, file, attempt))]
        if are_current(indexes, stamps) and not any(index.has_remnants() for index in indexes):
            stack.push(attempt.pop_all())
            return indexes
    by_shelf = _by_shelf(memory, stamps)
    for file in set(shelf_files(memory)) - by_shelf.keys():
        cache.discard(file)
    indexes = []
    for file in sorted(by_shelf, reverse=True):
        if index := _open(memory, file, stack):
            if index.stamps() != by_shelf[file] or index.has_remnants():
                index.database.rollback()
                with _unless_unwritable():
                    _update(memory, index, by_shelf[file])
                index.database.execute("BEGIN")
            indexes.append(index)
    return indexes


def are_current(indexes: list[Index], stamps: Stamps) -> bool:
    """Usually nothing has changed, and a sum says so sooner than thousands of stamps."""
    count, total = len(stamps), sum(stamps.values())
    for index in indexes:
        own_count, own_total = index.count_and_sum()
        count, total = count - own_count, total - own_total
    return count == total == 0


def unchanged(memory: Memory, index: Index, stamps: Stamps) -> set[str]:
    blobs = index.blobs()
    return {
        path
        for path, stamp in index.stamps().items()
        if path in stamps
        if stamp == stamps[path] or _identify(memory, path, 0).blob == blobs[path]
    }


def shelf_files(memory: Memory) -> list[Path]:
    """The latest shelf first."""
    return sorted(memory.cache.glob("search-*.sqlite"), reverse=True)


def is_storable(memory: Memory, path: str) -> bool:
    """SQLite cannot hold a name that is not UTF-8, and must not hold one with a credential."""
    return (path.isascii() or printable(path) == path) and memory.has_safe_name(path)


def _by_shelf(memory: Memory, stamps: Stamps) -> dict[Path, Stamps]:
    recent = str(date.today() - timedelta(days=_RECENT_DAYS))
    shelves: dict[str, Stamps] = defaultdict(dict)
    for path, stamp in stamps.items():
        if is_storable(memory, path):
            dated = _DATE.search(path, path.rfind("/") + 1)
            name = "undated" if not dated else "recent" if dated[0] >= recent else dated[1]
            shelves[name][path] = stamp
    return {memory.cache / f"search-{name}.sqlite": own for name, own in shelves.items()}


def edition(memory: Memory) -> str:
    """All that decides, beside a file's content, what its items are."""
    zone = memory.zone or (time.tzname, time.timezone)
    return f"{__version__} {zone} {sorted(memory.allowed_secrets)}"


def _open(memory: Memory, file: Path, stack: ExitStack) -> Index | None:
    with _unless_unwritable():
        index = stack.enter_context(closing(Index(file, edition(memory))))
        index.database.execute("BEGIN")
        return index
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
                learn(index, View(memory), file)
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


def learn(index: Index, view: View, file: File) -> None:
    items = view.items(file.path)
    index.put(file._replace(problem=" ".join(view.problems)), items)
