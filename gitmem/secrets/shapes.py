"""What a value looks like, apart from where it stands. Values are of bounded length."""

from gitmem.secrets import words
from gitmem.secrets.page import REDACTED, regex

_SYMBOLS = frozenset("!@#$%^&*+?~£")
_HEX = "0123456789abcdefABCDEF"
_LABEL_PARTS = ("passw", "secret", "token", "apikey", "api_key", "api-key", "credential")


def name_parts(name: str) -> list[str]:
    """The words of an identifier or a phrase: clientSecret2 gives client and secret."""
    return [part.lower() for part in regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(name)]


def has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def is_hex(value: str) -> bool:
    return not value.removeprefix("0x").strip(_HEX + "-")


def is_wordy(value: str) -> bool:
    """Whether most of it can be pronounced, as identifiers and paths can."""
    parts = regex(r"[A-Z]?[a-z]{2,}|(?<![^\W_])[A-Z]{2,12}\d{0,4}(?![^\W_])|[A-Z]{9,}").findall(
        value
    )
    spoken = sum(len(part) for part in parts if _is_word(part))
    return spoken >= 0.55 * sum(map(str.isalnum, value))


def _is_word(part: str) -> bool:
    if part.isupper():
        return True
    unspeakable = (
        r"^[^aeiouy]*$|[^aeiouy]{5}|q[^ul]|[jvz][^aeiouyz]|[^aeiouybdn][jxz]|^.?[^aeiouyhlrst]{3}"
    )
    return len(part) > 2 and not regex(unspeakable).search(part.lower())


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
        return (
            len(value) >= 16
            and (value.isupper() or value.islower())
            and not is_wordy(value.lower())
        )
    # Letters and digits take turns, in one stretch or in groups as in a licence key.
    turns = len(regex(r"[A-Za-z]\d|\d[A-Za-z]").findall(value))
    longest = max(regex(r"[^A-Za-z\d]").split(value), key=len)
    if not (longest.islower() or longest.isupper() or longest.isdigit()):
        return turns * 4 >= len(value)
    if len(longest) >= 16 and has_digit(longest):
        return not longest.isdigit() or len(value) > 20
    return (turns >= 3 and not is_wordy(value.lower())) or _is_grouped(value)


def _is_grouped(value: str) -> bool:
    return bool(regex(r"(?:[A-Z\d]{4,6}-){3,}[A-Z\d]{4,6}").fullmatch(value)) and has_digit(value)


def is_placeholder(value: str) -> bool:
    lower = value.lower()
    return REDACTED in value or any(part in lower for part in words.PLACEHOLDER_PARTS)


def is_stand_in(value: str) -> bool:
    """A placeholder, variable, expression, path or address: it only points at a value."""
    if is_placeholder(value) or value.startswith(
        ("${", "$(", "{{", "#{", "%(", "~/", "./", "../", "/^", "/\\", "[{", "ENC[", "ENC(")
    ):
        return True
    if (
        "://" in value
        or "\\fR" in value
        or value[:1] + value[-1:] in ("<>", "{}", "[]", "%%", "()", "__")
    ):
        return True
    if regex(r"%s\W|\[\^|\w-\w\]|\{\w*\}|\}\W\{|\w\($|\)=\(|\]\(/|@(?:\d+\.){3}\d").search(value):
        return True
    if regex(
        r"[@!#][a-z-]+|--[a-z\d-]+(?:=.*)?|[a-z_]+\*+|\$(?:[A-Z_][A-Z_\d]*|[a-z_]+\d?|\d|env:\w+)"
    ).fullmatch(value):
        return True
    code = regex(
        r"[$&*@!:<{\[(]*+([A-Za-z_]\w*+)(?:[(\[<]|(?:\??\.|->|::)[A-Za-z_]|(?:/[\w.-]+)+$)"
        r"|(?:[A-Z]:\\|\.{0,2}/)([\w./\\-]+)$|[\w.+-]++@([\w-]++)\.[a-z.]+$"
    ).match(value)
    if not code:
        return False
    head = code[code.lastindex or 0]
    if regex(r"\w+\.(?=[a-z]*\d+[a-z]+\d)[a-z\d]{16,}").fullmatch(value):
        return False
    if is_technical(head):
        return True
    if len(head) <= 3 or "/" in value:
        return not looks_random(value) and (is_wordy(value) or not _SYMBOLS & set(value))
    dotted_password = r"[A-Za-z.]+\.?\d\d+[!?]?$|[A-Z][a-z]+\.[A-Za-z]+\d[!?]?$"
    return is_wordy(head) and not regex(dotted_password).match(value)


def is_identifier(value: str) -> bool:
    """snake_case, camelCase, or a name that speaks of credentials."""
    name = value.strip("$&*@!?:<>")
    if not name.replace("-", "_").isidentifier() or not is_wordy(name) or looks_random(name):
        return False
    if regex(r"[a-z\d](?:Public|Private|Key|Error|Type|Hash)").search(name):
        return True
    if regex(r"\d\d$|\w_\w+_\d$|^[A-Z][a-z]+_\w*[a-z]\d$").search(name) and not regex(
        r"\D(?:16|32|64|128|256|512)$"
    ).search(name):
        return False
    speaks = any(part in name.lower() for part in _LABEL_PARTS)
    if value[-1] == "!" and has_digit(value):
        return False
    return speaks or "_" in name or (name.isalpha() and name[0].islower() and not name.islower())


def is_technical(value: str) -> bool:
    first = regex(r"[-_/.: ]").split(value)[0]
    stem = "".join(filter(str.isalpha, first)).lower()
    if (stem in words.TECHNICAL or value.startswith("SHA")) and not _SYMBOLS & set(value):
        return True
    return bool(
        regex(
            r"(?i:1password\w*|(?!\d{7,}[a-z])[\d.,:/+-]+(?:[a-z]{1,2}|-[a-z-]+|bits?|chars?|days?|min)?"
            r"|\d{4}-\d\d-\d\dT.*|#\d+)|[A-Z]{2,10}-\d+|[\w.-]+:\d+"
        ).fullmatch(value)
    )


def is_password_like(value: str) -> bool:
    """Letters with digits or symbols, and not a name from computing."""
    value = value[:100]
    core = value.rstrip("!?")
    if (
        len(value) < 5
        or " " in value
        or regex(r"<\w+>").search(value)
        or not any(map(str.isalpha, core))
    ):
        return False
    if not (has_digit(core) or _SYMBOLS & set(core) or (len(core) >= 8 and looks_random(core))):
        return False
    return not (is_stand_in(value) or is_identifier(value) or is_technical(core))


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
    speaks = any(part in value.lower() for part in (*_LABEL_PARTS, "key"))
    return (
        value.isalpha()
        and len(value) >= 10
        and not (speaks or value.isupper() or is_placeholder(value))
    )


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
    if any(label in value.lower() for label in _LABEL_PARTS) or value.isupper():
        return False
    common = sum(part in words.ORDINARY or part.endswith(("ed", "ly")) for part in parts)
    return common * 2 < len(parts) and words.FUNCTION_WORDS.isdisjoint(parts)
