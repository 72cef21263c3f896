"""Values that a label gives away: in an assignment, in a sentence, or on the next line."""

from collections.abc import Iterator

from gitmem.secrets import shapes, words
from gitmem.secrets.finding import Finding
from gitmem.secrets.labels import Label, find_labels
from gitmem.secrets.page import Page, regex
from gitmem.secrets.tables import find_in_tables
from gitmem.secrets.values import Value, ends_clause, fits, is_pin, read_phrase, read_value

_ASSIGNMENT = (
    r"""[\\"'`*\]]{0,4}(?:"""
    r"""(?:: ?&?\w{3,9})? {0,40}(?::=|=>|=(?!=))|[ \t]{0,40}[:：](?!:)(?:\*\*(?= ))?|>"""
    r"""|(?<=["']),|\(|\s{1,40}value[=:]"""
    r""")[ \t]{0,40}(?:(?:Bearer|Basic|Token|Bot|token|bearer|ApiKey) |[bru](?=["']))?"""
)
_REACH = 120
_UNITS = ("char", "bit", "byte", "digit", "time", "day", "sec", "min", "hour", "iter", "round")


def find_named(page: Page) -> Iterator[Finding]:
    labels = sorted(set(find_labels(page)))
    for label in labels:
        kind = {"key": "api-key", "login": "password"}.get(label.kind, label.kind)
        for value in _values(page, label):
            yield Finding(value.start, value.end, kind)
    yield from find_in_tables(page, labels)


def _values(page: Page, label: Label) -> Iterator[Value]:
    if label.kind == "seed-phrase":
        yield from _seed_phrase(page, label)
    elif label.kind == "login":
        yield from _login_pair(page, label)
    elif value := _assigned(page, label):
        yield value
    elif not _is_part_of_address(page, label):
        yield from _said_after(page, label)
        yield from _said_before(page, label)
        yield from _on_next_lines(page, label)


def _is_part_of_address(page: Page, label: Label) -> bool:
    """As in a path, or a channel such as agent:main:secret:1234."""
    name = regex(r"[/:][\w.-]*$").search(page.before(label.start, 40))
    return bool(name) and page.text[label.end : label.end + 1] != "="


def _assigned(page: Page, label: Label) -> Value | None:
    text = page.text
    link = regex(_ASSIGNMENT).match(text, label.end)
    value = read_value(text, link.end()) if link else None
    if not link or not value or (link[0] == ":" and _is_part_of_address(page, label)):
        return None
    sign = link[0].strip("\\\"'`*] \t")
    if sign in ("(", ","):
        is_argument = value.quoted and shapes.is_unmistakable_password(value.text)
        return value if is_argument and label.kind not in ("key", "pin") else None
    if label.kind == "pin":
        return (
            _pin_at(text, value.start)
            if len(value.text) > 2 + (label.end - label.start == 3) or text[label.start] in "cC"
            else None
        )
    if label.kind == "password" and not value.quoted and not label.ambiguous:
        if phrase := read_phrase(text, value.start):
            return phrase
    in_environment = link[0] == "=" and text[label.start].isupper()
    ends_line = not text[value.end : page.line_end(value.end, 3)].strip()
    is_setting = sign == ":" and ends_line and value.text.islower() and "_" not in value.text
    literal = value.quoted or in_environment or is_setting or sign == ">"
    literal = literal or (link[0] == "=" and text[value.end : value.end + 1] in (";", "&"))
    return value if fits(label.kind, value.text, literal=literal and not label.ambiguous) else None


def _pin_at(text: str, start: int) -> Value | None:
    digits = regex(r"\d{2,12}(?:[ -]\d{2,6}){0,5}+[#*]?(?![\w%]|[.,:/-]\d)").match(text, start)
    if not digits or not fits("pin", digits[0], literal=True):
        return None
    is_amount = text[digits.end() : digits.end() + 8].lstrip().startswith(_UNITS)
    return None if is_amount else Value(start, digits[0], quoted=False)


