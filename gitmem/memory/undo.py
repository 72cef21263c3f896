"""Take back one commit in a new one, item by item, leaving later work alone."""

from contextlib import suppress
from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.files import differences, items, layout, ledger, losses, revert, revert_tasks, trailers
from gitmem.files.differences import Difference
from gitmem.files.items import Item
from gitmem.files.ledger import Record
from gitmem.files.revert import ConflictError, Manner
from gitmem.files.tasks import TaskFile
from gitmem.files.text import decode, printable
from gitmem.memory import past, vanished
from gitmem.memory.change import Change
from gitmem.memory.create import ADOPTED
from gitmem.memory.memory import Memory
from gitmem.memory.past import Commit
from gitmem.memory.read import View
from gitmem.memory.write import rehearse, write
from gitmem.store.history import message_of


class Undone(NamedTuple):
    commit: Commit
    paths: list[str]
    changes: list[Difference]
    resting: list[Item]  # facts that stay, though their evidence was taken back
    warning: str  # to be given before the change is made


class _File(NamedTuple):
    path: str  # where it is now
    before: bytes | None
    after: bytes | None


def target(memory: Memory, revision: str | None, dry_run: bool = False) -> Commit:
    """Without a revision, the last change: an overwrite that is not committed yet counts."""
    if revision is None and vanished.uncommitted(memory):
        if dry_run:
            raise GitmemError("Text has vanished in an edit. To record that first: gitmem commit")
        write(memory, lambda _: None)
        memory.notices.clear()  # of the very loss that is about to be undone
    commit = past.commit_named(memory, revision or "HEAD")
    if reason := _obstacle(memory, commit):
        raise GitmemError(f"{commit.commit[:8]} cannot be undone: {reason}")
    return commit


def preview(memory: Memory, commit: Commit) -> Undone:
    return _take_back(rehearse(memory), commit)


def undo(memory: Memory, commit: Commit) -> Undone:
    return write(memory, lambda change: _take_back(change, commit))


def _obstacle(memory: Memory, commit: Commit) -> str:
    if commit.kind == "forget":
        return "what is forgotten is gone from all history."
    if ADOPTED in trailers.parse(message_of(memory.git, commit.commit)):
        return "it began this memory. To remove a part, edit the file or run: gitmem forget TEXT"
    if commit.is_cut_off:
        return past.SHALLOW
    if len(commit.parents) > 1:
        return "it is a merge. Undo the commits that it brought, one by one. See: gitmem log"
    return "" if commit.parents else "it is the first commit. To remove a part, edit the file."


def _take_back(change: Change, commit: Commit) -> Undone:
    memory, name = change.memory, commit.commit[:8]
    files, written = _changed_by(change, commit)
    lost = vanished.in_commit(memory.git, commit.commit) if commit.kind == "edit" else {}
    had = {id_ for file in files for id_ in _ids(file.path, file.before)}
    got = {id_ for file in files for id_ in _ids(file.path, file.after)}
    lifted = {id_ for record in written if record.type == "undone" for id_ in record.ids}
    barred = memory.ledger.withdrawn(had - lifted)
    was = {file.path: change.data(file.path) for file in files}
    try:
        _refuse_split(change, files)
        for file in sorted(files, key=lambda file: losses.is_index(file.path)):
            if manner := _manner(change, commit, file, lost, was):
                _revert(change, file, manner, barred)
    except ConflictError as conflict:
        raise GitmemError(
            f"{name} cannot be undone: {conflict}. Nothing was changed. Undo the later change "
            "first, or edit the file. See: gitmem log -p"
        ) from None
    paths = [path for path in was if change.data(path) != was[path]]
    left = {id_ for path in was for id_ in _ids(path, change.data(path))}
    records = _records(memory, commit, written, got - had - left, bool(paths))
    if not (paths or records):
        raise GitmemError(
            f"{name} has nothing to take back: it is undone or overtaken already, or changed only "
            f"transcripts or other files. See: gitmem show {name}"
        )
    for record in records:
        change.record(record)
    subject = f"Undo {name}, the {commit.kind} of {commit.time:%Y-%m-%d %H:%M}"
    change.commit("undo", subject, channels=commit.channels, extra=[("undoes", commit.commit)])
    old = [item for path in paths for item in _items(memory, path, was[path])]
    new = [item for path in paths for item in _items(memory, path, change.data(path))]
    taken = {id_ for record in records if record.type == "undone" for id_ in record.ids}
    return Undone(
        *(commit, paths, differences.between(old, new, {})),
        *(_resting_on(memory, taken), _warning(memory, paths)),
    )


def _changed_by(change: Change, commit: Commit) -> tuple[list[_File], list[Record]]:
    """The files that the commit changed, and the records that it added to the ledger."""
    memory, git = change.memory, change.memory.git
    files, written = [], []
    for path in git.paths("diff-tree", "-r", "-z", "--name-only", *commit.parents, commit.commit):
        before, after = git.blob(commit.parents[0], path), git.blob(commit.commit, path)
        if path.startswith(f"{layout.LEDGER}/"):
            known = set(ledger.records(decode(before or b"")))
            written += [r for r in ledger.records(decode(after or b"")) if r not in known]
        elif (memory.holds(path) or layout.is_setting(path)) and memory.redact(path) == path:
            if after is not None and change.data(path) is None:
                path = _renamed(change, commit, path)
            before, after = (each and memory.redact_bytes(each) for each in (before, after))
            files.append(_File(path, before, after))
    return files, written


