"""Carry out a forgetting on this machine, whether it began here or on another.

It is written down first, and every step can be repeated, so the next run finishes a killed one.
"""

import json
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from gitmem.errors import GitmemError
from gitmem.files import layout, ledger, merge, trailers
from gitmem.files.ledger import Record
from gitmem.files.removal import MESSAGE_ID, MESSAGES, Removal
from gitmem.files.text import plural
from gitmem.memory import checkout, remote
from gitmem.memory.change import Change, path_of
from gitmem.memory.journal import Journal
from gitmem.memory.memory import Memory
from gitmem.memory.write import write
from gitmem.store import packing, rewrite
from gitmem.store.disk import lock, write_atomically

_KEPT_TRAILERS = ("kind", "actor", "model", "channel", "adopted", "run")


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
        removal = Removal(set(ids), {path: set(digests[path]) for path in digests}, secrets)
        return cls(removal, list(ledger.records(stored.pop("records"))), **stored)

    def save(self, memory: Memory) -> None:
        records = "".join(map(ledger.render, self.records))
        stored = vars(self) | {"removal": [*vars(self.removal).values()], "records": records}
        write_atomically(
            remote.erasure_path(memory), json.dumps(stored, default=sorted).encode(), mode=0o600
        )


def begin(memory: Memory, removal: Removal, records: Iterable[Record] = ()) -> None:
    if (memory.git.folder / "shallow").exists():
        raise GitmemError("Forgetting needs the whole history. Run: git fetch --unshallow")
    earlier = Erasure.pending(memory) or Erasure()
    Erasure(earlier.removal | removal, [*earlier.records, *records], earlier.old_commits).save(
        memory
    )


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


def rewritten(memory: Memory, removal: Removal, *tips: str) -> dict[str, str]:
    """The new id of each commit that the removal changes."""

    def file(path: str, data: bytes) -> tuple[bytes | None, object]:
        if merge.is_ledger(path):  # it stays, but shows which commits dealt with what goes
            lines = data.split(b"\n") if removal.is_named_in(data) else []
            kept = (line for line in lines if b'"type":"forgotten"' not in line)
            return data, frozenset(filter(removal.is_named_in, kept)) or None
        left, gone = removal.apply(path, data)
        return memory.redact_bytes(left) if left and removal.secrets else left, gone or None

    def message(text: str, is_touched: bool) -> str:
        # A subject may quote a part of what its commit wrote, cut anywhere.
        if is_touched or removal.has(MESSAGES, text):
            old = trailers.parse(text)
            kept = [(name, value) for name in _KEPT_TRAILERS for value in old.get(name, [])]
            text = trailers.render("(forgotten)", "", kept)
        return memory.redact(text) if removal.secrets else text

    return rewrite.Rewriter(memory.git, _is_concerned, file, message).rewrite(tips)


def _is_concerned(path: str) -> bool:
    return layout.is_memory(path) or merge.is_ledger(path)


def apply(memory: Memory) -> None:
    """Rewrite every ref and the working files. The caller holds both of sync's locks."""
    erasure = Erasure.pending(memory)
    if erasure is None or erasure.is_applied:
        return
    with lock(memory.state / "distill-lock"):  # a distillation under way has read the text
        erasure.removal.ids = with_derived(memory, erasure.removal.ids)
        new_ids = write(memory, partial(_rewrite_branch, erasure=erasure), commit_edits=False)
    rewrite.move_refs(memory.git, new_ids)
    # What git does not have as it is on disk: ignored files, and lines that hold a credential.
    for path, _ in memory.working_files():
        with suppress(GitmemError):
            data = memory.read(path) or b""
            if (left := erasure.removal.apply(path, data)[0]) != data:
                Journal(None, {path: (data, left)}, []).apply(memory)
    erasure.old_commits += list(new_ids)[:1]
    erasure.records, erasure.is_applied = [], True
    erasure.save(memory)


def _rewrite_branch(change: Change, erasure: Erasure) -> dict[str, str]:
    memory, head = change.memory, change.head
    assert head
    new_ids = rewritten(memory, erasure.removal, *{head, *rewrite.refs(memory.git).values()})
    checkout.move(change, new_ids.get(head, head))
    for record in erasure.records:
        if ledger.render(record) not in (change.text(path_of(record)) or ""):
            change.record(record)
            what = plural(len(record.ids), "item") if record.ids else "text"
            change.commit("forget", f"Forget {what}")
    return new_ids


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
        elif path.name != "cursors.json":  # it holds positions, and no text
            path.unlink(missing_ok=True)
    for path in (memory.state / "runs").glob("*.jsonl"):
        write_atomically(path, b"".join(map(_without_text, path.read_bytes().splitlines())))
    erasure.is_swept = True
    erasure.save(memory)
    if any(
        git.text("rev-parse", "-q", "--verify", f"{old}^{{commit}}", ok=(0, 1))
        for old in erasure.old_commits
    ):
        return [
            "The old history is still in this repository, held by a stash or another worktree. "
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