def _said_after(page: Page, label: Label) -> Iterator[Value]:
    """Walk the words after the label. The less they lead to a value, the more it must stand out."""
    text, position = page.text, label.end
    end = page.line_end(position, 24 if label.ambiguous else _REACH)
    if label.kind not in ("password", "pin") and not regex(r"[\w+/-]{12}|\d").search(
        text, position, end + 12
    ):
        return
    previous, count = "", 0
    while word := regex(r"[!-~ª-ӿ“«„「]+|\S").search(text, position, end):
        start, position = word.span()
        if start == label.end and word[0][0] in "\"'`*=:)>]_-.[(/":
            previous = ":" if word[0][-1] in ":=" else "?"
            continue
        if word[0] in ("<!--", "|"):
            return
        linked = previous in words.LINKS or previous.endswith(":")
        value = read_value(text, start + word[0].startswith("("))
        if value and (said := _said(page, label, value, previous, linked, count)):
            yield said
            position = said.end
        elif label.kind != "password" and word[0].lower().strip(":,.(") in words.PUBLIC:
            return
        previous, count = word[0].lower(), count + 1
        if label.kind != "password" and previous[-1] in ".;":
            return


def _said(
    page: Page, label: Label, value: Value, previous: str, linked: bool, count: int
) -> Value | None:
    text, adjacent = page.text, not previous
    if label.kind == "pin":
        is_year = regex(r"(?:19|20)\d\d$").match(value.text) and previous not in ("is", ":")
        close = (linked or adjacent) and count < 9 and not is_year
        pin = _pin_at(text, value.start) if close else None
        return pin if pin and (len(pin.text) > 3 or text[label.start] in "cC") else None
    if label.kind != "password":
        return value if _is_said_token(label, value.text, linked or adjacent) else None
    if shapes.is_unmistakable_password(value.text):
        return value if linked or count < 8 else None
    is_subject = text.startswith((" is ", " was "), value.end + value.quoted)
    if not (linked or adjacent) or label.ambiguous or is_subject or count > 9:
        return None
    if shapes.is_password_like(value.text):
        is_name = regex(r"[\w-]+[=:/]").match(value.text) or shapes.is_hex(value.text)
        is_flag = adjacent and "--" in page.before(label.start, 12).rpartition(" ")[2]
        return value if not is_name or is_flag or previous in ("is", ":") else None
    if value.text.isdigit():
        return _pin_at(text, value.start) if linked and len(value.text) >= 4 else None
    if previous.endswith(":") or previous == "is" or (value.quoted and previous != "use"):
        return _said_in_words(page, label, value, previous, count)
    return None


def _is_said_token(label: Label, value: str, linked: bool) -> bool:
    if " " in value or regex(r"[\w-]+(?:=[^=]|:)").match(value):
        return False
    if not linked:
        return (
            not label.ambiguous
            and shapes.is_opaque(value, 24)
            and shapes.looks_random(value)
            and "_" not in value
        )
    if label.kind == "secret" and shapes.is_unmistakable_password(value):
        return True
    return shapes.is_opaque(value, 20 if label.kind == "key" else 16)


def _said_in_words(
    page: Page, label: Label, value: Value, previous: str, count: int
) -> Value | None:
    """A password of letters alone, which only the sentence can give away."""
    if value.quoted:
        is_code = page.text[value.start - 1] in "`*" and (previous != "is" or "_" in value.text)
        if is_code and not shapes.is_passphrase(value.text.replace("_", "/")):
            return None
        return value if count < 7 and fits("password", value.text, literal=True) else None
    if phrase := read_phrase(page.text, value.start):
        return phrase if len(phrase.text.split()) > 3 or count < 2 else None
    if fits("password", value.text, literal=False):
        return value
    owned = not {"my", "our", "wifi", "fi", "his", "her"}.isdisjoint(
        shapes.name_parts(page.before(label.start, 30))[-3:]
    )
    alone = owned and previous == "is" and ends_clause(page.text, value.end)
    return value if alone and shapes.is_chosen_word(value.text) else None


def _said_before(page: Page, label: Label) -> Iterator[Value]:
    """As in "… is my password" and "use … as the key"."""
    before = page.before(label.start, 160)
    lead = max(
        map(before.rfind, (" is ", " as ", "that's ", " ist ", " es ", " est ", "<-", " for "))
    )
    if lead < 0 or len(before) - lead > 40 or label.ambiguous:
        return
    head = before[:lead].rstrip(" -–—,(")
    value = read_value(page.text, label.start - len(before) + head.rfind(" ") + 1)
    if not value or not regex(r" ?\S+ (?:the|my|our|your|his|her|mein|das|mi|la|le|mon) |<").match(
        before, lead
    ):
        return
    if label.kind == "pin":
        if is_pin(value.text) and len(value.text) > 3:
            yield value
    elif label.kind == "password":
        if shapes.is_unmistakable_password(value.text):
            yield value
    elif not before.startswith(" for ", lead) and _is_said_token(label, value.text, linked=True):
        yield value


