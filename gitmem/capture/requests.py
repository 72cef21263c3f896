"""What a person plainly asked for or decided, found without a model.

Decisions and dates are understood in English, and "remind me" in a few more languages.
"""

import re
from collections.abc import Sequence
from datetime import date, timedelta

from gitmem.capture.sentences import clip, sentences
from gitmem.capture.summary import Promise
from gitmem.files.message import Message

_LONGEST_TYPED_MESSAGE = 1_500
_LONGEST_TITLE = 200
_MOST_DECISIONS = 10

_OPENER = r"(?:(?:ok|okay|also|and|so|oh|hey|btw|then|now|actually|yes|no|right|please|pls)\W+)*"
_ASKS_TO_BE_REMINDED = re.compile(
    _OPENER + r"(?:(?:can|could|will|would) you (?:please )?)?"
    r"(?:remind me (?P<when>(?:\S+ ){0,5}?)(?:to|about|that)|don['’]t let me forget(?: to)?"
    r"|add a (?:task|todo|reminder)(?: to|:)|to-?do:) +(?P<what>\S.*)",
    re.IGNORECASE,
)
_ASKS_IN_OTHER_LANGUAGES = (
    r"(?:(?:bitte|und|por favor|y|et|e|пожалуйста|и)\W+|请|請|麻烦)*"
    r"(?:erinnere? mich (?:\S+ ){0,5}?(?:daran,?|an) |recu[eé]rdame (?:que )?"
    r"|rappelle[- ]moi (?:de |d['’])|(?:me lembr[ae]|lembr[ae]-me) de |ricordami di "
    r"|напомни(?:те)?(?: мне)?,? (?=(?:\S+ ){0,3}?\w+(?:ть|ти|чь)(?:ся)?\b)"
    r"|(?:[今明后後下周週星]\w{1,11}?)?(?<![不别別要用])提醒我(?![的了们們]))(?P<what>[^?？]+)$"
)
_ASKS_WHAT_WAS_ELSEWHERE = r"\W*(?:qué|cómo|cuál|cuándo|dónde|quién|quoi|что|как|где|когда|кто)\b"
_TOMORROW_ELSEWHERE = (
    r"(?<!pasado )(?<!la )\bmañana\b|(?<!après-)\bdemain\b|(?<!de )\bamanhã\b|\bdomani\b"
    r"|(?<!am )(?<!heute )(?<!jeden )\bmorgen\b|\bзавтра\b|明天"
)
_HINTS_ELSEWHERE = ("erinner", "rdame", "rappelle", "lembr", "ricordami", "напомни", "提醒我")
# Quick to look for, and one is in every sentence that the patterns here match.
_HINTS = (
    "remind", "forget", "task", "todo", "to-do", "deci", "agreed", "chose", "settled", "go with",
    "going with", "stick", "s use", "ll use", "switch", "now on", "forward",
    *_HINTS_ELSEWHERE,
)  # fmt: skip
_ASKS_WHAT_WAS = re.compile(r"\b(?:what|how|why|where|which|who|again)\b", re.IGNORECASE)
_DECIDES = re.compile(
    _OPENER + r"(?:(?:i|we)(?:['’]ve| have)? (?:decided|agreed|chose|settled on)"
    r"|(?:let['’]?s|we['’]ll|we will) (?:go with|stick with|use|switch to)"
    r"|i(?:['’]ll| will) (?:go|stick) with(?! you| him| her| them)"
    r"|(?:we['’]re|we are|i['’]m|i am) (?:going with|sticking with|switching to)"
    r"|go with|(?:final )?decision:|decided:|from now on|going forward)[, ]+\S",
    re.IGNORECASE,
)
_UNSURE = re.compile(r"\?|\b(?:maybe|perhaps|if|might|probably)\b", re.IGNORECASE)
_INTRODUCES_A_PASTE = re.compile(
    r"\bremember this: (?:(?!: ).)*"  # The rest of that line is the person's own.
    r"|\b(?:this|these|following|below|here|pasted?|forwarded|wrote|says?|said|sent)\b[^.!?\n]{0,60}:(?:\s|$)"
    r'|^-{3,}|^"""',
    re.IGNORECASE | re.MULTILINE,
)

