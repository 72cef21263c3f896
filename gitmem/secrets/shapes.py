"""What a value looks like, apart from where it stands. Values are of bounded length."""

from functools import lru_cache

from gitmem.secrets import words
from gitmem.secrets.page import REDACTED, regex

_SYMBOLS = frozenset("!@#$%^&*+?~£")
_HEX = "0123456789abcdefABCDEF"
_LABEL_PARTS = ("passw", "secret", "token", "apikey", "api_key", "api-key", "credential")

_SPOKEN = r"[A-Z]?[a-z]{2,}|(?<![^\W_])[A-Z]{2,12}\d{0,4}(?![^\W_])|[A-Z]{9,}"
_UNSPEAKABLE = (
    r"^[^aeiouy]*$|[^aeiouy]{5}|^.?[^aeiouyhlrst]{3}"  # too few vowels
    r"|q[^ul]|[jvz][^aeiouyz]|[^aeiouybdn][jxz]"  # pairs of letters that words lack
)
_LICENCE_KEY = r"(?:[A-Z\d]{4,6}-){3,}[A-Z\d]{4,6}"
_POINTERS = ("${", "$(", "{{", "#{", "%(", "~/", "./", "../", "/^", "/\\", "[{", "ENC[", "ENC(")
_BRACKETS = ("<>", "{}", "[]", "%%", "()", "__")
_NOTATION = (
    r"://|\]\(/|@(?:\d+\.){3}\d"  # a link or a host
    r"|%s\W|\{\w*\}|\}\W\{"  # a format string
    r"|\[\^|\w-\w\]|\w\($|\)=\(|\)\.[a-z]{3,}\("  # a regular expression or a call
    r"|^(?:[@!#][a-z-]+|--[a-z\d-]+(?:=.*)?|[a-z_]+\*+)$"  # a tag, a flag or a glob
    r"|^\$(?:[A-Z_][A-Z_\d]*|[a-z_]+\d?|\d|env:\w+)$"  # a variable
)
_REFERENCE = (
    r"[$&*@!:<{\[(]*+(?P<name>[A-Za-z_]\w*+)(?:[(\[<]|(?:\??\.|->|::)[A-Za-z_]|(?:/[\w.-]+)+$)"
    r"|(?:[A-Z]:\\|\.{0,2}/)(?P<path>[\w./\\-]+)$"
    r"|[\w.+-]++@(?P<domain>[\w-]++)\.[a-z.]+$"
)
_DOTTED_TOKEN = r"\w+\.(?=[a-z]*\d+[a-z]+\d)[a-z\d]{16,}"
_DOTTED_PASSWORD = r"[A-Za-z.]+\.?\d\d+[!?]?$|[A-Z][a-z]+\.[A-Za-z]+\d[!?]?$"
# "Fakenews12!" holds a placeholder's word, but nobody numbers a placeholder other than by 123.
_CHOSEN = r"(?i)(?!.*(?:xxx|123|000|passw))[a-z]+\d{2,4}[!?]?"
_NUMBERED = r"\d\d$|\w_\w+_\d$|^[A-Z][a-z]+_\w*[a-z]\d$"
_BIT_WIDTH = r"\D(?:16|32|64|128|256|512)$"
_FIGURE = (
    r"(?i:(?!\d{7,}[a-z])[\d.,:/+-]+(?:[a-z]{1,2}|-[a-z-]+|bits?|chars?|days?|min)?"  # an amount
    r"|\d{4}-\d\d-\d\dT.*|1password\w*)"
    r"|#\d+|[A-Z]{2,10}-\d+|[\w.-]+:\d+"  # a ticket, or a host and port
)


def name_parts(name: str) -> list[str]:
    """The words of an identifier or a phrase: clientSecret2 gives client and secret."""
    return [part.lower() for part in regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(name)]


def has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def is_hex(value: str) -> bool:
    return not value.removeprefix("0x").strip(_HEX + "-")


