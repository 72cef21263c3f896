"""Distil without a model: the owner's explicit statements, word for word. English only."""

import re
from collections.abc import Iterable, Iterator

from gitmem.capture.distill_claims import stems
from gitmem.capture.distill_draft import Operation
from gitmem.capture.distill_material import Evidence
from gitmem.capture.requests import own_sentences
from gitmem.files import facts, markdown

_LONGEST = 300

_OPENER = (
    r"(?:(?:ok|okay|also|and|so|oh|hey|btw|fyi|then|now|actually|yes|yeah|no|right|alright|please"
    r"|pls|important|note|update|one more thing|by the way|change of plans?|in general|just)\W+)*"
    r"(?:(?:for|in)(?: [\w./-]+){1,3}?,? )??"
)
_CHOOSE = (
    "use|go with|switch|stick|keep|stay|stop|drop|move|migrate|adopt|standardi[sz]e|host|deploy"
    "|store|cancel|sell"
)
_DO = (
    "use|run|write|add|put|keep|ask|check|reply|respond|answer|send|include|commit|push|merge|book"
    "|schedule|call|give(?! up)|show|tell|make|create|delete|remove|edit|modify|touch|change|store"
    "|log|deploy|format|name|prefer|suggest|recommend|order|buy|mention|share|cc|install|import"
    "|update|test|pin|sign|confirm|convert|quote|list|return|rebase|squash|force|hard-?code|wrap"
)
_PATTERNS = {
    facts.FACTS: r"(?:(?:can|could) you (?:please )?)?(?:remem?ber(?: this)?(?: for \w+(?: \w+)?)?"
    r"(?: that|:|,| -)?|(?:keep|bear) in mind(?: that|:|,)?|don'?t forget(?: that|:)"
    r"|make a note(?: that|:)|correction:|(?:note |you know )?for (?:future reference|the future"
    r"|the record|next time|(?:later|future) sessions)[,:]?) "
    r"(?!to |when |how |what |why |where |who |if |time |the time |me |last )",
    facts.DECISIONS: r"(?:we(?:'?ve| have)? (?:decided|agreed|chose|settled on)"
    rf"|i(?:'?ve| have)? (?:decided (?:that|on|against|(?=the |we |our )"
    rf"|(?:not )?to (?=not |{_CHOOSE}))|settled on)"
    r"|(?:let'?s|we'll|we will) (?:go with(?! \d)|stick (?:with|to)|use|switch|standardi[sz]e on)"
    r"|(?:we'?re|we are|i'?m|i am) (?:going with|sticking with|switching|standardi[sz]ing on)"
    r"|we(?:'?re| are) staying (?:on|with)|we (?:only )?use(?= .+ (?:in this|everywhere))"
    r"|(?:final )?decision(?: made)?:|decided(?::| to| on| that)) ?",
    facts.PREFERENCES: r"(?:i (?:really |much |strongly |generally |always |usually )?prefer"
    r"|i (?:always|never) want|my (?:rule|preference) is|i(?:'?m| am)(?= allergic to )"
    r"|(?:from now on|going forward|in (?:the )?future),?"
    rf"|(?:we |you should |you must )?(?:always|never|(?:don'?t|do not) ever)(?= (?:{_DO})\b)"
    r"|(?:new |house |standing )?(?:rule|preference):"
    rf"|(?=(?:{_DO}|let'?s|i want|i'?d rather|don'?t|stop|no more)\b.+"
    r" (?:from now on|going forward|in general|every time|by default)\W*$)) ?",
}
_STATES = {name: re.compile(_OPENER + cue, re.IGNORECASE) for name, cue in _PATTERNS.items()}
_HINT = re.compile(
    r"remem?ber|note|next time|allergic|staying|general|default|mind"
    r"|forget|future|record|correction|deci|agreed|chose|settled|with|stick|use"
    r"|switch|standardi|prefer|always|ever|now on|forward|rule"
)
_HEADINGS = {
    facts.DECISIONS: re.compile(r"\W*(?:key )?decisions(?: made)?\W*", re.IGNORECASE),
    facts.PREFERENCES: re.compile(r"\W*(?:user )?preferences\W*", re.IGNORECASE),
}
_UNSURE = re.compile(
    r"\?|:$|\b(?:maybe|perhaps|might|probably|i guess|i think|not sure|lol|lmao|haha\w*|jk|kidding"
    r"|nothing|yet|whether|see (?:if|how|what))\b|^\W*if\b|[\U0001f600-\U0001f64f\U0001f923]",
    re.IGNORECASE,
)
_PASSING = re.compile(
    r"\b(?:for now|right now|(?:today|tonight|tomorrow|yesterday)s?|temporar\w+|here|at the moment"
    r"|for (?:the moment|a (?:sec|second|minute|moment|bit))|this (?!project|repo|codebase|app)\w+"
    r"|(?:the|that) (?:first|second|third|last|other|former|latter|same|\w+er) (?:one|option)"
    r"|option \w|your (?:\w+ )?(?:suggestion|idea|version|approach|plan|way)|above|below)\b",
    re.IGNORECASE,
)
# It leans on what was said before, and means nothing alone.
_LEANS = re.compile(
    r"(?:\S+ ){0,2}?(?:it|that|this(?! project| repo)|these|those|them|they|he|she|him|one)\b"
    r"|the (?:first|second|third|last|other|former|latter)\b",
    re.IGNORECASE,
)
_CONCRETE = re.compile(r"(?i:\b(?:my|our|i|we|im|the)\b)|[\d`/_]|\b[A-Z]\w")
_PLATITUDE = re.compile(r"(?i)(?:\w+ing \w+ (?:is|can)|sometimes|life|every\w*|nothing)\b|.*!")
_COMMON_START = re.compile(r"^(?:the|an?|our|my|we|all|every) ")  # "pnpm" keeps its case
_PEP_TALK = re.compile(r"(?i)\byou(?:rself)?\b")


