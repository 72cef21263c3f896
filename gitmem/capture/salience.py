"""How much a sentence says: its uncommon words, for its length, with a few cues."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from math import log

from gitmem import tokens


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_FILLER = _set(
    """a about again all also always am an and any anything are as at be been being but by can
    could d did do does doing even for from get gets getting go going gonna got had has have having
    he her here him his how i if in into is it its just keep know let like ll lot lots m make makes
    me more much my of on one or our out over pretty quite re really s see she so some something
    such super t than that the their them then there these they thing things think this those to
    too totally up us ve very want was way we well were what when where which who why will with
    would you your
    absolutely ah amazing appreciate awesome btw bye cheers congrats congratulations cool
    definitely excellent fantastic glad good gotta great haha happy hear hello hey hi hmm hope
    incredible lol luck nice oh ok okay perfect please sorry sounds sure thank thanks welcome whoa
    woah wonderful wow yay yeah yep yes yup"""
)
_OF_ONESELF = _set("i my we our")
_OF_THE_OTHER = _set("you your")
_WHEN = _set(
    """yesterday today tonight tomorrow ago last next recently since until week weeks weekend month
    months year years monday tuesday wednesday thursday friday saturday sunday january february
    march april june july august september october november december"""
)
_CONSEQUENCE = _set(
    """decided decision agreed chose instead must never deadline due remember remind todo prefer
    because cause caused fixed failed fails failing passes passing blocked broken merged deployed
    reverted remaining remains cancelled moved started finished bought booked"""
)

# Scripts without spaces are read in short pieces.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(
    f"[{_UNSPACED}]{{1,2}}|(?:[^\\W{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])+"
)
_BLANK_MARKS = bytes(code if chr(code).isalnum() or code == 95 else 32 for code in range(256))
_RAREST = 200_000


def words(text: str) -> set[str]:
    lower = text.lower()
    if lower.isascii():
        return set(lower.encode().translate(_BLANK_MARKS).decode().split())
    return set(_WORD.findall(lower))


def content(said: set[str]) -> set[str]:
    return said - _FILLER


def size(text: str) -> float:
    """Roughly its tokens. An exact count of every sentence would treble the time."""
    return len(text) / 4.4 if text.isascii() else len(text.encode(errors="replace")) / 4.4


def scores(sentences: Sequence[str], said: Sequence[set[str]], names: set[str]) -> list[float]:
    """`said` holds each sentence's words. The speakers' own `names` are no news."""
    spread = Counter(chain.from_iterable(said))
    worth = {word: _rarity(word) / times ** K[0] for word, times in spread.items()}
    worth.update(dict.fromkeys(names, 0.0))
    return [
        sum(sorted(map(worth.__getitem__, its_words)))  # Sorted, so that rounding never varies.
        * _cues(sentence, its_words, names)
        / (size(sentence) + K[1])
        for sentence, its_words in zip(sentences, said, strict=True)
    ]


K = [0.5, 8, 1.6, 0.6, 1.4, 1.3, 0.4, 0.3, 1.5, 50]
_NAME_OR_NUMBER = re.compile(r' (?:[A-Z][\w]+|["“`\d])')


def _cues(sentence: str, said: set[str], names: set[str]) -> float:
    weight = 1.0
    if not _OF_ONESELF.isdisjoint(said):
        weight *= K[2]
    if not _OF_THE_OTHER.isdisjoint(said):
        weight *= K[3]
    if not _WHEN.isdisjoint(said):
        weight *= K[4]
    if not _CONSEQUENCE.isdisjoint(said):
        weight *= K[5]
    if sentence[-1] in "?？؟":
        weight *= K[6]
    if sentence[0] == "[" and sentence[-1] == "]":  # An attachment's label, not what was said.
        weight *= K[7]
    if any(found[1:].lower() not in names for found in _NAME_OR_NUMBER.findall(sentence)):
        weight *= K[8]
    return weight


@lru_cache(maxsize=100_000)
def _rarity(word: str) -> float:
    """The tokeniser learnt common words first, so its ranks are a frequency list of many tongues."""
    if word in _FILLER:
        return 0.0
    return log(1 + (tokens.rank(word) or _RAREST) / K[9])
