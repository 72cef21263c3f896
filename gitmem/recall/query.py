"""What was typed, as terms to look for and the times that it names."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, tzinfo
from itertools import groupby, pairwise
from typing import NamedTuple

from gitmem.errors import UsageError
from gitmem.recall import english, query_dates
from gitmem.store.selection import Period
from gitmem.store.terms import is_unspaced, tokens

MAX_CHARACTERS = 2_000
_MOST_TERMS = 32
_LONGEST_WORD = 12  # characters, in a script without spaces
_QUOTED = re.compile(r'["“„「]([^"“”「」]*)["”“」]')
_CLITIC = re.compile(r"(?<=\w)['’](?:s|d|ll|re|ve|m)\b")
_KOREAN_PARTICLES = "은는이가을를에의도와과로만"


class Term(NamedTuple):
    spellings: tuple[str, ...]  # any one of them matches; each is one or more tokens
    weight: float = 1.0
    required: bool = False
    is_date: bool = False

    @property
    def expression(self) -> str:
        """For FTS5. Tokens hold no quotes, so nothing that was typed is read as syntax."""
        return "({})".format(" OR ".join(f'"{spelling}"' for spelling in self.spellings))


class Query(NamedTuple):
    terms: list[Term]
    words: list[str]  # all that were typed
    periods: list[Period]
    wants_period: bool  # it names a time and nothing else: "what happened yesterday"
    is_keywords: bool  # a name or a phrase to look up: each hit must have some of it

    @property
    def asks_when(self) -> bool:
        return self.words[0] == "when" or self.words[:2] == ["how", "long"]

    @property
    def expression(self) -> str:
        return " OR ".join(term.expression for term in self.terms)


def parse(text: str, now: datetime, zone: tzinfo | None) -> Query:
    if len(text) > MAX_CHARACTERS:
        raise UsageError(f"The query is over {MAX_CHARACTERS:,} characters. Shorten it.")
    if not (words := tokens(text)):
        raise UsageError('The query has no words. Try: gitmem search "which database did we pick"')
    phrases = [_phrase(found, required=True) for q in _QUOTED.findall(text) if (found := tokens(q))]
    rest, dates, periods = query_dates.split(_QUOTED.sub(" ", text), now, zone)
    loose = [term for word in _CLITIC.sub("", rest).split() for term in _terms(word)]
    stop_words = english.STOP_WORDS - _names(text)
    telling = [term for term in loose if not _is_among(term, stop_words)]
    subject = [term for term in telling if not _is_among(term, english.ASKING_WORDS)]
    if phrases or subject or dates:
        terms = phrases + subject + [_date_as_text(date) for date in dates]
    else:
        terms = telling or [_phrase(words), *(term._replace(weight=0.3) for term in loose)]
    distinct = {term.spellings: term for term in reversed(terms)}
    wants_period = bool(periods) and not phrases and not subject
    is_question = (subject and subject != loose) or "?" in rest or len(rest.split()) > 2
    kept = list(distinct.values())[::-1][:_MOST_TERMS]
    return Query(kept, words, periods, wants_period, not (is_question or wants_period))


def _phrase(words: Sequence[str], weight: float = 1.0, required: bool = False) -> Term:
    return Term((" ".join(words),), weight, required)


def _names(text: str) -> set[str]:
    """Words with a capital in the middle of a sentence: Will, May, IT, NOT."""
    if text.istitle() or text.isupper():
        return set()
    return {word.lower() for word in re.findall(r"(?<=\w )[A-Z][A-Za-z]+", text)}


def _is_among(term: Term, words: frozenset[str]) -> bool:
    return words.issuperset(term.spellings[0].split())


def _date_as_text(written: str) -> Term:
    """A date may be when something was said, or part of what was said."""
    words = tokens(written)
    term = _phrase(words[1:] if words[0] in ("in", "of", "during") else words, 0.5)
    return term._replace(is_date=query_dates.is_absolute(written))


def _terms(word: str) -> Iterator[Term]:
    for unspaced, run in groupby(tokens(word), lambda token: is_unspaced(token[0])):
        yield from (_pairs if unspaced else _compound)(list(run))


def _compound(parts: list[str]) -> Iterator[Term]:
    """One word, or several joined by punctuation. Part of KILN-42 is not KILN-42."""
    if len(parts) == 1:
        yield Term(tuple(english.forms(parts[0])))
        return
    is_identifier = any(char.isdigit() for part in parts for char in part)
    yield Term((" ".join(parts),) if is_identifier else (" ".join(parts), "".join(parts)))
    if not is_identifier and parts[-1] != "t":
        yield from (_phrase([part], 0.5) for part in parts if len(part) > 1)


def _pairs(characters: list[str]) -> Iterator[Term]:
    """Where words cannot be told apart, any two characters in a row may be one."""
    if len(characters) != 2 and len(characters) <= _LONGEST_WORD:
        yield _phrase(characters)
    yield from (_phrase(pair, 0.7) for pair in pairwise(characters))
    if len(characters) == 2 and characters[1] in _KOREAN_PARTICLES:
        yield _phrase(characters[:1], 0.5)
