"""Find the items worth reading, with a bounded amount of work however common the words are."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from gitmem import tokens
from gitmem.files.items import Item
from gitmem.recall.corpus import Corpus
from gitmem.recall.query import Query, Term
from gitmem.store.index import POSITION_BITS, is_spoken

TOLD_LATER = 7 * 86_400  # seconds; what happens is often told some days afterwards

_MOST_MATCHES = 600  # taken for one term at a time
_MOST_FULL_MATCHES = 100
_MOST_COMBINED = 8  # terms
_SPARE = 40  # read beyond those wanted
_MOST_READ = 1_200
_SHORT_PERIOD = 100  # items; all of them are read
_RAREST_WORD = 200_000  # in the vocabulary of tokens

Streams = dict[int, int]  # and their sizes


class Matches:
    """The items that have a term. For a common term, only some of them."""

    def __init__(self, corpus: Corpus, term: Term, most: int) -> None:
        latest = corpus.matching(term.expression, most)
        self.term, self.start = term, term.spellings[0][:4]
        self.numbers = set(latest)
        self.is_complete = len(latest) < most
        count = float(len(latest))
        if not self.is_complete:
            count *= corpus.size / corpus.size_from(latest[-1])
        rarity = math.log(1 + max(corpus.size - count + 0.5, 0.5) / (count + 0.5))
        # A young memory cannot tell which words are common, but the language can.
        in_general = ((tokens.rank(term.spellings[0]) or _RAREST_WORD) / 8_000) ** 0.12
        self.weight: float = term.weight * rarity * in_general

    @cached_property
    def _sorted(self) -> list[int]:
        return sorted(self.numbers)

    @cached_property
    def streams(self) -> set[int]:
        return {number >> POSITION_BITS for number in self.numbers}

    def count(self, first: int, last: int) -> int:
        return bisect_right(self._sorted, last) - bisect_left(self._sorted, first)


class Candidates(NamedTuple):
    matches: list[Matches]  # the weightiest first
    items: dict[int, Item]


def find(corpus: Corpus, query: Query, wanted: int) -> Candidates:
    most = max(_MOST_MATCHES, wanted)
    found = sorted((Matches(corpus, term, most) for term in query.terms), key=lambda m: -m.weight)
    # A question that misquotes something still has its other words.
    if query.is_keywords and any(each.term.required and not each.numbers for each in found):
        return Candidates([], {})
    found = [each for each in found if each.numbers]
    timely = corpus.streams_in(query.periods)
    later = corpus.streams_in([(end, end + TOLD_LATER) for _, end in query.periods])
    if not all(each.is_complete for each in found):
        for near in (None, timely) if timely else (None,):
            _follow_common_terms(corpus, found, near)
    order = _rough_order(found, dict.fromkeys(later, 2.5) | dict.fromkeys(timely, 6.0))
    items = _read(corpus, order, wanted + _SPARE)
    further: set[int] = set()
    if not query.is_keywords:
        further.update(_around(order[:5], 5), _around(list(items), 2))
    if query.wants_period or (not query.is_keywords and sum(timely.values()) <= _SHORT_PERIOD):
        further.update(islice(_everything_in(timely), wanted + _SHORT_PERIOD))
    return Candidates(found, items | corpus.items(list(further - items.keys())))


def _follow_common_terms(corpus: Corpus, found: list[Matches], near: Streams | None) -> None:
    """Beyond its latest matches, a common term is found wherever it meets rarer ones."""
    together = found[:1]
    for place, matches in enumerate(found[:_MOST_COMBINED]):
        own = matches.term.expression
        if near and not matches.is_complete:
            matches.numbers.update(corpus.matching(own, _MOST_MATCHES, near))
        rare = " OR ".join(other.term.expression for other in found[:place] if other.is_complete)
        if rare and not matches.is_complete and not near:
            matches.numbers.update(corpus.matching(f"{own} AND ({rare})", _MOST_MATCHES))
        if place and not matches.is_complete:
            terms = [*together, matches]
            expression = " AND ".join(each.term.expression for each in terms)
            if numbers := corpus.matching(expression, _MOST_FULL_MATCHES, near):
                together = terms
                for each in terms:
                    each.numbers.update(numbers)


def _rough_order(found: list[Matches], boosts: dict[int, float]) -> list[int]:
    """Matching items by their own terms and their neighbours', before any of them is read."""
    own: dict[int, float] = {}
    for matches in found:
        for number in matches.numbers:
            own[number] = own.get(number, 0) + matches.weight
    scores = {}
    for number in set(own).intersection(*(each.numbers for each in found if each.term.required)):
        nearby = own.get(number - 1, 0) + own.get(number + 1, 0) if is_spoken(number) else 0
        scores[number] = (own[number] + 0.3 * nearby) * boosts.get(number >> POSITION_BITS, 1)
    return sorted(sorted(scores, reverse=True), key=scores.__getitem__, reverse=True)


def _read(corpus: Corpus, order: list[int], wanted: int) -> dict[int, Item]:
    """The first items, and further ones for as long as those mostly repeat each other."""
    items = corpus.items(order[:wanted])
    seen = {_wording(item) for item in items.values()}
    for start in range(wanted, min(len(order), _MOST_READ), wanted):
        if len(seen) > wanted / 2:
            break
        for number, item in corpus.items(order[start : start + wanted]).items():
            if (wording := _wording(item)) not in seen:
                seen.add(wording)
                items[number] = item
    return items


def _wording(item: Item) -> bytes:
    return item.text.encode().translate(None, b"0123456789")


def _around(numbers: list[int], reach: int) -> Iterator[int]:
    for number in filter(is_spoken, numbers):
        yield from range(number - reach, number + reach + 1)


def _everything_in(streams: Streams) -> Iterator[int]:
    """The latest first, and what was written down before what was said."""
    for stream in sorted(streams, key=lambda stream: (stream % 2, -stream)):
        first = stream << POSITION_BITS
        yield from reversed(range(first, first + streams[stream]))
