"""Summarise a topic, with the chosen model or without one."""

import json
from typing import NamedTuple

from gitmem import tokens
from gitmem.capture.builtin import key_sentences
from gitmem.capture.chosen_model import chosen_model
from gitmem.capture.model import Model, load_prompt
from gitmem.capture.model_reply import (
    BadReply,
    ModelUnavailable,
    PromptTooLong,
    object_schema,
    text_schema,
)
from gitmem.capture.summary import BUILT_IN
from gitmem.errors import GitmemError
from gitmem.files.text import cut_middle, one_line, plural
from gitmem.files.topic import Entry
from gitmem.files.topic_summary import GIVEN
from gitmem.memory import runs, topic_edits, topics
from gitmem.memory.audience import OWNER, Audience
from gitmem.memory.memory import Memory
from gitmem.memory.read import View

_SUMMARY_TOKENS = 150
_PROMPT_TOKENS = (12_000, 2_000)  # the second is for a model that finds the first too long
_ENTRY_CHARACTERS = 2_000
_LONGEST_SUMMARY = 4_000
_SCHEMA = object_schema(summary=text_schema(1_900))


class Summarised(NamedTuple):
    text: str
    copy: str  # the path of the dated copy


def summarise(memory: Memory, name: str, given: str = "", audience: Audience = OWNER) -> Summarised:
    """If the model fails, nothing is written."""
    found = topics.read(View(memory, audience), name)
    model = None if given else chosen_model(memory, unattended=False)
    if given:
        text, by = memory.redact(given), GIVEN
    elif not found.entries:
        raise GitmemError(f"{found.name} has no entries. Add one, or give a summary with --text.")
    elif model:
        text, by = _by_model(memory, model, found), model.name
    else:
        text, by = _built_in(found.entries), BUILT_IN
    copy = topic_edits.store_summary(memory, name, text, by, "" if given else by)
    return Summarised(text, copy)


def _built_in(entries: list[Entry]) -> str:
    """The span of time, the key sentences with their dates, and the latest entry."""
    first, latest = entries[0], entries[-1]
    days = " to ".join(dict.fromkeys(f"{entry.time:%Y-%m-%d}" for entry in (first, latest)))
    lines = [f"{plural(len(entries), 'entry', 'entries')}, {days}."]
    lines += [f"- {line}" for line in _key_lines(entries[:-1], _SUMMARY_TOKENS)]
    return "\n".join([*lines, f"- Latest, {latest.time:%Y-%m-%d}: {one_line(latest.text, 300)}"])


def _key_lines(entries: list[Entry], budget: int) -> list[str]:
    newest_first = [(entry, one_line(entry.text)) for entry in reversed(entries)]
    lines = []
    for sentence in map(one_line, key_sentences([entry.text for entry in entries], budget)):
        days = (f"{entry.time:%Y-%m-%d}: " for entry, text in newest_first if sentence in text)
        lines.append(next(days, "") + sentence)
    return lines


def _by_model(memory: Memory, model: Model, found: topics.Topic) -> str:
    system = load_prompt("topic_summary", memory.prompts)
    errors = []
    try:
        try:
            reply = model.ask(system, _request(found, _PROMPT_TOKENS[0]), _SCHEMA)
        except PromptTooLong:
            reply = model.ask(system, _request(found, _PROMPT_TOKENS[1]), _SCHEMA)
        summary = reply.get("summary")
        if not isinstance(summary, str) or not 0 < len(summary.strip()) <= _LONGEST_SUMMARY:
            raise BadReply(f"Model {model.name}: the reply holds no short summary.")
        return summary.strip()
    except (ModelUnavailable, BadReply) as error:
        errors.append(str(error))
        raise GitmemError(f"{error} Nothing was changed. Try again, or use --text.") from None
    finally:
        runs.record(memory, "topic summarize", errors, tokens=model.tokens_spent)


def _request(found: topics.Topic, budget: int) -> str:
    """The newest entries in full, and key sentences of those that do not fit."""
    earlier, recent, room = list(found.entries), [], budget * 3 // 4
    while earlier and room > 0:
        entry = earlier.pop()
        text = cut_middle(entry.text, _ENTRY_CHARACTERS)
        recent.append(f"{entry.time:%Y-%m-%d} [{entry.type or 'log'}] {text}")
        room -= tokens.count(recent[-1])
    request = {
        "topic": found.name,
        "earlier": _key_lines(earlier, budget // 6),
        "entries": recent[::-1],
    }
    return json.dumps(request, ensure_ascii=False, indent=0)
