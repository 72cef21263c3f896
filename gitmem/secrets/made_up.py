"""Passwords known by how people make them up: words, capitals, digits and symbols.

Such words are rare, so they are found first and their surroundings are read afterwards.
"""

from collections.abc import Iterator

from gitmem.secrets import shapes, words
from gitmem.secrets.finding import Finding
from gitmem.secrets.page import Page, regex

# In a page's outline: a capital or a symbol, in one word with a digit.
_CANDIDATE = rb"A(?:[aA_]{0,30}+0|(?<=0A)|(?<=0aA)|(?<=0aaA)|(?<=0aaaA))[aA0_]*+"
_PLAIN_CANDIDATE = rb"0(?<=aaaaa0)0{1,5}+(?=_? |_?$)"
_SHORTEST, _LONGEST = 8, 40
_REACH = 160
_NOTATION = (
    r"@(?:v?\d{1,2}(?:\.\w+)*|(?:v|sha|next|beta|alpha|rc)\d.*)$|\d\.\d"  # a version
    r"|@[\da-f]{7,8}$|\$\d\b|\$\$|&&|\*\*|^[@#$%&*._-]"  # an object, a generated name, an operator
    r"|@[\w-]+\.[\w.-]+$|^[a-z]+@[a-z]+-|\.[a-z]{1,5}$|\.[a-z_]+\."  # an address or a file
    r"|!\$?[A-Z]{1,2}\$?\d+$|%[2-7][\dA-F]|#x\d"  # a cell or an escape
)
_COMPUTING = (
    r"(?<!\d)(?:16|32|64|128|256|384|512|25519)(?!\d)|[a-z_.-][Vv]\d$|[a-z]2[A-Z]|[23]D"
    r"|\d{4}-\d\d|^[A-Za-z]+-\d{3,}$|[A-Z]{3}-?\d"  # a date, a ticket or a standard
    r"|(?i:password|secret|token|key)[A-Z]|^[a-z_]+\.|\.[A-Z]{2}"  # a name in a program
)
_ALSO_A_NAME = (
    r"[A-Za-z]+#\d+$|[a-z]\w*\$\w*$"  # Invoice#2043, or a name that a compiler made
    r"|.*(?:[*^.%].|-\*|#[a-z]|[$#@][A-Za-z_-]+$)"  # a formula, a glob or a member
)
_TYPING = r"typ\w+|tried|try|used?|using|enter\w*|was|it'?s"
_LEADS_UP = (
    r"""(?i)(?:[/:|] |["'], ?|[\w.@-]:|@[\w.-]+,? |[^\0-ӿ] ?"""
    rf"|\b(?:{_TYPING}|with|and|is|mit|und|con|y|avec|et|com|e|met|с) "
    r"|\b(?:user|username|login|identify|auth|unprotect)\b\S*(?: \S+)? )"
    r"""[ \t]*["'`*]*$"""
)
_SIGNS_IN = r"\b(?:log|sign)\w{0,4}[ -](?:me )?[io]n|\b(?:let me|get|got) in(?:to)?\b"
_TYPED = rf"""(?i)(?:^is|\b(?:{_TYPING})) ["'`]?$"""
_FLAG = r"""(?: -[pPw] ?| /p:|^[Pp]: | -u \w+,)["']?$"""
_CODE_BEFORE = r"(?:[/\\?\])}<{\[;]|\]\(|::|->|/\S*[:=])$"
_CODE_AFTER = ("(", "[", "=", "/", "\\", "<T", "{", "::")


def find_made_up(page: Page) -> Iterator[Finding]:
    for start, word in _candidates(page):
        before = page.before(start, 80)
        if _is_password(page, start, word, before) and not page.is_own(start):
            yield Finding(start, start + len(word), "password")


def _candidates(page: Page) -> Iterator[tuple[int, str]]:
    matches = list(regex(_CANDIDATE).finditer(page.outline))
    if page.present(words.PASSWORD_WORDS):
        matches += regex(_PLAIN_CANDIDATE).finditer(page.outline)
    for match in matches:
        floor = max(0, match.end() - _LONGEST - 2)
        start = max(floor, page.outline.rfind(b" ", floor, match.start()) + 1)
        if not _SHORTEST <= match.end() - start <= _LONGEST:
            continue
        word = page.text[start : match.end()].rstrip(".")
        if word.startswith(("-p", "-P", "**")):
            start, word = start + 2, word[2:].removesuffix("**")
        if not word.isupper() and not page.text.startswith(_CODE_AFTER, match.end()):
            yield start, word


def _is_password(page: Page, start: int, word: str, before: str) -> bool:
    if not _is_made_up(word):
        return False
    if regex(_FLAG).search(before):
        return not regex("mkdir|compose|cargo|git ").search(before)
    if regex(_CODE_BEFORE).search(before[-40:]):
        return False
    if _needs_no_cue(word):
        return True
    if shapes.names_code(word):
        return False
    lead = regex(r"(\w+)(?: is|:)? \W?$").search(before[-30:].lower())
    if lead and lead[1] in words.NAMES_A_THING:
        return False
    return _has_cue(word, before, *page.passage(start, start + len(word), _REACH))


def _has_cue(word: str, before: str, above: str, below: str) -> bool:
    """Talk of a password is enough. Talk of signing in must lead up to the word."""
    passage = f"{above} {below}".lower()
    said = set(regex(r"[^\W\d_]+").findall(passage))
    is_alone = not before.strip() and not below.partition("\n")[0].strip()
    is_led_up_to = is_alone or bool(regex(_LEADS_UP).search(before))
    if said & words.PASSWORD_WORDS or any(part in passage for part in words.PASSWORD_PARTS):
        # In lower case it is as often the name of a user or a machine.
        return not word.islower() or is_alone or bool(regex(_TYPED).search(before))
    if not is_led_up_to or not regex(r"\d\d|[a-z]\d[A-Za-z]|[\W_]\w*\d$|!$").search(word):
        return False
    follows_address = regex(r"\w@[\w.-]+\.[a-z]+\W+(?:\w{1,5} )?\W?$").search(above[-40:])
    return bool(follows_address or said & words.SIGNING_IN or regex(_SIGNS_IN).search(passage))


def _is_made_up(word: str) -> bool:
    if len(word) < _SHORTEST or regex(_NOTATION).search(word) or shapes.is_placeholder(word):
        return False
    if not shapes.has_digit(word) or shapes.is_hex(word) or shapes.is_technical(word.rstrip("!")):
        return False
    if regex(r"[!@#$%&*£]").search(word.rstrip("!")):
        return bool(regex(r"[^\W\d_]{3}").search(word))
    if regex(_COMPUTING).search(word):
        return False
    numbered = regex(r"(?:[A-Z]+|[A-Z]?[a-z]+)(?=[_-]?\d)").findall(word)
    if any(len(part) > 2 and part.lower() in words.TECHNICAL for part in numbered):
        return False
    plain = regex(r"(?<=[A-Za-z])[013457](?=[a-z])").sub("e", word)
    has_word = regex(r"[^\W\d_][a-zß-ÿ]{3}").search(plain)
    return bool(has_word) and shapes.is_wordy(regex(r"\d+").sub(" ", plain))


def _needs_no_cue(word: str) -> bool:
    """Mixed case, a digit and a symbol, in an order that prose and code have no use for."""
    if word.islower() or regex(_ALSO_A_NAME).match(word):
        return False
    if regex(r"\w[!@#$&£]+\w|[@#$%&£]$").search(word):
        return True
    return word[-1] == "!" and bool(regex(r"\d\d|\d[A-Za-z-]").search(word))
