"""Values that stand in the same sentence as a label.

The less the words lead up to a value, the more it must stand out by its shape.
"""

from collections.abc import Iterator
from typing import NamedTuple

from gitmem.secrets import shapes, words
from gitmem.secrets.labels import Label
from gitmem.secrets.page import Page, regex, word_set
from gitmem.secrets.values import (
    Value,
    ends_clause,
    fits,
    is_pin,
    read_groups,
    read_phrase,
    read_pin,
    read_value,
)

_REACH = 140
_REACH_BACK = 160
_OWNERS = word_set("my our his her wifi fi new admin root guest router laptop temp temporary")
_CHANGES = word_set("changed set reset updated")
_SAME_SUBJECT = (" It is ", " It's ", " Here it is")
_BACK_LINKS = (" is ", " as ", "that's ", " ist ", " es ", " est ", " for ", "<-")


class _Place(NamedTuple):
    previous: str
    words_between: int

    @property
    def linked(self) -> bool:
        return self.previous in words.LINKS or self.previous.endswith(":")

    @property
    def direct(self) -> bool:
        return self.linked or not self.previous


def said_after(page: Page, label: Label, limit: int) -> Iterator[Value]:
    text, position = page.text, label.end
    end = min(limit, page.line_end(position, 24 if label.ambiguous else _REACH))
    if label.kind != "password" and not regex(r"\d|[a-z][A-Z]|[\w+/-]{16}").search(
        text, position, end + 16
    ):
        return
    judge = {"password": _password, "pin": _pin}.get(label.kind, _token)
    place = _Place("", 0)
    while word := regex(r"[!-~ª-ӿ“«„「]+|\S").search(text, position, end):
        start, position = word.span()
        if start == label.end and _goes_on(text[start - 1], word[0]):
            if word[0].endswith("Id:"):
                return
            place = _Place(":" if word[0].endswith((":", "=", "'s")) else "?", 0)
            continue
        is_plain = word[0].isalpha() and word[0].islower() and not place.direct
        is_prose = is_plain and len(word[0]) != 4 and len(word[0]) < 24
        value = None if is_prose else read_value(text, start + word[0].startswith("("))
        if value and (said := judge(page, label, value, place)):
            yield said
            position = max(position, said.end)
        elif _changes_subject(label, word[0]) and not text.startswith(_SAME_SUBJECT, position):
            return
        # Scripts that are read letter by letter here would use up the count at once.
        place = _Place(word[0].lower(), place.words_between + (word[0][0] < "\u0500"))


def _goes_on(last_letter: str, rest: str) -> bool:
    """Whether this is more of the label's own word. Some scripts put no space after one."""
    return rest.isascii() and (last_letter.isascii() or not rest[0].isalnum())


def _changes_subject(label: Label, word: str) -> bool:
    if label.kind == "password":
        return word in ("|", "。")
    return word[-1] in "|.;。" or word.lower().strip(":,(\"'") in words.PUBLIC


def _pin(page: Page, label: Label, value: Value, place: _Place) -> Value | None:
    is_stated = place.previous in words.COPULAS or place.previous == ":"
    is_year = regex(r"(?:19|20)\d\d$").match(value.text) and not is_stated
    if is_year or place.words_between > 9:
        return None
    if label.word == "codes":
        return value if shapes.is_backup_code(value.text) else None
    is_lettered = regex(r"[A-Z]?\d{4,6}[A-Z]|[A-Z]\d{4,6}|\w{4,6}(?:-\w{4,6})+").fullmatch(
        value.text
    )
    if place.linked and is_lettered and shapes.has_digit(value.text) and label.word == "code":
        return value
    is_direct = place.direct or place.previous in words.CODE_QUALIFIERS
    return read_pin(page.text, value.start, label.shortest_pin) if is_direct else None


def _token(page: Page, label: Label, value: Value, place: _Place) -> Value | None:
    if place.direct and (groups := read_groups(page.text, value.start)):
        return groups
    if len(value.text) < 8 or regex(r"[\w-]+(?:=[^=]|:)|.* ").match(value.text):
        return None
    if place.direct:
        return value if _is_token(label, value.text) else None
    if (
        label.ambiguous
        or not shapes.is_opaque(value.text, 24)
        or regex(r"[a-z]+_").match(value.text)
    ):
        return None
    if shapes.looks_random(value.text):
        return value
    # Hex is more often a commit, a digest or an id.
    is_near = place.words_between < 6 and place.previous not in ("in", "at", "of", "for", "from")
    return value if is_near and value.text.isalnum() and len(value.text) != 40 else None


def _is_token(label: Label, value: str) -> bool:
    is_chosen = (
        shapes.is_password_like(value)
        if value.isalnum()
        else shapes.is_unmistakable_password(value)
    )
    if label.kind == "secret" and is_chosen and not shapes.is_hex(value):
        return True
    if value.isalnum() and shapes.looks_random(value) and shapes.is_choppy(value):
        return len(value) >= (12 if label.word in ("key", "keys") and label.kind == "key" else 8)
    return not value.isdigit() and shapes.is_opaque(value, 20 if label.kind == "key" else 16)


