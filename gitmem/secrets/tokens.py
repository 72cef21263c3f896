"""Tokens that give themselves away: a vendor's format, or a long random string."""

from collections.abc import Iterator

from gitmem.secrets import shapes, words
from gitmem.secrets.finding import Finding
from gitmem.secrets.page import Page, regex, word_set
from gitmem.secrets.vendors import PUBLIC_PREFIXES, is_example, vendor

# A token joined to a word before it, as in a file name.
_GLUED = r"[_.-](?=gh[pousr]_|sk-ant-|sk-proj-|AKIA|glpat-|xox)"
_SECRET_URL_WORDS = word_set("hook token/ key/ secret/ reset magic invite/ private- hc-ping")
# SSH public keys, certificates, IPFS ids, PNG images and C++ symbols.
_DATA_PREFIXES = ("//", "AAAA", "ssh-", "MII", "Qm", "iVBOR", "_Z")
_PATH_OR_DIGEST = r"[a-z]{3,}/[a-z]{3,}|\.[a-z]{2,4}(?:/|$)|^sha\d"

# Most long runs are names or paths made of plain words.
_NAME = r"(?:[A-Z]?[a-z]{2,15}+(?![a-z])|[A-Z]{2,15}+(?=_|$)|[_./-])++"
# An id with its secret, or with DeepL's suffix.
_HEX_KEY = r"[\da-f-]{24,36}:(?:[\da-f]{64}|[\da-f]{32}|fx)\b"
_REST_OF_BASE64 = r"(?:[+/][A-Za-z\d+/]{30,4000})?(?:==?(?:[A-Za-z\d]{8}\b)?)?"
_PRODUCT_KEY = r"(?=.*\d)(?=.*[A-Z])[A-Z\d]{5}(?:-[A-Z\d]{5}){4}"
_CLIENT_ARGUMENT = (
    r"(?:Client|A[Pp][Ii]|Auth|Credentials?|Bot|SDK|[Ll]ogin|authenticate|client = \w+)\w{0,9}"
    r"(?:\(\)\.\w+)?\((?:[^()=]*,)? ?.$|accounts: ?\[.$"
)
_TALK_OF_A_KEY = (
    r"\b(?:api|access|auth|bot|secret|master|new|old|my)[ .-]?(?:key|token)\b|client secret"
    r"|\bapi:?  "  # two blanks stand where the value was
    r"|(?:cl[eé]|clave|chave|chiave)\b.{0,8} api|api.?(?:schlüssel|ключ|キー|키|密钥)"
)

_RUN_BYTES = bytes(
    97 if byte < 128 and (chr(byte).isalnum() or chr(byte) in "_-+/.~") else 32
    for byte in range(256)
)
_SHORTEST = 20
_SHORTEST_UNMARKED = 30
_LONGEST_UNMARKED = 500


def find_tokens(page: Page) -> Iterator[Finding]:
    for start, end in _long_runs(page.text):
        run = page.text[start:end]
        if run.startswith(("//", "glpat-")) or not regex(_NAME).fullmatch(run):
            yield from _in_run(page, start, run.rstrip("."))


def _in_run(page: Page, start: int, run: str) -> Iterator[Finding]:
    end = start + len(run)
    if run.isalnum() and _is_called_for(page, start, run):
        yield Finding(start, end, vendor(run) or "api-key")
    if shapes.is_hex(run) and run[2:3] != "-":
        if pair := regex(_HEX_KEY).match(page.text, start):
            yield Finding(start, pair.end(), "api-key")
        return
    if regex(_PRODUCT_KEY).fullmatch(run) and not shapes.is_placeholder(run):
        yield Finding(start, end, "licence-key")
    vendors: list[Finding] = []
    for piece in regex(r"[\w.-]{20,}").finditer(run):
        if not _continues_base64(run, piece.start()):
            vendors += _vendor_token(page, start + piece.start(), piece[0].rstrip("."))
    yield from vendors
    if not vendors and _is_stray_secret(page, start, run):
        yield Finding(start, _padded(page, end), "secret")
    elif "/private-" in run or (run.startswith("//") and not run.startswith("//github.com")):
        yield from _url_secrets(page, start, run)


def _is_called_for(page: Page, start: int, run: str) -> bool:
    """An opaque string with no name, given to an API's client or standing in talk of a key."""
    end = start + len(run)
    is_quoted = page.text.startswith(("'", '"'), end)
    is_digest = shapes.is_hex(run) and len(run) != 32
    if len(run) > 100 or (is_digest and not is_quoted) or run.isalpha():
        return False
    if not shapes.is_opaque(run, _SHORTEST):
        return False
    before = page.before(start, 160)
    if is_quoted and regex(_CLIENT_ARGUMENT).search(before):
        return True
    if is_digest or not regex(r"(?:^|[ \t]|[^\0-ӿ])[`'\"]?$").search(before[-3:]):
        return False
    lead = shapes.name_parts(before[-40:])[-3:]
    if words.PUBLIC.intersection(lead) or words.NAMES_A_THING.intersection(lead[-1:]):
        return False
    passage = " ".join(page.passage(start, end, 100)).lower()
    return bool(regex(_TALK_OF_A_KEY).search(passage)) and not page.is_own(start)


