"""Fetch, merge by meaning, and push."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from functools import partial

from gitmem.errors import GitmemError
from gitmem.files import disputes, layout
from gitmem.files.ledger import Record
from gitmem.files.removal import Removal
from gitmem.files.text import decode
from gitmem.memory import checkout, erasure, lost, reconcile, scan
from gitmem.memory.change import Change
from gitmem.memory.erasure import Erasure
from gitmem.memory.memory import Memory, check_format
from gitmem.memory.remote import FETCHED, SYNCED, Remote, branch_among, lock_path
from gitmem.memory.write import turn, write
from gitmem.store import graph, packing
from gitmem.store.disk import lock
from gitmem.store.git import Git
from gitmem.store.graph import Edit
from gitmem.store.transport import Outpaced

Warn = Callable[[str], None]
_ATTEMPTS = 5
_NAMED = 5


@dataclass
class Outcome:
    remote: str
    received: int = 0  # files that changed here
    sent: bool = False
    adopted: bool = False  # a history that another machine's forget had rewritten


def sync(memory: Memory, warn: Warn, merge: bool = True) -> Outcome:
    """Without `merge`, a remote that has something new is an error."""
    with lock(lock_path(memory)):
        return while_locked(memory, warn, merge)


def while_locked(memory: Memory, warn: Warn, merge: bool = True) -> Outcome:
    remote = Remote.of(memory)
    if remote is None:
        raise GitmemError("This memory has no remote. Run: gitmem remote set URL")
    run = _Sync(memory, remote, warn, merge)
    try:
        run.until_pushed()
    except (GitmemError, OSError) as error:
        remote.failure = memory.redact(str(error))
        raise
    else:
        remote.failure, remote.backed_up = "", memory.now().isoformat(timespec="seconds")
    finally:
        remote.save(memory)
        for warning in erasure.sweep(memory):
            warn(warning)
    if Erasure.pending(memory):
        run.purge_remote()
        erasure.close(memory)
    return run.outcome


def openclaw_warning(memory: Memory, paths: Container[str]) -> list[str]:
    if "MEMORY.md" not in paths or memory.long_term_file != "memory/long_term.md":
        return []
    return [
        "This changes OpenClaw's own MEMORY.md. After an outside edit, OpenClaw may leave that "
        "file out of its prompt; check that your agent still knows what it says."
    ]


class _Sync:
    def __init__(self, memory: Memory, remote: Remote, warn: Warn, merge: bool) -> None:
        self.memory, self.git, self.remote = memory, memory.git, remote
        self.warn, self.merge = warn, merge
        self.link = remote.connect(memory)
        self.outcome = Outcome(remote.name)

    def until_pushed(self) -> None:
        with turn(self.memory):
            write(self.memory, lambda _: None)
            erasure.apply(self.memory)
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                return self._exchange()
            except Outpaced:
                if not attempts_left:
                    raise
        return None

    def _exchange(self) -> None:
        branch = self.remote.branch or branch_among(
            self.link.refs(), self.git.text("symbolic-ref", "HEAD")
        )
        tip = clean = self.link.fetch(branch, FETCHED)
        if tip is None and self.remote.branch:
            raise self._replaced("emptied")
        if tip and (tip != self.git.resolve(SYNCED) or not self.git.is_ancestor(tip, "HEAD")):
            with turn(self.memory):
                clean = self._take_in(tip, branch)
            self._agree(branch, clean)
        head = self.git.resolve("HEAD")
        if head and head != tip:
            self._refuse_leaks(head, *([f"^{clean}"] if clean else []))
            for warning in self.remote.refuse_if_public(self.memory):
                self.warn(warning)
            self.link.push(head, branch, expected=tip, rewrites=clean != tip)
            self._agree(branch, head)
            self.outcome.sent = True
        self.remote.branch = branch

    def _agree(self, branch: str, commit: str) -> None:
        self.git.run("update-ref", SYNCED, commit)
        self.remote.branch = branch

    def _take_in(self, tip: str, branch: str) -> str:
        """Returns the remote's history, less whatever this machine has forgotten."""
        memory, git = self.memory, self.git
        check_format(git.blob(tip, layout.FORMAT))
        edits = graph.diff(git, "HEAD", tip)
        theirs = reconcile.new_records(git, edits)
        ours = reconcile.new_records(
            git, {path: Edit(new, old) for path, (old, new) in edits.items()}
        )
        if _forgettings(ours):
            pending = Erasure.pending(memory) or Erasure()
            removal = pending.removal | _named_by(memory, ours, theirs)
            tip = erasure.rewritten(memory, removal, tip).get(tip, tip)
        synced = self._last_agreed(tip, branch, bool(_forgettings(ours)))
        if not self.merge and not git.is_ancestor(tip, "HEAD"):
            raise GitmemError(f"{self.remote.name} has commits that are not here. Run: gitmem sync")
        if _forgettings(theirs):
            removal = _named_by(memory, theirs, [])
            erasure.begin(memory, removal | lost.between(git, synced, tip) if synced else removal)
            self._announce(edits)
            write(memory, lambda _: None)
            erasure.apply(memory)
            synced, self.outcome.adopted = synced and git.resolve(SYNCED), True
        edits = write(memory, partial(self._join, tip=tip, synced=synced), commit_edits=False)
        checkout.set_modes(memory, edits)
        self.outcome.received += sum(not path.startswith(".gitmem/") for path in edits)
        return tip

    def _last_agreed(self, tip: str, branch: str, has_forgotten: bool) -> str | None:
        """Refuses a remote that lacks it, unless a forget is the reason."""
        git = self.git
        # A plain `git clone` leaves this clue to where the two histories last met.
        synced = git.resolve(SYNCED) or git.resolve(
            branch.replace("/heads/", "/remotes/origin/", 1)
        )
        if synced is None or git.is_ancestor(synced, tip):
            return synced and self._noted(synced)
        news = reconcile.new_records(git, graph.diff(git, synced, tip))
        if (has_forgotten or _forgettings(news)) and graph.has_counterparts(git, synced, tip):
            return self._noted(synced)
        if self.remote.branch:
            raise self._replaced("rewritten")
        return None

    def _noted(self, synced: str) -> str:
        if not self.remote.branch:
            self.git.run("update-ref", SYNCED, synced)
        return synced

    def _join(self, change: Change, tip: str, synced: str | None) -> dict[str, Edit]:
        memory, git, head = self.memory, self.git, change.head
        base = head and graph.merge_base(git, head, tip)
        if base == tip:
            return {}
        if head is None or base == head:
            target = tip
        elif synced and not git.is_ancestor(synced, tip):
            target = reconcile.replayed(memory, head, tip, synced)
        else:
            target = reconcile.merged(memory, head, tip)
        edits = checkout.move(change, target)
        if not self.outcome.adopted:
            self._announce(edits)
        for path in filter(layout.is_memory, edits):
            old, new = (decode(data or b"") for data in (change.before[path], change.data(path)))
            if len(found := disputes.find(new)) > len(disputes.find(old)):
                self.warn(disputes.describe(path, found))
        return edits

    def _announce(self, edits: dict[str, Edit]) -> None:
        for warning in openclaw_warning(self.memory, edits):
            self.warn(warning)

    def _replaced(self, how: str) -> GitmemError:
        return GitmemError(
            f"{self.remote.name} was {how}, and not by `gitmem forget`, so nothing was changed. "
            "To join what it has now with all of this memory, name it again: gitmem remote set URL"
        )

    def _refuse_leaks(self, *revisions: str) -> None:
        leaks = list(scan.in_commits(self.git, self.memory.allowed_secrets, *revisions))
        if leaks:
            places = ", ".join(f"{leak.path}:{leak.line} ({leak.kind})" for leak in leaks[:_NAMED])
            raise GitmemError(
                f"Nothing was pushed, because commits hold credentials: {places}. "
                "See: gitmem scan --history. To remove them: gitmem forget --secrets"
            )

    def purge_remote(self) -> None:
        """After a forget. A folder is the only kind of remote whose old objects are in reach."""
        if self.outcome.adopted and not self.outcome.sent:
            return
        if (folder := self.link.folder) and (folder / "objects").is_dir():
            try:
                packing.purge(Git(folder))
            except (GitmemError, OSError) as error:
                self.warn(f"{folder} keeps the old objects until `git gc --prune=now`: {error}")
        if others := sorted(set(self.link.refs()) - {"HEAD", self.remote.branch}):
            self.warn(f"The remote's {', '.join(others[:_NAMED])} may still hold the old history.")


def _forgettings(records: list[Record]) -> list[Record]:
    return [record for record in records if record.type == "forgotten"]


def _named_by(memory: Memory, records: list[Record], more: list[Record]) -> Removal:
    ids = (id_ for record in _forgettings(records) for id_ in record.ids)
    return Removal(erasure.with_derived(memory, ids, more))
