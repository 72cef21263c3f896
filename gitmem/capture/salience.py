"""How much a sentence says: its uncommon words, for its length, weighed by a few cues.

The cues are English. Other languages are judged by their words, names and numbers alone.
"""

import re
from functools import lru_cache
from math import log

from gitmem import tokens
from gitmem.files.prose import QUESTION_MARKS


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
    incredible lol luck nice nothing now oh ok okay perfect please sorry sounds sure thank thanks
    welcome whoa woah wonderful wow yay yeah yep yes yup
    danke hallo merci bonjour salut gracias hola grazie ciao obrigado obrigada bedankt спасибо
    привет 谢谢 謝謝 你好 감사합니다"""
)
_WHEN = _set(
    """yesterday today tonight tomorrow ago last next recently since until week weeks weekend month
    months year years monday tuesday wednesday thursday friday saturday sunday january february
    march april june july august september october november december"""
)
_CONSEQUENCE = _set(
    """decided decision agreed chose instead must never deadline due remember remind todo prefer
    because cause caused fixed failed fails failing pass passes passing blocked broken couldn cannot
    merged deployed reverted remaining remains cancelled moved started finished bought booked"""
)
_GUSHING = _set(
    """amazing awesome great cool nice glad happy wonderful incredible inspiring important really
    so feel feeling feels felt"""
)
_CUES = (
    (_set("i my we our"), 1.4),
    (_set("you your"), 0.7),
    (_WHEN, 1.5),
    (_CONSEQUENCE, 1.3),
    (_GUSHING, 0.7),
)
# Such a sentence leans on the one before it, and says little when picked alone.
_COMMENT = ("It ", "It'", "It’", "That", "This ", "They", "So ", "What a")
_NAME_OR_NUMBER = re.compile(r""" ([A-ZÀ-ÞА-Я]\w+|["'“`\d])""")

# Scripts without spaces are read in short pieces, and `\w` leaves out vowel signs and accents.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_SIGNS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff"
_WORD = f"[{_UNSPACED}]{{1,2}}|(?:[^\\W{_UNSPACED}]+|[{_SIGNS}])+"
_BLANK_MARKS = bytes(code if chr(code).isalnum() or code == 95 else 32 for code in range(256))


def _words(text: str) -> set[str]:
    lower = text.lower().replace("’", "'")
    if lower.isascii():
        return set(lower.encode().translate(_BLANK_MARKS).decode().split())
    return set(re.findall(_WORD, lower))


def size(text: str) -> float:
    """Roughly its tokens. An exact count of every sentence would double the time."""
    return len(text.encode(errors="replace")) / 4.4


def score(sentence: str, speakers: str = "") -> float:
    """Zero for small talk. The `speakers`' own names, in lower case, are no news."""
    said = _words(sentence)
    worth = sum(map(_rarity, said - _FILLER)) / (size(sentence) + 4)
    for cue, weight in _CUES:
        if not cue.isdisjoint(said):
            worth *= weight
    if sentence[-1] in QUESTION_MARKS:
        worth *= 0.4
    elif sentence[0] == "[" and sentence[-1] == "]":  # An attachment's label.
        worth *= 0.3
    elif sentence.startswith(_COMMENT):
        worth *= 0.7
    for name in _NAME_OR_NUMBER.findall(sentence):
        if name.lower() not in speakers:
            return worth * 2.2
    return worth


@lru_cache(maxsize=100_000)
def _rarity(word: str) -> int:
    """The tokeniser learnt common words first, so its ranks serve as a frequency list."""
    return round(10 * log(1 + (tokens.rank(word) or 200_000) / 500))
