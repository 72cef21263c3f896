"""Keep the repository small, and destroy what no ref leads to."""

import os
import subprocess
import time
from contextlib import suppress

from gitmem.store import refs
from gitmem.store.git import Git, GitError

_MOST_LOOSE = 500
_MOST_PACKS = 12
_LEFTOVERS = ("ORIG_HEAD", "FETCH_HEAD", "COMMIT_EDITMSG", "fast_import_crash_*", "gitmem/index")
_PATIENCE_SECONDS = 600


def pack_if_due(git: Git) -> "subprocess.Popen[bytes] | None":
    """Starts git's own upkeep, with thresholds that suit many small commits, and does not wait."""
    if not is_due(git):
        return None
    limits = (f"gc.auto={_MOST_LOOSE}", f"gc.autoPackLimit={_MOST_PACKS}", "gc.autoDetach=false")
    options = [word for limit in limits for word in ("-c", limit)]
    return git.start(*options, "gc", "--auto", "--quiet", streams=subprocess.DEVNULL)


def is_due(git: Git) -> bool:
    """Git judges by one folder of the 256, so the same sample tells whether it would act."""
    loose, packs = (_names(git, folder) for folder in ("17", "pack"))
    many_packs = sum(name.endswith(".idx") for name in packs) > _MOST_PACKS
    return many_packs or len(loose) > -(-_MOST_LOOSE // 256)


def _names(git: Git, folder: str) -> list[str]:
    path = git.folder / "objects" / folder
    return os.listdir(path) if path.is_dir() else []


def purge(git: Git) -> None:
    """Empty the reflogs, except the stash, and delete every object that nothing else holds."""
    for name in ("HEAD", *refs.names(git)):
        with suppress(GitError):  # it has no reflog
            git.run("reflog", "expire", "--expire=all", name)
    for pattern in _LEFTOVERS:
        for path in git.folder.glob(pattern):
            path.unlink()
    packs = git.folder / "objects" / "pack"
    for keep in packs.glob("*.keep"):  # a fetch that fails leaves one, which gc obeys for ever
        keep.unlink(missing_ok=True)
    for pack in packs.glob("*.pack"):
        if not pack.with_suffix(".idx").exists():  # half made, and so unknown to gc
            pack.unlink(missing_ok=True)
    _collect_garbage(git)


def _collect_garbage(git: Git) -> None:
    """Waits for a packing that runs in the background."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            git.run("gc", "--quiet", "--prune=now")
        except GitError as error:
            if "already running" not in error.stderr or time.monotonic() > deadline:
                raise
            time.sleep(0.2)
        else:
            return
