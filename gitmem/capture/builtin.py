"""The summariser that needs no model: it picks the sentences that matter, word for word."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from gitmem import tokens
from gitmem.capture import requests
from gitmem.capture.salience import size
from gitmem.capture.sentences import clip, sentences
from gitmem.capture.summary import Background, Summary
from gitmem.capture.turns import (
    LONGEST_SENTENCE,
    NARRATION,
    Sentence,
    is_with_agent,
    latest_exchange,
    read_turns,
    scored,
)
from gitmem.files.message import Message
from gitmem.files.prose import ENDINGS

# In tokens as `size` estimates them, which is a little too high for prose.
SHARE = 0.15
FLOOR = 90
CEILING = 500

_LONGEST_STATUS_PART = 160
_ESSENTIAL = 1e9  # Above any score that words can earn.


def summarise(messages: Sequence[Message], background: Background) -> Summary:
    """Summarise one window of one channel. Due dates count from each message's own time zone."""
    turns = read_turns(messages)
    exchange = latest_exchange(turns) if is_with_agent(messages) else []
    decisions, promises = requests.stated(messages)
    found = [sentence for turn in turns for sentence in turn]
    stated = {scored(text).text for text in (*decisions, *promises)}
    for sentence in found:
        sentence.is_stated = sentence.text in stated and not sentence.by_agent
        if sentence in exchange:
            sentence.score += 2 * _ESSENTIAL
        elif sentence.is_stated:
            sentence.score += _ESSENTIAL
    return Summary(
        text=_lines(_pick(found, background.earlier_entries)) if found else _pasted(messages),
        in_progress=[_status(exchange)] if exchange else None,
        decisions=[clip(decision, LONGEST_SENTENCE) for decision in decisions],
        promises=list(dict.fromkeys(promises.values())),
    )


def key_sentences(texts: Sequence[str], max_tokens: int) -> list[str]:
    """The sentences that say most, in order, within `max_tokens` when joined by line breaks."""
    found = [scored(text) for whole in texts for text in sentences(whole)]
    picked: dict[str, Sentence] = {}
    for sentence in _best_first(found):
        if sentence.text in picked or size(sentence.text) > 2 * max_tokens:
            continue
        cost = tokens.count(f"{sentence.text}\n")
        if cost <= max_tokens:
            picked[sentence.text] = sentence
            max_tokens -= cost
    return [sentence.text for sentence in found if picked.get(sentence.text) is sentence]


def _best_first(found: list[Sentence]) -> list[Sentence]:
    """Among equals the later one wins, since it may correct the earlier."""
    return [s for s in sorted(found, key=attrgetter("score"))[::-1] if s.score]


def _pick(found: list[Sentence], earlier: list[str]) -> list[Sentence]:
    room = max(SHARE * size("".join([sentence.text for sentence in found])), FLOOR)
    if any(sentence.by_agent for sentence in found):
        room += FLOOR  # Work is denser than chat.
    used = 0.0
    picked: set[Sentence] = set()
    said: set[str] = set()
    for sentence in _best_first(found):
        limit = CEILING if sentence.score >= _ESSENTIAL or not picked else min(room, CEILING)
        if limit - used < 8:
            break
        together = [sentence, sentence.answer] if sentence.answer else [sentence]
        text = " ".join([part.who + part.text for part in together])
        cost = size(text) + len(together)
        request = [sentence.request] if sentence.request and sentence.request not in picked else []
        cost += sum(size(part.who + part.text) + 1 for part in request)
        is_new = text not in said and not picked.issuperset(together)
        if used + cost <= limit and is_new and not _is_old(together, earlier):
            picked.update(together, request)
            said.add(text)
            used += cost
    return [sentence for sentence in found if sentence in picked]


def _is_old(together: list[Sentence], earlier: list[str]) -> bool:
    """A decision is never old: the opposite may have been decided in between."""
    if together[0].is_stated:
        return False
    if together[0].score >= _ESSENTIAL:
        earlier = earlier[-1:]  # Where things stand is news if they stood elsewhere last time.
    lines = {_line(sentence.who, _closed(sentence.text)) for sentence in together}
    return any(lines <= _said_in(entry) for entry in earlier)


@lru_cache(maxsize=256)
def _said_in(entry: str) -> set[str]:
    """An entry with each sentence on a line of its own."""
    return {
        _line(who, _closed(sentence))
        for who, said in re.findall(r"(?m)^- (.{1,61}?): (.*)", entry)
        for sentence in sentences(said)
    }


def _closed(text: str) -> str:
    return text if text.rstrip("\"'”’)」』）")[-1:] in ENDINGS + ":：]" else f"{text}."


def _lines(picked: list[Sentence]) -> str:
    return "\n".join(
        _line(who, " ".join(_closed(sentence.text) for sentence in said))
        for who, said in groupby(picked, key=attrgetter("who"))
    )


def _line(who: str, said: str) -> str:
    return f"- {clip(' '.join(who.split()), 60)}: {said}"


def _status(exchange: list[Sentence]) -> str:
    request, *outcome = (clip(sentence.text, _LONGEST_STATUS_PART) for sentence in exchange)
    return f"{request} → {' '.join(outcome) or 'no outcome yet'}"


def _pasted(messages: Sequence[Message]) -> str:
    """With no prose at all, the first line of the code or log says what it was."""
    for message in messages:
        for line in message.text[:2000].splitlines():
            is_narration = message.role == "assistant" and NARRATION.match(line)
            if re.search(r"\w", line) and not line.startswith("```") and not is_narration:
                return _line(message.who, clip(" ".join(line.split()), 100))
    return ""
