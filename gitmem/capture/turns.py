"""Read a conversation as turns of scored sentences, and find what was asked and what came of it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from gitmem.capture import salience
from gitmem.capture.sentences import clip, sentences
from gitmem.files.message import Message
from gitmem.files.prose import QUESTION_MARKS

LONGEST_SENTENCE = 320
# A person who sends more sentences than this at once has pasted the middle.
_TYPED_HEAD, _TYPED_TAIL = 20, 5
_MOST_ALIKE = 5
_NUMBER = re.compile(r"\d+")

NARRATION = re.compile(
    r"(?:(?:ok|okay|now|first|next|then|good|great|perfect|alright)\W+)*"
    r"(?:let me|let['’]s|(?:i['’]ll|i will|i['’]m going to|i need to) (?:now |first |also )?"
    r"(?:start by|begin|look|check|read|search|run|take a|open|inspect|examine|explore|see|help)\b"
    r"(?!.*\b(?:tomorrow|tonight|next week|on \w+day))"
    r"|(?:i['’]m )?(?:looking|checking|reading|searching|running|inspecting)\b"
    r"(?:[^,]*(?::|\.\.|…)| (?:at |for )?the \S+(?: now| first)?)$"
    r"|now i['’]ll|here['’]s (?:what|a summary|the).*:$|you['’]re (?:absolutely )?right\W*$"
    r"|(?:i see|found it)\W*$|is there anything else|(?:good|great) (?:question|catch|point)\W*$"
    r"|(?:from|according to) (?:my|the) (?:briefing|memory|notes))",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    r"(?:(?:(?:Hey|Hi|Hello|Thanks|Wow)(?:,? [A-Z][a-z]+)?|Oh|Well|So|Yeah|Yep|Haha|Ok|OK|Okay"
    r"|By the way|Anyway|Guess what)(?:,| [-–—]) )+(?!and |but )(?=\S+ \S+ \S)"
)
_SHORT_ANSWER = re.compile(
    r"(?:yes|yeah|yep|no|nope|ok|okay|sure|go ahead|do it|please do|continue|go on)\b"
    r"(?:\W+(?:please|thanks|do|it|that|go|ahead|don['’]t))*\W*$",
    re.IGNORECASE,
)
_ASKS_FOR_THE_BRIEFING = re.compile(
    r"\W*(?:bootstrap|catch (?:me )?up|where (?:were we|did we (?:leave off|stop))"
    r"|what were we (?:doing|working on))\W*$",
    re.IGNORECASE,
)


@dataclass(slots=True, eq=False)
class Sentence:
    text: str
    score: float
    who: str = ""
    by_agent: bool = False
    is_stated: bool = False  # An explicit decision, or a request to be reminded.
    answer: "Sentence | None" = None
    request: "Sentence | None" = None  # What a coding agent was working on when it said this.

    @property
    def is_question(self) -> bool:
        return self.text[-1] in QUESTION_MARKS


Turn = list[Sentence]


def scored(text: str, who: str = "", by_agent: bool = False, speakers: str = "") -> Sentence:
    if lead_in := _LEAD_IN.match(text):
        text = text[lead_in.end() :]
    text = clip(text, LONGEST_SENTENCE)
    return Sentence(text, salience.score(text, speakers), who, by_agent)


def read_turns(messages: Sequence[Message]) -> list[Turn]:
    speakers = " ".join(sorted({message.speaker for message in messages})).lower()
    turns = [turn for message in messages if (turn := _turn(message, speakers))]
    _link_answers(turns)
    if is_with_agent(messages):
        _mute_retellings(turns)
        _favour_requests_and_outcomes(turns)
    if any(message.project for message in messages):
        _link_requests(turns)
    return turns


def is_with_agent(messages: Sequence[Message]) -> bool:
    """As opposed to named people who talk among themselves."""
    return any(message.role == "assistant" or not message.speaker for message in messages)


def latest_exchange(turns: list[Turn]) -> list[Sentence]:
    """The last request, then its outcome if there is one yet, then what the agent asked back."""
    outcome: list[Sentence] = []
    for turn in reversed(turns):
        if turn[0].by_agent:
            outcome = outcome or _gist(turn) + _left_open(turn, turns)
            continue
        if request := _gist(turn):
            return request + outcome
        if not _SHORT_ANSWER.match(turn[0].text):
            outcome = []  # That was only the reply to a thank-you.
    return []


def _turn(message: Message, speakers: str) -> Turn:
    found = sentences(message.text)
    who, by_agent = message.who, message.role == "assistant"
    if by_agent:
        found = [text for text in found if not NARRATION.match(text)]
    else:
        del found[_TYPED_HEAD:-_TYPED_TAIL]
    if len(found) > _MOST_ALIKE:
        found = _without_listings(found)
    return [scored(text, who, by_agent, speakers) for text in found]


def _without_listings(found: list[str]) -> list[str]:
    """Many sentences that differ only in their numbers are data. The first stands for all."""
    alike = defaultdict(list)
    for text in found:
        alike[_NUMBER.sub("", text)].append(text)
    listings = [group for group in alike.values() if len(group) > _MOST_ALIKE]
    rows = {text for group in listings for text in group if text != group[0]}
    return [text for text in found if text not in rows]


def _gist(turn: Turn) -> list[Sentence]:
    """People and agents both lead with the point, once the greetings are over."""
    telling = [s for s in turn[:6] if s.score and not _SHORT_ANSWER.match(s.text)]
    whole = (s for s in telling if salience.size(s.text) > 4 and s.text[-1] != ":")
    return list(islice(whole, 1)) or telling[:1]


def _left_open(turn: Turn, turns: list[Turn]) -> list[Sentence]:
    last = turn[-1]
    is_open = turn is turns[-1] and last.score and last.is_question
    return [last] if is_open and last not in _gist(turn) else []


def _link_answers(turns: list[Turn]) -> None:
    for turn, reply in pairwise(turns):
        question = turn[-1]
        if not question.is_question:
            continue
        if _SHORT_ANSWER.match(reply[0].text):
            # A bare yes or no settles something, but means nothing without its question.
            question.answer, reply[0].score = reply[0], 0
            if question.by_agent:
                question.score *= 6
        for sentence in reply[:2]:
            sentence.score *= 1.4


def _link_requests(turns: list[Turn]) -> None:
    """An outcome that is picked without its request reads as the answer to the one before."""
    request = None
    for turn in turns:
        if turn[0].by_agent:
            for sentence in turn:
                sentence.request = request
        elif gist := _gist(turn):
            request = gist[0]


def _mute_retellings(turns: list[Turn]) -> None:
    for request, reply in pairwise(turns):
        asks = len(request) == 1 and _ASKS_FOR_THE_BRIEFING.match(request[0].text)
        if asks and reply[0].by_agent:
            for sentence in request + reply:
                sentence.score = 0


def _favour_requests_and_outcomes(turns: list[Turn]) -> None:
    for turn, following in pairwise([*turns, []]):
        by_agent = turn[0].by_agent
        if by_agent and following and following[0].by_agent:  # said in passing, while at work
            _weigh(turn, 0.4)
            continue
        _weigh(turn, 1 if by_agent else 1.5)
        for sentence in _gist(turn):
            sentence.score *= 7 if sentence.is_question else 3
    if turns and turns[-1][-1].is_question:
        turns[-1][-1].score *= 10  # Still open.


def _weigh(turn: Turn, weight: float) -> None:
    for sentence in turn:
        sentence.score *= weight / 3 if sentence.text[-1] == ":" else weight
