"""Settings: a flag, then the environment, then the memory's .env, then what is stored."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from datetime import tzinfo
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from gitmem.errors import GitmemError, UsageError
from gitmem.files import layout
from gitmem.files.text import decode, to_json
from gitmem.store.disk import write_atomically
from gitmem.store.git import Git


def _switch(text: str) -> str:
    if text.lower() in ("on", "true", "yes", "1"):
        return "on"
    if text.lower() in ("off", "false", "no", "0"):
        return "off"
    raise ValueError("on or off")


def _number(least: int, most: int) -> Callable[[str], str]:
    def check(text: str) -> str:
        digits = text.replace("_", "").replace(",", "")
        if not digits.isdecimal() or not least <= int(digits) <= most:
            raise ValueError(f"a whole number from {least:,} to {most:,}")
        return str(int(digits))

    return check


def _choice(*choices: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        for choice in choices:
            if choice.lower() == text.lower():
                return choice
        raise ValueError(" or ".join(choices))

    return check


def _zone(text: str) -> str:
    import zoneinfo

    try:
        return zoneinfo.ZoneInfo(text).key
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        for name in zoneinfo.available_timezones():
            if name.lower() == text.lower().replace(" ", "_"):
                return name
    raise ValueError("a zone such as Europe/Lisbon or UTC")


def _url(text: str) -> str:
    if not text.lower().startswith(("http://", "https://")):
        raise ValueError("an address that starts with http:// or https://")
    return text


class Setting(NamedTuple):
    default: str
    help: str
    check: Callable[[str], str] = str
    # Anyone who can push could set a shared one, so it never names a command, endpoint or path.
    shared: bool = True
    aliases: tuple[str, ...] = ()


SETTINGS = {
    "timezone": Setting(
        "", "The zone that days follow; empty is the system's.", _zone, aliases=("CAPTAINS_LOG_TZ",)
    ),
    "window": Setting("30", "Minutes that one entry covers.", _number(1, 1440)),
    "quiet_entries": Setting("off", 'Write "Quiet period" for a window without messages.', _switch),
    "model": Setting(
        "",
        "The model that summarises; empty is the built-in summariser.",
        shared=False,
        aliases=("CAPTAINS_LOG_MODEL",),
    ),
    "base_url": Setting(
        "", "An OpenAI-compatible endpoint.", _url, shared=False, aliases=("OPENAI_BASE_URL",)
    ),
    "model_command": Setting(
        "", "A program to use as the model: claude, codex or a command line.", shared=False
    ),
    "model_timeout": Setting("120", "Seconds to wait for a reply.", _number(1, 3600), shared=False),
    "daily_token_cap": Setting(
        "500000", "Tokens that unattended runs may spend a day.", _number(0, 10**10), shared=False
    ),
    "remote_timeout": Setting(
        "60", "Seconds that a remote may stay silent.", _number(1, 3600), shared=False
    ),
    "actor": Setting("", "Who is writing; empty detects the agent or user.", shared=False),
    "budget": Setting("4000", "Tokens in a briefing.", _number(100, 10**6)),
    "long_term_file": Setting(
        "MEMORY.md", "Where gitmem writes facts.", _choice("MEMORY.md", "memory/long_term.md")
    ),
    "long_term_budget": Setting("12000", "Characters in that file.", _number(200, 10**6)),
    "active_context": Setting("on", "Keep active_context.md up to date.", _switch),
    "channel_context": Setting("on", "Keep each channel's context up to date.", _switch),
    "tasks": Setting("on", "Record promises and requests as tasks.", _switch),
    "distill": Setting("on", "Let capture distil when that is due.", _switch),
    "distill_every": Setting("7", "Days between distillations, at most.", _number(1, 3650)),
    "visibility": Setting(
        "main",
        "Who sees long-term memory and active context: private channels (main) or everywhere.",
        _choice("main", "everywhere"),
    ),
    "entry_type": Setting(
        "log", "The type of a topic entry that names none.", _choice("log", "dialogue", "monologue")
    ),
    "time_display": Setting("utc", "How topics show times.", _choice("utc", "local")),
    "topics_folder": Setting(
        "auto", "Where new topics go.", _choice("auto", "memory/topics", "topics")
    ),
}


class Settings:
    def __init__(self, git: Git, local_path: Path, flags: Mapping[str, str]) -> None:
        self._git = git
        self._local_path = local_path
        self._flags = {name: value for name, value in flags.items() if value}

    def __getitem__(self, name: str) -> str:
        value, origin = self.lookup(name)
        try:
            return checked(name, value)
        except UsageError as error:
            raise GitmemError(f"{error} It comes from {origin}.") from None

    def number(self, name: str) -> int:
        return int(self[name])

    def is_on(self, name: str) -> bool:
        return self[name] == "on"

    def faults(self) -> Iterator[str]:
        """Why each value that cannot be used is wrong."""
        for name in SETTINGS:
            try:
                self[name]
            except GitmemError as error:
                yield str(error)

    def lookup(self, name: str) -> tuple[str, str]:
        """The value as it was given, and where."""
        setting = SETTINGS[name]
        if name in self._flags:
            return self._flags[name], "a flag"
        for variables, place in ((os.environ, "the environment"), (self._dotenv, ".env")):
            for variable in (f"GITMEM_{name.upper()}", *setting.aliases):
                if variables.get(variable):
                    return variables[variable], f"{variable} in {place}"
        if self.local.get(name) not in (None, ""):
            return str(self.local[name]), "this machine's settings"
        if setting.shared and self.shared.get(name) not in (None, ""):
            return str(self.shared[name]), layout.SETTINGS
        return setting.default, "the default"

    @cached_property
    def zone(self) -> tzinfo | None:
        """None is the system's zone, as it is to `datetime`."""
        if name := self["timezone"]:
            from zoneinfo import ZoneInfo

            return ZoneInfo(name)
        return None

    @property
    def model_name(self) -> str:
        """Empty until the user names a model or a command. A key alone names nothing."""
        return self["model"] or "".join(self["model_command"].split()[:1])

    @property
    def env(self) -> dict[str, str]:
        """The environment over the .env file, for keys and the agents' own variables."""
        return self._dotenv | {name: value for name, value in os.environ.items() if value}

    @cached_property
    def _dotenv(self) -> dict[str, str]:
        path = self._git.root / ".env"
        # A tracked one could have come from anyone who can push.
        if not path.is_file() or self._git.text("ls-files", "--", ":(icase).env"):
            return {}
        from io import StringIO

        from dotenv.parser import parse_stream

        variables = {}
        for line in parse_stream(StringIO(decode(path.read_bytes()))):
            if line.error and "GITMEM_" in line.original.string.upper():
                raise GitmemError(f"{path}, line {line.original.line}: expected NAME=value.")
            if line.key and line.value:
                variables[line.key.upper()] = line.value
        return variables

    @cached_property
    def shared(self) -> dict[str, Any]:
        return _load(self._git.root / layout.SETTINGS)

    @cached_property
    def local(self) -> dict[str, Any]:
        return _load(self._local_path)

    def store_locally(self, **values: Any) -> None:
        """None removes a value."""
        self.local = updated(_load(self._local_path), values)
        write_atomically(self._local_path, render(self.local).encode(), mode=0o600)


def checked(name: str, value: str) -> str:
    try:
        return SETTINGS[name].check(value.strip()) if value.strip() else SETTINGS[name].default
    except ValueError as error:
        raise UsageError(f'The setting {name} is "{value}", but must be {error}.') from None


def updated(stored: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in {**stored, **values}.items() if value is not None}


def render(stored: Mapping[str, Any]) -> str:
    return to_json(stored, sort_keys=True) + "\n"


def parse(text: str, origin: object) -> dict[str, Any]:
    try:
        stored = json.loads(text.strip() or "{}")
    except ValueError as error:
        raise GitmemError(f"{origin} is not valid JSON ({error}). Repair it.") from None
    if not isinstance(stored, dict):
        raise GitmemError(f"{origin} must hold a JSON object. Repair it.")
    return {name.lower(): value for name, value in stored.items()}


def _load(path: Path) -> dict[str, Any]:
    return (
        parse(decode(path.read_bytes()), path) if path.is_file() and not path.is_symlink() else {}
    )
