"""Find what is to be forgotten, in all of history, and see it through."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.files import criteria, layout, ledger, merge, removal
from gitmem.files.criteria import Criteria
from gitmem.files.ledger import Record
from gitmem.files.pieces import Piece
from gitmem.files.removal import MESSAGES, Removal
from gitmem.files.text import decode
from gitmem.memory import erasure, scan
from gitmem.memory.change import path_of
from gitmem.memory.memory import Memory
from gitmem.memory.remote import FETCHED, Remote, lock_path
from gitmem.memory.sync import Sync, Warn
from gitmem.memory.write import turn, write
from gitmem.store import graph
from gitmem.store.disk import lock
from gitmem.store.graph import Step

_REFS = ("--exclude=refs/stash", "--all")


class Hit(NamedTuple):
    path: str
    line: int  # 0 in the task file, and for what is only in history
    text: str  # unredacted
    why: str  # matches, derived, or in history


@dataclass
class Plan:
    wanted: Criteria | None  # None stands for every credential
    head: str | None
    removal: Removal = field(default_factory=Removal)
    hits: list[Hit] = field(default_factory=list)
    out_of_reach: list[str] = field(default_factory=list)  # files that are not memory


def look_ahead(memory: Memory) -> None:
    """Let the plan see what other machines have pushed. Forgetting works offline too."""
    with lock(lock_path(memory)), suppress(GitmemError):
        if (remote := Remote.of(memory)) and remote.branch:
            remote.connect(memory).fetch(remote.branch, FETCHED)


def plan(memory: Memory, wanted: Criteria | None) -> Plan:
    """Changes nothing."""
    found = Plan(wanted, memory.git.resolve("HEAD"))
    if wanted is None:
        found.removal.secrets = True
        for leak in scan.in_commits(memory.git, memory.allowed_secrets, *_REFS):
            if leak.line and (layout.is_memory(leak.path) or leak.path == scan.COMMIT_MESSAGE):
                found.hits.append(Hit(leak.path, leak.line, leak.kind, "in history"))
            else:
                found.out_of_reach.append(leak.path)
        return found
    history = graph.steps(memory.git, *_REFS)
    working = dict(_working_files(memory))
    matches = _matches(memory, wanted, history, working, found)
    now = [(path, piece) for path, data in working.items() for piece in removal.parts(path, data)]
    for path, piece in matches.values():
        found.removal.add(path, [piece.plain])
    # An item from which somebody has since removed the text loses only its old versions.
    mended = {piece.id for path, piece in now if (path, piece.plain) not in matches}
    mended -= {piece.id for path, piece in now if (path, piece.plain) in matches}
    ids = {piece.id for _, piece in matches.values() if piece.id} - mended
    ids |= set(_resting_on_lines(memory, history, found.removal))
    found.removal.ids = erasure.with_derived(memory, ids)
    for path, piece in now:
        if found.removal.covers(path, piece):
            why = "matches" if (path, piece.plain) in matches else "derived"
            found.hits.append(Hit(path, piece.line, criteria.gist(piece), why))
            found.removal.ids.update(filter(None, [piece.id]))
    present = {(path, piece.plain) for path, piece in now}
    past = (match for key, match in matches.items() if key not in present)
    found.hits += [Hit(path, 0, criteria.gist(piece), "in history") for path, piece in past]
    for step in history if wanted.is_only_text else ():
        if wanted.is_in(message := graph.commit(memory.git, step.id).message):
            found.removal.add(MESSAGES, [message])
            found.hits.append(Hit(f"commit {step.id[:7]}", 0, criteria.bare(message), "in history"))
    return found


def _working_files(memory: Memory) -> Iterator[tuple[str, bytes]]:
    for path in sorted(path for path, _ in memory.working_files()):
        yield path, memory.read(path) or b""


def _matches(
    memory: Memory, wanted: Criteria, history: list[Step], working: dict[str, bytes], found: Plan
) -> dict[tuple[str, str], tuple[str, Piece]]:
    matches: dict[tuple[str, str], tuple[str, Piece]] = {}
    versions = graph.versions(history)
    for path in sorted({*working, *versions}):
        stored = graph.contents(memory.git, versions.get(path, []))
        if layout.is_memory(path):
            for data in _after(working.get(path), stored):
                matches |= {(path, p.plain): (path, p) for p in wanted.select(path, data)}
        elif not merge.is_ledger(path) and any(wanted.is_in(decode(data)) for data in stored):
            found.out_of_reach.append(path)
    names = (name for channel in memory.ledger.channels().values() for name in channel[:2])
    found.out_of_reach += [f"the name {name}" for name in sorted(set(names)) if wanted.is_in(name)]
    return matches


def _after(working: bytes | None, stored: Iterator[bytes]) -> Iterator[bytes]:
    yield working or b""
    yield from (data for data in stored if data != working)


def _resting_on_lines(memory: Memory, history: list[Step], gone: Removal) -> Iterator[str]:
    """Facts whose evidence is a line without an id, named as of the commit that recorded it."""
    git = memory.git
    for record in memory.ledger.of_type("supports"):
        places = [id_.rpartition(":")[::2] for id_ in record.ids if ":" in id_]
        if places := [place for place in places if removal.digest(place[0]) in gone.digests]:
            file, line = path_of(record), ledger.render(record).encode()
            edits = ((step.id, step.edits[file].new) for step in history if file in step.edits)
            commit = next((id_ for id_, blob in edits if line in (git.content(blob) or b"")), None)
            for path, number in places:
                parts = removal.parts(path, git.blob(commit, path) or b"")
                if any(str(p.line) == number and gone.covers(path, p) for p in parts):
                    yield record.of


def forget(memory: Memory, agreed: Plan, warn: Warn) -> None:
    """If the remote fails, this raises after all is gone here, and the next sync goes on."""
    with lock(lock_path(memory)):
        with turn(memory):
            write(memory, lambda _: None)
            if memory.git.resolve("HEAD") != agreed.head:
                agreed = plan(memory, agreed.wanted)
            ids = tuple(sorted(agreed.removal.ids))
            time = memory.now().isoformat(timespec="microseconds")
            erasure.begin(memory, agreed.removal, [Record("forgotten", time, ids)])
        _finish(memory, warn)


def finish(memory: Memory, warn: Warn) -> None:
    """Complete a forgetting that was cut short."""
    with lock(lock_path(memory)):
        _finish(memory, warn)


def _finish(memory: Memory, warn: Warn) -> None:
    with turn(memory):
        erasure.apply(memory)
    if (remote := Remote.of(memory)) is None:
        for warning in erasure.sweep(memory):
            warn(warning)
        erasure.close(memory)
        return
    try:
        Sync(memory, remote, warn).run()
    except GitmemError as error:
        raise GitmemError(
            f"It is forgotten here, but the remote still has it. {error} "
            "The next capture or `gitmem sync` tries again."
        ) from None
