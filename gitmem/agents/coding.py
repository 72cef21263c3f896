"""What Claude Code and Codex get: three hooks, the MCP server and the skill."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from gitmem.agents import json_text
from gitmem.agents.pieces import File, Piece, command, signature, skill
from gitmem.errors import GitmemError
from gitmem.memory.health import Check
from gitmem.memory.memory import Memory
from gitmem.sources.base import Source
from gitmem.sources.openclaw_config import home, listed, section

Server = Mapping[str, Any]

# Codex warns at each start about a SessionEnd timeout above 3 seconds.
_TIMEOUTS = {"SessionStart": 10, "PreCompact": 10, "SessionEnd": 3}
_HOOK_FILES = {"claude-code": "settings.json", "codex": "hooks.json"}
_PLACE = (
    "Add `--project .` to bootstrap, search, note, remember, context and task. Prefer gitmem's MCP "
    "tools where you have them: a sandbox may not let commands write to the memory."
)


def pieces(memory: Memory, source: Source, env: Mapping[str, str]) -> list[Piece]:
    folder = Path(source.path)
    # Both agents start a server in the folder that they work in.
    program, *arguments = command(memory, "mcp", "--project", ".", "--actor", source.kind)
    server = {"command": program, "args": arguments}
    if source.kind == "codex":
        mcp = _toml_server(memory, server, folder / "config.toml")
    elif folder == home(env) / ".claude" and not env.get("CLAUDE_CONFIG_DIR"):
        mcp = _json_server(memory, server, home(env) / ".claude.json")
    else:
        mcp = _json_server(memory, server, folder / ".claude.json")
    return [_hooks(memory, source), mcp, skill(memory, folder / "skills", _PLACE)]


def advice(memory: Memory, source: Source, env: Mapping[str, str]) -> Iterator[Check]:
    path = Path(source.path, _HOOK_FILES[source.kind])
    settings = json_text.parse(File(path).read())
    if settings.get("disableAllHooks"):
        yield Check(source.kind, f"disableAllHooks in {path} keeps the hooks off.", "warning")
    if source.kind == "codex":
        trusted = section(_toml(File(path.with_name("config.toml")).read()), "hooks", "state")
        for _, _, group, _, index in _own_hooks(memory, source, settings, "SessionStart"):
            if not any(
                key.endswith(f"hooks.json:session_start:{group}:{index}") for key in trusted
            ):
                text = "Codex runs no hook until you trust it. Start codex and approve gitmem's."
                yield Check(source.kind, text, "warning")


def _hooks(memory: Memory, source: Source) -> Piece:
    line = shlex.join(command(memory, "hook", source.kind))
    wanted = {
        event: {"type": "command", "command": line, "timeout": seconds}
        for event, seconds in _TIMEOUTS.items()
    }

    def add(text: str) -> str:
        """Codex trusts a hook by its position and options, so no existing one moves or changes."""
        for event, hook in wanted.items():
            settings = json_text.parse(text)
            if own := _own_hooks(memory, source, settings, event):
                text = json_text.put(text, [*own[0], "command"], line)
            else:
                groups = listed(section(settings, "hooks").get(event))
                text = json_text.put(text, ["hooks", event, len(groups)], {"hooks": [hook]})
        return text

    def remove(text: str) -> str:
        for event in wanted:
            while own := _own_hooks(memory, source, json_text.parse(text), event):
                text = json_text.drop(text, own[0])
        return text

    events = (f'  "{event}": [{json.dumps({"hooks": [hook]})}]' for event, hook in wanted.items())
    lines = '{"hooks": {\n' + ",\n".join(events) + "\n}}"
    return Piece("hooks", File(Path(source.path, _HOOK_FILES[source.kind])), add, remove, lines)


def _own_hooks(
    memory: Memory, source: Source, settings: dict[str, Any], event: str
) -> list[json_text.Keys]:
    """Known by their ending, since gitmem may since have been installed elsewhere."""
    ending = shlex.join(["gitmem", "-C", str(memory.root), "hook", source.kind])
    return [
        ["hooks", event, group_index, "hooks", index]
        for group_index, group in enumerate(listed(section(settings, "hooks").get(event)))
        for index, hook in enumerate(listed(section(group).get("hooks")))
        if str(section(hook).get("command")).endswith(ending)
    ]


def _server_name(memory: Memory, server: Server, servers: dict[str, Any]) -> str:
    is_ours = section(servers, "gitmem").get("args") == server["args"]
    is_free = "gitmem" not in servers and signature(memory) not in servers
    return "gitmem" if is_ours or is_free else signature(memory)


def _json_server(memory: Memory, server: Server, path: Path) -> Piece:
    def keys(text: str) -> list[str]:
        return [
            "mcpServers",
            _server_name(memory, server, section(json_text.parse(text), "mcpServers")),
        ]

    def add(text: str) -> str:
        own = keys(text)
        if not section(json_text.parse(text), *own):
            return json_text.put(text, own, server)
        return json_text.put(text, [*own, "command"], server["command"])

    def remove(text: str) -> str:
        return json_text.drop(text, keys(text))

    lines = json.dumps({"mcpServers": {"gitmem": server}})
    return Piece("MCP server", File(path, None if path.exists() else 0o600), add, remove, lines)


def _toml_server(memory: Memory, server: Server, path: Path) -> Piece:
    def table(name: str) -> str:
        return tomlkit.dumps({"mcp_servers": {name: server}})

    def add(text: str) -> str:
        document = _toml(text)
        name = _server_name(memory, server, section(document, "mcp_servers"))
        if own := section(document, "mcp_servers", name):
            if own.get("command") == server["command"]:
                return text
            own.update(server)
            return tomlkit.dumps(document)
        added = f"{text}\n{table(name)}" if text else table(name)
        _toml(added)
        return added

    def remove(text: str) -> str:
        document = _toml(text)
        servers = section(document, "mcp_servers")
        if (name := _server_name(memory, server, servers)) not in servers:
            return text
        # As text where that is sound, since tomlkit takes the comments below a table with it.
        if servers[name] == server and f"\n{table(name)}" in f"\n{text}":
            before, _, after = text.partition(table(name))
            return re.sub(r"\n\n\Z", "\n", before) + after
        del servers[name]
        return tomlkit.dumps(document)

    return Piece("MCP server", File(path), add, remove, table("gitmem").strip())


def _toml(text: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text.removeprefix("\ufeff"))
    except TOMLKitError:
        raise GitmemError("it is not valid TOML, or lists its servers inline") from None
