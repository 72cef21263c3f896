"""The way into a memory's history: its commits, and the paths that people type."""

import os
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.files.text import one_line, printable
from gitmem.memory.memory import Memory
from gitmem.memory.read import revision
from gitmem.store.history import Filter, History, Stamp, message_of, own_trailers

SHALLOW = "This clone is shallow, and its history ends here. For more: git fetch --unshallow"


class Commit(NamedTuple):
    commit: str
    time: datetime
    kind: str
    actor: str
    model: str
    summary: str
    body: str
    paths: list[str]
    channels: list[str]
    parents: list[str]
    is_cut_off: bool  # a shallow clone ends here, so it seems to add everything

    @property
    def by(self) -> str:
        return byline(self.actor, self.model)


def byline(actor: str, model: str) -> str:
    return f"{actor} ({model})" if model else actor


def history(memory: Memory) -> History:
    return History(memory.git, memory.cache, memory.redact)


def moment(memory: Memory, stamp: Stamp) -> datetime:
    return datetime.fromtimestamp(stamp.time, memory.zone).astimezone(memory.zone)


def described(memory: Memory, stamps: list[Stamp]) -> list[Commit]:
    cut_off = history(memory).cut_off()
    return [_described(memory, stamp, stamp.id in cut_off) for stamp in stamps]


def _described(memory: Memory, stamp: Stamp, is_cut_off: bool) -> Commit:
    message = message_of(memory.git, stamp.id)
    if own_trailers(message):
        message = message.rstrip().rpartition("\n\n")[0].replace("\n  ", "\n")
    subject, _, body = memory.redact(printable(message)).strip().partition("\n")
    return Commit(
        commit=stamp.id,
        time=moment(memory, stamp),
        kind=stamp.kind,
        actor=stamp.actor,
        model=stamp.model,
        summary=one_line(subject),
        body=body.strip(),
        paths=stamp.paths,
        channels=stamp.channels,
        parents=stamp.parents,
        is_cut_off=is_cut_off,
    )


def commit_named(memory: Memory, typed: str) -> Commit:
    id_ = revision(memory, typed)
    if not id_:
        raise GitmemError(f'There is no commit "{typed}" in this clone. See: gitmem log')
    stamps = history(memory).stamps([id_])
    if not stamps:
        raise GitmemError(
            f"{typed} is not in this branch's history, which may have been rewritten. "
            "See: gitmem log"
        )
    return described(memory, [stamps[id_]])[0]


def spellings(memory: Memory, typed: str) -> list[str]:
    """What `typed` could mean, from the current folder or from the memory's root."""
    typed = typed.replace("\0", "\ufffd")
    paths = (os.path.realpath(base / os.path.expanduser(typed)) for base in (Path(), memory.root))
    inside = (Path(path) for path in paths if Path(path).is_relative_to(memory.root))
    return list(dict.fromkeys(path.relative_to(memory.root).as_posix() for path in inside))


def memory_path(memory: Memory, typed: str, folders: bool = False) -> str:
    """A memory file that exists or once did. A folder ends in a slash, and the root is empty."""
    for path in spellings(memory, typed):
        if folders and (memory.root / path).is_dir():
            path = "" if path == "." else f"{path}/"
        elif not (memory.holds(path) and memory.has_safe_name(path)):
            continue
        elif (memory.root / path).is_file():
            return path
        if history(memory).select(Filter(path), 1):
            return path
    raise GitmemError(f"{typed} is not a file of the memory in {memory.root}, and never was.")
