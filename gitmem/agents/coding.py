"""What Claude Code and Codex get: three hooks, the MCP server and the skill."""

import json
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from gitmem.agents import json_text
from gitmem.agents.pieces import File, Piece, Server, command, server_name, skill
from gitmem.memory.health import Check
from gitmem.memory.memory import Memory
from gitmem.sources.base import Source
from gitmem.sources.openclaw_config import home, listed, section

# Codex warns at each start about a SessionEnd timeout above 3 seconds.
_TIMEOUTS = {"SessionStart": 10, "PreCompact": 10, "SessionEnd": 3}
_HOOK_FILES = {"claude-code": "settings.json", "codex": "hooks.json"}
_PLACE = (
    "Add `--project .` to bootstrap, search, note, remember, context and task. Prefer gitmem's MCP "
    "tools where you have them: a sandbox may not let commands write to the memory."
)


class _Position(NamedTuple):
    """Of a hook in an agent's settings."""

    event: str
    group: int
    number: int

    def keys(self) -> json_text.Keys:
        return ["hooks", self.event, self.group, "hooks", self.number]


def pieces(memory: Memory, source: Source, env: Mapping[str, str]) -> list[Piece]:
    folder = Path(source.path)
    # Both agents start a server in the folder that they work in.
    program, *arguments = command(memory, "mcp", "--project", ".", "--actor", source.kind)
    server = {"command": program, "args": arguments}
    if source.kind == "codex":
        from gitmem.agents import codex_config  # tomlkit is slow to load

        mcp = codex_config.server_piece(memory, server, folder)
    elif folder == home(env) / ".claude" and not env.get("CLAUDE_CONFIG_DIR"):
        mcp = _json_server(memory, server, home(env) / ".claude.json")
    else:
        mcp = _json_server(memory, server, folder / ".claude.json")
    return [_hooks(memory, source), mcp, skill(memory, folder / "skills", _PLACE)]


def advice(memory: Memory, source: Source) -> Iterator[Check]:
    path = Path(source.path, _HOOK_FILES[source.kind])
    settings = json_text.parse(File(path).read())
    if settings.get("disableAllHooks"):
        yield Check(source.kind, f"disableAllHooks in {path} keeps the hooks off.", "warning")
    if source.kind == "codex":
        from gitmem.agents import codex_config

        for own in _own_hooks(memory, source, settings, "SessionStart"):
            if not codex_config.trusts_start_hook(path.parent, own.group, own.number):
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
                text = json_text.put(text, [*own[0].keys(), "command"], line)
            else:
                groups = listed(section(settings, "hooks").get(event))
                text = json_text.put(text, ["hooks", event, len(groups)], {"hooks": [hook]})
        return text

    def remove(text: str) -> str:
        for event in wanted:
            while own := _own_hooks(memory, source, json_text.parse(text), event):
                text = json_text.drop(text, own[0].keys())
        return text

    events = (f'  "{event}": [{json.dumps({"hooks": [hook]})}]' for event, hook in wanted.items())
    lines = '{"hooks": {\n' + ",\n".join(events) + "\n}}"
    return Piece("hooks", File(Path(source.path, _HOOK_FILES[source.kind])), add, remove, lines)


def _own_hooks(
    memory: Memory, source: Source, settings: dict[str, Any], event: str
) -> list[_Position]:
    """Known by their ending, since gitmem may since have been installed elsewhere."""
    ending = shlex.join(["gitmem", "-C", str(memory.root), "hook", source.kind])
    return [
        _Position(event, group, number)
        for group, members in enumerate(listed(section(settings, "hooks").get(event)))
        for number, hook in enumerate(listed(section(members).get("hooks")))
        if str(section(hook).get("command")).endswith(ending)
    ]


def _json_server(memory: Memory, server: Server, path: Path) -> Piece:
    def add(text: str) -> str:
        servers = section(json_text.parse(text), "mcpServers")
        name = server_name(memory, server, servers)
        if not (own := section(servers, name)):
            return json_text.put(text, ["mcpServers", name], server)
        if own.get("command") == server["command"]:
            return text  # `status` asks too, and this file grows to megabytes
        return json_text.put(text, ["mcpServers", name, "command"], server["command"])

    def remove(text: str) -> str:
        servers = section(json_text.parse(text), "mcpServers")
        return json_text.drop(text, ["mcpServers", server_name(memory, server, servers)])

    lines = json.dumps({"mcpServers": {"gitmem": server}})
    return Piece("MCP server", File(path, None if path.exists() else 0o600), add, remove, lines)
