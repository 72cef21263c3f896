"""OpenClaw's JSON5 config, and the paths that it decides."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gitmem.errors import GitmemError

DEEPEST_INCLUDE = 10

Config = dict[str, Any]


class ConfigUnreadable(GitmemError):
    pass


def home(env: Mapping[str, str]) -> Path:
    return Path(env.get("HOME") or env.get("USERPROFILE") or Path.home())


def openclaw_home(env: Mapping[str, str]) -> Path:
    return _expand(env.get("OPENCLAW_HOME") or "~", home(env))


def expand(path: str, env: Mapping[str, str]) -> Path:
    return _expand(path, openclaw_home(env))


def _expand(path: str, tilde: Path) -> Path:
    path = path.strip()
    return tilde / path[2:] if path[:2] in ("~", "~/", "~\\") else Path(path)


def default_state(env: Mapping[str, str]) -> Path:
    if state := env.get("OPENCLAW_STATE_DIR"):
        return expand(state, env)
    profile = env.get("OPENCLAW_PROFILE") or "default"
    return openclaw_home(env) / (".openclaw" if profile == "default" else f".openclaw-{profile}")


def is_default_state(state: str, env: Mapping[str, str]) -> bool:
    """OpenClaw's variables describe one profile, and say nothing of the others."""
    return os.path.realpath(state) == os.path.realpath(default_state(env))


def config_path(state: str, env: Mapping[str, str]) -> Path:
    if (path := env.get("OPENCLAW_CONFIG_PATH")) and is_default_state(state, env):
        return expand(path, env)
    return Path(state, "openclaw.json")


def load_config(state: str, env: Mapping[str, str]) -> Config:
    """The settings in force. Empty if there is no config file."""
    path = config_path(state, env)
    return _as_config(_resolve(_parse(path), path, env, 0), path) if path.exists() else {}


def section(config: Any, *names: str) -> Config:
    """The object under these names, or an empty one."""
    for name in names:
        config = config.get(name) if isinstance(config, dict) else None
    return config if isinstance(config, dict) else {}


def agents(config: Config) -> dict[str, Config]:
    """Each agent's settings, the default agent first."""
    entries = section(config, "agents", "entries")
    found = {name.lower(): section(entries, name) for name in entries}
    for entry in listed(section(config, "agents").get("list")):
        if name := section(entry).get("id"):
            found[str(name).lower()] = entry
    return dict(sorted(found.items(), key=lambda item: not item[1].get("default"))) or {"main": {}}


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _parse(path: Path) -> Any:
    import pyjson5

    try:
        return pyjson5.decode(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise _unreadable(path, error.strerror) from None
    except (pyjson5.Json5Exception, UnicodeError):
        # The parser's own message quotes the file, which holds tokens.
        raise _unreadable(path, "not valid JSON5") from None


def _as_config(value: Any, path: Path) -> Config:
    if not isinstance(value, dict):
        raise _unreadable(path, "not a JSON5 object")
    return value


def _unreadable(path: Path, cause: object) -> ConfigUnreadable:
    return ConfigUnreadable(f"{path}: {cause}. Run `openclaw doctor`.")


def _resolve(value: Any, path: Path, env: Mapping[str, str], depth: int) -> Any:
    if isinstance(value, str):
        return re.sub(r"(?<!\$)\$\{(\w+)\}", lambda name: env.get(name[1]) or name[0], value)
    if isinstance(value, list):
        return [_resolve(item, path, env, depth) for item in value]
    if not isinstance(value, dict):
        return value
    own = {key: _resolve(item, path, env, depth) for key, item in value.items()}
    merged: Any = {}
    for name in listed(own.pop("$include", None)):
        if depth == DEEPEST_INCLUDE:
            raise _unreadable(path, "its includes go round in a circle")
        included = path.parent / str(name)
        merged = _merge(merged, _resolve(_parse(included), included, env, depth + 1))
    return _merge(merged, own) if own else merged


def _merge(base: Any, over: Any) -> Any:
    if isinstance(base, dict) and isinstance(over, dict):
        return base | {key: _merge(base.get(key), item) for key, item in over.items()}
    return base + over if isinstance(base, list) and isinstance(over, list) else over
