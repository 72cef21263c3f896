"""Read the value at a position, and judge it against the kind of label that names it."""

from itertools import takewhile
from typing import NamedTuple

from gitmem.secrets import shapes, words
from gitmem.secrets.page import regex

_CLOSING = dict(zip("\"'`“‘«„「『", "\"'`”’»“」』", strict=True))
_LONGEST_QUOTED = 300
# A bare value ends at a space, a quote, a script without spaces, a tag or the next name=value.
_BARE = r"[!#-_a-~ª-ӿ]{1,4096}"
_AFTER_BARE = r"</|[;,&][A-Za-z_ ]{3,30}="
_UNIT = r" ?(?:char(?:acter)?|bit|byte|digit|time|day|second|minute|hour|iteration|round|line)s?\b"
_PIN = r"(?!\d{4}-\d\d-\d\d$)(?:[#*]?\d{3,12}[#*]?|\d{1,6}(?:[ -]\d{1,6}){1,7})"
_DIGITS = r"[#*]?(?:\d{2,12}(?:[ -]\d{2,6}){0,7}+|\d(?:[ -]\d){3,7}+)[#*]?"
_NUMBER_GOES_ON = r"[\d_%A-Za-z]|[.,:/-]\d|[位桁号자年円원元]"
# In JSON, a quote before punctuation ends a string, and what lies between two strings is no value.
_END_OF_STRING = r'(?<!\\)(?:\\\\)*"\s*[,:}\]]'
_BETWEEN_STRINGS = r"\s*[,:}\]]+[\s\d,:\[\]{}]*(?:(?:true|false|null)\W*)?$"
GROUPS = r"[A-Za-z\d]{4}(?: [A-Za-z\d]{4}\b){3,12}"
_JUDGED = 100


class Value(NamedTuple):
    start: int
    text: str
    quoted: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def after(self) -> int:
        """Where the text goes on, past a closing quote."""
        return self.end + self.quoted


def read_value(text: str, start: int) -> Value | None:
    if text.startswith(('\\"', "**"), start):
        return _quoted(text, start + 2, text[start : start + 2])
    closing = _CLOSING.get(text[start : start + 1])
    if closing:
        return _quoted(text, start + 1, closing)
    bare = regex(_BARE).match(text, start)
    if not bare:
        return None
    cut = regex(_AFTER_BARE).search(text, start, min(bare.end(), start + 300) + 30)
    value = text[start : min(bare.end(), cut.start()) if cut else bare.end()].rstrip("\\")
    if not value.endswith("...") and value[:1] not in "{[":
        value = value.rstrip(".,;:)]}'»\\")
    return Value(start, value, quoted=False) if value else None


def _quoted(text: str, start: int, closing: str) -> Value | None:
    end = text.find(closing, start, start + _LONGEST_QUOTED)
    while closing == '"' and end > start and _is_escaped(text[start:end]):
        end = text.find(closing, end + 1, start + _LONGEST_QUOTED)
    value = text[start:end] if end > start else ""
    if not value or "\n" in value or "\r" in value:
        return None
    if regex(_END_OF_STRING).search(value) or regex(_BETWEEN_STRINGS).match(value):
        return None
    return Value(start, value, quoted=True)


def _is_escaped(before: str) -> bool:
    return (len(before) - len(before.rstrip("\\"))) % 2 == 1


def ends_clause(text: str, position: int) -> bool:
    return bool(regex(r"[ \t]{0,40}(?:[\r\n#(]|[.,;!)](?:\s|$)|$|[-–—] )").match(text, position))


def read_phrase(text: str, start: int) -> Value | None:
    """Unquoted words, up to where the sentence goes on, if they make a passphrase."""
    run = regex(r"\w{1,20}(?: \w{1,20}){2,11}+").match(text, start)
    if not run:
        return None
    parts = list(takewhile(lambda word: word not in words.FUNCTION_WORDS, run[0].split()))
    phrase = Value(start, " ".join(parts), quoted=False)
    is_whole = len(parts) > 3 or ends_clause(text, phrase.end)
    if not is_whole or not shapes.is_passphrase(phrase.text):
        return None
    opens_clause = shapes.is_said_of_passwords(parts[0]) and parts[0].lower() != "correct"
    is_sentence = parts[0].istitle() and not phrase.text.istitle()
    return None if opens_clause or is_sentence else phrase


def read_groups(text: str, start: int) -> Value | None:
    """Four or more groups of four, as app passwords and authenticator keys are shown."""
    groups = regex(GROUPS).match(text, start)
    if not groups or shapes.is_placeholder(groups[0]):
        return None
    parts = groups[0].lower().split()
    if all(map(shapes.is_wordy, parts)) or not words.FUNCTION_WORDS.isdisjoint(parts):
        return None
    return Value(start, groups[0], quoted=False)


def read_pin(text: str, start: int, shortest: int) -> Value | None:
    digits = regex(f"{_DIGITS}(?!{_NUMBER_GOES_ON})").match(text, start)
    if not digits or len(digits[0]) < shortest or not regex(_PIN).fullmatch(digits[0]):
        return None
    is_amount = regex(_UNIT).match(text, digits.end())
    return None if is_amount else Value(start, digits[0], quoted=False)


def fits(kind: str, value: str, *, literal: bool) -> bool:
    """Whether a value that is given outright as this kind of credential is one.

    A literal value is in quotes or in a place that holds no variable names.
    """
    value = value[:_JUDGED]
    if kind == "pin":
        return len(value) > 3 and bool(regex(_PIN).fullmatch(value))
    if kind in ("token", "key") and " " in value:
        return False
    if kind == "key":
        return not value.isdigit() and shapes.is_opaque(value, 20)
    if kind == "token":
        return shapes.is_opaque(value, 12) or shapes.is_unmistakable_password(value)
    if regex(r"[\w-]{2,}=[a-z_]").match(value) and shapes.is_wordy(value):
        return False
    if shapes.is_password_like(value) or (shapes.is_opaque(value, 16) and " " not in value):
        return True
    if value.isdigit():
        return len(value) >= 4 and kind == "password"
    if not literal:
        return "-" in value and kind == "password" and shapes.is_passphrase(value)
    if kind != "password":
        is_run_on = value.isalpha() and len(value) >= 14 and shapes.is_chosen_word(value)
        return is_run_on or (shapes.is_passphrase(value) and len(value) >= 20 and "." not in value)
    return shapes.is_chosen_word(value) or shapes.is_passphrase(value) or _is_set_phrase(value)


def _is_set_phrase(value: str) -> bool:
    """Two words or a whole sentence, unless it is a message to the user or a field's name."""
    parts = shapes.name_parts(value)
    if len(parts) < 2 or len(value) < 8 or shapes.is_stand_in(value) or value.isupper():
        return False
    if not value.isascii() or regex(r"[{}<>:=/%,]|\.$|^\W|^[a-z_]+$").search(value):
        return False
    about = (*words.LABELS["password"], "secret", "enter", "invalid", "please", "required")
    is_message = value[0].isupper() and " " in value and len(parts) < 5
    if is_message or parts[-1].endswith("ed") or any(word in parts for word in about):
        return False
    return len(parts) > 4 or words.ORDINARY.isdisjoint(set(parts) - words.FUNCTION_WORDS)
