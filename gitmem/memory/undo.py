"""Take back one commit in a new one, item by item, leaving later work alone."""

from contextlib import suppress
from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.files import differences, items, layout, trailers
from gitmem.files.differences import Difference
from gitmem.files.items import Item
from gitmem.files.ledger import Record
from gitmem.files.revert import ConflictError
from gitmem.files.text import decode, printable
from gitmem.files.trailers import ADOPTED
from gitmem.memory import citations, past, vanished
from gitmem.memory.change import Change
from gitmem.memory.checkout import openclaw_warning
from gitmem.memory.memory import Memory
from gitmem.memory.past import Commit
from gitmem.memory.read import View
from gitmem.memory.undo_files import changed_by, ids_in, put_back
from gitmem.memory.write import rehearse, write
from gitmem.store.history import message_of


class Undone(NamedTuple):
    commit: Commit
    paths: list[str]
    changes: list[Difference]
    resting: list[Item]  # facts that stay, though their evidence was taken back
    warnings: list[str]  # to be given before the change is made


def target(memory: Memory, revision: str | None, dry_run: bool = False) -> Commit:
    """Without a revision, the last change: an overwrite that is not committed yet counts."""
    if not dry_run:  # an undo that was cut short is finished, before it counts as done
        write(memory, lambda _: None, commit_edits=False)
    if revision is None and vanished.uncommitted(memory):
        if dry_run:
            raise GitmemError("Text has vanished in an edit. To record that first: gitmem commit")
        write(memory, lambda _: None)
        memory.notices.clear()  # of the very loss that is about to be undone
    commit = past.commit_named(memory, revision or "HEAD")
    if revision is None and len(commit.parents) > 1:  # syncing is not a change
        latest = memory.git.text("rev-list", "-1", "--no-merges", commit.commit, "--")
        commit = past.commit_named(memory, latest)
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
    files, written = changed_by(change, commit)
    had = {id_ for file in files for id_ in ids_in(file.path, file.before)}
    got = {id_ for file in files for id_ in ids_in(file.path, file.after)}
    lifted = {id_ for record in written if record.type == "undone" for id_ in record.ids}
    barred = memory.ledger.withdrawn(had - lifted)
    was = {file.path: change.data(file.path) for file in files}
    try:
        put_back(change, commit, files, barred)
    except ConflictError as conflict:
        raise GitmemError(
            f"{name} cannot be undone: {conflict}. Nothing was changed. Undo the later change "
            "first, or edit the file. See: gitmem log -p"
        ) from None
    paths = [path for path in was if change.data(path) != was[path]]
    left = {id_ for path in was for id_ in ids_in(path, change.data(path))}
    records = _records(memory, commit, written, got - had - left, bool(paths))
    if not (paths or records):
        raise GitmemError(
            f"{name} has nothing to take back: it is undone or overtaken already, or changed only "
            f"transcripts or other files. See: gitmem show {name}"
        )
    for record in records:
        change.record(record)
    subject = f"Undo {name}, the {commit.kind} of {commit.time:%Y-%m-%d %H:%M}"
    change.commit("undo", subject, channels=commit.channels)
    old = [item for path in paths for item in _items(memory, path, was[path])]
    new = [item for path in paths for item in _items(memory, path, change.data(path))]
    taken = {id_ for record in records if record.type == "undone" for id_ in record.ids}
    changes = differences.between(old, new, {})
    resting = _resting_on(memory, taken, changes)
    return Undone(commit, paths, changes, resting, openclaw_warning(memory, paths))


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


def _items(memory: Memory, path: str, data: bytes | None) -> list[Item]:
    with suppress(GitmemError):
        if data and memory.holds(path):
            found = items.parse(path, memory.redact(printable(decode(data))), memory.zone)
            return [item for item in found if not differences.is_date_line(item.text)]
    return []


def _resting_on(memory: Memory, taken: set[str], changes: list[Difference]) -> list[Item]:
    view = View(memory)
    facts = {item.id: item for path in layout.LONG_TERM_FILES for item in view.items(path)}
    removed = (each.was or each.item for each in changes if each.change != "learned")
    gone = {(item.path, item.text) for item in removed if not item.id}

    def rests(record: Record) -> bool:
        cited = citations.cited(memory, record).values() if gone else ()
        return bool(taken.intersection(record.ids)) or any((i.path, i.text) in gone for i in cited)

    records = memory.ledger.about(facts.keys() - taken - {""})
    resting = {record.of for record in records if record.type == "supports" and rests(record)}
    return [fact for id_, fact in facts.items() if id_ in resting]
