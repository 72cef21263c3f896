"""What search knows about English beyond stemming. Other languages match word for word."""

_STOP_WORDS = """
a about after again all also am an and any are as at be because been before being between both but
by can could d did didn do does doesn doing don done during each ever for from had has have having
he her here hers herself him himself his how i if in into is isn it its itself just ll m many may me
might more most much must my no nor not of off on once only or other our ours out over own re s same
shall she should so some such t than that the their theirs them then there these they this those
through to too until up us ve very was wasn we were what when where whether which while who whom
whose why will with would you your yours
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

STOP_WORDS = frozenset(_STOP_WORDS.split())
ASKING_WORDS = frozenset(_ASKING_WORDS.split())
_FORMS = {word: group.split() for group in _IRREGULAR.split(",") for word in group.split()}


def forms(word: str) -> list[str]:
    """The word itself, and the forms of it that have another stem."""
    found = [word, *(_FORMS.get(word) or _FORMS.get(word.removesuffix("s"), []))]
    for pair in _ENDINGS if len(word) > 6 else ():
        for one, other in (pair, pair[::-1]):
            if one and word.endswith(one):
                found.append(word.removesuffix(one) + other)
    return list(dict.fromkeys(found))
