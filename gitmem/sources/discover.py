"""Find the agents on this machine."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from gitmem.errors import UsageError
from gitmem.sources import openclaw_config
from gitmem.sources.base import Source
from gitmem.sources.openclaw import stored_agents
from gitmem.sources.openclaw_config import ConfigUnreadable, agents, load_config, section

DEFAULT_GATEWAY = "http://localhost:18789"
CODING_AGENTS = {
    "claude-code": ("CLAUDE_CONFIG_DIR", ".claude"),
    "codex": ("CODEX_HOME", ".codex"),
}


def default_path(kind: str, env: Mapping[str, str]) -> str:
    if kind == "gateway":
        return env.get("OPENCLAW_GATEWAY_URL") or DEFAULT_GATEWAY
    if kind == "openclaw":
        return os.path.abspath(openclaw_config.default_state(env))
    if kind not in CODING_AGENTS:
        raise UsageError(f"A {kind} source has no usual place. Name one: {kind}:PATH.")
    variable, folder = CODING_AGENTS[kind]
    return os.path.abspath(env.get(variable) or openclaw_config.home(env) / folder)


def find_sources(env: Mapping[str, str]) -> list[Source]:
    """OpenClaw's agents come first, led by the default agent of the profile in use."""
    profiles = sorted(openclaw_config.openclaw_home(env).glob(".openclaw*"))
    states = dict.fromkeys([default_path("openclaw", env), *map(os.path.abspath, profiles)])
    found = [Source("openclaw", state, name) for state in states for name in _agents(state, env)]
    coding = (Source(kind, default_path(kind, env)) for kind in CODING_AGENTS)
    return found + [source for source in coding if os.path.isdir(source.path)]


def openclaw_workspace(source: Source, env: Mapping[str, str]) -> Path:
    """The workspace of the source's agent, or of the default agent if it names none."""
    config = load_config(source.path, env)
    roster = agents(config)
    default = next(iter(roster))
    agent = source.agent.lower() or default
    if own := roster.get(agent, {}).get("workspace"):
        return openclaw_config.expand(str(own), env)
    root = section(config, "agents", "defaults").get("workspace")
    has_entries = "entries" in section(config, "agents")
    own_folder = Path(source.path, f"workspace-{agent}")
    if root and has_entries:
        own_folder = openclaw_config.expand(str(root), env) / agent
    # Among several entries even the first has a folder of its own, unless it had the plain one.
    if agent != default or (has_entries and len(roster) > 1 and own_folder.is_dir()):
        return own_folder
    if not root and openclaw_config.is_default_state(source.path, env):
        root = env.get("OPENCLAW_WORKSPACE_DIR")
    return openclaw_config.expand(str(root), env) if root else Path(source.path, "workspace")


def is_openclaw_workspace(folder: str, env: Mapping[str, str]) -> bool:
    for source in find_sources(env):
        with suppress(ConfigUnreadable):
            if source.kind == "openclaw" and openclaw_workspace(source, env) == Path(folder):
                return True
    return False


def _agents(state: str, env: Mapping[str, str]) -> list[str]:
    configured: list[str] = []
    if os.path.isdir(state) and openclaw_config.config_path(state, env).is_file():
        configured = ["main"]
        with suppress(ConfigUnreadable):  # reading the source reports it
            configured = list(agents(load_config(state, env)))
    return list(dict.fromkeys(configured + stored_agents(state)))
