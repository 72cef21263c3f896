"""Find the words that announce a credential, in names and in sentences."""

from collections.abc import Iterator
from typing import NamedTuple

from gitmem.secrets import words
from gitmem.secrets.page import Page, regex
from gitmem.secrets.shapes import looks_random, name_parts

_KINDS = {word: kind for kind, group in words.LABELS.items() for word in group}
_WORDS = frozenset(word for word in _KINDS if not word.startswith(words.STEMS))
_EVERYDAY = {"pass", *words.LABELS["key"], *words.LABELS["token"], *words.LABELS["login"]}
_EVERYDAY -= {"unlock", "unlocks", "decrypt", "decrypts", "wifi", "wlan", "ssid"}
_NO_OWNERS = {*words.PUBLIC, *words.NAMES_A_THING, *_KINDS, "mint", "pair", "prefix", "out", "ref"}
_WORD_WITH_DIGIT = rb"0(?:(?<=\S{5}0)|\S{5}|(?<=\S\S0)\S{3}|[aA]{2}|(?<=[aA]{2}0))"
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
    for start, word in page.occurrences(page.mentions(words.STEMS) + page.present(_WORDS)):
        if word in words.STEMS:
            word = _word_at(page.text, start)
        if word not in _KINDS or (word in _EVERYDAY and not _may_have_value(page, start, word)):
            continue
        if label := _label(page, start, word):
            yield label


def _may_have_value(page: Page, start: int, word: str) -> bool:
    """Whether a sign follows, or anything within reach is more than a word or a small number."""
    outline, end = page.outline, start + len(word)
    first, last = max(0, start - 80), end + 200
    return bool(
        regex(_WORD_WITH_DIGIT).search(outline, first, last)
        or regex(rb"A(?:(?<=aA)|A{11})").search(outline, first, last)
        or regex(rb"_a++_a++_a").search(outline, first, last)
        or outline.find(b"a" * 16, first, last) >= 0
        or regex(r"""["'*\] ]{0,4}(?:[=:|\t]|$)|,\S""").match(page.text, end)
    )


def _word_at(text: str, start: int) -> str:
    pattern = r"[Pp]ass(?:Word|Phrase)|[A-Z]?[a-zé]{1,20}|[A-Z]{1,20}"
    word = regex(pattern).match(text, start)
    return word[0].lower() if word else ""


def _label(page: Page, start: int, word: str) -> Label | None:
    text, end = page.text, start + len(word)
    if word.isascii() and "a" <= text[end : end + 1] <= "z":
        return None
    before = page.before(start, 60)
    is_test_verdict = text.startswith("PASS: ", start) and before.endswith("--- ")
    if is_test_verdict or text.endswith("signingkey", 0, end):  # git's name for a public key
        return None
    glued = word.isascii() and before[-1:].isalpha() and before[-1].isascii()
    qualifiers = ["", "", *name_parts(before[-24:])][-2:]
    is_hump = glued and text[start].isupper() and before[-1].islower()
    if glued and not is_hump and len(word) < 5 and not _is_compound(qualifiers[1], word):
        return None
    if ending := regex(_ENDING).match(text, end):
        end, parts = ending.end(), set(name_parts(ending[0]))
        if not parts <= words.NAME_ENDINGS:
            # TOKEN_GITHUB or TOKEN_TTL: only an assigned value can tell, by being opaque.
            is_other = parts & _NO_OWNERS or qualifiers[1] in words.PUBLIC
            is_assigned = regex(r"""["']? ?[=:]""").match(text, end)
            is_key = _KINDS[word] in ("key", "token", "secret", "password") and is_assigned
            return Label(start, end, word, "key", True, True) if is_key and not is_other else None
    kind = _kind(word, qualifiers, before, text[end : end + 34])
    if not kind:
        return None
    is_plain = before[-1:] != "_" and not glued and qualifiers[1] != "de"
    name = before.rpartition(" ")[2]
    in_address = name and regex(r"[/:][\w.-]*$").search(name) and text[end : end + 1] != "="
    return Label(start, end, word, kind, word in words.AMBIGUOUS and is_plain, bool(in_address))


def _is_compound(first: str, second: str) -> bool:
    return second == "key" and first in words.KEY_QUALIFIERS


def _opens_something(qualifiers: list[str], before: str, after: str) -> bool:
    """As in "door code", "the code for the safe" and "the safe is locked, the code is"."""
    if qualifiers[1] in words.OTHER_CODES:
        return False
    named = set(qualifiers)
    if regex(r" (?:for|to|on|d[aeiou]|vo[mno]|für|zu|от|для)").match(after):
        named.update(regex(r"\w+").findall(after.lower()))
    if qualifiers[1] in ("the", "der", "le", "el", "o", ""):
        named |= set(regex(r"\w+").findall(before.lower())) - words.VAGUE_QUALIFIERS
    return not words.CODE_QUALIFIERS.isdisjoint(named)


def _kind(word: str, qualifiers: list[str], before: str, after: str) -> str | None:
    """The words around a label can make it stronger, or no label at all."""
    kind, nearest = _KINDS[word], qualifiers[1]
    is_public = nearest in words.PUBLIC and nearest != "wallet"
    if kind in ("key", "token") and (is_public or qualifiers == ["public", "key"]):
        return None
    is_for_wifi = nearest in words.WIFI or after.startswith(" wifi")
    if is_for_wifi and (kind == "key" or word in words.CODES):
        return "password"
    if kind == "key" and nearest in words.KEY_QUALIFIERS:
        return "secret" if nearest in ("secret", "shared", "preshared") else "token"
    if kind == "key" and "cache" in before.lower():
        return None
    if word == "secrète" and nearest == "phrase":
        return "password"
    if word == "code" and after.startswith("=") and looks_random(after[1:]):
        return "token"
    if word in words.CODES:
        return kind if _opens_something(qualifiers, before, after) else None
    if word == "words" and nearest in ("stop", "reserved", "common", "new", "banned", "key"):
        return None
    if word == "api":
        return kind if before.endswith("_") else None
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
