"""active_context.md and a channel's context, in adaptive-memory's form."""

import re
from datetime import datetime
from functools import lru_cache

from gitmem.files import markdown, marker, when
from gitmem.files.markdown import Block

IN_PROGRESS, BLOCKED, COMPLETED = "In Progress", "Blocked / Waiting", "Recently Completed"
TOPICS, DECISIONS, UNRESOLVED = "Current Topics", "Recent Decisions", "Unresolved"

EMPTY_ACTIVE = f"# Active Context\n\n## {IN_PROGRESS}\n\n## {BLOCKED}\n\n## {COMPLETED}\n"
FOOTER = re.compile(r"(?m)^\*Last updated: [^*\n]*\*")


def empty_for_channel(channel: str) -> str:
    sections = f"## {TOPICS}\n\n## {DECISIONS}\n\n## {UNRESOLVED}\n"
    return f"# {marker.escape(channel)}\n\n{sections}\n---\n*Last updated: never*\n"


def stamped(text: str, time: datetime) -> str:
    return FOOTER.sub(f"*Last updated: {time:%Y-%m-%d %H:%M}*", text, count=1)


@lru_cache(maxsize=16)  # a capture asks several times in each window
def bullets(text: str) -> tuple[Block, ...]:
    return tuple(block for block in markdown.blocks(text) if block.is_bullet)


def written_at(block: Block) -> datetime | None:
    """None for a line that gitmem did not write."""
    return when.stored(block.fields.get("at", ""))
