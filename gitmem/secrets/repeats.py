"""Find the other places where a value that was found once stands."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from gitmem.secrets.finding import Finding
from gitmem.secrets.page import regex

_WORD = r"[A-Za-z\dÀ-ӿ]+"
_QUOTES = ("``", '""', "''", "**", "“”")
# Bounds the work at each word when many values are built from the same words.
_MOST_SHAPES = 32


def find_repeats(text: str, kinds: Mapping[str, str]) -> Iterator[Finding]:
    """Each value is looked up by its rarest word, so one pass serves any number of values."""
    words = {
        value: list(regex(_WORD).finditer(value)) for value in kinds if 4 <= len(value) <= 1000
    }
    counts = Counter(word[0] for found in words.values() for word in found)
    places: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
    for value, found in words.items():
        anchor = min(found, key=lambda word: (counts[word[0]], -len(word[0])), default=None)
        if anchor and len(places[anchor[0]]) < _MOST_SHAPES:
            places[anchor[0]].add((anchor.start(), len(value)))
    for word in regex(_WORD).finditer(text):
        for offset, length in places.get(word[0], ()):
            start = word.start() - offset
            value = text[max(0, start) : start + length]
            if start >= 0 and value in kinds and _stands_for_itself(text, start, value):
                yield Finding(start, start + length, kinds[value])


def _stands_for_itself(text: str, start: int, value: str) -> bool:
    """A plain word counts only in quotes, and a number only outside dates, ids and amounts."""
    end = start + len(value)
    before, after = text[max(0, start - 2) : start], text[end : end + 2]
    if value.isalpha() and len(value) < 12 and value[1:].islower():
        return before[-1:] + after[:1] in _QUOTES
    if value.isdigit():
        is_year = len(value) == 4 and value.startswith(("19", "20"))
        is_part = regex(r"\w[-.:/]$|[-+]$").search(before) or regex(r"[-.:/]\w").match(after)
        return not (is_year or is_part)
    return True
