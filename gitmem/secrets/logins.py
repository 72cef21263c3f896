"""Passwords that nobody calls a password: beside a user name, or in talk of signing in."""

from collections.abc import Iterator

from gitmem.secrets import shapes
from gitmem.secrets.labels import LOGIN_REACH, Label
from gitmem.secrets.page import Page, regex, word_set
from gitmem.secrets.values import Value, fits, read_value

_NOT_A_PLAIN_WORD = r"""(?<=[\s(:/])(?:["'`]|(?![^\W\d_]++[.,;]?\s)[^\s/:]{6})"""
_WITH = ("with ", "using ", "mit ", "con ", "avec ", "com ", "and ")
_WIFI = ("wifi", "wlan", "ssid")
# These are followed by user/password or user:password.
_PAIRS = word_set("login logins creds credentials zugangsdaten identifiants root admin")
_BITLOCKER_KEY = r"(?:\d{6}-){7}\d{6}"
_WORDS_AND_NUMBER = r"[A-Za-z]{3,}(?:[A-Z][a-z]+\d|[._!@#$%&*]?\d{2,4})[!?#*]?"


def login_passwords(page: Page, label: Label, limit: int) -> Iterator[Value]:
    if label.in_address and (label.word != "user" or page.text.startswith("/", label.end)):
        return
    end = min(limit, page.line_end(label.end, LOGIN_REACH))
    for start in regex(_NOT_A_PLAIN_WORD).finditer(page.text, label.end, end):
        value = read_value(page.text, start.start())
        if value and _is_password(label, page.before(value.start - value.quoted, 60), value):
            yield value


def _is_password(label: Label, before: str, value: Value) -> bool:
    text = value.text
    if value.quoted and before.endswith(_WITH) and label.word.startswith(("unlock", "decrypt")):
        return fits("password", text, literal=True)
    if text.isalpha() or " " in text:
        return False
    if regex(_BITLOCKER_KEY).fullmatch(text):
        return True
    if before.endswith(": ") and text.count("-") >= 4 and _is_word_chain(text):
        return True
    if label.word in _WIFI and before.lower().rstrip(": ").endswith(("key", "key is", "code")):
        return fits("password", text, literal=False)
    if before.endswith(" / "):
        return shapes.is_password_like(text) and (
            label.word in _PAIRS or shapes.is_unmistakable_password(text)
        )
    if before.endswith((":", "/")):
        is_pair = label.word in _PAIRS and regex(r"(?:^|\s)[\w.@-]+[:/]$").search(before)
        is_leet = bool(regex(r"[a-z]+[0134][a-z]{4,}").fullmatch(text)) and before[-1] == ":"
        return bool(is_pair) and (is_leet or shapes.is_unmistakable_password(text))
    if before.endswith("login ") and shapes.is_opaque(text, 24):
        return text.isalnum()
    if not before.endswith(_WITH):
        return False
    if len(text) >= 8 and regex(_WORDS_AND_NUMBER).fullmatch(text):
        return shapes.is_password_like(text)
    is_generated = shapes.looks_random(text) and shapes.is_unmistakable_password(text)
    return is_generated or _is_word_chain(text)


def _is_word_chain(text: str) -> bool:
    return bool(regex(r"[a-z]+(?:-[a-z]+){3,}").fullmatch(text)) and shapes.is_passphrase(text)
