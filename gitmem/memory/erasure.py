"""Carry out a forgetting on this machine, whether it began here or on another.

It is written down first, and every step can be repeated, so the next run finishes a killed one.
"""

import json
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from gitmem.errors import GitmemError
from gitmem.files import headings, layout, ledger
from gitmem.files.ledger import Record
from gitmem.files.removal import MESSAGE_ID, Removal
from gitmem.files.text import plural
from gitmem.memory import checkout, remote, survivors
from gitmem.memory.censor import Censor
from gitmem.memory.change import Change, path_of
from gitmem.memory.journal import Journal
from gitmem.memory.memory import FORMAT_WITH_ALIASES, Memory
from gitmem.memory.write import write
from gitmem.store import packing, refs
from gitmem.store.disk import lock, write_atomically


@dataclass
class Erasure:
    """It is kept until the remote has the new history, and holds hashes but no text."""

    removal: Removal = field(default_factory=Removal)
    records: list[Record] = field(default_factory=list)  # for the ledger
    old_commits: list[str] = field(default_factory=list)  # a few, to see that they are gone
    is_applied: bool = False
    is_swept: bool = False

    @classmethod
    def pending(cls, memory: Memory) -> "Erasure | None":
        if not remote.erasure_path(memory).exists():
            return None
        stored = json.loads(remote.erasure_path(memory).read_bytes())
        ids, digests, secrets = stored.pop("removal")
        by_path = {path: set(digests[path]) for path in digests}
        removal = Removal(set(ids), by_path, secrets, stored.pop("aliases", {}))
        return cls(removal, list(ledger.records(stored.pop("records"))), **stored)

    def save(self, memory: Memory) -> None:
        stored = vars(self) | {
            "removal": [self.removal.ids, self.removal.digests, self.removal.secrets],
            "aliases": self.removal.aliases,
            "records": "".join(map(ledger.render, self.records)),
        }
        data = json.dumps(stored, default=sorted).encode()
        write_atomically(remote.erasure_path(memory), data, mode=0o600)


def unfinished(memory: Memory) -> Removal:
    """What a forgetting that is still under way removes; nothing if there is none."""
    return (Erasure.pending(memory) or Erasure()).removal


def begin(memory: Memory, removal: Removal, records: Iterable[Record] = ()) -> None:
    if (memory.git.folder / "shallow").exists():
        raise GitmemError("Forgetting needs the whole history. Run: git fetch --unshallow")
    earlier = Erasure.pending(memory) or Erasure()
    joined = Erasure(earlier.removal | removal, [*earlier.records, *records], earlier.old_commits)
    joined.save(memory)


def close(memory: Memory) -> None:
    remote.erasure_path(memory).unlink(missing_ok=True)


def with_derived(memory: Memory, ids: Iterable[str], more: Iterable[Record] = ()) -> set[str]:
    """The ids, the entries that summarise any of them, and the facts that rest on those."""
    found, more = set(ids), list(more)
    while True:
        derived = {
            record.of
            for record in [*memory.ledger.naming(found), *more]
            if record.of and not found.isdisjoint(_sources(record))
        }
        if derived <= found:
            return found
        found |= derived


def _sources(record: Record) -> Iterable[str]:
    """A fact that quotes a message rests on that, and not on the rest of its entry."""
    return [id_ for id_ in record.ids if MESSAGE_ID.fullmatch(id_)] or record.ids


def apply(memory: Memory) -> None:
    """Rewrite every ref and the working files. The caller holds both of sync's locks."""
    erasure = Erasure.pending(memory)
    if erasure and not erasure.is_applied:
        _rewrite(memory, erasure)
    if erasure:
        write(memory, partial(survivors.reinstate_entries, forgotten=erasure.removal.ids))


def _rewrite(memory: Memory, erasure: Erasure) -> None:
    removal = erasure.removal
    with lock(memory.state / "distill-lock"):  # a distillation under way has read the text
        removal.ids = with_derived(memory, removal.ids)
        new_ids = write(memory, partial(_rewrite_branch, erasure=erasure), commit_edits=False)
    refs.move(memory.git, new_ids, removal.rename, Censor(memory, removal).commit)
    _clean_disk(memory, removal)
    erasure.old_commits += list(new_ids)[:1]
    erasure.records, erasure.is_applied = [], True
    erasure.save(memory)


def _rewrite_branch(change: Change, erasure: Erasure) -> dict[str, str]:
    memory, head, removal = change.memory, change.head, erasure.removal
    assert head
    new_ids = Censor(memory, removal).rewrite({head, *refs.tips(memory.git)})
    edits = checkout.move(change, new_ids.get(head, head))
    for record in erasure.records:
        if ledger.render(record) in (change.text(path_of(record)) or ""):
            continue
        # Only from here on: in history, other machines would take a heading for forgotten text.
        for path in filter(layout.is_memory, edits):
            if (before := change.before[path]) and (after := change.data(path)):
                change.put(path, headings.without_emptied(path, before, after))
        if removal.aliases:
            change.put(layout.FORMAT, b"%d\n" % FORMAT_WITH_ALIASES)
        change.record(record)
        what = plural(len(record.ids), "item") if record.ids else "text"
        change.commit("forget", f"Forget {what}", actor=removal.rename(memory.actor))
    return new_ids


def _clean_disk(memory: Memory, removal: Removal) -> None:
    """What git does not have as it is on disk: ignored files, credentials, and empty folders."""
    for path, _ in memory.working_files():
        with suppress(GitmemError):
            data = memory.read(path) or b""
            if (left := removal.apply(path, data)[0]) != data:
                Journal(None, {path: (data, left)}, []).apply(memory)
    for root in layout.FOLDERS:
        for folder, _, _ in os.walk(memory.root / root, topdown=False):
            if removal.rename(name := os.path.basename(folder)) != name:
                with suppress(OSError):  # it holds files that are not memory
                    os.rmdir(folder)


def sweep(memory: Memory) -> list[str]:
    """Destroy the copies that this machine still has. Returns warnings."""
    erasure, git = Erasure.pending(memory), memory.git
    if not (erasure and erasure.is_applied):
        return []
    if erasure.is_swept and not git.resolve(remote.FETCHED):
        return []
    git.run("update-ref", "-d", remote.FETCHED)
    with lock(memory.state / "write-lock"):  # a commit in the making has no ref yet
        packing.purge(git)
    for path in memory.cache.glob("*"):
        if path.is_dir():
            shutil.rmtree(path)
        elif path.name != "cursors.json" or erasure.removal.aliases:  # it has names, but no text
            path.unlink(missing_ok=True)
    for path in (memory.state / "runs").glob("*.jsonl"):
        write_atomically(path, b"".join(map(_without_text, path.read_bytes().splitlines())))
    erasure.is_swept = True
    erasure.save(memory)
    verify = ("rev-parse", "-q", "--verify")
    if any(git.text(*verify, f"{old}^{{commit}}", ok=(0, 1)) for old in erasure.old_commits):
        return [
            "The old history is still in this repository, held by another worktree. "
            "Remove that, then run: git gc --prune=now"
        ]
    return []


def _without_text(line: bytes) -> bytes:
    """A run keeps its time and counts. Its errors and warnings could quote anything."""
    try:
        run = json.loads(line)
    except ValueError:
        return b""
    for name, value in run.items():
        if isinstance(value, list):
            run[name] = ["(forgotten)"] if value and name == "errors" else []
    return json.dumps(run).encode() + b"\n"
