"""Who can reach an OpenClaw session. Whatever cannot be shown to be private is shared."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from gitmem.files.message import Message
from gitmem.sources.openclaw_config import (
    Config,
    ConfigUnreadable,
    config_path,
    listed,
    load_config,
    section,
)

ANYONE = "*"
NOT_CHANNELS = ("defaults", "modelByChannel")


def channel_of(key: str) -> str:
    """A session key, with each run of a cron job folded into its job."""
    return key.partition(":run:")[0] if is_cron(key) else key


def is_cron(key: str) -> bool:
    parts = key.split(":")
    return parts[0] == "agent" and parts[2:3] == ["cron"]


def agent_of(key: str) -> str:
    return key.split(":")[1] if key.startswith("agent:") else ""


def placed(messages: list[Message], key: str, private: bool) -> list[Message]:
    return [replace(message, channel=channel_of(key), shared=not private) for message in messages]


class Audience:
    """Reads the config when first asked."""

    def __init__(self, state: str, env: Mapping[str, str]) -> None:
        self._state = state
        self._env = env
        self._alone: dict[str, bool] = {}

    def is_private(self, key: str) -> bool:
        agent = agent_of(key)
        if key != f"agent:{agent}:main":
            return is_cron(key)
        if agent not in self._alone:
            self._alone[agent] = self._has_one_sender(agent)
        return self._alone[agent]

    def recognise(self, agent: str, state: Mapping[str, Any]) -> str:
        """The key that a session's own prompts give away, if any.

        Only a private main chat is recognised: a wrong guess must never show words to others.
        """
        routes = set(state.get("routes", ()))
        if not routes:
            return f"agent:{agent}:cron:{state['cron']}" if "cron" in state else ""
        main = f"agent:{agent}:main"
        if not self.is_private(main):
            return ""
        own = {"owner", "direct"} if self._scopes(agent, "dmScope") == {"main"} else {"owner"}
        return main if routes <= own else ""

    @cached_property
    def _config(self) -> Config | None:
        try:
            if config_path(self._state, self._env).exists():
                return load_config(self._state, self._env)
        except ConfigUnreadable:
            pass  # reading the source reports it
        return None

    def _has_one_sender(self, agent: str) -> bool:
        if (
            self._config is None
            or "main" in self._scopes(agent, "groupScope")
            or section(self._config, "session").get("scope") == "global"
            or section(self._config, "gateway", "auth").get("mode") == "trusted-proxy"
        ):
            return False
        if "main" not in self._scopes(agent, "dmScope"):
            return True  # direct messages have sessions of their own
        people = {
            self._person(channel, sender)
            for channel, sender in (*_allowed(self._config), *_paired(Path(self._state)))
            if not self._goes_elsewhere(channel, agent)
        }
        return len(people) <= 1 and ANYONE not in people

    def _bindings(self) -> list[Config]:
        return [section(binding) for binding in listed(section(self._config).get("bindings"))]

    def _scopes(self, agent: str, name: str) -> set[str]:
        default = "main" if name == "dmScope" else "per-group"
        own = [section(bound, "session") for bound in self._bindings() if _agent(bound) == agent]
        general = section(self._config, "session").get(name) or default
        return {str(general), *(str(scope[name]) for scope in own if name in scope)}

    def _goes_elsewhere(self, channel: str, agent: str) -> bool:
        """Whether every message of a whole channel is bound to other agents."""
        bindings = [b for b in self._bindings() if section(b, "match").get("channel") == channel]
        whole = [{"channel": channel, "accountId": ANYONE}]
        if not section(self._config, "channels", channel, "accounts"):
            whole.append({"channel": channel})
        return all(_agent(bound) != agent for bound in bindings) and any(
            bound["match"] in whole for bound in bindings
        )

    def _person(self, channel: str, sender: str) -> str:
        if ANYONE in sender or "${" in sender or sender.startswith("accessGroup:"):
            return ANYONE
        address = f"{channel}:{sender.lower().removeprefix(f'{channel}:').removeprefix('tg:')}"
        for name, addresses in section(self._config, "session", "identityLinks").items():
            if address in (str(linked).lower() for linked in listed(addresses)):
                return name
        return address


def _agent(binding: Config) -> str:
    return str(binding.get("agentId")).lower()


def _allowed(config: Config) -> Iterator[tuple[str, str]]:
    """Each channel and sender that the config lets write a direct message."""
    for channel in section(config, "channels").keys() - NOT_CHANNELS:
        common = section(config, "channels", channel)
        accounts = [common | section(account) for account in section(common, "accounts").values()]
        for account in (common, *accounts):
            direct = section(account, "dm")
            policy = account.get("dmPolicy") or direct.get("policy") or "pairing"
            if False in (account.get("enabled"), direct.get("enabled")) or policy == "disabled":
                continue
            if policy not in ("pairing", "allowlist"):
                yield channel, ANYONE
            for sender in listed(account.get("allowFrom")) + listed(direct.get("allowFrom")):
                yield channel, str(sender)


def _paired(state: Path) -> Iterator[tuple[str, str]]:
    """Senders approved by pairing code, who never appear in the config."""
    for path in state.glob("credentials/*-allowFrom.json"):
        try:
            senders = section(json.loads(path.read_bytes())).get("allowFrom", ANYONE)
        except (OSError, ValueError):
            senders = ANYONE
        yield from ((path.name.partition("-")[0], str(sender)) for sender in listed(senders))
    if (database := state / "state" / "openclaw.sqlite").exists():
        yield from _paired_in(str(database))


def _paired_in(path: str) -> list[tuple[str, str]]:
    import sqlite3

    from gitmem.sources.sqlite import columns, read_database

    def read(database: sqlite3.Connection) -> list[tuple[str, str]]:
        if not columns(database, "channel_pairing_allow_entries"):
            return []
        query = "SELECT channel_key, entry FROM channel_pairing_allow_entries"
        return database.execute(query).fetchall()

    try:
        return read_database(path, read)
    except sqlite3.Error:
        return [("", ANYONE)]