def operations(material: Iterable[Evidence]) -> list[Operation]:
    """Oldest first."""
    found = [operation for evidence in material for operation in _operations(evidence)]
    return sorted(found, key=lambda operation: operation.time)


def _operations(evidence: Evidence) -> Iterator[Operation]:
    item = evidence.item
    for message in evidence.said:
        for subject, sentence in statements(message.text):
            yield Operation("add", sentence, subject, (evidence,), message=message)
    if evidence.is_note:
        blocks = [(block.heading, block.content) for block in markdown.blocks(item.text)]
        for heading, text in blocks if item.id else [(item.heading, item.text)]:
            for subject, sentence in _listed(heading, text) or statements(text):
                yield Operation("add", sentence, subject, (evidence,))


def statements(text: str) -> list[tuple[str, str]]:
    """The subject and words of each lasting statement in what somebody typed."""
    if not _HINT.search(text[:2000].lower()):
        return []
    found = ((_subject(sentence.replace("’", "'")), sentence) for sentence in own_sentences(text))
    return [(subject, _without_request(sentence)) for subject, sentence in found if subject]


def _without_request(sentence: str) -> str:
    """What is to be remembered, without "remember that"."""
    cue = _STATES[facts.FACTS].match(sentence.replace("’", "'"))
    is_request = cue and not re.search(
        r"(?i)correction|actually|\b(?:for|in) (?!mind|future|later|next|the )", cue[0]
    )
    if not (cue and is_request):
        return sentence
    return _COMMON_START.sub(lambda word: word[0].capitalize(), sentence[cue.end() :])


def _subject(sentence: str) -> str:
    for subject, pattern in _STATES.items():
        if cue := pattern.match(sentence):
            rest = sentence[cue.end() :]
            if subject == facts.FACTS and not _is_a_fact(cue[0], rest):
                return ""
            return subject if _stands_alone(sentence, rest) else ""
    return ""


def _is_a_fact(cue: str, rest: str) -> bool:
    """People also say "remember" to cheer somebody up."""
    if len(stems(rest)) < 2:
        return False
    if _CONCRETE.search(rest) and not _PEP_TALK.search(rest):
        return True
    return cue.lower().endswith(("that ", ": ")) and not _PLATITUDE.match(rest)


def _stands_alone(sentence: str, rest: str) -> bool:
    if len(sentence) > _LONGEST or "[REDACTED" in sentence or not stems(rest):
        return False
    if sum(map(sentence.count, '"“”')) % 2:  # the end of somebody else's words
        return False
    return not (_UNSURE.search(sentence) or _PASSING.search(sentence) or _LEANS.match(rest))


def _listed(heading: str, text: str) -> list[tuple[str, str]]:
    """A line under Decisions needs no "we decided"."""
    return [
        (subject, text)
        for subject, pattern in _HEADINGS.items()
        if pattern.fullmatch(heading)
        and "\n" not in text
        and not text.startswith("#")
        and len(stems(text)) > 1
        and not re.match(r"\W*(?:none|no |n/a)", text, re.IGNORECASE)
        and _stands_alone(text, text)
    ]
