"""Git's index. If it fell behind the branch, the next plain `git commit` would revert gitmem."""

import os
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gitmem.store.git import Git, Status

_OURS = b"gitmem\n"
_PATIENCE_SECONDS = 3


class Staging:
    """Only for use under the memory's write lock, which makes any lock signed `gitmem` stale."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._index = git.folder / "index"
        self._lock = git.folder / "index.lock"
        self._held: bool | None = None

    @contextmanager
    def locked(self, patience: float = _PATIENCE_SECONDS) -> Iterator[bool]:
        """Keep other git commands out. Yields False if one of them holds the index too long."""
        if self._held is not None:
            yield self._held
            return
        self._held = self._acquire(patience)
        try:
            yield self._held
        finally:
            if self._held:
                self._lock.unlink(missing_ok=True)
            self._held = None

    def _acquire(self, patience: float) -> bool:
        deadline = time.monotonic() + patience
        while True:
            # Linking a signed file makes the lock and its signature appear in one step.
            signed = self._git.folder / "gitmem" / "index-lock"
            if not signed.exists() or not signed.stat().st_size:
                signed.write_bytes(_OURS)
            with suppress(FileExistsError):
                os.link(signed, self._lock)
                return True
            self.clear_stale_lock()
            if time.monotonic() > deadline:
                return False
            time.sleep(0.002)

    def clear_stale_lock(self) -> None:
        with suppress(FileNotFoundError):
            if self._lock.stat().st_size == len(_OURS) and self._lock.read_bytes() == _OURS:
                self._lock.unlink()

    def status(self, *paths: str) -> Status:
        """Git refreshes a copy of the index, since its own lock would outlive a kill, unsigned."""
        copy = self._copy()
        before = _version(copy)
        status = self._git.status(*paths, index=copy)
        if _version(copy) != before:
            with self.locked(patience=0) as index_is_ours:
                if index_is_ours and _version(self._index) == before:
                    copy.replace(self._index)
        copy.unlink(missing_ok=True)
        return status

    def match(self, commit: str, paths: Collection[str]) -> None:
        """Make these entries those of `commit`; whatever else is staged stays."""
        folders = {path.partition("/")[0] for path in paths}
        blobs = self._git.tree(commit, *(paths if len(paths) < 50 else folders))
        entries = (
            f"{blobs[path].mode} {blobs[path].id}\t{path}\0"
            if path in blobs
            else f"0 {'0' * len(commit)}\t{path}\0"
            for path in paths
        )
        copy = self._copy()
        self._git.run(
            *("update-index", "-z", "--index-info"),
            stdin=os.fsencode("".join(entries)),
            env={"GIT_INDEX_FILE": str(copy)},
        )
        if copy.exists():
            copy.replace(self._index)

    def _copy(self) -> Path:
        copy = self._git.folder / "gitmem" / "index"
        for leftover in (copy, copy.with_suffix(".lock")):
            leftover.unlink(missing_ok=True)
        # Git never writes an index in place. A link fails if git replaces it at that moment.
        while self._index.exists() and copy.parent.exists() and not copy.exists():
            with suppress(FileNotFoundError):
                os.link(self._index, copy)
        return copy


def _version(index: Path) -> tuple[int, int] | None:
    found = index.stat() if index.exists() else None
    return (found.st_ino, found.st_mtime_ns) if found else None
