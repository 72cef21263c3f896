"""Values assigned to a label: in code, settings, headers, URLs and XML."""

from gitmem.secrets import shapes
from gitmem.secrets.labels import Label
from gitmem.secrets.page import Page, regex
from gitmem.secrets.values import Value, fits, read_phrase, read_pin, read_value

_LINK = (
    r"""[\\"'`*\]]{0,4}(?:,?\s{0,40}"?value"?[=:]"""  # name="password" value="…"
    r"""|</key>\s{0,40}<string>| \{\s{1,40}default {1,9}="""
    r"""|(?:: ?&?\w{3,9})? {0,40}(?::=|=>|=(?!=))"""  # password: str = …
    r"""|[ \t]{0,40}[:：](?!:)(?:\*\*(?= ))?|>|(?<=["']),|\()"""
    r"""[ \t]{0,40}(?:(?:[Bb]earer|Basic|[Tt]oken|Bot|ApiKey) |[bru\[](?=["']))?"""
)
# All letters but the v of value="…": a sentence goes on, and the pattern is not needed.
_STARTS_WORD = frozenset("abcdefghijklmnopqrstuwxyz")


def assigned(page: Page, label: Label) -> Value | None:
    text = page.text
    if text.startswith(" ", label.end) and text[label.end + 1 : label.end + 2] in _STARTS_WORD:
        return None
    link = regex(_LINK).match(text, label.end)
    if not link or (link[0] == ":" and label.in_address):
        return None
    value = read_value(text, link.end())
    if not value:
        return None
    if not value.quoted and page.before(label.start, 40).rpartition(" ")[2].count("?"):
        value = value._replace(text=value.text.partition("&")[0])
    sign = link[0].strip("\\\"'`*[] \t")
    if sign in ("(", ","):
        return value if _is_argument(label, value, sign) else None
    if label.kind == "pin":
        return read_pin(text, value.start, label.shortest_pin) if label.word != "codes" else None
    is_password = label.kind == "password" and not label.ambiguous
    if is_password and not value.quoted and (phrase := read_phrase(text, value.start)):
        return phrase
    if label.ambiguous and value.text.isdigit() and len(value.text) < 6:
        return None
    is_certain = not label.ambiguous or (label.word in ("pass", "pwd") and value.quoted)
    literal = is_certain and _is_literal(page, label, link[0], value)
    if label.kind == "key" and value.text.count("-") == 4 and shapes.is_hex(value.text):
        return None
    return value if fits(label.kind, value.text, literal=literal) else None


def _is_argument(label: Label, value: Value, sign: str) -> bool:
    """As in set("X-Api-Key", "…"), where the second string may as well be another name."""
    if not value.quoted or label.kind in ("key", "pin"):
        return False
    if sign == "(" and label.kind == "password" and shapes.is_chosen_word(value.text):
        return True
    return shapes.is_unmistakable_password(value.text) or shapes.is_opaque(value.text, 20)


def _is_literal(page: Page, label: Label, link: str, value: Value) -> bool:
    """Whether a word here is the value itself. In code it would be a variable."""
    if value.quoted or (link.endswith(">") and "=" not in link):
        return True
    ends_line = not page.text[value.end : page.line_end(value.end, 3)].strip()
    if link == "=":
        is_environment = page.text[label.start].isupper()
        return is_environment or ends_line or page.text[value.end : value.end + 1] in (";", "&")
    is_word = value.text.islower() or (value.text.istitle() and page.text[label.start].isupper())
    return ":" in link and "=" not in link and ends_line and is_word
