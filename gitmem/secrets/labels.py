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
_REST_OF_NAME = r"(?:[_-]?\d{1,2}\b|[_-][A-Za-z]{1,20}\d{0,2}|[A-Z][a-z]{1,20}){1,4}"
_SIGN = r"""["'*\] ]{0,4}(?:[=:|\t]|$)|,\S"""
_FOR = r" (?:for|to|on|d[aeiou]|vo[mno]|für|zu|от|для)"
# In a page's outline. Apart, and each led by a literal, they are many times quicker than as one.
_MORE_THAN_A_WORD = (
    rb"0(?:(?<=\S{5}0)|\S{5}|(?<=\S\S0)\S{3}|[aA]{2}|(?<=[aA]{2}0))",  # a digit in a word
    rb"A(?:(?<=aA)|A{11})",  # a capital in a word
    rb"_a++_a++_a",  # a chain of words
)
# Whatever `logins` accepts follows a sign or a small word, and is more than letters.
_LOGIN_VALUE = (
    r"[:/\s(](?:(?<=[:/])|(?<=login )|(?:with|using|mit|con|avec|com|and|key|is|code) "
    r"|(?=\W?\d{6}-))"
    r""" *+\S*?(?:[\d"'`“„«!@#$%^&+?~£]|\*\w|\w-\w+-)"""
)
LOGIN_REACH = 120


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
    text = page.text
    for start, word in page.occurrences(page.mentions(words.STEMS) + page.present(_WORDS)):
        if word in words.STEMS:
            word = _word_at(text, start)
        end = start + len(word)
        if word not in _KINDS or (word.isascii() and "a" <= text[end : end + 1] <= "z"):
            continue
        if _may_have_value(page, word, start, end) and (label := _label(page, word, start, end)):
            yield label


def _may_have_value(page: Page, word: str, start: int, end: int) -> bool:
    """Everyday words such as "user" and "key" mostly have only plain words near them."""
    if _KINDS[word] == "login":
        if page.text.startswith("user]", start):  # a transcript's header
            return False
        if not regex(_LOGIN_VALUE).search(page.lower, start, page.line_end(end, LOGIN_REACH)):
            return False
    if word not in _EVERYDAY or regex(_SIGN).match(page.text, end):
        return True
    near = page.outline[max(0, start - 80) : end + 200]
    return b"a" * 16 in near or any(regex(shape).search(near) for shape in _MORE_THAN_A_WORD)


def _word_at(text: str, start: int) -> str:
    pattern = r"[Pp]ass(?:Word|Phrase)|[A-Z]?[a-zé]{1,20}|[A-Z]{1,20}"
    word = regex(pattern).match(text, start)
    return word[0].lower() if word else ""


def _label(page: Page, word: str, start: int, end: int) -> Label | None:
    text, before = page.text, page.before(start, 60)
    is_test_verdict = text.startswith("PASS: ", start) and before.endswith("--- ")
    if is_test_verdict or text.endswith("signingkey", 0, end):  # git's name for a public key
        return None
    glued = word.isascii() and before[-1:].isalpha() and before[-1].isascii()
    is_hump = glued and text[start].isupper() and before[-1].islower()
    if glued and not is_hump and len(word) < 5 and not _is_compound(before, word):
        return None
    qualifiers = ["", "", *name_parts(before[-24:])][-2:]
    if rest := regex(_REST_OF_NAME).match(text, end):
        end, parts = rest.end(), set(name_parts(rest[0]))
        if not parts <= words.NAME_ENDINGS:
            # TOKEN_GITHUB or TOKEN_TTL: only an assigned value can tell, by being opaque.
            is_other = parts & _NO_OWNERS or qualifiers[1] in words.PUBLIC
            is_assigned = regex(r"""["']? ?[=:]""").match(text, end)
            if is_other or not is_assigned or _KINDS[word] in ("pin", "login", "seed-phrase"):
                return None
            return Label(start, end, word, "key", ambiguous=True, in_address=True)
    after = text[end : end + 34]
    if _is_harmless(word, qualifiers, before, after):
        return None
    kind = _kind(word, qualifiers, before, after)
    if not kind:
        return None
    is_plain = before[-1:] != "_" and not glued and qualifiers[1] != "de"  # mot de passe
    in_address = regex(r"[/:][\w.-]*$").search(before.rpartition(" ")[2]) and after[:1] != "="
    return Label(start, end, word, kind, word in words.AMBIGUOUS and is_plain, bool(in_address))


def _is_compound(before: str, word: str) -> bool:
    """As "accesskey" and "Garagencode" are, and "monkey" and "barcode" are not."""
    if word == "code":
        return not words.CODE_QUALIFIERS.isdisjoint(_first_half(before))
    return word == "key" and name_parts(before[-24:])[-1] in words.KEY_QUALIFIERS


def _first_half(before: str) -> set[str]:
    """The word that a label is joined to, with and without the letter that may link the two."""
    half = regex(r"\W").split(before.rpartition(" ")[2].lower())[-1]
    return {half, half.removesuffix("n"), half.removesuffix("s")}


def _is_harmless(word: str, qualifiers: list[str], before: str, after: str) -> bool:
    nearest = qualifiers[1]
    if nearest in words.HARMLESS_AFTER.get(word, "").split():
        return True
    if _KINDS[word] in ("key", "token") and (
        (nearest in words.PUBLIC and nearest != "wallet") or qualifiers == ["public", "key"]
    ):
        return True
    match word:
        case "api":
            return not before.endswith("_")
        case "signature":
            return nearest not in ("amz", "goog")
        case "session":
            return not after.startswith("=")
        case "secret":
            return after.lower().startswith((" santa", " sauce", " ingredient"))
        case "sign" | "signed" | "log" | "logged":
            return not after.startswith((" in", " on"))
    return False


def _kind(word: str, qualifiers: list[str], before: str, after: str) -> str | None:
    """The words around "key" and "code" say what they are."""
    kind, nearest = _KINDS[word], qualifiers[1]
    is_for_wifi = nearest in words.WIFI or after.startswith(" wifi")
    if is_for_wifi and (kind == "key" or word in words.CODES):
        return "password"
    if (nearest, word) == ("phrase", "secrète"):
        return "password"
    if kind == "key" and nearest in words.KEY_QUALIFIERS:
        return "secret" if nearest in ("secret", "shared", "preshared") else "token"
    if kind == "key" and "cache" in before.lower():
        return None
    if word == "code" and after.startswith("=") and looks_random(after[1:]):  # OAuth
        return "token"
    if word in words.CODES and not _opens_something(qualifiers, before, after):
        return None
    return kind


def _opens_something(qualifiers: list[str], before: str, after: str) -> bool:
    """As in "door code", "the code for the safe" and "the safe is locked, the code is"."""
    named = {*qualifiers, "".join(qualifiers), *_first_half(before)}
    if regex(_FOR).match(after):
        named.update(regex(r"\w+").findall(after.lower()))
    elif following := regex(r" (\w+)").match(after):  # code secret, код подтверждения
        named.add(following[1].lower())
    if qualifiers[1] in ("the", "a", "der", "le", "el", "o", ""):
        named |= set(regex(r"\w+").findall(before.lower())) - words.VAGUE_QUALIFIERS
    return qualifiers[1] not in words.OTHER_CODES and not words.CODE_QUALIFIERS.isdisjoint(named)
