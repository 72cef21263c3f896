"""Git's index. If it fell behind the branch, the next plain `git commit` would revert gitmem."""

import os
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from gitmem.store.git import Git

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
    def locked(self) -> Iterator[bool]:
        """Keep other git commands out. Yields False if one of them holds the index too long."""
        if self._held is not None:
            yield self._held
            return
        self._held = self._acquire()
        try:
            yield self._held
        finally:
            if self._held:
                self._lock.unlink(missing_ok=True)
            self._held = None

    def _acquire(self) -> bool:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            # Linking a signed file makes the lock and its signature appear in one step.
            signed = self._git.folder / "gitmem" / "index-lock"
            if not signed.exists() or not signed.stat().st_size:
                signed.write_bytes(_OURS)
            with suppress(FileExistsError):
                os.link(signed, self._lock)
                return True
            self.clear_stale_lock()
            time.sleep(0.002)
        return False

    def clear_stale_lock(self) -> None:
        with suppress(FileNotFoundError):
            if self._lock.stat().st_size == len(_OURS) and self._lock.read_bytes() == _OURS:
                self._lock.unlink()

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
        copy = self._git.folder / "gitmem" / "index"
        for leftover in (copy, copy.with_suffix(".lock")):
            leftover.unlink(missing_ok=True)
        if self._index.exists():
            os.link(self._index, copy)  # git never writes an index in place
        self._git.run(
            *("update-index", "-z", "--index-info"),
            stdin=os.fsencode("".join(entries)),
            env={"GIT_INDEX_FILE": str(copy)},
        )
        if copy.exists():
            copy.replace(self._index)
