"""Take back one commit in a new one, item by item, leaving later work alone."""

from contextlib import suppress
from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.files import differences, items, layout, trailers
from gitmem.files.differences import Difference
from gitmem.files.items import Item
from gitmem.files.ledger import Record, RecordType
from gitmem.files.revert import ConflictError
from gitmem.files.text import decode, printable
from gitmem.files.trailers import ADOPTED
from gitmem.memory import citations, outside, past, vanished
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
    if revision is None and vanished.uncommitted(memory, outside.survey(memory)):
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
    barred = memory.ledger.withdrawn(had - _listed(written, "undone"))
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
    if commit.kind == "undo":
        records = _reversals(memory, written)
    else:
        records = _withdrawals(memory, written, got - had - left if paths else set())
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
    changes = differences.between(old, new, {})
    resting = _resting_on(memory, _listed(records, "undone"), changes)
    return Undone(commit, paths, changes, resting, openclaw_warning(memory, paths))


def _withdrawals(memory: Memory, written: list[Record], taken: set[str]) -> list[Record]:
    """What keeps the items that are `taken`, and their messages, from coming back."""
    summed_up = _listed([record for record in written if record.of in taken], "summarised")
    # Messages that still wait for their entry must not get one later.
    waiting = {id_ for record in memory.ledger.pending() for id_ in record.ids}
    waiting &= {id_ for record in written for id_ in record.ids}
    ids = taken | summed_up | waiting
    return _recorded(memory, "undone", ids - memory.ledger.withdrawn(ids))


def _reversals(memory: Memory, written: list[Record]) -> list[Record]:
    """What lifts the records of an undo."""
    undone, restored = _listed(written, "undone"), _listed(written, "restored")
    withdrawn = memory.ledger.withdrawn(undone | restored)
    again = _recorded(memory, "undone", restored - withdrawn)
    return again + _recorded(memory, "restored", undone & withdrawn)


def _listed(records: list[Record], type_: RecordType) -> set[str]:
    return {id_ for record in records if record.type == type_ for id_ in record.ids}


def _recorded(memory: Memory, type_: RecordType, ids: set[str]) -> list[Record]:
    now = memory.now().isoformat(timespec="microseconds")
    return [Record(type_, now, tuple(sorted(ids)))] if ids else []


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
