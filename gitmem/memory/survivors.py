"""What the other messages of a forgotten entry keep: their tasks, and a place in the log."""

from collections.abc import Iterable, Iterator
from functools import partial

from gitmem.files import daily, layout, removal, summaries, transcript
from gitmem.files.ledger import Record
from gitmem.files.pieces import Piece
from gitmem.files.summaries import Read
from gitmem.files.text import decode, words
from gitmem.memory.change import Change
from gitmem.memory.memory import Memory


def tasks(memory: Memory, forgotten: set[str], commits: Iterable[str]) -> set[str]:
    """The ids of the tasks that a forgotten entry made from messages which stay."""
    found = set()
    for commit in commits:
        read = partial(memory.git.blob, commit)
        for task in removal.parts(layout.TASKS, read(layout.TASKS) or b""):
            if task.fields.get("entry") in forgotten and _quotes_a_survivor(task, forgotten, read):
                found.add(task.id)
    return found - {""}


def _quotes_a_survivor(task: Piece, forgotten: set[str], read: Read) -> bool:
    """Most of its words are in messages that stay, and none is only in those that go."""
    if (day := layout.day_of(task.fields["createdAt"][:10])) is None:
        return False
    records = (record for record in summaries.on(day, read) if record.of == task.fields["entry"])
    summed_up = {id_ for record in records for id_ in record.ids}
    staying: set[str] = set()
    going: set[str] = set()
    for placed in transcript.messages(decode(read(layout.transcript(day)) or b""), day):
        if placed.message.id in summed_up:
            (going if placed.message.id in forgotten else staying).update(
                words(placed.message.text)
            )
    title = set(words(task.fields["title"]))
    return 2 * len(title & staying) > len(title) and not title & (going - staying)


def reinstate_entries(change: Change, forgotten: set[str]) -> None:
    """Bring back the entries that a merge dropped because one that is now forgotten covered them.

    By the ledger their messages have an entry, so no capture would write one.
    """
    ledger = change.memory.ledger
    spoiled = filter(summaries.is_entry, ledger.about(forgotten))
    orphans = {id_ for record in spoiled for id_ in record.ids} - forgotten
    rivals = {
        record.of: record
        for record in filter(summaries.is_entry, ledger.naming(orphans))
        if record.of not in forgotten and not ledger.withdrawn([record.of, *record.ids])
    }
    standing = {entry for entry, record in rivals.items() if _is_standing(change, record)}
    needless = standing | summaries.covered(list(rivals.values()), fixed=standing)
    for entry in sorted(rivals.keys() - needless):
        for path in summaries.logs_of(rivals[entry]):
            _reinstate(change, path, entry)
    change.commit("merge", "Bring back entries that a forgotten one had covered", actor="gitmem")


def _is_standing(change: Change, record: Record) -> bool:
    logs = (change.text(path) or "" for path in summaries.logs_of(record))
    return any(placed.entry.id == record.of for log in logs for placed in daily.entries(log))


def _reinstate(change: Change, path: str, entry: str) -> None:
    for data in _versions(change, path):
        found = removal.parts(path, data)
        if texts := [piece.plain for piece in found if piece.id == entry]:
            title = f"{found[0].plain}\n" if found[0].level == 1 else ""
            change.append(path, f"\n{texts[0]}\n", title)
            return


def _versions(change: Change, path: str) -> Iterator[bytes]:
    git = change.memory.git
    for commit in git.text("rev-list", "--full-history", str(change.head), "--", path).split():
        yield git.blob(commit, path) or b""
