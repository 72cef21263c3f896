"""Find the memory that a command is meant for."""

import os
from pathlib import Path

from gitmem.errors import GitmemError, UsageError
from gitmem.files import layout
from gitmem.store.disk import write_atomically


def locate(named: Path | None) -> Path:
    """-C, then GITMEM_DIR, then the memory around this folder, then this user's only one."""
    if folder := named or os.environ.get("GITMEM_DIR"):
        if root := enclosing(Path(folder).expanduser()):
            return root
        raise GitmemError(f"{folder} is not a memory. Run: gitmem init {folder}")
    if root := enclosing(Path.cwd()):
        return root
    known = registered()
    if not known:
        raise GitmemError("There is no memory yet. Run: gitmem init")
    if len(known) > 1:
        choices = "".join(f"\n  {root}" for root in known)
        raise UsageError(f"There are several memories. Choose with -C DIR or GITMEM_DIR:{choices}")
    return known[0]


def is_memory(folder: Path) -> bool:
    has_own_files = (folder / layout.FORMAT).exists() or (folder / ".git/gitmem").exists()
    return has_own_files and (folder / ".git").exists()


def enclosing(folder: Path) -> Path | None:
    folder = folder.resolve()
    return next(filter(is_memory, (folder, *folder.parents)), None) if folder.is_dir() else None


def registered() -> list[Path]:
    registry = _registry()
    lines = os.fsdecode(registry.read_bytes()).splitlines() if registry.exists() else []
    return [Path(line) for line in lines if line and is_memory(Path(line))]


def register(root: Path) -> None:
    roots = dict.fromkeys([*registered(), root])
    write_atomically(_registry(), os.fsencode("".join(f"{root}\n" for root in roots)))


def _registry() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "gitmem", "memories")
