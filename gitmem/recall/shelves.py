"""What a search reads: the index where it is right for the view, and other files directly."""

import sqlite3
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import NamedTuple, TypeVar

from gitmem.files import layout
from gitmem.memory.memory import Memory
from gitmem.memory.read import View
from gitmem.recall import indexing
from gitmem.store import cache
from gitmem.store.index import File, Index

T = TypeVar("T")

# A commit never changes, and whoever browses the past searches the same one again.
_LAST_READ: dict[object, sqlite3.Connection] = {}


class Shelf(NamedTuple):
    held: Index
    hidden: set[str]  # paths that it holds in another version than the one wanted


def refresh(memory: Memory) -> None:
    """Index what changed, so that the next search need not, and erase what was deleted."""

    with suppress(sqlite3.DatabaseError):  # the next search reads the files themselves
        _repairing(memory, lambda stack: indexing.in_step(memory, indexing.on_disk(memory), stack))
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
    for path in indexing.shelf_files(memory):
        cache.discard(path)
    with ExitStack() as stack:
        return work(stack)


def _shelves(view: View, stack: ExitStack) -> list[Shelf]:
    memory, stamps = view.memory, indexing.on_disk(view.memory)
    indexes = indexing.in_step(memory, stamps, stack)
    if not view.commit and indexing.are_current(indexes, stamps):
        return [Shelf(index, set()) for index in indexes]
    committed = _committed(memory, view.commit) if view.commit else {}
    missing = set(committed if view.commit else stamps)
    shelves = []
    for index in indexes:
        blobs = index.blobs()
        if view.commit:
            usable = {path for path, blob in blobs.items() if blob == committed.get(path)}
        else:
            usable = indexing.unchanged(memory, index, stamps)
        shelves.append(Shelf(index, blobs.keys() - (usable & missing)))
        missing -= usable
    if paths := sorted(path for path in missing if indexing.is_storable(memory, path)):
        shelves.insert(0, Shelf(stack.enter_context(closing(_read_directly(view, paths))), set()))
    return shelves


def _committed(memory: Memory, commit: str) -> dict[str, str]:
    stored = memory.git.files(commit, *layout.PLACES)
    return {path: blob for path, blob in stored.items() if memory.holds(path)}


def _read_directly(view: View, paths: list[str]) -> Index:
    index = Index(None)
    key = (view.commit, view.audience, indexing.edition(view.memory), tuple(paths))
    if kept := _LAST_READ.get(key):
        kept.backup(index.database)
        return index
    with index.database:
        for path in paths:
            indexing.learn(index, View(view.memory, view.audience, view.commit), File(path, 0, ""))
    if view.commit:
        kept = sqlite3.connect(":memory:", check_same_thread=False)
        index.database.backup(kept)
        _LAST_READ.clear()
        _LAST_READ[key] = kept
    return index
