"""Codex's config.toml, which lists its MCP servers and the hooks that it trusts."""

import re
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from gitmem.agents.pieces import File, Piece, Server, server_name
from gitmem.errors import GitmemError
from gitmem.memory.memory import Memory
from gitmem.sources.openclaw_config import section


def server_piece(memory: Memory, server: Server, folder: Path) -> Piece:
    def table(name: str) -> str:
        return tomlkit.dumps({"mcp_servers": {name: server}})

    def add(text: str) -> str:
        document = _parse(text)
        name = server_name(memory, server, section(document, "mcp_servers"))
        if own := section(document, "mcp_servers", name):
            if own.get("command") == server["command"]:
                return text
            own.update(server)
            return tomlkit.dumps(document)
        added = f"{text}\n{table(name)}" if text else table(name)
        _parse(added)  # servers that are listed inline take no further table
        return added

    def remove(text: str) -> str:
        document = _parse(text)
        servers = section(document, "mcp_servers")
        if (name := server_name(memory, server, servers)) not in servers:
            return text
        # As text where that is sound, since tomlkit takes the comments below a table with it.
        if servers[name] == server and f"\n{table(name)}" in f"\n{text}":
            before, _, after = text.partition(table(name))
            return re.sub(r"\n\n\Z", "\n", before) + after
        del servers[name]
        return tomlkit.dumps(document)

    return Piece("MCP server", _file(folder), add, remove, table("gitmem").strip())


def trusts_start_hook(folder: Path, group: int, index: int) -> bool:
    trusted = section(_parse(_file(folder).read()), "hooks", "state")
    return any(key.endswith(f"hooks.json:session_start:{group}:{index}") for key in trusted)


def _file(folder: Path) -> File:
    return File(folder / "config.toml")


def _parse(text: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text.removeprefix("\ufeff"))
    except TOMLKitError:
        raise GitmemError("it is not valid TOML, or lists its servers inline") from None