_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_DAY = (
    r"\b(?:(?P<near>today|tonight|(?:day after )?tomorrow)"
    rf"|in (?P<count>\d{{1,3}}|{'|'.join(_NUMBERS)}) (?P<unit>day|week)s?"
    r"|(?:^|(?:on|by|before|due|this) )(?:the )?(?:"
    rf"(?P<weekday>{'|'.join(_WEEKDAYS)})(?!,? (?:the |\d+\w* (?:{_MONTH})|(?:{_MONTH}) |next))"
    r"|(?P<iso>\d{4}-\d\d-\d\d)"
    rf"|(?:\w+day,? )?(?:(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?(?P<month>{_MONTH})"
    rf"|(?P<month_first>{_MONTH})\.? (?P<day_last>\d\d?)(?:st|nd|rd|th)?)(?:,? (?P<year>20\d\d))?"
    r"))\b(?!['’])"
)


def stated(messages: Sequence[Message]) -> tuple[list[str], dict[str, Promise]]:
    """People's decisions, and their requests to be reminded by the sentence that makes each."""
    decisions: dict[str, None] = {}
    promises: dict[str, Promise] = {}
    for message in messages:
        lower = message.text[:_LONGEST_TYPED_MESSAGE].lower()
        if message.role == "user" and any(map(lower.__contains__, _HINTS)):
            for sentence in own_sentences(message.text):
                if promise := _promise(sentence, message.time.date()):
                    promises[sentence] = promise
                elif _is_decision(sentence):
                    decisions.pop(sentence, None)
                    decisions[sentence] = None
    return list(decisions)[-_MOST_DECISIONS:], promises


def own_sentences(text: str) -> list[str]:
    """What the person typed, as opposed to pasted: too few rather than someone else's words."""
    if paste := _INTRODUCES_A_PASTE.search(text, 0, _LONGEST_TYPED_MESSAGE):
        text = text[: paste.end()]
    if len(text) > _LONGEST_TYPED_MESSAGE:
        text = text[:_LONGEST_TYPED_MESSAGE].partition("\n")[0]
    return sentences(text)


def _is_decision(sentence: str) -> bool:
    return bool(_DECIDES.match(sentence)) and not _UNSURE.search(sentence)


def _promise(sentence: str, today: date) -> Promise | None:
    asked = _ASKS_TO_BE_REMINDED.match(sentence)
    if not asked:
        return _promise_in_other_language(sentence, today)
    title = _title(asked["what"])
    if not title or _ASKS_WHAT_WAS.search(asked["when"] or ""):
        return None
    return Promise(title, _due(asked["when"] or "", today) or _due(title, today))


def _promise_in_other_language(sentence: str, today: date) -> Promise | None:
    """The title is the whole request: its grammar and its date may not survive a cut."""
    lower = sentence.lower()
    if not any(map(lower.__contains__, _HINTS_ELSEWHERE)):
        return None
    asked = re.match(_ASKS_IN_OTHER_LANGUAGES, lower)
    if not asked or re.match(_ASKS_WHAT_WAS_ELSEWHERE, asked["what"]):
        return None
    is_tomorrow = re.search(_TOMORROW_ELSEWHERE, lower)
    return Promise(_title(sentence), today + timedelta(1) if is_tomorrow else None)


def _title(text: str) -> str:
    title = clip(re.sub(r",? please$", "", text.rstrip(".!?。！ ")), _LONGEST_TITLE)
    return title[0].upper() + title[1:] if title and title.split()[0].isalpha() else title


def _due(text: str, today: date) -> date | None:
    found = re.search(_DAY, text.lower())
    if not found:
        return None
    if near := found["near"]:
        return today + timedelta({"tomorrow": 1, "day after tomorrow": 2}.get(near, 0))
    if count := found["count"]:
        days = 7 if found["unit"] == "week" else 1
        return today + timedelta(days * (_NUMBERS.get(count) or int(count)))
    if weekday := found["weekday"]:
        return today + timedelta((_WEEKDAYS.index(weekday) - today.weekday() - 1) % 7 + 1)
    try:
        return date.fromisoformat(found["iso"]) if found["iso"] else _day_of_month(found, today)
    except ValueError:  # No such day.
        return None


def _day_of_month(found: re.Match[str], today: date) -> date:
    month = _MONTHS.index((found["month"] or found["month_first"])[:3]) + 1
    day = int(found["day"] or found["day_last"])
    has_passed = (month, day) < (today.month, today.day)
    return date(int(found["year"] or today.year + has_passed), month, day)
