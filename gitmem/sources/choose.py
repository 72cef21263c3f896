"""Which folder a new memory gets, and which sources it reads."""

import os
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from gitmem.errors import GitmemError, UsageError
from gitmem.memory.create import has_memory_files
from gitmem.sources import KINDS, discover
from gitmem.sources.base import Source


class Choice(NamedTuple):
    folder: Path
    sources: list[Source]
    found: list[Source]  # the agents on this machine, unless none is wanted
    is_workspace: bool


def parse(spec: str, agent: str, env: Mapping[str, str]) -> Source:
    """`KIND` or `KIND:PATH`."""
    kind, path = _split(spec)
    if not path and kind == "jsonl":
        raise UsageError("Say where the files are: jsonl:PATH")
    path = path or str(discover.default_path(kind, env))
    if kind == "gateway":
        if "@" in path or not path.startswith(("http://", "https://")):
            raise UsageError(
                "A gateway is a plain address, like gateway:http://localhost:18789. "
                "Its token goes in OPENCLAW_GATEWAY_TOKEN."
            )
    elif not os.path.exists(path):
        raise GitmemError(f"{path} does not exist. Name the right place with {kind}:PATH")
    if agent and kind == "openclaw" and not Path(path, "agents", agent).is_dir():
        raise GitmemError(f"OpenClaw has no agent {agent} in {path}/agents.")
    return Source(kind, path, agent if kind in ("openclaw", "gateway") else "")


def matches(source: Source, spec: str, agent: str) -> bool:
    kind, path = _split(spec)
    return source.kind == kind and path in ("", source.path) and agent in ("", source.agent)


def _split(spec: str) -> tuple[str, str]:
    kind, _, path = spec.partition(":")
    kind = kind.lower()
    if kind not in KINDS:
        choices = get_close_matches(kind, KINDS, 1) or KINDS
        raise UsageError(f"There is no source of the kind {kind}. Try: {', '.join(choices)}")
    return kind, os.path.abspath(os.path.expanduser(path)) if path and kind != "gateway" else path


def for_new_memory(
    folder: Path | None, specs: list[str], agent: str, env: Mapping[str, str]
) -> Choice:
    agent = agent or env.get("OPENCLAW_AGENT", "")
    found = discover.find_sources(env)
    named = [parse(spec, agent, env) for spec in specs if spec != "none"]
    stores = [source for source in (named if specs else found) if source.kind == "openclaw"]
    workspaces = {
        source: discover.openclaw_workspace(source, env).resolve()
        for source in [*found, *(each._replace(agent=each.agent or "main") for each in stores)]
        if source.kind == "openclaw"
    }
    if agent and not specs and not any(source.agent == agent for source in stores):
        raise GitmemError(
            f"OpenClaw has no agent {agent} here. Name its store: --source openclaw:PATH"
        )
    if folder is None:
        folder = _default_folder(stores, workspaces, agent)
    folder = folder.expanduser().resolve()
    living_here = [source for source, workspace in workspaces.items() if workspace == folder]
    if specs:
        sources = named
    elif agent or living_here:
        candidates = [each for each in living_here if agent in ("", each.agent)]
        sources = (candidates or [each for each in stores if each.agent == agent])[:1]
    elif (folder / "topics").is_dir() and not (folder / "memory").exists():
        sources = []  # dia-log
    else:
        sources = [source for source in found if source.kind in discover.CODING_AGENTS]
    return Choice(folder, sources, [] if specs == ["none"] else found, bool(living_here))


def _default_folder(stores: list[Source], workspaces: dict[Source, Path], agent: str) -> Path:
    if has_memory_files(Path.cwd()):
        return Path.cwd()
    for store in sorted(stores, key=lambda store: store.agent != (agent or "main")):
        workspace = workspaces[store._replace(agent=store.agent or "main")]
        if agent in ("", store.agent) and workspace.is_dir():
            return workspace
    return Path.home() / "gitmem"