def is_wordy(value: str) -> bool:
    """Whether most of it can be pronounced, as identifiers and paths can."""
    spoken = sum(len(part) for part in regex(_SPOKEN).findall(value) if _is_word(part))
    return spoken >= 0.55 * sum(map(str.isalnum, value))


@lru_cache(maxsize=4096)
def _is_word(part: str) -> bool:
    return part.isupper() or (len(part) > 2 and not regex(_UNSPEAKABLE).search(part.lower()))


def looks_random(value: str) -> bool:
    """Mixed case with no words in it: what base62 and base64 give, and hashes in hex do not."""
    if value.islower() or value.isupper() or is_hex(value):
        return False
    if "PrivateKey" in value or "PublicKey" in value:
        return False
    value = value[:200]
    rarer_case = min(sum(map(str.isupper, value)), sum(map(str.islower, value)))
    return rarer_case * 10 >= len(value) and (not is_wordy(value) or is_choppy(value))


def is_choppy(value: str) -> bool:
    """Random letters can happen to be pronounceable, but they change case too often for a name."""
    parts = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+").findall(value)
    return len(parts) > 4 and len(value) <= 2.5 * len(parts)


def is_opaque(value: str, shortest: int) -> bool:
    """Made by a machine, in any alphabet."""
    value = value[:200]
    if len(value) < shortest or not value.isascii() or is_stand_in(value):
        return False
    if regex(r"AAAA(?:[BC]3Nza|E2Vj)|0x\w{40}$").match(value):  # a public key or an address
        return False
    if regex(r"[A-Z]?[\da-f]{32,}[:.]").match(value):
        return True
    if is_hex(value):
        return has_digit(value) and (len(value) >= 24 or not value.replace("-", "").isdigit())
    if looks_random(value):
        return True
    if value.isalpha():
        is_one_case = value.isupper() or value.islower()
        return len(value) >= 16 and is_one_case and not is_wordy(value.lower())
    # Letters and digits take turns, in one stretch or in groups as in a licence key.
    turns = len(regex(r"[A-Za-z]\d|\d[A-Za-z]").findall(value))
    longest = max(regex(r"[^A-Za-z\d]").split(value), key=len)
    if not (longest.islower() or longest.isupper() or longest.isdigit()):
        return turns * 4 >= len(value)
    if len(longest) >= 16 and has_digit(longest):
        return not longest.isdigit() or len(value) > 20
    is_grouped = has_digit(value) and bool(regex(_LICENCE_KEY).fullmatch(value))
    return is_grouped or (turns >= 3 and not is_wordy(value.lower()))


def is_placeholder(value: str) -> bool:
    lower = value.lower()
    has_part = REDACTED in value or any(part in lower for part in words.PLACEHOLDER_PARTS)
    return has_part and not regex(_CHOSEN).fullmatch(value)


@lru_cache(maxsize=256)  # several rules ask about one value in turn
def is_stand_in(value: str) -> bool:
    """A placeholder, variable, expression, path or address: it only points at a value."""
    if is_placeholder(value) or value.startswith(_POINTERS) or value[:1] + value[-1:] in _BRACKETS:
        return True
    if regex(_NOTATION).search(value):
        return True
    reference = regex(_REFERENCE).match(value)
    if not reference or regex(_DOTTED_TOKEN).fullmatch(value):
        return False
    head = reference["name"] or reference["path"] or reference["domain"]
    if is_technical(head):
        return True
    if len(head) <= 3 or "/" in value:
        return not looks_random(value) and (is_wordy(value) or not _SYMBOLS & set(value))
    return is_wordy(head) and not regex(_DOTTED_PASSWORD).match(value)


def _speaks_of_credentials(value: str) -> bool:
    return any(part in value.lower() for part in _LABEL_PARTS)


