"""Score items as evidence for a query. docs/search.md says where the weights come from."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise

from gitmem.files.items import Item
from gitmem.recall import english
from gitmem.recall.candidates import TOLD_LATER, Candidates, Matches
from gitmem.recall.query import Query
from gitmem.store.index import POSITION_BITS, is_spoken
from gitmem.store.terms import tokens

# A term's worth to a message, as a share of its weight, by where the term stands.
_IN_ITS_QUESTION = 0.7  # the message asks about it, and so does not tell
_ASKED_JUST_BEFORE = 1.2
_SHORTLY_BEFORE, _SHORTLY_AFTER = 0.35, 0.25
_IN_THE_VICINITY = 0.25  # by the root of how often
_IN_THE_CONVERSATION = 0.3
_IN_THE_SAME_PAIR = 0.5  # beside the same word as in the query
_IN_A_NOTE = 1.7  # which has no surroundings to gain from
_BEFORE, _AFTER, _VICINITY = 4, 2, 8  # in messages

# Factors on a whole score.
_ALL_TERMS = 1.9
_NAMED_SPEAKER = 1.9
_NAMED_TIME, _SOON_AFTER = 6.0, 2.5
_SAYS_WHEN = 2.0
_ABOUT_THE_LISTENER = 0.85
_HAS_A_NAME = 1.15
_LONG_TERM = 1.2

_USUAL_CHARACTERS = 500  # beyond which an item has words by mere length
_SCANNED_CHARACTERS = 1_500


class Scored:
    def __init__(self, number: int, item: Item, terms: frozenset[Matches]) -> None:
        self.number, self.item = number, item
        self.terms = terms  # those that it has itself
        self.tokens = tokens(item.text[:_SCANNED_CHARACTERS])
        # What near-identical texts have in common: their words, without numbers.
        self.words = frozenset(filter(str.isalpha, self.tokens))
        self.score = 0.0


def rank(query: Query, found: Candidates) -> list[Scored]:
    """In no order."""
    scorer = _Scorer(query, found)
    scored = [
        Scored(number, item, frozenset(each for each in found.matches if number in each.numbers))
        for number, item in found.items.items()
    ]
    for each in scored:
        each.score = scorer.score(each)
    return [each for each in scored if each.score]


class _Scorer:
    def __init__(self, query: Query, found: Candidates) -> None:
        self._query, self._items = query, found.items
        speakers = {i.speaker for i in found.items.values() if i.speaker.lower() != i.heading}
        self._named = _named(speakers, query.words)
        names = {word for speaker in self._named for word in tokens(speaker)}
        self._names = {each for each in found.matches if each.term.spellings[0] in names}
        self._subjects = [each for each in found.matches if each not in self._names]
        self._pairs = {(one[:4], other[:4]) for one, other in pairwise(query.words)}

    def score(self, scored: Scored) -> float:
        item = scored.item
        score = self._said(scored) if is_spoken(scored.number) else self._written(scored)
        timeliness = self._timeliness(item)
        if timeliness == _NAMED_TIME and not self._query.is_keywords:
            score += 0.3  # what it asks about may be put in other words altogether
        if self._query.asks_when and english.says_when(scored.tokens):
            score *= _SAYS_WHEN
        if timeliness == 1 and any(each.term.is_date for each in scored.terms):
            timeliness = _SOON_AFTER
        return score * timeliness

    def _written(self, scored: Scored) -> float:
        own = [each for each in self._subjects if each in scored.terms]
        pairs = self._paired(scored)
        score = sum(m.weight * (_IN_A_NOTE + _IN_THE_SAME_PAIR * (m.start in pairs)) for m in own)
        score *= _brevity(scored.item) * self._coverage(len(own))
        if not self._names.isdisjoint(scored.terms):
            score = (score or 0.1) * _NAMED_SPEAKER
        return score * _LONG_TERM if scored.item.kind == "fact" else score

    def _said(self, scored: Scored) -> float:
        """A reply seldom repeats the words of what it answers, so its surroundings count too."""
        item, number = scored.item, scored.number
        shares = list(self._shares(scored))
        score = sum(
            matches.weight * (share + _surroundings(matches, number))
            for matches, share in zip(self._subjects, shares, strict=True)
        )
        if not any(shares) and (self._subjects or self._names.isdisjoint(scored.terms)):
            is_near = any(m.count(number - 5, number + 5) for m in self._subjects)
            if not is_near and self._timeliness(item) == 1:
                return 0
        covered = sum(bool(each.count(number - 2, number + 1)) for each in self._subjects)
        score = (score or 0.1) * self._coverage(covered)
        if item.speaker in self._named:
            score *= _NAMED_SPEAKER
        if english.is_about_the_listener(scored.tokens):
            score *= _ABOUT_THE_LISTENER
        if re.search(r"[a-z] [A-Z][a-z]", item.text[:_SCANNED_CHARACTERS]):
            score *= _HAS_A_NAME
        return score

    def _coverage(self, terms: int) -> float:
        return math.pow(_ALL_TERMS, terms / (len(self._subjects) or 1))

    def _shares(self, scored: Scored) -> Iterator[float]:
        number, pairs = scored.number, self._paired(scored)
        text, brevity = scored.item.text, _brevity(scored.item)
        asks, was_asked = _question(scored.item), _question(self._items.get(number - 1))
        for matches in self._subjects:
            if matches in scored.terms:
                only_asks = matches.start in asks and text.lower().count(matches.start) < 2
                share = _IN_ITS_QUESTION if only_asks else 1
                share = (share + _IN_THE_SAME_PAIR * (matches.start in pairs)) * brevity
            elif matches.count(number - _BEFORE, number):
                share = _SHORTLY_BEFORE
            else:
                share = _SHORTLY_AFTER if matches.count(number, number + _AFTER) else 0
            is_answer = number - 1 in matches.numbers and matches.start in was_asked
            yield share + _ASKED_JUST_BEFORE * is_answer

    def _paired(self, scored: Scored) -> set[str]:
        """The starts of words that stand side by side both here and in the query."""
        if not scored.terms:
            return set()
        pairs = self._pairs.intersection(pairwise([token[:4] for token in scored.tokens]))
        return {start for pair in pairs for start in pair}

    def _timeliness(self, item: Item) -> float:
        if not self._query.periods or not item.time:
            return 1
        time = item.time.timestamp()
        if any(start <= time <= end for start, end in self._query.periods):
            return _NAMED_TIME
        is_soon = any(0 < time - end <= TOLD_LATER for _, end in self._query.periods)
        return _SOON_AFTER if is_soon else 1


def _surroundings(matches: Matches, number: int) -> float:
    if number >> POSITION_BITS not in matches.streams:
        return 0
    nearby = matches.count(number - _VICINITY, number + _VICINITY)
    return _IN_THE_CONVERSATION + _IN_THE_VICINITY * math.sqrt(nearby)


def _brevity(item: Item) -> float:
    length = len(item.text) / _USUAL_CHARACTERS
    return 1 / (1 + 0.2 * length) if length < 1 else float(length**-0.3 / 1.2)


def _question(item: Item | None) -> str:
    """The sentence that it ends with, if it asks something."""
    ending = item.text[-200:] if item else ""
    return re.split(r"[.!] ", ending)[-1].lower() if "?" in ending or "？" in ending else ""


def _named(speakers: set[str], words: list[str]) -> set[str]:
    """The speakers that a query names best: "Ana Ruiz" does not name Ana Silva."""
    typed, telling = f" {' '.join(words)} ", set(words) - english.STOP_WORDS
    names = {speaker: tokens(speaker) for speaker in speakers}
    in_part = {speaker for speaker, name in names.items() if not telling.isdisjoint(name)}
    return {speaker for speaker in in_part if f" {' '.join(names[speaker])} " in typed} or in_part
