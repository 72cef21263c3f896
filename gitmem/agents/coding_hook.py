"""Answer the events of Claude Code and Codex."""

import os

from gitmem.agents.answer import Answer, Event, settled_briefing, start_capture
from gitmem.memory.memory import Memory
from gitmem.sources.asker import audience_for

_MAX_BRIEFING_BYTES = 10_000  # above this, both cut it without a word


def answer(memory: Memory, agent: str, event: Event) -> Answer:
    name = event.get("hook_event_name")
    if name in ("PreCompact", "SessionEnd"):
        start_capture(memory)
        return Answer(details={})
    # A resumed or forked conversation still holds its briefing.
    if name != "SessionStart" or event.get("source") in ("resume", "fork"):
        return Answer()
    # Claude Code's `cwd` follows the agent's `cd`, but a conversation belongs where it began.
    launched_in = os.environ.get("CLAUDE_PROJECT_DIR") if agent == "claude-code" else None
    audience = audience_for(memory, project=str(launched_in or event.get("cwd") or os.getcwd()))
    text = settled_briefing(memory, audience, _MAX_BRIEFING_BYTES)
    output = {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}
    return Answer(output, details={})
