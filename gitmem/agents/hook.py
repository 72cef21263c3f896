"""Answer an agent's event. Nothing here may fail or hold up the agent."""

import json
import os
import subprocess
from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from typing import TYPE_CHECKING, Any, NamedTuple

from gitmem.errors import GitmemError
from gitmem.memory import runs
from gitmem.memory.memory import Memory

if TYPE_CHECKING:
    from gitmem.memory.audience import Audience

Event = dict[str, Any]

PATIENCE_SECONDS = 8  # the agents end the hook after 10
_MAX_EVENT_BYTES = 2**20
_MAX_BRIEFING_BYTES = 10_000  # above this, Claude Code and Codex cut it without a word
_SETTING_VARIABLES = ("GITMEM_", "CAPTAINS_LOG_", "OPENAI_")


class Answer(NamedTuple):
    output: dict[str, Any] | None = None
    details: dict[str, Any] | None = None  # for the run history; None if nothing was done


def is_inside_openclaw() -> bool:
    """OpenClaw can run Claude Code as its model, with the user's hooks, for any group chat."""
    return "OPENCLAW_CLI" in os.environ


def respond(agent: str, open_memory: Callable[[], Memory]) -> str:
    """One JSON object or nothing. The caller then ends the process, and any work left with it."""
    if os.environ.get("GITMEM_SUMMARISER") or (agent != "openclaw" and is_inside_openclaw()):
        return ""
    events: list[Event] = []
    answers: list[Answer] = []
    errors: list[str] = []

    def work() -> None:
        try:
            if event := _read_event():
                events.append(event)
                answers.append(_answer(open_memory(), agent, event))
        except Exception as error:  # whatever it is, it belongs in `status` and not in the agent
            errors.append(str(error) if isinstance(error, GitmemError) else repr(error))

    worker = Thread(target=work, daemon=True)
    worker.start()
    worker.join(PATIENCE_SECONDS)
    answer = answers[0] if answers else Answer()
    with suppress(GitmemError, OSError):  # no memory, or one that cannot be written
        if events and worker.is_alive():
            errors.append(f"no briefing within {PATIENCE_SECONDS} seconds. Run: gitmem capture")
            start_capture(open_memory())  # a backlog is the usual cause
        if events and (errors or answer.details is not None):
            details = {"event": str(events[0].get("hook_event_name")), **(answer.details or {})}
            runs.record(open_memory(), f"hook {agent}".strip(), errors, **details)
    return json.dumps(answer.output) + "\n" if answer.output else ""


def _read_event() -> Event | None:
    data = b""
    while len(data) <= _MAX_EVENT_BYTES and (more := os.read(0, _MAX_EVENT_BYTES)):
        data += more
    with suppress(ValueError, RecursionError):
        return event if isinstance(event := json.loads(data), dict) else None
    return None


def _answer(memory: Memory, agent: str, event: Event) -> Answer:
    if path := memory.settings.local.get("variables", {}).get("PATH"):  # a service's may lack git
        os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), path])
    if agent == "openclaw":
        from gitmem.agents.openclaw_hook import answer

        return answer(memory, event)
    name = event.get("hook_event_name")
    if name in ("PreCompact", "SessionEnd"):
        start_capture(memory)
        return Answer(details={})
    # A resumed or forked conversation still holds its briefing.
    if name != "SessionStart" or event.get("source") in ("resume", "fork"):
        return Answer()
    from gitmem.sources.asker import audience_for

    # Claude Code's `cwd` follows the agent's `cd`, but a conversation belongs where it began.
    launched_in = os.environ.get("CLAUDE_PROJECT_DIR") if agent == "claude-code" else None
    audience = audience_for(memory, project=str(launched_in or event.get("cwd") or os.getcwd()))
    text = settled_briefing(memory, audience, _MAX_BRIEFING_BYTES)
    output = {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}
    return Answer(output, {})


def settled_briefing(
    memory: Memory, audience: "Audience", max_bytes: int, omit: tuple[str, ...] = ()
) -> str:
    """A reset starts a capture and a briefing together. Words that the capture moves from the
    agent's store to the notes while the briefing is being read could be missed in both."""
    from gitmem.memory.journal import Journal
    from gitmem.memory.read import View
    from gitmem.recall.briefing import Wishes, build

    wishes = Wishes(memory.settings.number("budget"), max_bytes=max_bytes, omit=omit)
    for _ in range(4):
        head = memory.git.resolve("HEAD")
        was_settled = not Journal.load(memory).files
        text = build(View(memory, audience), wishes)
        if was_settled and memory.git.resolve("HEAD") == head:
            break
    return text


def start_capture(memory: Memory) -> None:
    """It outlives the hook, and runs with the stored settings rather than some project's."""
    from gitmem.agents.pieces import command

    env = {name: value for name, value in os.environ.items() if name != "CLAUDECODE"}
    if stored := memory.settings.local.get("variables"):
        env = {name: env[name] for name in env if not name.startswith(_SETTING_VARIABLES)} | stored
    subprocess.Popen(
        command(memory, "capture", "--quiet"),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=memory.root,
        env=env,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
