"""Separate what people said to OpenClaw from its envelopes, prompts and control tokens."""

import re
from typing import Any, NamedTuple

from gitmem.sources.content import without_blocks
from gitmem.sources.records import BadRecord, decode_any

WRAPPER = re.compile(
    r"""\s*+(?:
        (?P<system>System(?:\ \(untrusted\))?:\ \[[^\]\n]+\][^\n]*(?:\nSystem:[^\n]*)*)
      | (?P<clock>\[[A-Z][a-z]{2}\ \d{4}-\d\d-\d\d\ \d\d:\d\d[^\]\n]{0,20}\])
      | (?P<label>[^\n]{1,120}?)
        (?:\(untrusted\ metadata\):|\(untrusted,\ for\ context\):|⟦openclaw:ctx⟧:?)
        \n```json\n(?P<json>.*?)\n```
      | \[(?:Telegram|WhatsApp|Discord|Slack|Signal|iMessage|WebChat|Matrix|Teams|Google\ Chat)
        \ [^\]\n]{0,200}\d{4}-\d\d-\d\d[\ T]\d\d:\d\d[^\]\n]{0,20}\]
      | \[Queued\ messages\ while\ agent\ was\ busy\]
      | ---\nQueued\ \#\d+[^\n]*
    )""",
    re.VERBOSE | re.DOTALL,
)
QUEUED = re.compile(r"\n(?=---\nQueued #\d)")
MESSAGE_ID_LINE = re.compile(r"^\[message_id: [^\]\n]*\]$\n?", re.MULTILINE)
INTERNAL_START = "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>"
INTERNAL_END = "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"

SESSION_START = "A new session was started"
SUBAGENT_START = "[Subagent Context]"
CRON_PROMPT = re.compile(r"\[cron:([\w-]+) [^\n]*?\]")
RUNTIME_PROMPT = re.compile(
    r"""\[OpenClaw\ (?:heartbeat\ poll|cron\ wake|exec\ completion|session\ event|room\ event)\]\Z
      | Continue\ the\ OpenClaw\ runtime\ event\.\Z
      | /(?:new|reset)\Z
      | \[System\ Message\]
      | Read\ HEARTBEAT\.md\ if\ it\ exists
      | Pre-compaction\ memory\ flush\.
      | A\ new\ session\ was\ started\ via\ /new
      | A\ scheduled\ reminder\ has\ been\ triggered\.
    """,
    re.VERBOSE,
)
# People type these too, so they count only where nothing shows that a person wrote them.
LIKELY_RUNTIME = (
    "Read HEARTBEAT.md",
    "Pre-compaction memory flush",
    "A scheduled reminder has been triggered",
    SESSION_START,
)
REPLY_TAG = re.compile(r"\A(?:\s*\[\[\s*(?:reply_to[^\]\n]*|audio_as_voice\s*)\]\])+")
SILENCE = ("NO_REPLY", "HEARTBEAT_OK", "ANNOUNCE_SKIP", "REPLY_SKIP")


class Unwrapped(NamedTuple):
    text: str
    blocks: dict[str, Any]  # each labelled JSON fence; the first of a label is OpenClaw's own
    from_web_chat: bool


def unwrap(text: str, stored_clean: bool) -> Unwrapped:
    """Later releases add no `System:` lines, so there such a line was typed or pasted."""
    blocks: dict[str, Any] = {}
    clock = False
    parts = []
    text = MESSAGE_ID_LINE.sub("", without_blocks(text, INTERNAL_START, INTERNAL_END))
    for part in QUEUED.split(text) if "[Queued messages while" in text else [text]:
        start = 0
        while (wrapper := WRAPPER.match(part, start)) and not (stored_clean and wrapper["system"]):
            start = wrapper.end()
            clock = clock or bool(wrapper["clock"])
            if wrapper["label"]:
                blocks.setdefault(wrapper["label"].strip(" :"), _json(wrapper["json"]))
        parts.append(part[start:].strip())
    return Unwrapped("\n\n".join(filter(None, parts)), blocks, clock)


def is_runtime_prompt(text: str, has_sender: bool) -> bool:
    return bool(
        RUNTIME_PROMPT.match(text)
        or CRON_PROMPT.match(text)
        or text.startswith(SUBAGENT_START)
        or (not has_sender and text.startswith(LIKELY_RUNTIME))
    )


def reply_text(text: str) -> str:
    """Empty if the agent chose to say nothing."""
    text = REPLY_TAG.sub("", text).strip()
    silent = text.strip("*`. ") in SILENCE or text.startswith("✅ New session started")
    return "" if silent else text


def _json(text: str) -> Any:
    try:
        return decode_any(text.encode())
    except BadRecord:
        return None
