"""Take an agent's event and have it answered. Nothing here may fail or hold up the agent."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from threading import Thread

from gitmem.agents import coding_hook
from gitmem.agents.answer import Answer, Event, start_capture
from gitmem.agents.record import Record
from gitmem.errors import GitmemError
from gitmem.memory import runs
from gitmem.memory.memory import Memory

_PATIENCE_SECONDS = 8  # the agents end the hook after 10
_MAX_EVENT_BYTES = 2**20


def is_inside_openclaw() -> bool:
    """OpenClaw can run Claude Code as its model, with the user's hooks, for any group chat."""
    return "OPENCLAW_CLI" in os.environ


def respond(agent: str, open_memory: Callable[[], Memory]) -> str:
    """One JSON object or nothing. The caller then ends the process, and any work left with it."""
    if os.environ.get("GITMEM_SUMMARISER") or (agent != "openclaw" and is_inside_openclaw()):
        return ""
    event: Event = {}
    answer = Answer()
    errors: list[str] = []

    def work() -> None:
        nonlocal event, answer
        try:
            if event := _read_event():
                answer = _answer(open_memory(), agent, event)
        except Exception as error:  # whatever it is, it belongs in `status` and not in the agent
            errors.append(str(error) if isinstance(error, GitmemError) else repr(error))

    worker = Thread(target=work, daemon=True)
    worker.start()
    worker.join(_PATIENCE_SECONDS)
    if not event:
        return ""
    with suppress(GitmemError, OSError):  # no memory, or one that cannot be written
        if worker.is_alive():
            errors.append(f"no briefing within {_PATIENCE_SECONDS} seconds. Run: gitmem capture")
            start_capture(open_memory())  # a backlog is the usual cause
        if errors or answer.details is not None:
            details = {"event": str(event.get("hook_event_name")), **(answer.details or {})}
            runs.record(open_memory(), f"hook {agent}".strip(), errors, **details)
    return json.dumps(answer.output) + "\n" if answer.output else ""


def _read_event() -> Event:
    """Empty for anything but a JSON object."""
    with suppress(ValueError, RecursionError), open(0, "rb", closefd=False) as stdin:
        if isinstance(event := json.loads(stdin.read(_MAX_EVENT_BYTES)), dict):
            return event
    return {}


def _answer(memory: Memory, agent: str, event: Event) -> Answer:
    if path := Record.load(memory).variables.get("PATH"):  # a service's own may lack git
        os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), path])
    if agent != "openclaw":
        return coding_hook.answer(memory, agent, event)
    from gitmem.agents import openclaw_hook

    return openclaw_hook.answer(memory, event)