def is_identifier(value: str) -> bool:
    """snake_case, camelCase, or a name that speaks of credentials."""
    name = value.strip("$&*@!?:<>")
    if not name.replace("-", "_").isidentifier() or not is_wordy(name) or looks_random(name):
        return False
    if regex(r"[a-z\d](?:Public|Private|Key|Error|Type|Hash)").search(name):
        return True
    is_numbered = regex(_NUMBERED).search(name) and not regex(_BIT_WIDTH).search(name)
    if is_numbered or (value[-1] == "!" and has_digit(value)):
        return False
    is_camel_case = name.isalpha() and name[0].islower() and not name.islower()
    return is_camel_case or "_" in name or _speaks_of_credentials(name)


def is_technical(value: str) -> bool:
    first = regex(r"[-_/.: ]").split(value)[0]
    stem = "".join(filter(str.isalpha, first)).lower()
    if (stem in words.TECHNICAL or value.startswith("SHA")) and not _SYMBOLS & set(value):
        return True
    return bool(regex(_FIGURE).fullmatch(value))


def is_password_like(value: str) -> bool:
    """Letters with digits or symbols, and not a name from computing."""
    value = value[:100]
    core = value.rstrip("!?")
    if len(value) < 5 or " " in value or not any(map(str.isalpha, core)):
        return False
    if not (has_digit(core) or _SYMBOLS & set(core) or (len(core) >= 8 and looks_random(core))):
        return False
    is_tag = regex(r"<\w+>").search(value)
    return not (is_tag or is_stand_in(value) or is_identifier(value) or is_technical(core))


def is_unmistakable_password(value: str) -> bool:
    """Enough like a password that it need only stand near the word."""
    value = value[:100]
    if len(value) < 8 or not is_password_like(value) or is_hex(value):
        return False
    if regex(r"[\w-]+[=:/]|.*\]\(").match(value) and not _SYMBOLS & set(value):
        return False
    if _SYMBOLS & set(value):
        return has_digit(value) or looks_random(value)
    if names_code(value):
        return False
    if value.islower():
        return bool(regex(r"[^\W\d]{5,}\d{2,4}").fullmatch(value))
    if value.isupper() or not has_digit(value) or regex(r"[a-z]+[_-]").match(value):
        return False
    return looks_random(value) or bool(regex(r"\d\d|[a-z]\d[a-z]").search(value))


def names_code(value: str) -> bool:
    return not words.CODE_NOUNS.isdisjoint(name_parts(value))


def is_chosen_word(value: str) -> bool:
    """A plain word that nobody would say about a password."""
    value = value.rstrip("!")
    if not (value.isalpha() and len(value) >= 5) or is_stand_in(value) or is_identifier(value):
        return False
    return not is_said_of_passwords(value)


def is_run_on(value: str) -> bool:
    """Words with nothing between them, of which none speaks of credentials."""
    is_name = _speaks_of_credentials(value) or "key" in value.lower() or value.isupper()
    return value.isalpha() and len(value) >= 10 and not (is_name or is_placeholder(value))


def is_said_of_passwords(word: str) -> bool:
    word = word.lower()
    if word in words.ORDINARY or word in words.FUNCTION_WORDS or word in words.LABELS["password"]:
        return True
    return word.startswith("pass") or (word.endswith(words.STATE_ENDINGS) and 4 < len(word) < 14)


def is_backup_code(value: str) -> bool:
    shape = r"(?a)\w{4,6}(?:-\w{4,6}){1,3}|\w{8,10}"
    return bool(regex(shape).fullmatch(value)) and (has_digit(value) or not is_wordy(value))


def is_passphrase(value: str) -> bool:
    """Three or more words that make no sentence."""
    parts = regex(r"[ _.-]").split(value.lower().rstrip("!"))
    if not 3 <= len(parts) <= 24 or is_placeholder(value) or not all(map(str.isalnum, parts)):
        return False
    if _speaks_of_credentials(value) or value.isupper():
        return False
    common = sum(part in words.ORDINARY or part.endswith(("ed", "ly")) for part in parts)
    return common * 2 < len(parts) and words.FUNCTION_WORDS.isdisjoint(parts)
