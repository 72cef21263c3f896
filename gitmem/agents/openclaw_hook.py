"""Answer the events that hooks/openclaw/handler.js passes on."""

import shlex
from pathlib import Path

from gitmem.agents.answer import Answer, Event, settled_briefing, start_capture
from gitmem.files.marker import new_id
from gitmem.memory.memory import Memory
from gitmem.sources.asker import audience_for
from gitmem.sources.base import Source
from gitmem.sources.intake import configured
from gitmem.sources.openclaw_audience import agent_of, channel_of

_MAX_BRIEFING_BYTES = 19_000  # OpenClaw cuts the middle out of a file above 20,000 characters
_ITS_OWN = ("MEMORY.md", "memory.md")  # it either loads these, or withholds them for a reason


def answer(memory: Memory, event: Event) -> Answer:
    """The handler keeps each briefing, and is told to go on using it while its stamp holds."""
    key = str(event.get("sessionKey", ""))
    agent = agent_of(key)
    stores = [
        s for s in configured(memory) if s.kind == "openclaw" and s.path == event.get("state")
    ]
    if event.get("hook_event_name") != "agent:bootstrap":
        if not any(store.agent.lower() in ("", agent) for store in stores):
            return Answer()
        start_capture(memory)
        return Answer(details={})
    if not any(briefed_agent(memory, store) == agent for store in stores):
        return Answer()
    audience = audience_for(memory, channel_of(key))
    is_workspace = Path(event["workspace"]).resolve() == memory.root
    loaded = event["loaded"] if is_workspace else []
    omit = tuple(sorted({*_ITS_OWN, *loaded})) if is_workspace else ()
    taken_back = [len(memory.ledger.of_type(kind)) for kind in ("forgotten", "undone", "restored")]
    stamp = new_id(repr([memory.now().date(), event.get("sessionId"), audience, omit, taken_back]))
    if stamp == event.get("stamp"):
        return Answer({"stamp": stamp})
    text = settled_briefing(memory, audience, _MAX_BRIEFING_BYTES, omit)
    text += f"In this conversation, run gitmem with --channel {shlex.quote(audience.channel)}\n"
    details = {}
    if key == f"agent:{agent}:main" and loaded:  # a lightweight run loads no file at all
        withheld = "MEMORY.md" not in loaded and (memory.root / "MEMORY.md").is_file()
        details = {"main_chat": key, "withheld": withheld}
    return Answer({"stamp": stamp, "text": text}, details)


def briefed_agent(memory: Memory, source: Source) -> str:
    """A source that reads every agent still briefs only one: the others were never named."""
    if source.agent:
        return source.agent.lower()
    from gitmem.sources.discover import openclaw_workspace
    from gitmem.sources.openclaw_config import agents, load_config

    env = memory.settings.env
    roster = list(agents(load_config(source.path, env)))
    for name in roster:
        if openclaw_workspace(source._replace(agent=name), env).resolve() == memory.root:
            return name
    return roster[0]