def _renamed(change: Change, commit: Commit, path: str) -> str:
    listed = change.memory.git.paths(
        *("diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status"),
        *(commit.commit, str(change.head), "--", *layout.FOLDERS, *layout.ROOT_FILES),
    )
    now = dict(zip(listed[1::3], listed[2::3], strict=True)).get(path, path)
    return now if change.memory.holds(now) else path


def _refuse_split(change: Change, files: list[_File]) -> None:
    """Moving a file back would leave behind what it has gained since."""
    removed = [set((f.before or b"").split(b"\n")[1:]) for f in files if f.after is None]
    for file in files:
        if file.before is None and change.data(file.path) not in (None, file.after):
            lines = set((file.after or b"").split(b"\n")[1:])
            if any(2 * len(lines & each) > len(lines | each) for each in removed):
                raise ConflictError(file.path, "the file that it moved")


def _manner(
    change: Change,
    commit: Commit,
    file: _File,
    lost: dict[str, list[Item]],
    was: dict[str, bytes | None],
) -> Manner | None:
    """None leaves the file as it is."""
    if file.path in lost or layout.kind_of(file.path) == "transcript":
        return "restoring"
    if lost:  # what else the edit did is kept, like what it added
        return None
    if commit.kind == "topic" and losses.is_index(file.path):
        has_come_or_gone = any((was[path] is None) != (change.data(path) is None) for path in was)
        return "passing" if has_come_or_gone else None
    is_appended = commit.kind in ("capture", "note") or (commit.kind == "topic" and not file.before)
    is_context = layout.kind_of(file.path) in ("context", "channel_context")
    return "passing" if is_appended or (is_context and commit.kind == "undo") else "exact"


def _revert(change: Change, file: _File, manner: Manner, barred: set[str]) -> None:
    path, current = file.path, change.data(file.path)
    is_untouched = file.after == (current and change.memory.redact_bytes(current))
    adds_nothing = set((file.after or b"").split(b"\n")) <= {
        b"",
        *(file.before or b"").split(b"\n"),
    }
    is_whole = manner != "restoring" or (adds_nothing and file.before is not None)
    if is_untouched and is_whole and not barred & _ids(path, file.before):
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


def _records(
    memory: Memory, commit: Commit, written: list[Record], taken: set[str], has_effect: bool
) -> list[Record]:
    """What keeps the undone from coming back, or lifts that again."""
    now = memory.now().isoformat(timespec="microseconds")
    named = {id_ for record in written for id_ in record.ids}
    if commit.kind == "undo":
        withdrawn = memory.ledger.withdrawn(named)
        back = {i for r in written if r.type == "undone" for i in r.ids} & withdrawn
        taken = {i for r in written if r.type == "restored" for i in r.ids} - withdrawn
    else:
        # Messages that still wait for their entry must not get one later.
        waiting = {id_ for record in memory.ledger.pending() for id_ in record.ids}
        summed_up = (i for r in written if r.type == "summarised" and r.of in taken for i in r.ids)
        taken = (taken.union(summed_up) if has_effect else set()) | (named & waiting)
        taken, back = taken - memory.ledger.withdrawn(taken), set()
    records = (Record("undone", now, (*sorted(taken),)), Record("restored", now, (*sorted(back),)))
    return [record for record in records if record.ids]


def _ids(path: str, data: bytes | None) -> set[str]:
    if data is None or layout.kind_of(path) == "transcript" or layout.is_setting(path):
        return set()
    if path != layout.TASKS:
        return {piece.id for piece in revert.pieces(path, decode(data)) if piece.id}
    with suppress(GitmemError):  # a damaged task file can still be put back whole
        return {
            task.get("id") for task in TaskFile(decode(data)).tasks if task.get("entry", "actor")
        }
    return set()


def _items(memory: Memory, path: str, data: bytes | None) -> list[Item]:
    with suppress(GitmemError):
        if data and memory.holds(path):
            found = items.parse(path, memory.redact(printable(decode(data))), memory.zone)
            return [item for item in found if not differences.is_date_line(item.text)]
    return []


def _resting_on(memory: Memory, taken: set[str]) -> list[Item]:
    facts = {r.of for r in memory.ledger.naming(taken) if r.type == "supports"} - taken
    view = View(memory)
    return [
        item for path in layout.LONG_TERM_FILES for item in view.items(path) if item.id in facts
    ]


def _warning(memory: Memory, paths: list[str]) -> str:
    if "MEMORY.md" not in paths or memory.long_term_file != "memory/long_term.md":
        return ""
    return (
        "This changes OpenClaw's own MEMORY.md. After an outside edit, OpenClaw may stop loading "
        "that file once its agent next edits it. Having the agent make the change avoids that."
    )
