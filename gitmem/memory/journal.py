"""The step from a commit to the working files, written down first so that a crash is harmless."""

import errno
import marshal
import os
from pathlib import Path
from typing import NamedTuple

from gitmem.files.carry import carry
from gitmem.memory.memory import Memory
from gitmem.store.disk import write_atomically


class Journal(NamedTuple):
    commit: str | None  # the files follow only once the branch has reached it
    files: dict[str, tuple[bytes | None, bytes | None]]  # before and after
    unstaged: list[str]  # paths at which git's index may differ from the branch

    @classmethod
    def load(cls, memory: Memory) -> "Journal":
        path = _path(memory)
        return cls(*marshal.loads(path.read_bytes())) if path.exists() else cls(None, {}, [])

    def save(self, memory: Memory) -> None:
        if self.files or self.unstaged:
            write_atomically(_path(memory), marshal.dumps(tuple(self)), mode=0o600)
        else:
            _path(memory).unlink(missing_ok=True)

    def apply(self, memory: Memory) -> None:
        """Safe to repeat."""
        for name, (before, after) in sorted(self.files.items(), key=_deletions_first):
            working = memory.read(name)
            wanted = carry(before, after, working, memory.redact_bytes)
            if wanted != working:
                _update(memory.path(name), working or b"", wanted)


def _deletions_first(item: tuple[str, tuple[bytes | None, bytes | None]]) -> bool:
    """A folder may take a file's place, and a name may change only in case."""
    return item[1][1] is not None


def _path(memory: Memory) -> Path:
    return memory.state / "journal"


def _update(path: Path, seen: bytes, wanted: bytes | None) -> None:
    """Other writers honour no lock, so whatever they append meanwhile must survive."""
    if wanted is None:
        path.unlink()
    elif wanted.startswith(seen):
        _append(path, wanted[len(seen) :])
    elif os.name == "nt":  # Windows cannot replace a file that is open
        write_atomically(path, wanted)
    else:
        with path.open("rb") as replaced:
            write_atomically(path, wanted)
            replaced.seek(len(seen))
            if late := replaced.read():
                _append(path, late)


def _append(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab", buffering=0) as file:
        if (written := file.write(data)) < len(data):
            # Once somebody had appended to it, this part could not be told from their text.
            file.truncate(file.tell() - written)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))
        os.fsync(file.fileno())
