"""Score items as evidence for a query."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from gitmem.files.items import Item
from gitmem.recall import candidates
from gitmem.recall.candidates import NEARBY, Matches, W
from gitmem.recall.corpus import Corpus
from gitmem.recall.query import Query
from gitmem.store.index import POSITION_BITS, is_spoken
from gitmem.store.selection import Period
from gitmem.store.terms import tokens

W.update(
    speaker=2.0,
    b=0.2,
    size=0.15,
    asked=1.4,
    asking=0.8,
    when=1.4,
    after=2.0,
    rep=0.15,
    name=0.3,
    first=1.0,
    seeds=40,
    tf=0.0,
)
_DAY = 86_400
_TOLD_LATER = 7 * _DAY  # what happens is often told some days afterwards
_MOST_READ = 1_200
_TIME_WORDS = (
    r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|since|(?:last|next|this) (?:night|week"
    r"|month|year|summer|winter|spring|fall|autumn)|weekend|\w+day\b(?<!\bday)|(?:19|20)\d\d)"
)


@dataclass(eq=False)
class Scored:
    number: int
    item: Item
    score: float
    terms: frozenset[int]  # the places, among all the matches, of those that it has itself

    @cached_property
    def words(self) -> frozenset[str]:
        return wording(self.item.text)


def wording(text: str) -> frozenset[str]:
    """What near-identical texts have in common: their words, without numbers."""
    return frozenset(filter(str.isalpha, tokens(text[:1000])))


def rank(corpus: Corpus, query: Query, wanted: int) -> tuple[list[Scored], list[Matches]]:
    timely = corpus.streams_in([(start, end + _TOLD_LATER) for start, end in query.periods])
    found = candidates.find(corpus, query, timely)
    order = candidates.rough_order(found, timely)
    items = _read(corpus, order, int(W["seeds"]) + wanted)
    if query.wants_period:
        items |= corpus.items(candidates.everything_in(corpus.streams_in(query.periods)))
    if not all(term.required for term in query.terms):
        nearby = {n + step for n in items if is_spoken(n) for step in NEARBY}
        items |= corpus.items(list(nearby - items.keys()))
    scorer = _Scorer(query, found, items)
    scored = (scorer.score(number, item) for number, item in items.items())
    return [each for each in scored if each.score], found


def _read(corpus: Corpus, order: list[int], wanted: int) -> dict[int, Item]:
    """The first items, and further ones for as long as those mostly repeat each other."""
    items = corpus.items(order[:wanted])
    seen = {wording(item.text) for item in items.values()}
    for start in range(wanted, min(len(order), _MOST_READ), wanted):
        if len(seen) > wanted / 2:
            break
        for number, item in corpus.items(order[start : start + wanted]).items():
            if (words := wording(item.text)) not in seen:
                seen.add(words)
                items[number] = item
    return items


class _Scorer:
    def __init__(self, query: Query, found: list[Matches], items: dict[int, Item]) -> None:
        self._query, self._found, self._items = query, found, items
        speakers = {i.speaker for i in items.values() if i.speaker.lower() != i.heading}
        self._named = _named(speakers, query.words)
        self._names = {word for speaker in self._named for word in tokens(speaker)}
        self._streams = [{number >> POSITION_BITS for number in m.numbers} for m in found]
        self._asks_when = query.words[0] == "when" or query.words[:2] == ["how", "long"]
        lengths = sorted(len(item.text) for item in items.values())
        self._usual_length = max(lengths[len(lengths) // 2], 1) if lengths else 1

    def score(self, number: int, item: Item) -> Scored:
        terms = frozenset(at for at, m in enumerate(self._found) if number in m.numbers)
        length = max(len(item.text), 1) / self._usual_length
        own = 1 / (1 - W["b"] + W["b"] * length)
        if is_spoken(number):
            score = self._in_conversation(number, item, own) * min(length, 3) ** W["size"]
        else:
            score = sum(self._found[at].weight for at in terms) * own * (1 + W["stream"]) * 1.2
        timeliness = _timeliness(item, self._query.periods)
        if self._query.wants_period and timeliness == W["period"]:
            score += 1 if is_spoken(number) else 2
        return Scored(number, item, score * timeliness, terms)

    def _in_conversation(self, number: int, item: Item, own: float) -> float:
        """A reply seldom repeats the words of what it answers, so its surroundings count too."""
        shares = {0: own * (W["asking"] if item.text.endswith("?") else 1), **NEARBY}
        if (before := self._items.get(number - 1)) and "?" in before.text[-200:]:
            shares[-1] *= W["asked"]
        score = around = 0.0
        for matches, streams in zip(self._found, self._streams, strict=True):
            numbers = matches.numbers
            if matches.term.spellings[0] in self._names:
                score += matches.weight * W["name"] * (number in numbers)
            elif number >> POSITION_BITS in streams:
                near = [share for step, share in shares.items() if number + step in numbers]
                best = max(near, default=0)
                far = sum(number + step in numbers for step in range(-8, 9))
                score += matches.weight * (best + W["rep"] * (sum(near) - best))
                around += matches.weight * (W["stream"] + W["far"] * math.sqrt(far))
        if not score:
            return 0
        score += around
        if item.speaker in self._named:
            score *= W["speaker"]
        if self._asks_when and re.search(_TIME_WORDS, item.text.lower()):
            score *= W["when"]
        return score


def _named(speakers: set[str], words: list[str]) -> set[str]:
    """The speakers that a query names best: "Ana Ruiz" does not name Ana Silva."""
    typed = f" {' '.join(words)} "
    names = {speaker: tokens(speaker) for speaker in speakers if speaker}
    in_full = {speaker for speaker, name in names.items() if f" {' '.join(name)} " in typed}
    return in_full or {
        s for s, name in names.items() if any(len(w) > 2 and w in words for w in name)
    }


def _timeliness(item: Item, periods: Sequence[Period]) -> float:
    if not periods or not item.time:
        return 1
    time = item.time.timestamp()
    if any(start <= time <= end for start, end in periods):
        return W["period"]
    return W["after"] if any(0 < time - end <= _TOLD_LATER for _, end in periods) else 1