def _long_runs(text: str) -> Iterator[tuple[int, int]]:
    mask = text.encode("ascii", "replace").translate(_RUN_BYTES) + b" "
    end = 0
    while (start := mask.find(b"a" * _SHORTEST, end)) >= 0:
        end = mask.find(b" ", start)
        yield start, end


def _continues_base64(run: str, position: int) -> bool:
    lead = run[max(0, position - 60) : position]
    return bool(lead) and (lead[-1] == "+" or ("." not in lead and shapes.looks_random(lead)))


def _padded(page: Page, end: int) -> int:
    """Take in the rest of a base64 token, its padding, and a checksum after that."""
    rest = regex(_REST_OF_BASE64).match(page.text, end)
    return rest.end() if rest else end


def _vendor_token(page: Page, start: int, token: str) -> Iterator[Finding]:
    bare = token.lstrip("_-.")
    start, end, head = start + len(token) - len(bare), start + len(token), bare[:2000]
    if head.startswith("AA") and page.text[start - 1 : start] == ":":
        bot = regex(r"\d{8,12}:$").search(page.before(start, 13))
        if bot and len(head) >= 30:
            yield Finding(start - len(bot[0]), end, "telegram-token")
    elif kind := vendor(head):
        yield Finding(start, _padded(page, end), kind)
    elif (glued := regex(_GLUED).search(head)) and (kind := vendor(head[glued.end() :])):
        yield Finding(start + glued.end(), end, kind)


def _is_stray_secret(page: Page, start: int, run: str) -> bool:
    """A random string with nothing around it to say that it is an id, a hash or data."""
    if not _SHORTEST_UNMARKED <= len(run) <= _LONGEST_UNMARKED:
        return False
    if run.startswith(_DATA_PREFIXES) or is_example(run) or regex(_PATH_OR_DIGEST).search(run):
        return False
    if "abcdefgh" in run.lower() or not regex(r"[A-Za-z\d]{12}").search(run):
        return False
    # In one case it is as often an id, unless a command takes it as its key.
    is_key = page.text.endswith((" -k ", "oauth:"), 0, start) and run.isalnum()
    if not (shapes.is_opaque(run, _SHORTEST) if is_key else shapes.looks_random(run)):
        return False
    if prefix := regex(r"(?:[a-z]{2,12}[_-])+").match(run):
        is_id = shapes.name_parts(prefix[0])[0] in PUBLIC_PREFIXES
        if is_id or len(run) - prefix.end() < _SHORTEST_UNMARKED:
            return False
    before = page.before(start, 200)
    in_address = regex(r"://|agent:|(?:%|h1:|channel=|project=)$").search(before.rpartition(" ")[2])
    is_called_public = words.PUBLIC.intersection(shapes.name_parts(before[-50:])[-4:])
    return not (in_address or is_called_public or _is_row_of_data(page, start))


def _is_row_of_data(page: Page, start: int) -> bool:
    """One line of a certificate, or of other base64 that goes on for lines."""
    row = r"(?<![A-Za-z\d+/])[A-Za-z\d+/]{64}(?:[A-Za-z\d+/]{6}){0,2}(?![A-Za-z\d+/])"
    wrap = r"""["',+ \r]*\n[ \t>"']*"""
    above = page.text[max(0, start - 120) : start]
    return bool(
        regex(rf"(?:{row}|BEGIN [A-Z\d ]+-----){wrap}\Z").search(above)
        or regex(rf"{row}{wrap}[A-Za-z\d+/=]{{16}}").match(page.text, start)
    )


def _url_secrets(page: Page, start: int, run: str) -> Iterator[Finding]:
    """The unguessable end of a webhook or sign-in address."""
    marks = [at for word in _SECRET_URL_WORDS if (at := run.find(word)) >= 0]
    if page.text.endswith(("rtmp:", "rtmps:"), 0, start):  # a stream key
        marks.append(run.rfind("/"))
    # Straight after an API's version there is no collection that an id could belong to.
    if key := regex(r"/v\d/([\w-]{28,64})/?$").search(run[-80:]):
        marks.append(len(run) - len(run[-80:]) + key.start())
    if not marks or "://" not in page.before(start + 2, 300).rpartition(" ")[2]:
        return
    for segment in regex(r"(?<=/)[\w-]{20,}").finditer(run, min(marks)):
        if shapes.is_opaque(segment[0][:200], _SHORTEST):
            yield Finding(start + segment.start(), start + segment.end(), "url-secret")
