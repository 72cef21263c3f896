"""What a sentence claims, in enough detail to tell a repeat from a plain reversal.

The cues are English. In other languages, only the same words count as the same claim.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from gitmem.files.facts import gist
from gitmem.files.text import words

_FILLER = frozenset(
    words("""a about actually again agreed all also always am an and any anymore anyway are as at
        be been btw but by change changed choose chose correction d decide decided decision do
        does ever fact final for forget forward from future fyi go going has have hey i in
        instead is it its just keep let lets like ll m me mind my new note now of oh ok okay on
        our owner plan please pls prefer preference preferred prefers re really reference
        remember s settled should so stick sticking switch switched switching that the then this
        to update us use used user uses using ve want wants we well will with would yes you""")
)
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{2,}")
_SWITCH = re.compile(r"\b(?:switch|mov|migrat|chang)\w* (?:(.*?) )?from (.+?) to (.+)")
_REJECTS = re.compile(
    r"\b(?:instead of|rather than|not|never|no longer|no more|stop|stopped|avoid|cannot|dont"
    r"|against|\w+n't)\b"
)
_PREFERS_OVER = re.compile(r"(\b(?:prefer|chose|go with|going with)\w* (?!to ).+?) over ")
_PURPOSE = re.compile(r"^for ([^,]+),|\b(?:for|as) ([^,;]+?)(?=[,;]|$| (?:we|i|let's|use) )")
_REASON = re.compile(r" (?:because|since|so that) .*| [-—–] .*")
_CHOOSES = re.compile(r"\b(?:us(?:e|es|ing)|with|(?:switch|mov)\w* to|prefers?|chose|d on)\b")
_IS = re.compile(r"(.+?) (?:is|are) (.+)")
_IS_NAMED = re.compile(r"\b(?i:my|our|the) [\w' -]+ is (?:now )?(?:[A-Z][\w&'.-]* ?)+(?:now)?\W*$")
_CORRECTS = re.compile(
    r"\b(?:actually|instead|switch\w*|correction|(?<!from )now|after all|change of plans?)\b"
)
_ADDS = re.compile(r"\b(?:also|too|as well|in addition|alongside)\b")
# One uses many things for these at once.
_BROAD = frozenset(
    words(
        """api app backend client code frontend project repo server servic sit stack test ui web"""
    )
)
_SEVERAL = frozenset(words("aunt brother child colleagu cousin daughter friend sister son uncl"))
_TITLES = frozenset(words("dr mr mrs ms"))
# Two of a kind in the same place exclude each other.
_KINDS = tuple(
    map(
        re.compile,
        (
            r"-?v?\d\w*|one|two|three|four|five|six|seven|eight|nine|ten",
            r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?",
            r"january|february|march|april|may|june|july|august|september|october|november|december",
            r"tabs?|spaces?",
            r"npm|pnpm|yarn|bun",
            r"dark|light",
            r"metric|imperial|celsius|fahrenheit",
            r"mornings?|afternoons?|evenings?",
            r"short|brief|concise|long|detailed",
        ),
    )
)


@lru_cache(maxsize=256)
def stems(text: str) -> frozenset[str]:
    """The words that carry meaning. Scripts without spaces are read in pairs of characters."""
    pairs = [run[at : at + 2] for run in _UNSPACED.findall(text) for at in range(len(run) - 1)]
    meant = (word for word in gist(_UNSPACED.sub(" ", text)) if word not in _FILLER)
    return frozenset([*pairs, *map(_stem, meant)]) - {""}


@lru_cache(maxsize=16_384)
def _stem(word: str) -> str:
    return re.sub(r"(?<=[a-z]{3})(?:ing|ed|es|e|(?<!s)s)$", "", word.strip())


@dataclass(frozen=True)
class Claim:
    """In "use tabs, not spaces, for Makefiles": tabs, spaces and Makefiles."""

    text: str
    wanted: frozenset[str]
    rejected: frozenset[str]
    purpose: frozenset[str]
    ends_in_name: bool  # as in "our supplier is Hofer Mill"
    is_addition: bool
    is_correction: bool
    kinds: frozenset[re.Pattern[str]]  # of the values that it names

    def repeats(self, old: "Claim") -> bool:
        if gist(self.text) == gist(old.text):
            return True
        says_no_more = self.wanted == old.wanted and self.rejected <= old.rejected
        is_same = bool(self.wanted or self.rejected) and says_no_more
        return is_same and self.purpose == old.purpose and _in_same_order(self.text, old.text)

    def reverses(self, old: "Claim", beyond_doubt: bool = False) -> bool:
        """`beyond_doubt` wants it said: a second choice for one purpose may be an addition."""
        if self.is_addition or (self.purpose and self.purpose != old.purpose) or self.repeats(old):
            return False
        if old.wanted and old.wanted == self.rejected:
            return True
        if self.purpose != old.purpose or not self.wanted:
            return False
        if self.wanted == old.rejected:
            return True
        if not old.wanted:
            return False
        if _differ_in_one_value(self, old):
            return True
        if self.purpose and _CHOOSES.search(self.text) and _CHOOSES.search(old.text):
            if self.rejected:
                return self.rejected <= old.wanted
            is_other = not (self.wanted <= old.wanted or old.wanted <= self.wanted)
            is_exclusive = not (beyond_doubt or self.purpose <= _BROAD)
            return is_other and (self.is_correction or is_exclusive)
        return self._redefines(old)

    def _redefines(self, old: "Claim") -> bool:
        """As in "our supplier is Hofer", and then "our supplier is Aigner"."""
        if self.rejected or not (self.is_correction or (self.ends_in_name and old.ends_in_name)):
            return False
        mine, theirs = _IS.match(self.text), _IS.match(old.text)
        if not (mine and theirs and stems(mine[1]) == stems(theirs[1])):
            return False
        if self.ends_in_name and old.ends_in_name:
            return bool(stems(mine[1]) - _SEVERAL) and not old.wanted & stems(mine[2]) - _TITLES
        return len(stems(mine[1])) > 1


@lru_cache(maxsize=4096)
def claim(sentence: str) -> Claim:
    text = sentence.casefold().replace("’", "'").replace("don't forget", "").rstrip(".! ")
    plain = _PREFERS_OVER.sub(r"\1 instead of ", _REASON.sub("", text))
    if switch := _SWITCH.search(plain):
        purpose, rejected, wanted = switch.groups("")
    else:
        purpose = ""
        wanted, *rest = _REJECTS.split(plain, maxsplit=1)
        rejected = "".join(rest)
    for found in filter(None, map(_PURPOSE.search, (wanted, rejected))):
        purpose += f" {found[1] or found[2]}"
    return Claim(
        text,
        wanted=stems(_PURPOSE.sub(" ", wanted, count=1)),
        rejected=stems(_PURPOSE.sub(" ", rejected, count=1)),
        purpose=stems(purpose),
        ends_in_name=bool(_IS_NAMED.search(sentence)),
        is_addition=bool(_ADDS.search(text)),
        is_correction=bool(_CORRECTS.search(text)),
        kinds=frozenset(kind for kind in _KINDS if any(map(kind.fullmatch, gist(text)))),
    )


def _in_same_order(new: str, old: str) -> bool:
    """Anna reports to Ben is not Ben reports to Anna. A purpose may stand first or last."""
    shared = (stems(new) & stems(old)) - claim(new).purpose
    one, other = ([s for s in map(_stem, gist(text)) if s in shared] for text in (new, old))
    return list(dict.fromkeys(one)) == list(dict.fromkeys(other))


def _differ_in_one_value(new: Claim, old: Claim) -> bool:
    kinds = new.kinds & old.kinds
    if not (kinds and (new.rejected <= old.wanted or new.rejected == old.rejected)):
        return False
    values = [_value(new.text, new.wanted - old.wanted), _value(old.text, old.wanted - new.wanted)]
    return any(all(map(kind.fullmatch, values)) for kind in kinds)


def _value(text: str, differing: frozenset[str]) -> str:
    """The one word that differs, unless it names the subject, as in "room 4 is free"."""
    about = _IS.match(text)
    found = {word for word in gist(about[2] if about else text) if _stem(word) in differing}
    if found and all(word[0].isdigit() for word in found) and re.search(r"\d[:.]\d", text):
        return found.pop()  # a time or a version
    return found.pop() if len(found) == len(differing) == 1 else ""
