"""One memory: its folder, repository, settings and ledger."""

import getpass
import os
import re
from collections.abc import Iterator
from datetime import datetime, tzinfo
from functools import cached_property
from pathlib import Path

from gitmem.errors import GitmemError
from gitmem.files import layout
from gitmem.files.text import decode, one_line
from gitmem.files.when import localise
from gitmem.memory.settings import Settings
from gitmem.store.git import Git
from gitmem.store.ledger import Ledger

FORMAT_VERSION = 1
FORMAT_WITH_ALIASES = 2  # a program that knows only 1 would sync the forgotten names back
MAX_FILE_BYTES = 64 * 2**20
_UNPLAIN_NAME = re.compile(r"[^\W_]{16}|[A-Z].*\d.*\.|\d.*[A-Z]|[!@#$%&*=:]")
_AGENT_VARIABLES = {
    "CLAUDECODE": "claude-code",
    "CODEX_THREAD_ID": "codex",
    "CODEX_SANDBOX": "codex",
    "OPENCLAW_SHELL": "openclaw",
}


class Memory:
    def __init__(self, root: Path, **flags: str) -> None:
        self.root = root.resolve()
        self.git = Git(self.root)
        self.state = self.git.folder / "gitmem"  # this machine only
        self.cache = self.state / "cache"
        self.settings = Settings(self.git, self.state / "settings.json", flags)
        self.ledger = Ledger(self.git, self.cache)
        self.notices: list[str] = []  # found in passing, for whoever speaks to the user
        check_format(self.read(layout.FORMAT))

    @property
    def zone(self) -> tzinfo | None:
        return self.settings.zone

    def now(self) -> datetime:
        return localise(datetime.now(self.zone), self.zone)

    @cached_property
    def actor(self) -> str:
        agents = (agent for variable, agent in _AGENT_VARIABLES.items() if variable in os.environ)
        named = self.settings["actor"] or next(agents, "")
        return one_line(named or self.git.text("config", "user.name", ok=(0, 1)) or _login(), 80)

    @cached_property
    def long_term_file(self) -> str:
        chosen = self.settings["long_term_file"]
        lower_case = chosen == "MEMORY.md" and not (self.root / chosen).exists()
        return "memory.md" if lower_case and (self.root / "memory.md").exists() else chosen

    @property
    def prompts(self) -> Path:
        """The folder of prompt overrides."""
        folder = self.root / layout.PROMPTS
        for override in folder.glob("*"):
            self.path(f"{layout.PROMPTS}/{override.name}")
        return folder

    @cached_property
    def allowed_secrets(self) -> frozenset[str]:
        return parse_fingerprints(self.read(layout.ALLOWED_SECRETS) or b"")

    def redact(self, text: str) -> str:
        from gitmem import secrets

        return secrets.redact(text, self.allowed_secrets)

    def redact_bytes(self, data: bytes) -> bytes:
        from gitmem import secrets

        return secrets.redact_bytes(data, self.allowed_secrets)

    def holds(self, path: str) -> bool:
        if path in layout.DIA_LOG_FILES:
            return (self.root / "topics").is_dir()
        return layout.is_memory(path)

    def has_safe_name(self, path: str) -> bool:
        """Whether the name can be stored and shown. Most are too plain to need the detector."""
        is_plain = layout.is_day_file(path) or not _UNPLAIN_NAME.search(path)
        return is_plain or self.redact(path) == path

    def path(self, relative: str) -> Path:
        """Refuses a symbolic link, which could lead anywhere and may have come from a remote."""
        path = self.root / relative
        if os.path.realpath(path) != str(path):
            raise GitmemError(f"{relative} is or lies behind a symbolic link, so it is left alone.")
        return path

    def read(self, relative: str) -> bytes | None:
        """A working file's bytes, unredacted; None if it is missing."""
        path = self.path(relative)
        if not path.is_file():
            return None
        if path.stat().st_size > MAX_FILE_BYTES:
            limit = MAX_FILE_BYTES >> 20
            raise GitmemError(f"{relative} is over {limit} MB, so it is left alone. Split it.")
        return path.read_bytes()

    def working_files(self, skip: str = "") -> Iterator[tuple[str, "os.DirEntry[str]"]]:
        """Every memory file on disk, committed or not, outside the folder `skip`."""
        folders = [""]
        for folder in folders:
            with os.scandir(self.root / folder) as entries:
                for entry in entries:
                    path = folder + entry.name
                    if entry.is_file(follow_symlinks=False):
                        if self.holds(path):
                            yield path, entry
                    elif entry.is_dir(follow_symlinks=False) and path != skip:
                        is_inside = entry.name[0] != "." if folder else path in layout.FOLDERS
                        if is_inside:
                            folders.append(f"{path}/")


def parse_fingerprints(listing: bytes) -> frozenset[str]:
    """False alarms that a person has allowed: one a line, each with an optional comment."""
    lines = decode(listing).lower().splitlines()
    return frozenset(filter(None, (line.partition("#")[0].strip() for line in lines)))


def check_format(stored: bytes | None) -> None:
    version = decode(stored or b"").strip()
    if version not in ("", str(FORMAT_VERSION), str(FORMAT_WITH_ALIASES)):
        raise GitmemError(
            f"This memory has format {one_line(version, 20)}, and this gitmem reads up to format "
            f"{FORMAT_WITH_ALIASES}. Upgrade gitmem."
        )


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user often has no name
        return "unknown"
