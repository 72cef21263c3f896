"""Restore a memory from its remote."""

import shutil
from pathlib import Path

from gitmem.errors import GitmemError
from gitmem.files import layout
from gitmem.memory import checkout, create, locate
from gitmem.memory.memory import Memory, check_format
from gitmem.memory.remote import SYNCED, Remote, branch_among
from gitmem.store import transport
from gitmem.store.disk import write_atomically
from gitmem.store.git import Git

_UNFINISHED = ".git/gitmem/cloning"


def clone(typed: str, folder: Path) -> tuple[Memory, list[str]]:
    """Returns any warnings too. A failure leaves nothing, and a killed clone can be repeated."""
    remote = Remote(transport.checked(typed))
    existed = folder.exists()
    is_taken = existed and (not folder.is_dir() or any(folder.iterdir()))
    if is_taken and not (folder / _UNFINISHED).exists():
        raise GitmemError(
            f"{folder} is not empty. Name a new folder, or join it to the remote with: "
            f"gitmem init {folder}, then gitmem remote set URL"
        )
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    (folder / _UNFINISHED).mkdir(parents=True, exist_ok=True)
    try:
        _fetch(remote, folder)
    except GitmemError:
        shutil.rmtree(folder / ".git" if existed else folder)
        raise
    warnings = _check_out(Git(folder))
    memory = Memory(folder)
    create.prepare_machine(memory)
    try:
        warnings += remote.refuse_if_public(memory)
    except GitmemError as error:
        warnings.append(str(error))
    remote.backed_up = memory.now().isoformat(timespec="seconds")
    remote.save(memory)
    locate.register(memory.root)
    (folder / _UNFINISHED).rmdir()
    return memory, warnings


def _check_out(git: Git) -> list[str]:
    """Anybody who can push could have written the files, so none may name a program or a model."""
    named = (path for path in git.files("HEAD") if path.endswith(".gitattributes"))
    warnings = []
    if any(checkout.sets_filter(git.blob("HEAD", path)) for path in named):
        write_atomically(git.folder / "info/attributes", b"* -filter\n")
        warnings.append("Git's filters are off here. To allow them, delete .git/info/attributes.")
    git.run("read-tree", "--reset", "-u", "HEAD")
    for path in git.root.glob(".[eE][nN][vV]"):
        if path.is_file():
            path.unlink()
    return warnings


def _fetch(remote: Remote, folder: Path) -> None:
    """Not `git clone`, which would store the address, password and all, as an origin."""
    git = Git(folder)
    git.run("init", "--quiet")
    git.run("config", "core.symlinks", "false")
    git.run("config", "core.autocrlf", "false")
    link = remote.connect(Memory(folder))
    remote.branch = branch_among(link.refs(), "refs/heads/main")
    tip = link.fetch(remote.branch, SYNCED)
    if not (tip and (version := git.blob(tip, layout.FORMAT))):
        raise GitmemError(f"{remote.name} holds no memory. On its machine, run: gitmem push")
    check_format(version)
    git.run("symbolic-ref", "HEAD", remote.branch)
    git.run("update-ref", "HEAD", tip)
