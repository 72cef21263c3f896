"""Values assigned to a label: in code, settings, headers, URLs and XML."""

from gitmem.secrets import shapes
from gitmem.secrets.labels import Label
from gitmem.secrets.page import Page, regex
from gitmem.secrets.values import Value, fits, read_phrase, read_pin, read_value

_SIGNS = (
    r""",?\s{0,40}"?value"?[=:]""",  # name="password" value="…"
    r"</key>\s{0,40}<string>",  # a property list
    r" \{\s{1,40}default {1,9}=",  # a Terraform variable
    r"(?:: ?&?\w{3,9})? {0,40}(?::=|=>|=(?!=))",  # password = …, password: str = …
    r"[ \t]{0,40}[:：](?!:)(?:\*\*(?= ))?",  # password: …, **Password:** …
    r">",  # <password>…
    r"""(?<=["']),""",  # set("password", …)
    r"(?:\){1,2}\.(?:type|fill|send_?[Kk]eys))?\(",  # password(…), field("password").fill(…)
)
_END_OF_NAME = r"""[\\"'`*\]]{0,4}"""
_SCHEME = r"""(?:[Bb]earer|Basic|[Tt]oken|Bot|ApiKey) |[bru\[](?=["'])"""
_LINK = rf"{_END_OF_NAME}(?:{'|'.join(_SIGNS)})[ \t]{{0,40}}(?:{_SCHEME})?"


def assigned(page: Page, label: Label) -> Value | None:
    text = page.text
    link = regex(_LINK).match(text, label.end)
    if not link or (link[0] == ":" and label.in_address):
        return None
    value = read_value(text, link.end())
    if not value:
        return None
    if not value.quoted and page.before(label.start, 40).rpartition(" ")[2].count("?"):
        value = value._replace(text=value.text.partition("&")[0])
    sign = link[0].strip("\\\"'`*[] \t")[-1:]
    if sign in ("(", ","):
        return value if _is_argument(label, value, sign) else None
    if label.kind == "pin":
        return read_pin(text, value.start, label.shortest_pin) if label.word != "codes" else None
    is_password = label.kind == "password" and not label.ambiguous
    if is_password and not value.quoted and (phrase := read_phrase(text, value.start)):
        return phrase
    return value if _is_credential(page, label, link[0], value) else None


def _is_credential(page: Page, label: Label, link: str, value: Value) -> bool:
    is_count = label.ambiguous and value.text.isdigit() and len(value.text) < 6
    is_uuid = label.kind == "key" and value.text.count("-") == 4 and shapes.is_hex(value.text)
    if is_count or is_uuid:
        return False
    is_certain = not label.ambiguous or (
        label.word in ("pass", "pwd") and (value.quoted or page.follows_account(label.start))
    )
    is_setting = is_certain and link == "=" and page.text[label.start : label.end].isupper()
    if is_setting and label.kind in ("password", "secret") and _is_spelled_out(value.text):
        return True
    literal = is_certain and _is_literal(page, label, link, value)
    return fits(label.kind, value.text, literal=literal)


def _is_spelled_out(value: str) -> bool:
    """An environment file holds no variables, so what looks like a name there is the value."""
    is_numbered = len(value) >= 12 and regex(r"[a-z]\w*[a-z]_?\d\d+").fullmatch(value)
    return shapes.is_run_on(value) or bool(is_numbered and not shapes.is_stand_in(value))


def _is_argument(label: Label, value: Value, sign: str) -> bool:
    """As in set("X-Api-Key", "…"), where the second string may as well be another name."""
    if not value.quoted or label.kind in ("key", "pin"):
        return False
    is_words = shapes.is_chosen_word(value.text) or shapes.is_passphrase(value.text)
    is_chosen = (sign == "(" and is_words) or (
        value.text.isalnum() and shapes.is_password_like(value.text)
    )
    if label.kind == "password" and not label.ambiguous and is_chosen and "_" not in value.text:
        return True
    return shapes.is_unmistakable_password(value.text) or shapes.is_opaque(value.text, 20)


def _is_literal(page: Page, label: Label, link: str, value: Value) -> bool:
    """Whether a word here is the value itself. In code it would be a variable."""
    if value.quoted or (link.endswith(">") and "=" not in link):
        return True
    ends_line = not page.text[value.end : page.line_end(value.end, 3)].strip()
    if link == "=":
        is_environment = page.text[label.start].isupper()
        has_next = regex(r"[;&]| \w+=").match(page.text, value.end)
        return is_environment or ends_line or bool(has_next)
    is_word = value.text.islower() or (value.text.istitle() and page.text[label.start].isupper())
    return ":" in link and "=" not in link and ends_line and is_word