def _password(page: Page, label: Label, value: Value, place: _Place) -> Value | None:
    is_name = value.text.islower() or bool(regex(r"(?:[A-Z][a-z]+|\d+)+$").match(value.text))
    is_finnish = label.word.startswith("salasana")  # where "on" means "is"
    if (
        place.previous in ("for", "on", "of", "in", "at", "by", "für")
        and is_name
        and not is_finnish
    ):
        return None
    if shapes.is_unmistakable_password(value.text):
        return value if place.linked or place.words_between < 12 else None
    groups = read_groups(page.text, value.start)
    if groups and not label.ambiguous and (place.direct or not shapes.is_wordy(groups.text)):
        return groups
    is_subject = page.text.startswith((" is ", " was "), value.end + value.quoted)
    if not place.direct or is_subject or place.words_between > (1 if label.ambiguous else 11):
        return None
    if shapes.is_password_like(value.text):
        is_name = bool(regex(r"[\w-]+[=:/]").match(value.text)) or shapes.is_hex(value.text)
        is_flag = not place.previous and page.before(label.start, 2) == "--"
        return value if not is_name or is_flag or place.previous in ("is", ":") else None
    if label.ambiguous:
        return None
    if value.text.strip("#*").isdigit():
        return read_pin(page.text, value.start, 4) if place.linked or len(value.text) > 5 else None
    return _password_of_letters(page, label, value, place)


def _password_of_letters(page: Page, label: Label, value: Value, place: _Place) -> Value | None:
    stated = place.previous in words.COPULAS or place.previous.endswith(":")
    if value.quoted:
        is_code = page.text[value.start - 1] in "`*" and not stated
        is_name = "_" in value.text and not (
            shapes.has_digit(value.text) and value.text[0].isupper()
        )
        if is_name or value.text.isupper() or (is_code and not shapes.is_passphrase(value.text)):
            return None
        return value if "_" in value.text or fits("password", value.text, literal=True) else None
    if shapes.is_passphrase(value.text) and value.text.count("-") >= 3 - stated:
        return value
    if value.text.isalpha() and shapes.is_opaque(value.text, 16):
        return value
    lead = shapes.name_parts(page.before(label.start, 40))[-4:]
    stated = stated or (place.previous == "to" and not _CHANGES.isdisjoint(lead))
    is_flag = regex(r"(?<!the) --$").search(page.before(label.start, 7))
    if not place.previous and (is_flag or page.follows_account(label.start)):
        is_last = regex(r"\r?\n|$| -| and (?:run|then)").match(page.text, value.end)
        is_noun = value.text.endswith(("s", "ity"))
        return value if is_last and not is_noun and shapes.is_chosen_word(value.text) else None
    # Only in English can a passphrase be told from the rest of a sentence.
    knows_grammar = label.word.startswith(
        ("password", "passphrase", "pw")
    ) or place.previous.endswith(":")
    if stated and knows_grammar and (phrase := read_phrase(page.text, value.start)):
        return phrase if phrase.text.count(" ") > 2 or place.words_between < 2 else None
    alone = ends_clause(page.text, value.end) or page.text.startswith(
        (" so ", " and ", " but ", " if ", " now", " btw", " with a ", " all "), value.end
    )
    is_personal = not _OWNERS.isdisjoint(lead) or (len(value.text) >= 8 and place.previous != "to")
    # "is" is also Dutch, whose participles are unknown here.
    is_known = knows_grammar or place.previous != "is"
    return (
        value
        if stated and is_known and alone and is_personal and shapes.is_chosen_word(value.text)
        else None
    )


def said_before(page: Page, label: Label) -> Iterator[Value]:
    """As in "… is my password" and "use … as the key"."""
    before = page.before(label.start, _REACH_BACK)
    link = max(map(before.rfind, _BACK_LINKS))
    if link < 0 or len(before) - link > 40 or label.ambiguous:
        return
    head = before[:link].rstrip(" -–—,(")
    start = label.start - len(before) + head.rfind(" ") + 1
    if len(head) - head.rfind(" ") < 5 or head.rpartition(" ")[2].isalpha():
        return
    if " " not in head and len(before) == _REACH_BACK:  # the word began out of reach
        return
    value = read_value(page.text, start)
    article = r" ?\S+ (?:the|my|our|your|his|her|mein|das|mi|la|le|mon) |<| as \w*$"
    if not value or not regex(article).match(before, link):
        return
    if label.kind == "password":
        is_phrase = value.text.count("-") >= 3 and shapes.is_passphrase(value.text)
        found = is_phrase or shapes.is_unmistakable_password(value.text)
    elif label.kind == "pin":
        found = is_pin(value.text) and len(value.text) > 3
    else:
        found = not before.startswith(" for ", link) and _is_token(label, value.text)
    if found:
        yield value
