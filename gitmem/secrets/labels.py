"""Find the words that announce a credential, in names and in sentences."""

from collections.abc import Iterator
from typing import NamedTuple

from gitmem.secrets import words
from gitmem.secrets.page import Page, regex
from gitmem.secrets.shapes import name_parts

_KINDS = {word: kind for kind, group in words.LABELS.items() for word in group}
_WORDS = frozenset(_KINDS)
# Also everyday words, so they count only where a value follows at once.
_AMBIGUOUS = ("pass", "pwd", "passe", "clave", "parola", "sid", "pat", "sig", "auth", "tokens")


class Label(NamedTuple):
    start: int
    end: int
    kind: str
    ambiguous: bool


def find_labels(page: Page) -> Iterator[Label]:
    whole = [word for word in page.present(_WORDS) if not word.startswith(words.STEMS)]
    foreign = [word for word in page.present(_WORDS) if not word.isascii() and word not in whole]
    for start, word in page.occurrences([*words.STEMS, *whole, *foreign]):
        if word in words.STEMS:
            word = _word_at(page.text, start)
        if word in _KINDS and (label := _label(page, start, word)):
            yield label


def _word_at(text: str, start: int) -> str:
    word = regex(r"(?i:pass(?:word|phrase|code))(?![a-z])|[A-Z]?[a-z]{1,20}|[A-Z]{1,20}").match(
        text, start
    )
    return word[0].lower() if word else ""


def _label(page: Page, start: int, word: str) -> Label | None:
    text, kind, end = page.text, _KINDS[word], start + len(word)
    if word.isascii() and text[end : end + 1].islower() and text[end].isascii():
        return None
    before = page.before(start, 40)
    glued = before[-1:].isalpha() and before[-1].isascii() and word.isascii()
    qualifiers = name_parts(before)[-2:]
    if glued and len(word) < 5 and not (text[start].isupper() and before[-1].islower()):
        if word != "key" or qualifiers[-1] not in words.KEY_QUALIFIERS:
            return None
    ending = regex(r"(?:[_-]?\d{1,2}\b|[_-][A-Za-z]{1,20}\d{0,2}|[A-Z][a-z]{1,20}){0,4}").match(
        text, end
    )
    if ending and ending[0]:
        if not words.NAME_ENDINGS.issuperset(name_parts(ending[0])):
            return None
        end = ending.end()
    if kind in ("key", "token") and qualifiers[-1:] and qualifiers[-1] in words.PUBLIC:
        return None
    if kind == "key" and words.KEY_QUALIFIERS.intersection(qualifiers[-1:]):
        kind = "secret" if qualifiers[-1] in ("secret", "wifi", "wpa", "preshared") else "token"
    if word.startswith(("cod", "cód", "comb", "код")):
        if words.CODE_QUALIFIERS.isdisjoint(name_parts(before[-20:] + text[start : end + 24])):
            return None
    spelled_out = word == "passe" and qualifiers[-1:] == ["de"]
    in_name = before[-1:] == "_" or glued
    return Label(start, end, kind, word in _AMBIGUOUS and not spelled_out and not in_name)
