"""The one remote that this machine backs up to. Git's own remotes are never used."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from pathlib import Path

from gitmem.errors import GitmemError
from gitmem.memory.memory import Memory
from gitmem.store import transport
from gitmem.store.disk import lock, write_atomically
from gitmem.store.transport import Transport

Warn = Callable[[str], None]

FETCHED = "refs/gitmem/fetched"
SYNCED = "refs/gitmem/synced"  # the latest of the remote's commits that this branch has taken in
_RECHECK = timedelta(days=1)


@dataclass
class Remote:
    url: str
    branch: str = ""  # empty until this machine has agreed with the remote once
    checked: str = ""  # when a stranger last tried to read it
    backed_up: str = ""
    failure: str = ""
    sending: str = ""  # a commit whose push began, and may or may not have landed

    @property
    def name(self) -> str:
        return transport.shown(self.url)

    @classmethod
    def of(cls, memory: Memory) -> "Remote | None":
        path = _path(memory)
        try:
            return cls(**json.loads(path.read_bytes())) if path.exists() else None
        except (ValueError, TypeError):
            raise GitmemError(f"{path} is damaged. Run: gitmem remote set URL") from None

    def save(self, memory: Memory) -> None:
        write_atomically(_path(memory), json.dumps(asdict(self)).encode(), mode=0o600)

    def connect(self, memory: Memory) -> Transport:
        return Transport(memory.git, self.url, memory.settings.number("remote_timeout"))

    def replaced(self, how: str) -> GitmemError:
        return GitmemError(
            f"{self.name} was {how}, and not by `gitmem forget`, so nothing was changed. To join "
            "what it has now with all of this memory, name it again: gitmem remote set URL"
        )

    def refuse_if_public(self, memory: Memory) -> list[str]:
        """Asks once a day, since a repository can be made public later. Returns any warning."""
        now = memory.now()
        if self.checked and abs(now - datetime.fromisoformat(self.checked)) < _RECHECK:
            return []
        exposure = self.connect(memory).exposure()
        if exposure == "public":
            raise GitmemError(
                f"{self.name} can be read without credentials, so nothing is sent there. "
                "Make it private, or name another with: gitmem remote set URL"
            )
        is_first, self.checked = not self.checked, now.isoformat(timespec="seconds")
        doubt = f"Cannot tell whether strangers can read {self.name}. Make sure that it is private."
        return [doubt] if is_first and exposure == "unknown" else []


def _path(memory: Memory) -> Path:
    return memory.state / "remote.json"


def lock_path(memory: Memory) -> Path:
    """Sync and forget take this lock first, and capture's only while they change the branch."""
    return memory.state / "sync-lock"


def erasure_path(memory: Memory) -> Path:
    """It exists while a forgetting is unfinished."""
    return memory.state / "erasure.json"


def set_url(memory: Memory, typed: str) -> tuple[Remote, list[str]]:
    """Nothing is stored unless the remote answers. Returns any warnings too."""
    remote = Remote(transport.checked(typed))
    link = remote.connect(memory)
    if link.folder and link.folder.resolve().is_relative_to(memory.root):
        raise GitmemError("That folder is part of this memory. A backup must be somewhere else.")
    if link.folder and not link.folder.exists():
        raise GitmemError(f"{link.folder} does not exist. Run: git init --bare {link.folder}")
    warnings = remote.refuse_if_public(memory)
    link.refs()
    with lock(lock_path(memory)):
        remote.save(memory)
    return remote, warnings


def remove(memory: Memory) -> None:
    with lock(lock_path(memory)):
        _path(memory).unlink(missing_ok=True)


def branch_among(refs: dict[str, str], own: str) -> str:
    """The branch that another machine has used, or else one named like ours."""
    branches = [name for name in refs if name.startswith("refs/heads/")]
    choices = (refs.get("HEAD"), own, "refs/heads/main", *branches)
    return next((name for name in choices if name and name in branches), own)
