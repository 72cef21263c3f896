"""The summariser that needs no model: it picks the sentences that matter, word for word."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from gitmem import tokens
from gitmem.capture import requests, salience
from gitmem.capture.sentences import ENDINGS, clip, sentences
from gitmem.capture.summary import Background, Promise, Summary
from gitmem.files.message import Message

SHARE = 0.14
FLOOR_TOKENS = 90
MOST_TOKENS = 500

_LONGEST_SENTENCE = 320
_LONGEST_STATUS_PART = 160
_MOST_ITEMS = 10
# A person who writes more sentences than this at once has pasted the middle.
_TYPED_HEAD, _TYPED_TAIL = 20, 5

_NARRATION = re.compile(
    r"(?:(?:ok|okay|now|first|next|then|good|great|perfect|alright)\W+)*"
    r"(?:let me|let['’]s|(?:i['’]ll|i will|i['’]m going to|i need to) (?:now |first |also )?"
    r"(?:start|begin|look|check|read|search|run|take|open|inspect|examine|explore|find|see|help)"
    r"|(?:i['’]m )?(?:looking|checking|reading|searching|running|inspecting)\b"
    r"|now i|here['’]s (?:what|a summary|the)|you['’]re (?:absolutely )?right|i see\b.{0,14}$"
    r"|is there anything else|(?:good|great) (?:question|catch|point|idea))",
    re.IGNORECASE,
)
_ANSWER = re.compile(
    r"(?:yes|yeah|yep|no|nope|ok|okay|sure|go ahead|do it|please do|continue|go on)\b.{0,15}$",
    re.IGNORECASE,
)


@dataclass(slots=True)
class _Sentence:
    text: str
    words: set[str]
    turn: int = 0
    weight: float = 1.0


def summarise(messages: Sequence[Message], background: Background) -> Summary:
    """Summarise one window of one channel. Due dates count from each message's own time zone."""
    turns = [list(_candidates(message, turn)) for turn, message in enumerate(messages)]
    exchange = _latest_exchange(messages, turns)
    decisions, promises, stated = _stated(messages)
    _weigh(messages, turns, exchange, stated)
    candidates = [sentence for turn in turns for sentence in turn]
    picked = _pick(candidates, messages, background.earlier_entries)
    return Summary(
        text=_lines(picked, messages) if candidates else _without_prose(messages),
        in_progress=[_status(exchange)] if exchange else None,
        decisions=decisions,
        promises=promises,
    )


def key_sentences(texts: Sequence[str], max_tokens: int) -> list[str]:
    """The sentences that say most, in order, within `max_tokens` when joined by line breaks."""
    found = [_sentence(text) for whole in texts for text in sentences(whole)]
    picked: list[int] = []
    for index in _best_first(found, names=set()):
        if max_tokens < 4:
            break
        sentence = found[index]
        cost = tokens.count(sentence.text) + 1
        if cost <= max_tokens and not any(sentence.words <= found[at].words for at in picked):
            picked.append(index)
            max_tokens -= cost
    return [found[index].text for index in sorted(picked)]


def _sentence(text: str, turn: int = 0) -> _Sentence:
    text = clip(text, _LONGEST_SENTENCE)
    return _Sentence(text, salience.words(text), turn)


def _candidates(message: Message, turn: int) -> Iterator[_Sentence]:
    found = sentences(message.text)
    if message.role == "assistant":
        found = [text for text in found if not _NARRATION.match(text)]
    else:
        del found[_TYPED_HEAD:-_TYPED_TAIL]
    return (_sentence(text, turn) for text in found)


def _latest_exchange(messages: Sequence[Message], turns: list[list[_Sentence]]) -> list[_Sentence]:
    """The last request, then its outcome if there is one yet."""
    if not any(m.role == "assistant" or not m.speaker for m in messages):
        return []  # People talking among themselves ask nothing of the agent.
    outcome: list[_Sentence] = []
    for message, turn in zip(reversed(messages), reversed(turns), strict=True):
        if message.role == "assistant":
            outcome = outcome or _gist(turn) or turn[:1]
        elif request := _gist([s for s in turn if not _ANSWER.match(s.text)]):
            return request + outcome
    return []


def _gist(turn: list[_Sentence]) -> list[_Sentence]:
    """People and agents both lead with the point, once the greetings are over."""
    telling = [sentence for sentence in turn[:6] if salience.content(sentence.words)]
    return ([s for s in telling if len(s.words) > 3 and s.text[-1] != ":"] or telling)[:1]


