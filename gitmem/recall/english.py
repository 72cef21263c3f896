"""What search knows about English beyond stemming. Other languages match word for word."""

from itertools import pairwise

_STOP_WORDS = """
a about after again all also am an and any are as at be because been before being between both but
by can could d did didn do does doesn doing don done during each ever for from had has have having
he her here hers herself him himself his how i if in into is isn it its itself just ll m many may me
might more most much must my no nor not of off on once only or other our ours out over own re s same
shall she should so some such t than that the their theirs them then there these they this those
through to too until up us ve very was wasn we were what when where whether which while who whom
whose why will with would you your yours aren couldn hadn hasn haven shouldn weren wouldn
"""
# Words with which a question asks, and which its answer need not have.
_ASKING_WORDS = """
anything describe described discuss discussed discussing discussion explain happen happened kind
kinds know likely mention mentioned please recall regarding remember remind said say says something
sort summarise summarize talk talked talking tell thing things think thought told type types
"""
_IRREGULAR = """
become became, begin began begun, break broke broken, bring brought, build built, buy bought,
catch caught, choose chose chosen choice, come came, decide decision, die died death,
draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feed fed,
feel felt, fight fought, find found, fly flew flown flight, forget forgot forgotten,
freeze froze frozen, get got gotten, give gave given, go went gone goes, grow grew grown, hang hung,
hear heard, hide hid hidden, hold held, keep kept, lead led, learn learnt, leave left, lend lent,
lose lost, make made, mean meant, meet met, pay paid, ride rode ridden, rise rose risen, run ran,
see saw seen, seek sought, sell sold, send sent, shoot shot, sing sang sung, sit sat, sleep slept,
speak spoke spoken, spend spent, stand stood, steal stole stolen, stick stuck, swim swam,
take took taken, teach taught, throw threw thrown, understand understood, wake woke, wear wore worn,
win won, write wrote written, child children kid, person people, man men, woman women, foot feet,
tooth teeth, mouse mice, wife wives, shelf shelves, knife knives, index indices, fail failure,
mother mom mum, father dad, photo picture pic, movie film, favorite favourite fav fave, color colour
"""
# Endings that the stemmer does not bring together: allergy and allergic, organise and organize.
_ENDINGS = (("gy", "gic"), ("gies", "gic"), ("ise", "ize"), ("ised", "ized"), ("ment", ""))
_TIME_WORDS = """
yesterday today tonight tomorrow ago recently since weekend monday tuesday wednesday thursday friday
saturday sunday
"""
_TIME_SPANS = ("night", "week", "month", "year", "summer", "winter", "spring", "fall", "autumn")
_CHANGES = (
    *("instead", "no longer", "anymore", "any more", "from now on", " is now", " are now"),
    *("now use", "now run", "now live", "now work", "correction", "scratch that", "after all"),
    *("replaced", "replacing", "switched", "switching", "switch to", "reversed", "reverted"),
    *("changed", "moved to", "moving to", "move to", "migrated", "renamed", "rescheduled"),
    *("dropped", "cancelled", "canceled", "supersede", "decided", "decision:", "going with"),
    *("go with", "settled on", "let's use", "we'll use", "we chose", "we picked"),
)

STOP_WORDS = frozenset(_STOP_WORDS.split())
ASKING_WORDS = frozenset(_ASKING_WORDS.split())
_TIMES = frozenset(_TIME_WORDS.split())
_FORMS = {word: group.split() for group in _IRREGULAR.split(",") for word in group.split()}


def forms(word: str) -> list[str]:
    """The word itself, and the forms of it that have another stem."""
    found = [word, *(_FORMS.get(word) or _FORMS.get(word.removesuffix("s"), []))]
    for pair in _ENDINGS if len(word) > 6 else ():
        for one, other in (pair, pair[::-1]):
            if one and word.endswith(one):
                found.append(word.removesuffix(one) + other)
    return list(dict.fromkeys(found))


def says_when(words: list[str]) -> bool:
    return not _TIMES.isdisjoint(words) or any(
        (word in _TIME_SPANS and before in ("last", "next", "this"))
        or (len(word) == 4 and word.startswith(("19", "20")))
        for before, word in pairwise(words)
    )


def is_about_the_listener(words: list[str]) -> bool:
    listener = words.count("you") + words.count("your")
    return listener > 0 and listener > sum(map(words.count, ("i", "me", "my", "we", "our")))


def tells_of_change(text: str) -> bool:
    """`text` is in lower case."""
    return any(phrase in text for phrase in _CHANGES)
