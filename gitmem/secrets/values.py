"""Read the value at a position, and judge it against the kind of label that names it."""

from typing import NamedTuple

from gitmem.secrets import shapes, words
from gitmem.secrets.page import regex

_CLOSING = dict(zip("\"'`“‘«„「『", "\"'`”’»“」』", strict=True))
_LONGEST_QUOTED = 300
# Ends at a space, a quote, a script without spaces, a closing tag or the next name=value.
_BARE = r"(?:(?!</|[;,&][A-Za-z_ ]{3,30}=|\\+\")[!#-_a-~ª-ӿ]){1,4096}"


class Value(NamedTuple):
    start: int
    text: str
    quoted: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def read_value(text: str, start: int) -> Value | None:
    if text.startswith(('\\"', "**"), start):
        return _quoted(text, start + 2, text[start : start + 2])
    closing = _CLOSING.get(text[start : start + 1])
    if closing:
        return _quoted(text, start + 1, closing)
    bare = regex(_BARE).match(text, start)
    value = bare[0].rstrip(".,;:)]}'\\»") if bare else ""
    if bare and bare[0].endswith("...") or value[:1] in ("{", "["):
        value = bare[0] if bare else ""
    return Value(start, value, quoted=False) if value else None


def _quoted(text: str, start: int, closing: str) -> Value | None:
    end = text.find(closing, start, start + _LONGEST_QUOTED)
    while closing == '"' and end > start and _is_escaped(text[start:end]):
        end = text.find(closing, end + 1, start + _LONGEST_QUOTED)
    value = text[start:end] if end > start else ""
    if not value or "\n" in value or "\r" in value:
        return None
    # In JSON, a quote before punctuation ends the string that this value started in.
    if '"' in value and regex(r'(?<!\\)(?:\\\\)*"\s*[,:}\]]').search(value):
        return None
    if regex(r"\s*[,:}\]]+[\s\d,:\[\]{}]*(?:(?:true|false|null)\W*)?$").match(value):
        return None
    return Value(start, value, quoted=True)


def _is_escaped(before: str) -> bool:
    return (len(before) - len(before.rstrip("\\"))) % 2 == 1


def ends_clause(text: str, position: int) -> bool:
    return bool(regex(r"[ \t]{0,40}(?:[\r\n#(]|[.,;!)](?:\s|$)|$|[-–—] )").match(text, position))


def read_phrase(text: str, start: int) -> Value | None:
    """Unquoted words up to the end of the clause, if they make a passphrase."""
    phrase = regex(r"\w{1,20}(?: \w{1,20}){2,11}+").match(text, start)
    if phrase and ends_clause(text, phrase.end()) and shapes.is_passphrase(phrase[0]):
        return Value(start, phrase[0], quoted=False)
    return None


def is_pin(value: str) -> bool:
    return bool(regex(r"\d{3,12}[#*]?|\d{2,6}(?:[ -]\d{2,6}){1,5}").fullmatch(value))


def fits(kind: str, value: str, *, literal: bool) -> bool:
    """Whether a value that is given outright as this kind of credential is one.

    A literal value is in quotes or in a place that holds no variable names.
    """
    if kind == "pin":
        return is_pin(value) and not regex(r"\d{4}-\d\d-\d\d").match(value)
    if kind in ("token", "key"):
        if kind == "key" or " " in value:
            return " " not in value and shapes.is_opaque(value, 20)
        return shapes.is_opaque(value, 12) or shapes.is_unmistakable_password(value)
    if shapes.is_password_like(value) or shapes.is_opaque(value, 16) and " " not in value:
        return True
    if value.isdigit():
        return len(value) >= 4 and kind == "password"
    if not literal:
        return "-" in value and kind == "password" and shapes.is_passphrase(value)
    if kind != "password":
        return shapes.is_passphrase(value) and len(value) >= 20 and "." not in value
    return shapes.is_chosen_word(value) or shapes.is_passphrase(value) or _is_set_phrase(value)


def _is_set_phrase(value: str) -> bool:
    """What fails the other tests only for being two words, a sentence or a name with digits."""
    parts = shapes.name_parts(value)
    if len(parts) < 2 or len(value) < 8 or shapes.is_stand_in(value) or value.isupper():
        return False
    if not value.isascii() or regex(r"[{}<>:=/%,]|\.$|^\W").search(value):
        return False
    about = words.ORDINARY | words.LABELS["password"] | words.LABELS["secret"] | {"enter"}
    return about.isdisjoint(parts) and not parts[-1].endswith("ed") and not value.istitle()
