"""Find the words that announce a credential, in names and in sentences."""

from collections.abc import Iterator
from typing import NamedTuple

from gitmem.secrets import words
from gitmem.secrets.page import Page, regex
from gitmem.secrets.shapes import looks_random, name_parts

_KINDS = {word: kind for kind, group in words.LABELS.items() for word in group}
_WORDS = frozenset(word for word in _KINDS if not word.startswith(words.STEMS))
_ENDING = r"(?:[_-]?\d{1,2}\b|[_-][A-Za-z]{1,20}\d{0,2}|[A-Z][a-z]{1,20}){1,4}"


class Label(NamedTuple):
    start: int
    end: int
    word: str
    kind: str
    ambiguous: bool
    # Part of a path, or of a channel such as agent:main:secret:1234.
    in_address: bool

    @property
    def marker(self) -> str:
        return {"key": "api-key", "login": "password"}.get(self.kind, self.kind)

    @property
    def shortest_pin(self) -> int:
        return 3 if self.word in ("cvv", "cvc", "combination", "combo") else 4


def find_labels(page: Page) -> Iterator[Label]:
    for start, word in page.occurrences([*words.STEMS, *page.present(_WORDS)]):
        if word in words.STEMS:
            word = _word_at(page.text, start)
        if word in _KINDS and (label := _label(page, start, word)):
            yield label


def _word_at(text: str, start: int) -> str:
    pattern = r"[Pp]ass(?:Word|Phrase)|[A-Z]?[a-zé]{1,20}|[A-Z]{1,20}"
    word = regex(pattern).match(text, start)
    return word[0].lower() if word else ""


def _label(page: Page, start: int, word: str) -> Label | None:
    text, end = page.text, start + len(word)
    if word.isascii() and "a" <= text[end : end + 1] <= "z":
        return None
    before = page.before(start, 40)
    is_test_verdict = text.startswith("PASS: ", start) and before.endswith("--- ")
    if is_test_verdict or text.endswith("signingkey", 0, end):  # git's name for a public key
        return None
    glued = word.isascii() and before[-1:].isalpha() and before[-1].isascii()
    qualifiers = ["", "", *name_parts(before[-24:])][-2:]
    is_hump = glued and text[start].isupper() and before[-1].islower()
    if glued and not is_hump and len(word) < 5 and not _is_compound(qualifiers[1], word):
        return None
    if ending := regex(_ENDING).match(text, end):
        if not words.NAME_ENDINGS.issuperset(name_parts(ending[0])):
            return None
        end = ending.end()
    kind = _kind(word, qualifiers, text[end : end + 30])
    if not kind:
        return None
    is_plain = before[-1:] != "_" and not glued and qualifiers[1] != "de"
    name = before.rpartition(" ")[2]
    in_address = name and regex(r"[/:][\w.-]*$").search(name) and text[end : end + 1] != "="
    return Label(start, end, word, kind, word in words.AMBIGUOUS and is_plain, bool(in_address))


def _is_compound(first: str, second: str) -> bool:
    return second == "key" and first in words.KEY_QUALIFIERS


def _kind(word: str, qualifiers: list[str], after: str) -> str | None:
    """The words around a label can make it stronger, or no label at all."""
    kind, nearest = _KINDS[word], qualifiers[1]
    if kind in ("key", "token") and (nearest in words.PUBLIC or qualifiers == ["public", "key"]):
        return None
    if kind == "key" and nearest in words.KEY_QUALIFIERS:
        return "secret" if nearest in ("secret", "wifi", "wpa", "shared", "preshared") else "token"
    if word == "code" and after.startswith("=") and looks_random(after[1:]):
        return "token"
    if word in words.CODES:
        owner = name_parts(after)[:4] if after.startswith((" for ", " to ", " de", " vom")) else []
        return None if words.CODE_QUALIFIERS.isdisjoint(qualifiers + owner) else kind
    if word == "words" and nearest in ("stop", "reserved", "common", "new", "banned", "key"):
        return None
    if word == "signature":
        return kind if nearest in ("amz", "goog") else None
    if word == "session":
        return kind if after.startswith("=") else None
    if word == "secret" and after.lower().startswith((" santa", " sauce", " ingredient")):
        return None
    if word == "pin" and nearest in ("led", "gpio", "postal", "data", "clock"):
        return None
    if word == "pass" and nearest in ("first", "second", "third", "last", "next", "compiler"):
        return None
    if word in ("sign", "signed", "log", "logged"):
        return kind if after.startswith((" in", " on")) else None
    return None if word == "user" and after.startswith("]") else kind
