"""The one door for writing.

Committing comes before the working files change. In the other order, a run after a crash would
find its own half-write and take it for somebody's edit.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

from gitmem.errors import GitmemError
from gitmem.memory import outside
from gitmem.memory.change import Change
from gitmem.memory.journal import Journal
from gitmem.memory.memory import Memory
from gitmem.store import commits, graph
from gitmem.store.disk import lock
from gitmem.store.git import Git, Status
from gitmem.store.staging import Staging

T = TypeVar("T")
_ATTEMPTS = 20
_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


def turn(memory: Memory) -> AbstractContextManager[None]:
    """Held from reading the ledger to committing, by whatever adds messages to it or forgets."""
    return lock(memory.state / "capture-lock")


def write(memory: Memory, edit: Callable[[Change], T], *, commit_edits: bool = True) -> T:
    """Commit outside edits, then whatever `edit` commits, and bring the working files along.

    `edit` is run again if somebody commits meanwhile, so it must do nothing else, and nothing
    slow. If it raises, nothing has changed.
    """
    with lock(memory.state / "write-lock"):
        staging = Staging(memory.git)
        staging.clear_stale_lock()
        memory.git.mend_index()
        unstaged = _recover(memory, staging)
        for attempt in range(_ATTEMPTS):
            # After losing one race, keep other git commands out from the start.
            with staging.locked() if attempt else nullcontext():
                status = staging.status(*outside.WATCHED)
                check_writable(memory, status)
                change = Change(memory, status.head)
                if commit_edits:
                    outside.commit_edits(change, status.changed)
                result = edit(change)
                if _land(change, staging, unstaged):
                    return result
    raise GitmemError("Another program keeps moving the branch. Try again when it has finished.")


def rehearse(memory: Memory) -> Change:
    """A change on top of the working files that is never landed, for dry runs and reading ahead."""
    status = outside.survey(memory)
    change = Change(memory, status.head)
    outside.commit_edits(change, status.changed)
    return change


def check_writable(memory: Memory, status: Status) -> None:
    for name, operation in _UNFINISHED.items():
        if (memory.git.folder / name).exists():
            raise GitmemError(
                f"A git {operation} is in progress in {memory.root}. "
                f"Finish it, or run: git {operation} --abort"
            )
    if status.branch is None:
        raise GitmemError(f"HEAD is detached in {memory.root}. Run: git switch BRANCH")


def _refuse_filters(git: Git, paths: set[str]) -> None:
    """gitmem commits bytes as they are, which would bypass git-crypt and its kind."""
    if filters := git.filters(paths):
        raise GitmemError(
            f"A .gitattributes file gives memory files the filter {min(filters)}, which gitmem "
            "would bypass. Remove that line, or keep the memory in another folder."
        )


def _recover(memory: Memory, staging: Staging) -> list[str]:
    """Finish what a killed run left. Returns the paths at which the index still lags."""
    journal = Journal.load(memory)
    if not (journal.files or journal.unstaged):
        return []
    with staging.locked() as index_is_ours:
        # The killed run's git may still be moving the branch. A move on the spot waits for it.
        if (head := memory.git.resolve("HEAD")) and journal.commit:
            commits.move_branch(memory.git, head, head)
        status = memory.git.status(".gitmem/format")
        check_writable(memory, status)
        head = status.head
        if head and journal.commit and memory.git.is_ancestor(journal.commit, head):
            journal.apply(memory)
        if head and index_is_ours:
            staging.match(head, journal.unstaged)
        unstaged = [] if index_is_ours else journal.unstaged
        Journal(None, {}, unstaged).save(memory)
    return unstaged


def _land(change: Change, staging: Staging, unstaged: list[str]) -> bool:
    memory, git = change.memory, change.memory.git
    if not (change.written or change.has_merge or change.before or change.head != change.start):
        return True
    _refuse_filters(git, change.written)
    commit = change.store()
    assert commit
    paths = sorted(change.written.union(unstaged, change.moved))
    files = {path: (before, change.data(path)) for path, before in change.before.items()}
    journal = Journal(commit, files, paths)
    journal.save(memory)
    with staging.locked() as index_is_ours:
        # The index goes first: a `git commit` that sees our commit then also sees its entries.
        landed = git.resolve("HEAD") == change.start
        if landed and index_is_ours:
            staging.match(commit, paths)
        if landed and commits.move_branch(git, change.start, commit):
            journal.apply(memory)
        elif landed and paths and graph.diff(git, commit, "HEAD").keys().isdisjoint(paths):
            # A `git commit` took those entries as its own. Only a merge or a forget is left to do.
            journal.apply(memory)
            landed = change.head == change.start and not change.has_merge
        else:
            landed = False
            if index_is_ours:
                staging.match(git.resolve("HEAD") or commit, paths)
        Journal(None, {}, [] if index_is_ours else paths).save(memory)
    return landed
