"""OpenClaw on disk: find what changed in each agent's files and database."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from gitmem.sources import openclaw_config
from gitmem.sources.base import Cursor, Reading, Source
from gitmem.sources.openclaw_audience import Audience
from gitmem.sources.scan import UNREAD, database_stamp, require, stamp, unreachable, vanished, walk

ARCHIVES = (".jsonl.reset.", ".jsonl.deleted.")
NOT_TRANSCRIPTS = (".trajectory.", ".checkpoint.", ".acp-stream.")


@dataclass(frozen=True)
class Store:
    """Where one agent keeps its sessions."""

    agent: str
    folder: str
    index: str
    database: str
    cursors: Mapping[str, Cursor]
    audience: Audience

    def key(self, path: str) -> str:
        return f"openclaw:{self.agent}:{path}"

    def cursor(self, path: str) -> Cursor:
        return self.cursors.get(self.key(path), UNREAD)


def read_openclaw(
    source: Source, cursors: Mapping[str, Cursor], env: Mapping[str, str]
) -> Iterator[Reading]:
    require(source)
    settings = _settings(source, cursors, env)
    if settings.cursor != cursors.get(settings.key):
        yield settings
    names = sorted({*settings.cursor.position["agents"], *stored_agents(source.path)})
    if source.agent and source.agent.lower() not in names:
        raise unreachable(source.path, f"it has no agent {source.agent}, only {', '.join(names)}")
    audience = Audience(source.path, env)
    for agent in [source.agent.lower()] if source.agent else names:
        root = os.path.join(source.path, "agents", agent)
        index = os.path.join(root, "sessions", "sessions.json")
        if moved := settings.cursor.position["index"]:
            index = moved.replace("{agentId}", agent)
        database = os.path.join(root, "agent", "openclaw-agent.sqlite")
        store = Store(agent, os.path.join(root, "sessions"), index, database, cursors, audience)
        yield from _read_store(store)
        yield from vanished(store.key(""), root, cursors)


def stored_agents(state: str) -> list[str]:
    try:
        with os.scandir(os.path.join(state, "agents")) as listing:
            return sorted(entry.name for entry in listing if entry.is_dir())
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise unreachable(state, error.strerror) from None


def _settings(source: Source, cursors: Mapping[str, Cursor], env: Mapping[str, str]) -> Reading:
    """The little that listing needs of the config, kept so that a quiet run parses nothing."""
    path = openclaw_config.config_path(source.path, env)
    key = f"openclaw:{source.agent}:{path}"
    now = stamp(str(path)) or "missing"
    cursor = cursors.get(key, UNREAD)
    if isinstance(cursor.position, dict) and cursor.stamp == cursor.position.get("stamp") == now:
        return Reading(key, cursor)
    problems = []
    config: dict[str, Any] = {}
    try:
        config = openclaw_config.load_config(source.path, env)
    except openclaw_config.ConfigUnreadable as error:
        problems.append(f"{error} Until then the main chat counts as shared.")
    moved = openclaw_config.section(config, "session").get("store")
    position = {
        "stamp": "" if problems else now,  # the fault may lie in an included file
        "agents": list(openclaw_config.agents(config)),
        "index": str(openclaw_config.expand(str(moved), env)) if moved else "",
    }
    return Reading(key, Cursor(now, position), problems=problems)


def _read_store(store: Store) -> list[Reading]:
    folders = dict.fromkeys([store.folder, os.path.dirname(store.index)])
    stamps = {
        path: stamp(path)
        for folder in folders
        for path in (*walk(folder, 0), *walk(os.path.join(folder, "cold"), 0))
        if _is_transcript(os.path.basename(path))
    }
    stamps[store.database] = database_stamp(store.database)
    changed = {path: now for path, now in stamps.items() if now and now != store.cursor(path).stamp}
    if not changed:
        return []
    from gitmem.sources.openclaw_sessions import read_changed

    return read_changed(store, changed)


def _is_transcript(name: str) -> bool:
    if name.endswith((".lock", ".tmp")) or any(part in name for part in NOT_TRANSCRIPTS):
        return False
    # No name means a folder that cannot be listed, which opening it will report.
    return not name or name.endswith((".jsonl", ".jsonl.zst")) or any(a in name for a in ARCHIVES)
