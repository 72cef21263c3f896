"""Passwords that nobody calls a password: beside a user name, or in talk of signing in."""

from collections.abc import Iterator

from gitmem.secrets import shapes
from gitmem.secrets.labels import Label
from gitmem.secrets.page import Page, regex
from gitmem.secrets.values import Value, fits, read_value

_REACH = 120
_WITH = ("with ", "using ", "mit ", "con ", "avec ", "com ", "and ")
_PAIRS = (
    "login",
    "logins",
    "creds",
    "credentials",
    "zugangsdaten",
    "identifiants",
    "root",
    "admin",
)


def login_passwords(page: Page, label: Label, limit: int) -> Iterator[Value]:
    end = min(limit, page.line_end(label.end, _REACH))
    if label.in_address or not regex(r"[\d-]").search(page.text, label.end, end):
        return
    for start in regex(r"""(?<=[\s(:/])(?:["'`]|[^\s/:]{6})""").finditer(page.text, label.end, end):
        value = read_value(page.text, start.start())
        if value and _is_password(label, page.before(value.start - value.quoted, 60), value):
            yield value


def _is_password(label: Label, before: str, value: Value) -> bool:
    text = value.text
    if text.isalpha() or " " in text:
        return False
    if label.word in ("wifi", "wlan", "ssid") and before.lower().endswith(
        ("key: ", "code: ", "key ", "code ", "key is ")
    ):
        return fits("password", text, literal=False)
    if before.endswith(" / "):
        return shapes.is_password_like(text) and (
            label.word in _PAIRS or shapes.is_unmistakable_password(text)
        )
    if before.endswith((":", "/")):
        is_pair = label.word in _PAIRS and regex(r"(?:^|\s)[\w.@-]+[:/]$").search(before)
        return bool(is_pair) and shapes.is_unmistakable_password(text)
    if before.endswith("login ") and shapes.is_opaque(text, 24):
        return text.isalnum()
    if before.endswith(_WITH) and text.count("-") >= 3 and shapes.is_passphrase(text):
        return text.islower() and not shapes.has_digit(text)
    if not shapes.is_unmistakable_password(text) or regex(r"[=:/(\[]").search(text):
        return False
    has_every_class = (
        shapes.has_digit(text) and not text.islower() and regex(r"[!@#$%&*]").search(text)
    )
    return bool(
        has_every_class or (before.endswith(_WITH) and regex(r"[a-z]{3}\d{2,4}$").search(text))
    )
