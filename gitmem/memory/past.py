"""The way into a memory's history: its commits, and the paths that people type."""

import os
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.files.text import one_line, printable
from gitmem.memory.memory import Memory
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
    commits = []
    for stamp in stamps:
        message = message_of(memory.git, stamp.id)
        if own_trailers(message):
            message = message.rstrip().rpartition("\n\n")[0].replace("\n  ", "\n")
        subject, _, body = memory.redact(printable(message)).strip().partition("\n")
        commits.append(
            Commit(
                stamp.id,
                moment(memory, stamp),
                stamp.kind,
                stamp.actor,
                stamp.model,
                one_line(subject),
                body.strip(),
                stamp.paths,
                stamp.channels,
                stamp.parents,
                is_cut_off=stamp.id in cut_off,
            )
        )
    return commits


def commit_named(memory: Memory, revision: str) -> Commit:
    id_ = memory.git.resolve(f"{revision}^{{commit}}")
    if not id_:
        raise GitmemError(f'There is no commit "{revision}" in this clone. See: gitmem log')
    stamps = history(memory).stamps([id_])
    if not stamps:
        raise GitmemError(
            f"{revision} is not in this branch's history, which may have been rewritten. "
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
        elif not memory.holds(path) or memory.redact(path) != path:
            continue
        elif (memory.root / path).is_file():
            return path
        if history(memory).select(Filter(path), 1):
            return path
    raise GitmemError(f"{typed} is not a file of the memory in {memory.root}, and never was.")