def _status(exchange: list[_Sentence]) -> str:
    request, *outcome = (clip(sentence.text, _LONGEST_STATUS_PART) for sentence in exchange)
    return f"{request} → {outcome[0] if outcome else 'no outcome yet'}"


def _stated(messages: Sequence[Message]) -> tuple[list[str], list[Promise], set[str]]:
    """People's decisions, their requests to be reminded, and the sentences that say both."""
    decisions: dict[str, None] = {}
    promises: dict[Promise, str] = {}
    for message in messages:
        if message.role == "user":
            for text in requests.own_sentences(message.text):
                if promise := requests.promise(text, message.time.date()):
                    promises[promise] = text
                elif requests.is_decision(text):
                    decisions[clip(text, _LONGEST_SENTENCE)] = None
    return list(decisions)[-_MOST_ITEMS:], list(promises), {*decisions, *promises.values()}


def _weigh(
    messages: Sequence[Message],
    turns: list[list[_Sentence]],
    exchange: list[_Sentence],
    stated: set[str],
) -> None:
    """With an agent, what counts is each request and the reply that ends the work on it."""
    with_agent = any(message.role == "assistant" for message in messages)
    next_roles = [*(message.role for message in messages[1:]), "user"]
    for message, turn, next_role in zip(messages, turns, next_roles, strict=False):
        is_aside = message.role == next_role == "assistant"
        for sentence in turn:
            if sentence.text in stated:
                sentence.weight = 20
            elif sentence.text[-1] == ":" or is_aside:
                sentence.weight = 0.5
            elif with_agent and message.role == "user":
                sentence.weight = 2
        if with_agent and not is_aside:
            for sentence in _gist(turn):
                sentence.weight *= 2.5
    for sentence in exchange:
        sentence.weight = 100
    if with_agent and turns[-1] and turns[-1][-1].text[-1] in "?？؟":
        turns[-1][-1].weight *= 10  # Still open.


def _best_first(found: list[_Sentence], names: set[str]) -> list[int]:
    scores = salience.scores([s.text for s in found], [s.words for s in found], names)
    scores = [score * sentence.weight for score, sentence in zip(scores, found, strict=True)]
    order = sorted(range(len(found)), key=scores.__getitem__, reverse=True)
    return [index for index in order if scores[index]]


def _pick(
    found: list[_Sentence], messages: Sequence[Message], earlier: list[str]
) -> list[_Sentence]:
    names = salience.words(" ".join({message.who for message in messages}))
    room = min(
        max(SHARE * salience.size("".join(s.text for s in found)), FLOOR_TOKENS), MOST_TOKENS
    )
    picked: dict[int, _Sentence] = {}
    turns: set[int] = set()
    for index in _best_first(found, names):
        sentence = found[index]
        message = messages[sentence.turn]
        label = 0 if sentence.turn in turns else salience.size(message.who) + 2
        cost = salience.size(sentence.text) + label
        if cost > room and picked and sentence.weight < 20:
            if room < 8:
                break
            continue
        if _is_repeat(sentence, message, earlier) or any(
            sentence.words <= other.words for other in picked.values()
        ):
            continue
        picked[index] = sentence
        turns.add(sentence.turn)
        room -= cost
        if room < FLOOR_TOKENS - MOST_TOKENS:
            break
    for index in list(picked):
        if found[index].text[-1] == "?" and index + 1 < len(found):
            if _ANSWER.match(found[index + 1].text):
                picked[index + 1] = found[index + 1]
    return [picked[index] for index in sorted(picked)]


def _is_repeat(sentence: _Sentence, message: Message, earlier: list[str]) -> bool:
    return any(_closed(sentence.text) in _said_in(entry) for entry in earlier)


@lru_cache(maxsize=256)
def _said_in(entry: str) -> frozenset[str]:
    return frozenset(map(_closed, sentences(re.sub(r"(?m)^- [^:\n]{1,60}: ", "", entry))))


def _closed(text: str) -> str:
    return text if text.rstrip("\"'”’)」』）")[-1:] in ENDINGS + ":：]" else f"{text}."


def _lines(picked: list[_Sentence], messages: Sequence[Message]) -> str:
    return "\n".join(
        f"- {' '.join(who.split())}: {' '.join(_closed(sentence.text) for sentence in said)}"
        for who, said in groupby(picked, key=lambda sentence: messages[sentence.turn].who)
    )


def _without_prose(messages: Sequence[Message]) -> str:
    return ""