def _on_next_lines(page: Page, label: Label) -> Iterator[Value]:
    """The answer to "what is the password?", or the values listed under "Password:"."""
    text, position = page.text, page.line_end(label.end, 200)
    line = page.before(label.start, 80) + text[label.start : position].rstrip()
    asks = "?" in line or "？" in line or not _REQUESTS.isdisjoint(line.lower().split())
    if label.ambiguous or not (
        asks or line.endswith((":", "：", "**", "|", ">-")) or position - label.end < 2
    ):
        return
    for _ in range(20):
        lead = regex(_LINE_LEAD).match(text, position, position + 80)
        value = lead and (read_value(text, lead.end()))
        if label.kind == "pin" and value:
            value = _pin_at(text, value.start) or value
        if not value or not _is_answer(page, label, value):
            return
        yield value
        position = page.line_end(value.end, 200)


_REQUESTS = frozenset({"send", "paste", "give", "tell", "share", "need", "enter", "provide"})
_LINE_LEAD = (
    r"\n\s*(?:```\w*\s+)?(?:[-*>] |\d\d?[.)] |(?:[A-Z]\w+|user|assistant|value): )?"
    r"(?i:(?:sure|ok|yes|yeah|here)[,:]? )?(?i:it'?s |it is |try |use )?"
)


def _is_answer(page: Page, label: Label, value: Value) -> bool:
    alone = page.text[value.end : value.end + 1] != ":" and ends_clause(
        page.text, value.end + value.quoted
    )
    if label.kind == "password" and shapes.is_unmistakable_password(value.text):
        return True
    if label.kind == "pin":
        return (
            alone
            and len(value.text) > 3
            and (
                is_pin(value.text) or bool(regex(r"(?=.*\d)\w{4,5}-\w{4,5}").fullmatch(value.text))
            )
        )
    is_commit = shapes.is_hex(value.text) and 6 < len(value.text) < 20 and not value.text.isdigit()
    return alone and not is_commit and fits(label.kind, value.text, literal=False)


def _login_pair(page: Page, label: Label) -> Iterator[Value]:
    """A user name and a password with only a slash or a colon between them."""
    end = page.line_end(label.end, _REACH)
    for pair in regex(r"[\w`](?: / |[/:])(?=[^\s/])").finditer(page.text, label.end + 1, end):
        value = read_value(page.text, pair.end())
        if not value or "=" in page.text[label.end : pair.start()]:
            continue
        spaced = " " in pair[0] and shapes.is_password_like(value.text)
        if spaced or shapes.is_unmistakable_password(value.text):
            yield value


def _seed_phrase(page: Page, label: Label) -> Iterator[Value]:
    """Twelve or more short words with no grammar between them, on one line or several."""
    run: list[Value] = []
    for word in regex(r"[^\W\d]+|[^\w\s,.)-]").finditer(page.text, label.end, label.end + 600):
        if regex(r"[a-z]{3,8}").fullmatch(word[0]) and word[0] not in _GRAMMAR:
            run.append(Value(word.start(), word[0], quoted=False))
        elif len(run) >= 12 or word.start() - label.end > 100:
            break
        else:
            run = []
    if len(run) >= 12 and sum(word.text.endswith(("ed", "s", "ing")) for word in run) * 4 <= len(
        run
    ):
        for line in regex(r"[a-z][^\r\n]*(?<=[a-z])").finditer(
            page.text, run[0].start, run[-1].end
        ):
            yield Value(line.start(), line[0], quoted=False)


# Function words that are not in the BIP-39 word list.
_GRAMMAR = words.FUNCTION_WORDS - {
    "this",
    "that",
    "what",
    "when",
    "where",
    "you",
    "they",
    "have",
    "can",
    "will",
    "must",
    "very",
    "only",
    "also",
    "just",
    "same",
    "into",
    "any",
    "van",
}
