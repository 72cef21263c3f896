"""Fetch, merge by meaning, and push. Merging and forgetting are loaded only when there is any."""

from contextlib import suppress
from dataclasses import dataclass

from gitmem.errors import GitmemError
from gitmem.memory import scan
from gitmem.memory.memory import Memory
from gitmem.memory.remote import (
    FETCHED,
    SYNCED,
    Remote,
    Warn,
    branch_among,
    erasure_path,
    lock_path,
)
from gitmem.memory.write import turn, write
from gitmem.store import packing
from gitmem.store.disk import lock
from gitmem.store.git import Git
from gitmem.store.transport import Outpaced

_RETRIES = 4
_NAMED = 5


@dataclass
class Sync:
    """One run, and what came of it."""

    memory: Memory
    remote: Remote
    warn: Warn
    may_merge: bool = True
    received: int = 0  # files that changed here
    sent: bool = False
    adopted: bool = False  # a history that another machine's forget had rewritten

    def run(self) -> None:
        """The caller holds the lock."""
        memory, remote = self.memory, self.remote
        try:
            self._commit_edits()
            self._until_pushed()
        except (GitmemError, OSError) as error:
            remote.failure = memory.redact(str(error))
            self._end(is_pushed=False)
            raise
        remote.failure, remote.backed_up = "", memory.now().isoformat(timespec="seconds")
        self._end(is_pushed=True)

    def _commit_edits(self) -> None:
        with turn(self.memory):
            write(self.memory, lambda _: None)
            if erasure_path(self.memory).exists():
                from gitmem.memory import erasure

                erasure.apply(self.memory)

    def _until_pushed(self) -> None:
        for _ in range(_RETRIES):
            with suppress(Outpaced):
                return self._exchange()
        return self._exchange()

    def _exchange(self) -> None:
        memory, git, remote = self.memory, self.memory.git, self.remote
        link = remote.connect(memory)
        branch = remote.branch or branch_among(link.refs(), git.text("symbolic-ref", "HEAD"))
        tip = taken = link.fetch(branch, FETCHED)
        if tip is None and remote.branch:
            raise remote.replaced("emptied")
        if tip and (tip != git.resolve(SYNCED) or not git.is_ancestor(tip, "HEAD")):
            taken = self._take_in(tip, branch)
            self._agree(branch, taken)
        head = git.resolve("HEAD")
        if head and head != tip:
            self._refuse_leaks(f"{taken}..{head}" if taken else head)
            for warning in remote.refuse_if_public(memory):
                self.warn(warning)
            remote.sending = head
            remote.save(memory)
            try:
                link.push(head, branch, expected=tip, rewrites=taken != tip)
            except Outpaced:
                remote.sending = ""
                raise
            self._agree(branch, head)
            self.sent = True
        remote.branch = branch

    def _take_in(self, tip: str, branch: str) -> str:
        from gitmem.memory.incoming import Incoming

        incoming = Incoming(self.memory, self.remote, self.warn, self.may_merge)
        taken = incoming.take_in(tip, branch)
        self.received += incoming.received
        self.adopted |= incoming.adopted
        return taken

    def _agree(self, branch: str, commit: str) -> None:
        self.memory.git.run("update-ref", SYNCED, commit)
        self.remote.branch, self.remote.sending = branch, ""

    def _refuse_leaks(self, revisions: str) -> None:
        leaks = list(scan.in_commits(self.memory.git, self.memory.allowed_secrets, revisions))
        if leaks:
            places = ", ".join(f"{leak.path}:{leak.line} ({leak.kind})" for leak in leaks[:_NAMED])
            raise GitmemError(
                f"Nothing was pushed, because commits hold credentials: {places}. "
                "See: gitmem scan --history. To remove them: gitmem forget --secrets"
            )

    def _end(self, is_pushed: bool) -> None:
        self.remote.save(self.memory)
        if erasure_path(self.memory).exists():
            from gitmem.memory import erasure

            for warning in erasure.sweep(self.memory):
                self.warn(warning)
            if is_pushed:
                if self.sent or not self.adopted:
                    self._purge_remote()
                erasure.close(self.memory)

    def _purge_remote(self) -> None:
        """A folder is the only kind of remote whose old objects are in reach."""
        link = self.remote.connect(self.memory)
        if link.folder and (link.folder / "objects").is_dir():
            try:
                packing.purge(Git(link.folder))
            except (GitmemError, OSError) as error:
                self.warn(
                    f"{link.folder} keeps the old objects until `git gc --prune=now`: {error}"
                )
        if others := sorted(set(link.refs()) - {"HEAD", self.remote.branch}):
            self.warn(f"The remote's {', '.join(others[:_NAMED])} may still hold the old history.")


def sync(memory: Memory, warn: Warn, may_merge: bool = True) -> Sync:
    """Without `may_merge`, a remote that has something new is an error."""
    with lock(lock_path(memory)):
        remote = Remote.of(memory)
        if remote is None:
            raise GitmemError("This memory has no remote. Run: gitmem remote set URL")
        outcome = Sync(memory, remote, warn, may_merge)
        outcome.run()
    return outcome
