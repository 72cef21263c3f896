"""Find the items worth reading, with a bounded amount of work however common the words are."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from gitmem.recall.corpus import Corpus
from gitmem.recall.query import Query, Term
from gitmem.store.index import POSITION_BITS, is_spoken

_MOST_MATCHES = 600  # taken for one term at a time
_MOST_FULL_MATCHES = 100

# How much a message gains from a word in the one so many places before (-) or after it.
NEARBY = {-2: 0.35, -1: 0.55, 1: 0.3, 2: 0.2}
W = dict(stream=0.25, period=2.5, idf=1.0, far=0.1)


class Matches(NamedTuple):
    term: Term
    weight: float  # the rarer, the higher
    numbers: set[int]
    is_complete: bool


def find(corpus: Corpus, query: Query, timely: dict[int, int]) -> list[Matches]:
    """Each term's matches, the rarest first. `timely` are the streams of the times it names.

    A common term is followed only through its latest matches, those of the named time, and
    those that it shares with rarer terms.
    """
    found = sorted((_matches(corpus, term) for term in query.terms), key=lambda m: -m.weight)
    present = [matches for matches in found if matches.numbers]
    for place, matches in enumerate(present):
        if not matches.is_complete:
            own = matches.term.expression
            if rarer := " OR ".join(other.term.expression for other in present[:place][:6]):
                matches.numbers.update(corpus.matching(f"{own} AND ({rarer})", _MOST_MATCHES))
            if timely:
                matches.numbers.update(corpus.matching(own, _MOST_MATCHES, timely))
    if not all(matches.is_complete for matches in present):
        _add_full_matches(corpus, present, None)
        if timely:
            _add_full_matches(corpus, present, timely)
    return found


def _matches(corpus: Corpus, term: Term) -> Matches:
    numbers = corpus.matching(term.expression, _MOST_MATCHES)
    is_complete = len(numbers) < _MOST_MATCHES
    share = len(numbers) / max(corpus.size if is_complete else corpus.size_from(numbers[-1]), 1)
    count = min(share, 1) * corpus.size
    rarity = math.log(1 + (corpus.size - count + 0.5) / (count + 0.5))
    return Matches(term, term.weight * rarity ** W["idf"], set(numbers), is_complete)


def _add_full_matches(corpus: Corpus, present: list[Matches], near: dict[int, int] | None) -> None:
    """Items that have ever more of the terms at once, however old they are."""
    together = present[:1]
    for matches in present[1:8]:
        terms = [*together, matches]
        expression = " AND ".join(each.term.expression for each in terms)
        if numbers := corpus.matching(expression, _MOST_FULL_MATCHES, near):
            together = terms
            for each in terms:
                each.numbers.update(numbers)


def rough_order(found: list[Matches], timely: dict[int, int]) -> list[int]:
    """Matching items by their terms and their neighbours', before any of them is read."""
    own: defaultdict[int, float] = defaultdict(float)
    for matches in found:
        for number in matches.numbers:
            own[number] += matches.weight
    required = [matches.numbers for matches in found if matches.term.required]
    scores = {}
    for number in set(own).intersection(*required):
        score = own[number]
        if is_spoken(number):
            score += 0.3 * (own.get(number - 1, 0) + own.get(number + 1, 0))
        scores[number] = score * W["period"] if number >> POSITION_BITS in timely else score
    return sorted(sorted(scores, reverse=True), key=scores.__getitem__, reverse=True)


def everything_in(streams: dict[int, int]) -> list[int]:
    """The items of these streams, those that were written down before those that were said."""

    def numbers() -> Iterator[int]:
        for stream in sorted(streams, key=lambda stream: (stream % 2, -stream)):
            first = stream << POSITION_BITS
            yield from reversed(range(first, first + streams[stream]))

    return list(islice(numbers(), _MOST_MATCHES))
