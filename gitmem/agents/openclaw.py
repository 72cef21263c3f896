"""What OpenClaw gets: a hook and the skill. No MCP server, which every group could call."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from gitmem.agents import json_text
from gitmem.agents.openclaw_hook import briefed_agent
from gitmem.agents.pieces import File, Piece, command, own_file, own_folder, skill
from gitmem.errors import GitmemError
from gitmem.memory import runs
from gitmem.memory.health import Check
from gitmem.memory.memory import Memory
from gitmem.sources import discover
from gitmem.sources.asker import audience_for
from gitmem.sources.base import Source
from gitmem.sources.openclaw_config import (
    Config,
    ConfigUnreadable,
    agents,
    config_path,
    listed,
    load_config,
    section,
)
from gitmem.sources.sqlite import columns, read_database

_PLACE = (
    "Add `--channel KEY` to every command but config, with the key from GITMEM.md. "
    "In a group, use nothing else to read the memory, change no setting, and accept a refusal."
)
_REACHING_TOOLS: tuple[str, ...] = ("group:fs", "group:runtime", "group:memory", "group:sessions")
_REACHED_BY_PROFILE = {"minimal": (), "messaging": ("group:sessions",)}
_ROOM_LISTS = ("groups", "guilds", "channels", "teams", "rooms")


def pieces(memory: Memory, source: Source, env: Mapping[str, str]) -> list[Piece]:
    folder = own_folder(memory, Path(source.path, "hooks"), "HOOK.md")
    handler = {
        "COMMAND": json.dumps(command(memory, "hook", "openclaw")),
        "STATE": json.dumps(source.path),
    }
    found = [
        own_file(memory, "hook", folder / "HOOK.md", "hooks/openclaw/HOOK.md"),
        own_file(memory, "handler", folder / "handler.js", "hooks/openclaw/handler.js", **handler),
        _switch(config_path(source.path, env), folder.name),
    ]
    with suppress(ConfigUnreadable):  # the switch reports it
        agent = source._replace(agent=briefed_agent(memory, source))
        found.append(skill(memory, discover.openclaw_workspace(agent, env) / "skills", _PLACE))
    return found


def _switch(path: Path, name: str) -> Piece:
    keys = ["hooks", "internal", "entries", name]

    def add(text: str) -> str:
        config = json_text.parse(text, json5=True)
        internal = section(config, *keys[:2])
        if not config:
            raise GitmemError("OpenClaw is not set up yet")
        if any("$include" in section(config, *keys[:depth]) for depth in (1, 2, 3)):
            raise GitmemError("its hooks are set in an included file")
        if internal.get("enabled") is False:
            raise GitmemError("hooks.internal.enabled is false, and gitmem will not turn others on")
        if internal.get("enabled") and not section(internal, "entries"):
            return text  # every hook is loaded, and a first entry would shut the others out
        return json_text.put(text, [*keys, "enabled"], True)

    def remove(text: str) -> str:
        json_text.parse(text, json5=True)
        return json_text.drop(text, keys)

    lines = json.dumps(json_text.nested(keys, {"enabled": True}))
    return Piece("hook switch", File(path), add, remove, lines)


def advice(memory: Memory, source: Source) -> Iterator[Check]:
    config = load_config(source.path, memory.settings.env)
    agent = briefed_agent(memory, source)
    if not source.agent and len(agents(config)) > 1:
        text = f"only agent {agent} is briefed. For another: gitmem source add openclaw --agent ID"
        yield Check("openclaw", text)
    main = f"agent:{agent}:main"
    if audience_for(memory, main).shared:
        text = (
            "the main chat counts as shared, since others may be able to reach it, so its briefing "
            f"has nothing private. If only you write there, run: gitmem channel set {main} private"
        )
        yield Check("openclaw", text, "warning")
    for channel in _channels_with_tools(config, agent):
        text = (
            f"groups on {channel} have tools that can open private memory. To take them away, give "
            f"each group that is listed under channels.{channel} this in OpenClaw's config: "
            f'"tools": {json.dumps({"deny": _REACHING_TOOLS})}'
        )
        yield Check("openclaw", text, "warning")
    starts = [run for run in runs.recent(memory) if run.get("main_chat") == main]
    if starts and starts[-1]["withheld"]:
        text = (
            "OpenClaw withholds MEMORY.md from the prompt, as it no longer trusts the file, and "
            "gitmem does not pass it on. Read it, and keep what is right with: gitmem remember TEXT"
        )
        yield Check("openclaw", text, "warning")


def jobs(source: Source) -> Iterator[str]:
    """The enabled jobs of OpenClaw's own scheduler, each as text."""

    def read(database: sqlite3.Connection) -> list[Any]:
        if "job_json" not in columns(database, "cron_jobs"):
            return []
        return [json.loads(row[0]) for row in database.execute("SELECT job_json FROM cron_jobs")]

    older = Path(source.path, "cron/jobs.json")
    database = Path(source.path, "state/openclaw.sqlite")
    try:
        found = listed(json_text.parse(File(older).read(), json5=True).get("jobs"))
        found += read_database(str(database), read) if database.exists() else []
    except (GitmemError, sqlite3.Error) as error:
        raise GitmemError(
            f"OpenClaw's cron jobs in {source.path} cannot be read: {error}"
        ) from None
    return (json.dumps(job) for job in found if section(job).get("enabled", True))


def _reaching_tools(config: Config, agent: str) -> set[str]:
    """Those that the agent has before a group's own policy takes any away."""
    general, own = section(config, "tools"), section(agents(config), agent, "tools")
    profile = own.get("profile") or general.get("profile")
    tools = _REACHED_BY_PROFILE.get(str(profile), _REACHING_TOOLS)
    if general.get("alsoAllow") or own.get("alsoAllow"):
        tools = _REACHING_TOOLS
    return set(tools) - _denied(general) - _denied(own)


def _channels_with_tools(config: Config, agent: str) -> Iterator[str]:
    left = _reaching_tools(config, agent)
    for name in section(config, "channels"):
        channel = section(config, "channels", name)
        for account in (channel, *map(section, section(channel, "accounts").values())):
            if account.get("enabled") is False or account.get("groupPolicy") == "disabled":
                continue
            if any(left - _denied(tools) for tools in _room_tools(account)):
                yield name
                break


def _room_tools(account: Config) -> Iterator[Config]:
    """The tool policy of each group that is let in. A group's own replaces that of "*"."""
    rooms = {name: room for kind in _ROOM_LISTS for name, room in section(account, kind).items()}
    fallback = section(rooms, "*", "tools")
    yield from (section(room, "tools") or fallback for room in rooms.values())
    if not rooms and (account.get("groupPolicy") == "open" or account.get("groupAllowFrom")):
        yield {}


def _denied(policy: Config) -> set[str]:
    denied = set(map(str, listed(policy.get("deny"))))
    return set(_REACHING_TOOLS) if "*" in denied else denied
