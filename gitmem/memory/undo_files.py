"""The files of a commit that is being undone, and how each is put back."""

from contextlib import suppress
from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.files import layout, losses, revert, revert_tasks
from gitmem.files.ledger import Record
from gitmem.files.revert import ConflictError, Manner
from gitmem.files.tasks import TaskFile
from gitmem.files.text import decode
from gitmem.memory import reconcile, vanished
from gitmem.memory.change import Change
from gitmem.memory.past import Commit
from gitmem.store import graph


class File(NamedTuple):
    path: str  # where it is now
    before: bytes | None
    after: bytes | None


def changed_by(change: Change, commit: Commit) -> tuple[list[File], list[Record]]:
    """The files that the commit changed, and the records that it added to the ledger."""
    memory, git = change.memory, change.memory.git
    edits = graph.diff(git, commit.parents[0], commit.commit)
    files = []
    for path, edit in edits.items():
        if (memory.holds(path) or layout.is_setting(path)) and memory.redact(path) == path:
            before, after = (data and memory.redact_bytes(data) for data in map(git.content, edit))
            is_missing = after is not None and change.data(path) is None
            files.append(
                File(_renamed(change, commit, path) if is_missing else path, before, after)
            )
    return files, reconcile.new_records(git, edits)


def _renamed(change: Change, commit: Commit, path: str) -> str:
    renames = ("diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status")
    between = (commit.commit, str(change.head))
    listed = change.memory.git.paths(*renames, *between, "--", *layout.PLACES)
    now = dict(zip(listed[1::3], listed[2::3], strict=True)).get(path, path)
    return now if change.memory.holds(now) else path


def _refuse_split(change: Change, files: list[File]) -> None:
    """Moving a file back would leave behind what it has gained since."""
    removed = [set((f.before or b"").split(b"\n")[1:]) for f in files if f.after is None]
    for file in files:
        if file.before is None and change.data(file.path) not in (None, file.after):
            lines = set((file.after or b"").split(b"\n")[1:])
            if any(2 * len(lines & each) > len(lines | each) for each in removed):
                raise ConflictError(file.path, "the file that it moved")


def put_back(change: Change, commit: Commit, files: list[File], barred: set[str]) -> None:
    """Raises ConflictError. Items with the ids `barred` stay away."""
    lost = vanished.in_commit(change.memory.git, commit.commit) if commit.kind == "edit" else {}
    existed = {file.path: change.data(file.path) is not None for file in files}
    _refuse_split(change, [] if lost else files)
    for file in sorted(files, key=lambda file: losses.is_index(file.path)):
        if commit.kind == "topic" and losses.is_index(file.path):
            # The index lists files, so it changes only when one has come or gone.
            if any((change.data(path) is not None) != was for path, was in existed.items()):
                _revert(change, file, "passing", barred)
        elif not lost:
            _revert(change, file, _manner(commit, file), barred)
        elif file.path in lost:  # what else the edit did stays, like what it added
            _revert(change, file, "restoring", barred)


def _manner(commit: Commit, file: File) -> Manner:
    kind = layout.kind_of(file.path)
    if kind == "transcript":
        return "restoring"
    is_appended = commit.kind in ("capture", "note") or (commit.kind == "topic" and not file.before)
    is_context = kind in ("context", "channel_context") and commit.kind == "undo"
    return "passing" if is_appended or is_context else "exact"


def _revert(change: Change, file: File, manner: Manner, barred: set[str]) -> None:
    path, current = file.path, change.data(file.path)
    is_untouched = file.after == (current and change.memory.redact_bytes(current))
    adds_nothing = _lines(file.after) <= _lines(file.before)
    is_whole = manner != "restoring" or (adds_nothing and file.before is not None)
    if is_untouched and is_whole and not barred & ids_in(path, file.before):
        change.put(path, file.before)
        return
    if layout.is_setting(path):
        if current != file.before:
            raise ConflictError(path, "the setting")
        return
    before, after, now = (
        None if each is None else decode(each) for each in (file.before, file.after, current)
    )
    if path == layout.TASKS:
        text = revert_tasks.reverted(before, after, now, manner, barred)
    else:
        text = revert.reverted(path, before or "", after or "", now or "", manner, barred)
    if text is not None and text != (now or ""):
        if before is None and not text.strip():
            change.put(path, None)
        else:
            change.replace(path, text)


def _lines(data: bytes | None) -> set[bytes]:
    return set((data or b"").split(b"\n")) - {b""}


def ids_in(path: str, data: bytes | None) -> set[str]:
    if data is None or layout.kind_of(path) == "transcript" or layout.is_setting(path):
        return set()
    if path != layout.TASKS:
        return {piece.id for piece in revert.pieces(path, decode(data)) if piece.id}
    with suppress(GitmemError):  # a damaged task file can still be put back whole
        return {
            task.get("id") for task in TaskFile(decode(data)).tasks if task.get("entry", "actor")
        }
    return set()
