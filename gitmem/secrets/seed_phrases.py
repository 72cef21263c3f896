"""A wallet's recovery phrase: twelve or more short words with no grammar between them."""

from collections.abc import Iterator

from gitmem.secrets.labels import Label
from gitmem.secrets.page import Page, regex
from gitmem.secrets.values import Value

# Sentences can hardly avoid these words, and the BIP-39 list has none of them.
_GRAMMAR = (
    "the|and|but|for|from|with|are|was|were|been|not|its|which|how|why|your|our|their|has|had"
    "|does|did|could|should|would|than|these|those|after|while"
)
_WORD = rf"(?!(?:{_GRAMMAR})\b)[a-z]{{3,8}}\b"
_CAPITALISED = rf"(?!(?i:{_GRAMMAR})\b)[A-Z][A-Za-z]{{2,7}}\b"
_GAP = r",?\s{1,4}(?:\d\d?[.)] ?)?"
_PHRASE = (
    r"(?<![\w'-])(?=(?:[A-Za-z]{3,8}+[^A-Za-z]{1,9}+){11})"  # a quick look first
    rf"(?:(?:{_WORD}|{_CAPITALISED})(?:{_GAP}{_WORD}){{11,25}}+"
    rf"|{_CAPITALISED}(?:{_GAP}{_CAPITALISED}){{11,25}}+)"
)
_REACH = 100
_LONGEST = 500


def seed_phrase(page: Page, label: Label, limit: int) -> Iterator[Value]:
    if limit - label.end < 16 and limit < len(page.text):
        return
    start = label.start - len(page.before(label.start, _LONGEST // 2))
    for phrase in regex(_PHRASE).finditer(page.text, start, label.end + _REACH + _LONGEST):
        # A label such as "seed" is a short word too, and no part of a phrase that follows it.
        first = label.end if 0 <= label.start - phrase.start() < 16 else phrase.start()
        parts = regex(r"[a-z]+").findall(page.lower, first, phrase.end())
        inflected = sum(part.endswith(("ed", "s", "ing")) for part in parts)
        if first - label.end > _REACH or len(parts) < 12 or inflected * 4 > len(parts):
            continue
        for line in regex(r"(?i)[a-z][^\r\n]*(?<=[a-z])").finditer(page.text, first, phrase.end()):
            yield Value(line.start(), line[0], quoted=False)
