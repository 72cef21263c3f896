"""This machine's run history: JSON Lines, one file a month."""

import json
from contextlib import suppress
from datetime import timedelta
from functools import lru_cache
from typing import Any

from gitmem.memory.memory import Memory

Run = dict[str, Any]


def record(memory: Memory, command: str, errors: list[str], **details: object) -> None:
    now = memory.now()
    run = {"time": now.isoformat(timespec="seconds"), "command": command, **details}
    run["errors"] = [memory.redact(error) for error in errors]
    path = memory.state / "runs" / f"{now:%Y-%m}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(json.dumps(run).encode() + b"\n")


def recent(memory: Memory) -> list[Run]:
    """The runs of the last two months that had any, oldest first."""
    latest = str(memory.now().date() + timedelta(days=2))  # after that, the clock was ahead
    months = (path for path in (memory.state / "runs").glob("*.jsonl") if path.stem < latest)
    runs = [run for path in sorted(months)[-2:] for run in _parse(path.read_bytes())]
    return [run for run in runs if run["time"] < latest]


@lru_cache(maxsize=2)
def _parse(month: bytes) -> list[Run]:
    runs = []
    for line in month.splitlines():
        with suppress(ValueError):  # cut short by a full disk
            runs.append(json.loads(line))
    return runs


def last(memory: Memory, *commands: str) -> Run | None:
    return next((run for run in reversed(recent(memory)) if run["command"] in commands), None)


def tokens_spent(memory: Memory, days: int = 1, unattended_only: bool = False) -> int:
    first = str(memory.now().date() - timedelta(days=days - 1))
    return sum(
        run.get("tokens", 0)
        for run in recent(memory)
        if run["time"] >= first and not (unattended_only and run["command"] == "backfill")
    )
