"""Store what the shell gives gitmem, so that a run from cron or a hook behaves the same."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import StringIO
from pathlib import Path

from gitmem.agents.pieces import File, Piece, signature, signed_lines, with_lines
from gitmem.errors import GitmemError, UsageError
from gitmem.memory import settings
from gitmem.memory.memory import Memory
from gitmem.sources.intake import configured

_PLACES = (
    "HOME",
    "XDG_CONFIG_HOME",
    "SSL_CERT_FILE",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "OPENCLAW_HOME",
    "OPENCLAW_STATE_DIR",
    "OPENCLAW_PROFILE",
    "OPENCLAW_CONFIG_PATH",
    "OPENCLAW_WORKSPACE_DIR",
)
_KEYS_BY_PROGRAM = {
    "claude": (
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_AUTH_TOKEN",
        "ANTHROPIC_BASE_URL",
        "CLAUDE_CODE_OAUTH_TOKEN",
    ),
    "codex": ("CODEX_API_KEY",),
}


def variables(memory: Memory, deliver: str) -> dict[str, str]:
    """No secret is among them."""
    given = {name: os.environ[name] for name in _PLACES if os.environ.get(name)}
    if "TZ" in os.environ and not _system_zone():  # a rule such as CET-1CEST, which has no name
        given["TZ"] = os.environ["TZ"]
    return given | {"PATH": _path(memory.settings["model_command"], deliver)}


def _path(*commands: str) -> str:
    """Only the folders of the programs that gitmem starts, since a crontab line must be short."""
    # In a pipeline or a script for `sh -c`, any word may be a program.
    programs = {"git", "ssh", *re.findall(r"[\w.+-]+", " ".join(commands))}
    if any(commands):
        programs.add("node")  # what npm installs needs it
    needed = {Path(path).absolute().parent for path in map(shutil.which, programs) if path}
    folders = [
        os.path.abspath(name) for name in os.get_exec_path() if Path(name).absolute() in needed
    ]
    return os.pathsep.join(dict.fromkeys([*folders, "/usr/bin", "/bin"]))


def program(command: str) -> str:
    """The first word, which quotes may hold together."""
    first = re.search(r"""(["'])(.+?)\1|\S+""", command)
    return os.path.expanduser(first[2] or first[0]) if first else ""


def pieces(memory: Memory, wanted: dict[str, str]) -> list[Piece]:
    return [_settings(memory, wanted), _keys(memory)]


def _settings(memory: Memory, wanted: dict[str, str]) -> Piece:
    values = {name: memory.settings[name] for name in _from_environment(memory)}
    if not memory.settings["timezone"] and (zone := _system_zone()):
        values["timezone"] = zone

    def add(text: str) -> str:
        stored = settings.parse(text, "it")
        changes = stored.get("changed_by_install", {})
        for name, value in values.items():
            if stored.get(name) != value:
                original = changes[name][0] if name in changes else stored.get(name)
                changes[name] = [original, value]
        return settings.render(
            stored | values | {"changed_by_install": changes, "variables": wanted}
        )

    def remove(text: str) -> str:
        stored = settings.parse(text, "it")
        stored.pop("variables", None)
        changes = stored.pop("changed_by_install", {}).items()
        earlier = {name: old for name, (old, new) in changes if stored.get(name) == new}
        return settings.render(settings.updated(stored, earlier))

    lines = "\n".join(f"{name}={value}" for name, value in (values | wanted).items())
    return Piece("environment", File(memory.state / "settings.json", 0o600), add, remove, lines)


def _from_environment(memory: Memory) -> Iterator[str]:
    """Not the actor: an agent that runs `install` does not write everything from then on."""
    for name in settings.SETTINGS:
        if name != "actor" and memory.settings.lookup(name)[1].endswith("the environment"):
            yield name


def _system_zone() -> str:
    with suppress(UsageError):
        return settings.checked("timezone", os.environ.get("TZ", "").removeprefix(":"))
    return ""


def _keys(memory: Memory) -> Piece:
    given = {name: os.environ[name] for name in _needed_keys(memory) if os.environ.get(name)}

    def remove(text: str) -> str:
        return with_lines(memory, text, [])

    def add(text: str) -> str:
        theirs = _parse([remove(text)])
        wanted = _parse(signed_lines(memory, text)) | given
        for name in _from_environment(memory):  # .env would win over this machine's settings
            variable = f"GITMEM_{name.upper()}"
            if theirs.keys() & {variable, *settings.SETTINGS[name].aliases}:
                wanted[variable] = memory.settings[name]
        lines = [
            f"{name}={json.dumps(value, ensure_ascii=False)}"
            for name, value in wanted.items()
            if theirs.get(name) != value
        ]
        if lines and not memory.git.text("check-ignore", ".env", ok=(0, 1)):
            raise GitmemError("git tracks it or does not ignore it. Run: git rm --cached .env")
        return with_lines(memory, text, lines)

    lines = "\n".join(f"{name}=… # {signature(memory)}" for name in given)
    return Piece("keys", File(memory.root / ".env", 0o600), add, remove, lines)


def _needed_keys(memory: Memory) -> Iterator[str]:
    """A key that this memory does not use is not copied."""
    chosen = memory.settings
    if chosen["model_command"]:
        yield from _KEYS_BY_PROGRAM.get(os.path.basename(program(chosen["model_command"])), ())
    elif chosen.model_name:
        from gitmem.capture.model_endpoint import is_openai

        yield "GITMEM_API_KEY"
        if is_openai(chosen["base_url"]) and "GITMEM_API_KEY" not in chosen.env:
            yield "OPENAI_API_KEY"
    if any(source.kind == "gateway" for source in configured(memory)):
        yield "OPENCLAW_GATEWAY_TOKEN"


def _parse(lines: Iterable[str]) -> dict[str, str | None]:
    from dotenv import dotenv_values

    return dotenv_values(stream=StringIO("\n".join(lines).lstrip("\ufeff")), interpolate=False)
