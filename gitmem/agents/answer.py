"""What a hook can do for an agent: brief it, or start a capture."""

import os
import subprocess
from typing import Any, NamedTuple

from gitmem.agents.record import Record
from gitmem.memory.audience import Audience
from gitmem.memory.journal import Journal
from gitmem.memory.memory import Memory
from gitmem.memory.read import View

Event = dict[str, Any]

_SETTING_VARIABLES = ("GITMEM_", "CAPTAINS_LOG_", "OPENAI_")
_TRIES = 4


class Answer(NamedTuple):
    output: dict[str, Any] | None = None
    details: dict[str, Any] | None = None  # for the run history; None if nothing was done


def settled_briefing(
    memory: Memory, audience: Audience, max_bytes: int, omit: tuple[str, ...] = ()
) -> str:
    """A reset starts a capture and a briefing together. Words that the capture moves from the
    agent's store to the notes while the briefing is being read could be missed in both."""
    from gitmem.recall.briefing import Wishes, build

    wishes = Wishes(memory.settings.number("budget"), max_bytes=max_bytes, omit=omit)
    for _ in range(_TRIES):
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
    if stored := Record.load(memory).variables:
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
