"""Values on the lines after a label: the answer to a question, or a list under a heading."""

from collections.abc import Iterator

from gitmem.secrets import shapes
from gitmem.secrets.labels import Label
from gitmem.secrets.page import Page, regex, word_set
from gitmem.secrets.values import Value, ends_clause, fits, read_phrase, read_pin, read_value

_REQUESTS = word_set("send paste give tell share need enter provide")
_CODE = r"^\s*(?:if|elif|def|class|for|while|with) .*:\s*$|\w\(|==| = "
_WHAT_IS = r"(?i)\bwhat(?:'s| is| was) (?:the|your)\b[\w -]{0,20}$"
_LEAD = (
    r"\n\s*(?:```\w*\s+)?(?:[-*>] |\d\d?[.)] )?"  # a fence, a bullet
    r"(?:(?:[A-Z]\w+|user|assistant): )?"  # a speaker
    r"(?i:(?:sure|ok|oh|yes|yeah|here)[,:]? )?(?i:it'?s |it is |try |use )?"
)
_POINTS_DOWN = (":", "：", "**", ": |", ">-", "below", "below.")
_MOST_LINES = 20


def answers(page: Page, label: Label, limit: int) -> Iterator[Value]:
    position = page.line_end(label.end, 200)
    if limit < position or not page.text.startswith("\n", position):
        return
    before, after = page.before(label.start, 80), page.text[label.end : position].strip()
    asks = "?" in after or "？" in after or not _REQUESTS.isdisjoint(before.lower().split())
    is_command = before.lstrip(" ->").startswith(("$ ", "# cat "))
    if not (asks or is_command or not after or after.endswith(_POINTS_DOWN)):
        return
    if regex(_CODE).search(f"{before} {after}"):
        return
    asks_what = asks and bool(regex(_WHAT_IS).search(before))
    for _ in range(_MOST_LINES):
        lead = regex(_LEAD).match(page.text, position, position + 80)
        value = _answer(page, label, lead.end(), asks_what) if lead else None
        if not value:
            return
        yield value
        position, asks_what = page.line_end(value.end, 200), False


def _answer(page: Page, label: Label, start: int, asks_what: bool) -> Value | None:
    value = read_value(page.text, start)
    if not value:
        return None
    if label.kind == "password" and shapes.is_unmistakable_password(value.text):
        return None if "," in value.text and "," in page.before(label.start, 80) else value
    if label.kind == "pin":
        if shapes.is_backup_code(value.text):
            return value
        pin = read_pin(page.text, value.start, 4)
        return pin if pin and ends_clause(page.text, pin.end + value.quoted) else None
    if not asks_what and " " in value.text:
        return None
    if label.kind == "password" and asks_what and (phrase := read_phrase(page.text, start)):
        return phrase if phrase.text.islower() and ends_clause(page.text, phrase.end) else None
    is_commit = shapes.is_hex(value.text) and 6 < len(value.text) < 20 and not value.text.isdigit()
    if is_commit or not ends_clause(page.text, value.after):
        return None
    if label.kind != "password":
        return value if shapes.is_opaque(value.text, 16) and " " not in value.text else None
    literal = asks_what and (value.quoted or (value.text.islower() and len(value.text) >= 7))
    return value if fits(label.kind, value.text, literal=literal) else None
