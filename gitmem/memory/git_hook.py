"""The pre-commit hook, which guards against a plain `git commit` of a credential."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from gitmem.memory.health import Check
from gitmem.memory.memory import Memory
from gitmem.store.disk import write_atomically

_SIGNATURE = b"# gitmem: "
_EARLIER = "pre-commit.before-gitmem"
_OTHER_HOOKS = """
    applypatch-msg pre-applypatch post-applypatch pre-merge-commit commit-msg prepare-commit-msg
    post-commit pre-rebase post-checkout post-merge pre-push post-rewrite pre-auto-gc
    reference-transaction sendemail-validate
"""


def command() -> list[str]:
    """How to start this gitmem whatever PATH and the current folder are."""
    return [sys.executable, "-P", "-m", "gitmem"]


def install(memory: Memory) -> None:
    """Safe to repeat. Nothing outside this repository's own .git is changed."""
    own, relays = _folders(memory)
    configured = _hooks_path(memory)
    if configured in ("", str(own)):
        hook = own / "pre-commit"
        if os.path.lexists(hook) and not _is_guarded(own):
            hook.replace(own / _EARLIER)
        if not hook.exists() or _is_ours(hook):
            _write(hook, _script(f'"${{0%/*}}"/{_EARLIER}'))
        return
    # The folder that core.hooksPath names may serve other repositories. This one gets a folder
    # of its own, whose hooks pass on to that one.
    if configured != relays:
        memory.settings.store_locally(hooks_path=configured)
    earlier = memory.settings.local.get("hooks_path", str(own))
    for name in _OTHER_HOOKS.split():
        hook_path = shlex.quote(f"{earlier}/{name}")
        relay = f'#!/bin/sh\nif [ -x {hook_path} ]; then exec {hook_path} "$@"; fi\n'
        _write(memory.root / relays / name, relay)
    _write(memory.root / relays / "pre-commit", _script(shlex.quote(f"{earlier}/pre-commit")))
    memory.git.run("config", "--local", "core.hooksPath", relays)


def health(memory: Memory) -> Iterator[Check]:
    if not _is_guarded(memory.root / (_hooks_path(memory) or _folders(memory)[0])):
        text = f"missing, so a plain `git commit` is not scanned. Run: gitmem init {memory.root}"
        yield Check("Git hook", text, "warning")


def _folders(memory: Memory) -> tuple[Path, str]:
    """Git's usual folder, and ours; relative, so that the memory can be moved."""
    own = memory.root / memory.git.text("rev-parse", "--git-common-dir") / "hooks"
    return own, Path(os.path.relpath(memory.state / "hooks", memory.root)).as_posix()


def _hooks_path(memory: Memory) -> str:
    """The last value listed is the one with which gitmem itself switches hooks off."""
    values = memory.git.paths("config", "--type=path", "-z", "--get-all", "core.hooksPath")
    return "".join(values[-2:-1])


def _is_guarded(folder: Path) -> bool:
    """The pre-commit program renames the hook that it finds, and goes on running it."""
    return _is_ours(folder / "pre-commit") or (
        _is_ours(folder / "pre-commit.legacy") and (folder / "pre-commit").exists()
    )


def _is_ours(hook: Path) -> bool:
    return hook.is_file() and _SIGNATURE in hook.read_bytes()


def _script(earlier: str) -> str:
    script = (files("gitmem.hooks") / "pre-commit").read_text(encoding="utf-8")
    script = script.replace("@GIT_FOLDER@", shlex.quote(os.path.dirname(shutil.which("git") or "")))
    return script.replace("@GITMEM@", shlex.join(command())).replace("@EARLIER@", earlier)


def _write(path: Path, script: str) -> None:
    write_atomically(path, script.encode(), mode=0o755)
