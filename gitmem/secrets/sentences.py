"""Values that stand in the same sentence as a label.

The less the words lead up to a value, the more it must stand out by its shape.
"""

from collections.abc import Iterator
from typing import NamedTuple

from gitmem.secrets import shapes, words
from gitmem.secrets.labels import Label
from gitmem.secrets.page import Page, regex, word_set
from gitmem.secrets.values import (
    GROUPS,
    Value,
    ends_clause,
    fits,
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
_ARTICLE = r" ?\S+ (?:the|my|our|your|his|her|mein|das|mi|la|le|mon) |<| as \w*$"
_PREPOSITIONS = ("for", "on", "of", "in", "at", "by", "für")
_GOING_ON = (" so ", " and ", " but ", " if ", " now", " btw", " with a ", " all ")
_NUMBER = r"(?i)#|[ -](?:no|nr|number|nummer)\b\.?"
# Anywhere but after "the password is", these are names and dates.
_PERSONAL = (
    r"[A-Z][a-z]{2,}(?:[_.][A-Z][a-z]+)+|[A-Z][a-z]{3,}\d{4}|[A-Za-z]{4,}<3"
    r"|\d\d?[./-]\d\d?[./-]\d{2,4}"
)
_WORD = r"[!-~ª-ӿ“«„「]+|\S"
_MORE_THAN_WORDS = r"\d|[a-z][A-Z]|[\w+/-]{16}"
_LETTERED_CODE = r"[A-Z]?\d{4,6}[A-Z]|[A-Z]\d{4,6}|\w{4,6}(?:-\w{4,6})+"


class _Place(NamedTuple):
    """Where a word stands after its label. `previous` is empty straight after it."""

    previous: str
    words_between: int

    @property
    def stated(self) -> bool:
        return self.previous in words.COPULAS or self.previous.endswith(":")

    @property
    def linked(self) -> bool:
        return self.previous in words.LINKS or self.previous.endswith(":")

    @property
    def direct(self) -> bool:
        return self.linked or not self.previous


def said_after(page: Page, label: Label, limit: int) -> Iterator[Value]:
    text, position = page.text, label.end
    end = min(limit, page.line_end(position, 24 if label.ambiguous else _REACH))
    if label.kind == "pin" and (number := regex(_NUMBER).match(text, position)):
        position = number.end()
    if label.kind != "password" and not regex(_MORE_THAN_WORDS).search(text, position, end + 16):
        return
    judge = {"password": _password, "pin": _pin}.get(label.kind, _token)
    place = _Place("", 0)
    while word := regex(_WORD).search(text, position, end):
        start, position = word.span()
        if start == label.end and _goes_on(text[start - 1], word[0]):
            if word[0].endswith("Id:"):
                return
            place = _Place(":" if word[0].endswith((":", "=", "'s")) else "?", 0)
            if word[0] == "," and (phrase := _phrase_set_off(page, label, position + 1)):
                yield phrase
            continue
        is_prose = _is_plain(word[0]) and not place.direct and not regex(GROUPS).match(text, start)
        value = None if is_prose else read_value(text, start + word[0].startswith("("))
        if value and (said := judge(page, label, value, place)):
            yield said
            position = max(position, said.end)
        elif _changes_subject(label, word[0]) and not text.startswith(_SAME_SUBJECT, position):
            return
        # Scripts that are read letter by letter here would use up the count at once.
        place = _Place(word[0].lower(), place.words_between + (word[0][0] < "\u0500"))


def _phrase_set_off(page: Page, label: Label, start: int) -> Value | None:
    """As in "it has a passphrase, oak tiger lamp river"."""
    phrase = read_phrase(page.text, start) if label.word == "passphrase" else None
    return phrase if phrase and ends_clause(page.text, phrase.end) else None


def _is_plain(word: str) -> bool:
    letters = word.rstrip(".,")
    return len(word) < 24 and letters.isalpha() and letters[1:] == letters[1:].lower()


def _goes_on(last_letter: str, rest: str) -> bool:
    """Whether this is more of the label's own word. Some scripts put no space after one."""
    return rest.isascii() and (last_letter.isascii() or not rest[0].isalnum())


def _changes_subject(label: Label, word: str) -> bool:
    if label.kind == "password":
        return word in ("|", "。")
    return word[-1] in "|.;。" or word.lower().strip(":,(\"'") in words.PUBLIC


def _pin(page: Page, label: Label, value: Value, place: _Place) -> Value | None:
    is_year = regex(r"(?:19|20)\d\d$").match(value.text) and not place.stated
    if is_year or place.words_between > 9:
        return None
    if label.word == "codes":
        return value if shapes.is_backup_code(value.text) else None
    is_lettered = regex(_LETTERED_CODE).fullmatch(value.text) and shapes.has_digit(value.text)
    if place.linked and is_lettered and label.word == "code":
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
    is_named_id = regex(r"[a-z]+_").match(value.text)
    if label.ambiguous or is_named_id or not shapes.is_opaque(value.text, 24):
        return None
    if shapes.looks_random(value.text):
        return value
    # Hex is more often a commit, a digest or an id.
    is_near = place.words_between < 6 and place.previous not in ("in", "at", "of", "for", "from")
    return value if is_near and value.text.isalnum() and len(value.text) != 40 else None


def _is_token(label: Label, value: str) -> bool:
    is_chosen = shapes.is_password_like if value.isalnum() else shapes.is_unmistakable_password
    if label.kind == "secret" and is_chosen(value) and not shapes.is_hex(value):
        return True
    if value.isalnum() and shapes.looks_random(value) and shapes.is_choppy(value):
        return len(value) >= (12 if label.word in ("key", "keys") and label.kind == "key" else 8)
    return not value.isdigit() and shapes.is_opaque(value, 20 if label.kind == "key" else 16)


def _password(page: Page, label: Label, value: Value, place: _Place) -> Value | None:
    is_name = value.text.islower() or bool(regex(r"(?:[A-Z][a-z]+|\d+)+$").match(value.text))
    is_finnish = label.word.startswith("salasana")  # where "on" means "is"
    if place.previous in _PREPOSITIONS and is_name and not is_finnish:
        return None
    if shapes.is_unmistakable_password(value.text):
        return value if place.linked or place.words_between < 12 else None
    groups = read_groups(page.text, value.start)
    if groups and not label.ambiguous and (place.direct or not shapes.is_wordy(groups.text)):
        return groups
    is_subject = page.text.startswith((" is ", " was "), value.after)
    if not place.direct or is_subject or place.words_between > (1 if label.ambiguous else 11):
        return None
    is_outright = place.stated and place.words_between < 2 and not label.ambiguous
    if is_outright and regex(_PERSONAL).fullmatch(value.text):
        return None if shapes.is_placeholder(value.text) else value
    if shapes.is_password_like(value.text):
        is_name = bool(regex(r"[\w-]+[=:/]").match(value.text)) or shapes.is_hex(value.text)
        is_flag = not place.previous and page.before(label.start, 2) == "--"
        return value if not is_name or is_flag or place.previous in ("is", ":") else None
    if label.ambiguous:
        return None
    if value.text.strip("#*").isdigit():
        return read_pin(page.text, value.start, 4) if place.linked or len(value.text) > 5 else None
    if value.quoted:
        return value if _is_quoted_password(page, value, place) else None
    return _password_of_letters(page, label, value, place)


def _is_quoted_password(page: Page, value: Value, place: _Place) -> bool:
    text = value.text
    is_code = page.text[value.start - 1] in "`*" and not place.stated
    if text.isupper() or (is_code and not shapes.is_passphrase(text)):
        return False
    if "_" in text:
        return shapes.has_digit(text) and text[0].isupper()
    return fits("password", text, literal=True)


def _password_of_letters(page: Page, label: Label, value: Value, place: _Place) -> Value | None:
    """Plain words, which only the grammar around them can tell from talk about a password."""
    text = value.text
    if shapes.is_passphrase(text) and text.count("-") >= (2 if place.stated else 3):
        return value
    if text.isalpha() and shapes.is_opaque(text, 16):
        return value
    if not place.previous:
        return value if _is_bare_password(page, label, value) else None
    lead = shapes.name_parts(page.before(label.start, 40))[-4:]
    if not (place.stated or (place.previous == "to" and _CHANGES.intersection(lead))):
        return None
    # Only in English can a passphrase be told from the rest of a sentence.
    is_english = label.word.startswith(("password", "passphrase", "pw"))
    if is_english or place.previous.endswith(":"):
        if phrase := read_phrase(page.text, value.start):
            return phrase if phrase.text.count(" ") > 2 or place.words_between < 2 else None
    elif place.previous == "is":  # Dutch, whose participles are unknown here
        return None
    alone = ends_clause(page.text, value.end) or page.text.startswith(_GOING_ON, value.end)
    is_personal = _OWNERS.intersection(lead) or (len(text) >= 8 and place.previous != "to")
    return value if alone and is_personal and shapes.is_chosen_word(text) else None


def _is_bare_password(page: Page, label: Label, value: Value) -> bool:
    """As in "--password marmot" and "user ana, password marmot"."""
    is_flag = regex(r"(?<!the) --$").search(page.before(label.start, 7))
    if not (is_flag or page.follows_account(label.start)):
        return False
    is_last = regex(r"\r?\n|$| -| and (?:run|then)").match(page.text, value.end)
    is_noun = value.text.endswith(("s", "ity"))
    return bool(is_last) and not is_noun and shapes.is_chosen_word(value.text)


def said_before(page: Page, label: Label) -> Iterator[Value]:
    """As in "… is my password" and "use … as the key"."""
    before = page.before(label.start, _REACH_BACK)
    link = max(map(before.rfind, _BACK_LINKS))
    if link < 0 or len(before) - link > 40:
        return
    head = before[:link].rstrip(" -–—,(")
    start = label.start - len(before) + head.rfind(" ") + 1
    if len(head) - head.rfind(" ") < 5 or head.rpartition(" ")[2].isalpha():
        return
    if " " not in head and len(before) == _REACH_BACK:  # the word began out of reach
        return
    value = read_value(page.text, start)
    if not value or not regex(_ARTICLE).match(before, link):
        return
    if label.kind == "password":
        is_phrase = value.text.count("-") >= 3 and shapes.is_passphrase(value.text)
        found = is_phrase or shapes.is_unmistakable_password(value.text)
    elif label.kind == "pin":
        found = fits("pin", value.text, literal=False)
    else:
        found = not before.startswith(" for ", link) and _is_token(label, value.text)
    if found:
        yield value
