"""Take in what the remote has: by moving forward, by a merge, or by adopting a forget."""

from dataclasses import dataclass
from functools import partial

from gitmem.errors import GitmemError
from gitmem.files import disputes, layout
from gitmem.files.ledger import Record
from gitmem.files.removal import Removal
from gitmem.files.text import decode
from gitmem.memory import checkout, erasure, lost, reconcile
from gitmem.memory.censor import Censor
from gitmem.memory.change import Change
from gitmem.memory.memory import Memory, check_format
from gitmem.memory.remote import SYNCED, Remote, Warn
from gitmem.memory.write import turn, write
from gitmem.store import graph
from gitmem.store.graph import Edit


@dataclass
class Incoming:
    memory: Memory
    remote: Remote
    warn: Warn
    may_merge: bool
    received: int = 0  # files that changed here
    adopted: bool = False

    def take_in(self, tip: str, branch: str) -> str:
        """Returns the remote's history, less whatever this machine has forgotten."""
        memory, git = self.memory, self.memory.git
        check_format(git.blob(tip, layout.FORMAT))
        with turn(memory):
            edits = graph.diff(git, "HEAD", tip)
            reverse = {path: Edit(edit.new, edit.old) for path, edit in edits.items()}
            their_records = reconcile.new_records(git, edits)
            theirs = _forgettings(their_records)
            ours = _forgettings(reconcile.new_records(git, reverse))
            if ours:
                removal = erasure.unfinished(memory) | _named_by(memory, ours, their_records)
                tip = Censor(memory, removal).rewrite([tip]).get(tip, tip)
            if theirs:
                self._note_landed_push(tip)
            synced = self._last_agreed(tip, branch, has_forgotten=bool(ours))
            if not self.may_merge and not git.is_ancestor(tip, "HEAD"):
                raise GitmemError(f"{self.remote.name} has new commits. Run: gitmem sync")
            if theirs:
                self._announce(edits)
                self._forget_too(_named_by(memory, theirs, []), synced, tip)
                synced = synced and git.resolve(SYNCED)
            edits = write(memory, partial(self._join, tip=tip, synced=synced), commit_edits=False)
            erasure.apply(memory)  # what came in may have dropped an entry that must return
        checkout.set_modes(memory, edits)
        self.received += sum(not path.startswith(".gitmem/") for path in edits)
        return tip

    def _note_landed_push(self, tip: str) -> None:
        """Its commits would pass for unsent work, and bring back what was forgotten in them."""
        git = self.memory.git
        sent = self.remote.sending and git.resolve(f"{self.remote.sending}^{{commit}}")
        if sent and lost.has_counterparts(git, sent, tip):
            git.run("update-ref", SYNCED, sent)

    def _last_agreed(self, tip: str, branch: str, has_forgotten: bool) -> str | None:
        """Refuses a remote that lacks that commit, unless a forget is the reason."""
        git = self.memory.git
        # A plain `git clone` leaves this clue to where the two histories last met.
        cloned = branch.replace("/heads/", "/remotes/origin/", 1)
        synced = git.resolve(SYNCED) or git.resolve(cloned)
        if synced and not git.is_ancestor(synced, tip):
            news = reconcile.new_records(git, graph.diff(git, synced, tip))
            is_explained = has_forgotten or _forgettings(news)
            if not (is_explained and lost.has_counterparts(git, synced, tip)):
                if self.remote.branch:
                    raise self.remote.replaced("rewritten")
                return None
        if synced and not self.remote.branch:
            git.run("update-ref", SYNCED, synced)
        return synced

    def _forget_too(self, removal: Removal, synced: str | None, tip: str) -> None:
        write(self.memory, lambda _: None)
        if synced:
            removal |= lost.between(self.memory.git, synced, tip)
        erasure.begin(self.memory, removal)
        erasure.apply(self.memory)
        self.adopted = True

    def _join(self, change: Change, tip: str, synced: str | None) -> dict[str, Edit]:
        memory, git, head = self.memory, self.memory.git, change.head
        base = head and graph.merge_base(git, head, tip)
        if base == tip:
            return {}
        if head is None or base == head:
            target = tip
        elif synced and synced != base and not git.is_ancestor(synced, tip):
            target = reconcile.replayed(memory, head, tip, synced)
        else:
            target = reconcile.merged(memory, base, head, tip)
        edits = checkout.move(change, target)
        if not self.adopted:
            self._announce(edits)
        for path in filter(layout.is_memory, edits):
            old, new = (decode(data or b"") for data in (change.before[path], change.data(path)))
            if len(found := disputes.find(new)) > len(disputes.find(old)):
                self.warn(disputes.describe(path, found))
        return edits

    def _announce(self, edits: dict[str, Edit]) -> None:
        for warning in checkout.openclaw_warning(self.memory, edits):
            self.warn(warning)


def _forgettings(records: list[Record]) -> list[Record]:
    return [record for record in records if record.type == "forgotten"]


def _named_by(memory: Memory, forgettings: list[Record], more: list[Record]) -> Removal:
    ids = (id_ for record in forgettings for id_ in record.ids)
    return Removal(erasure.with_derived(memory, ids, more))
