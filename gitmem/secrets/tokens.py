"""Tokens that give themselves away: a vendor's format, or a long random string."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from gitmem.secrets import shapes, words
from gitmem.secrets.finding import Finding
from gitmem.secrets.page import Page, regex, word_set

# kind: (how its tokens start, the detect-secrets plugin whose patterns confirm them)
_DETECT_SECRETS = {
    "github-token": ("ghp_ gho_ ghu_ ghs_ ghr_", "github_token.GitHubTokenDetector"),
    "gitlab-token": (
        "glpat- gldt- glft- glsoat- glrt- glcbt- glimt- glptt- glagent- gloas- GR1348941",
        "gitlab_token.GitLabTokenDetector",
    ),
    "aws-key": ("AKIA ASIA ABIA ACCA A3T", "aws.AWSKeyDetector"),
    "artifactory-token": ("AKCp", "artifactory.ArtifactoryDetector"),
    "pypi-token": ("pypi-AgE", "pypi_token.PypiTokenDetector"),
    "sendgrid-key": ("SG.", "sendgrid.SendGridDetector"),
    "slack-token": ("xoxa- xoxb- xoxp- xoxo- xoxs- xoxr-", "slack.SlackDetector"),
    "square-token": ("sq0csp-", "square_oauth.SquareOAuthDetector"),
    "stripe-key": ("sk_live_ rk_live_", "stripe.StripeDetector"),
    "twilio-key": ("SK", "twilio.TwilioKeyDetector"),
    "jwt": ("eyJ", "jwt.JwtTokenDetector"),
    "discord-token": ("MT Mj Mz ND NT Nj Nz OD OT", "discord.DiscordBotTokenDetector"),
}
# Vendors and newer formats that detect-secrets lacks. The first match names the kind.
_PREFIXES = {
    "anthropic-key": "sk-ant-",
    "openrouter-key": "sk-or-",
    "openai-key": "sk-proj- sk-svcacct- sk-admin-",
    "google-key": "AIza GOCSPX- ya29.",
    "github-token": "github_pat_ ghp_ gho_ ghu_ ghs_ ghr_",
    "slack-token": "xox xapp-",
    "stripe-key": "sk_test_ rk_test_ whsec_",
    "huggingface-token": "hf_",
    "npm-token": "npm_",
    "tailscale-key": "tskey-",
    "notion-token": "ntn_",
    "groq-key": "gsk_",
    "private-key": "AGE-SECRET-KEY- nsec1 xprv",
    "api-key": """
        xai- pplx- r8_ nvapi- tvly- fw_ pcsk_ csk- lsv2_ dop_v1_ doo_v1_ dor_v1_ shpat_ shpss_
        shpca_ dapi sbp_ hvs. hvb. dp.st. dp.pt. glsa_ glc_ sntrys_ sntryu_ PMAK- NRAK- ATATT
        xkeysib- xsmtpsib- figd_ rubygems_ pul- sqp_ squ_ nfp_ rnd_ phx_ fc- EAAA bkua_ CFPAT-
    """,
}
_CONFIRMED = [(kind, tuple(row[0].split()), row[1]) for kind, row in _DETECT_SECRETS.items()]
_OWN = [(kind, tuple(prefixes.split())) for kind, prefixes in _PREFIXES.items()]
_ANY_PREFIX = tuple(prefix for row in (*_CONFIRMED, *_OWN) for prefix in row[1])

# Unknown vendors put one of these in front of the random part.
_SECRET_PREFIXES = word_set("sk rk key api apikey pat tok token secret sec live auth priv")
_PUBLIC_PREFIXES = word_set("""
    pk phc pub msg req resp rs call toolu srvtoolu chatcmpl run thread asst cs pi price user org
""")
_SECRET_URL_WORDS = ("hook", "token/", "key/", "secret/", "reset", "magic", "invite/", "private-")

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
        vendors = [
            finding
            for piece in regex(r"[\w.-]{20,}").finditer(run)
            if not _continues_base64(run, piece.start())
            for finding in _vendor_token(page, start + piece.start(), piece[0].rstrip("."))
        ]
        yield from vendors
        if not vendors and not run.islower() and _is_stray_secret(page, start, run.rstrip(".")):
            yield Finding(start, _padded(page, start + len(run.rstrip("."))), "secret")
        elif "/" in run:
            yield from _url_secrets(page, start, run)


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
    """Take in base64 padding, and the checksum that some vendors put after it."""
    padding = regex(r"==?(?:[A-Za-z\d]{8}\b)?").match(page.text, end)
    return padding.end() if padding else end


def _vendor_token(page: Page, start: int, token: str) -> Iterator[Finding]:
    bare = token.lstrip("_-.")
    start, end, head = start + len(token) - len(bare), start + len(token), bare[:2000]
    if head.startswith("AA") and page.text[start - 1 : start] == ":":
        bot = regex(r"\d{8,12}:$").search(page.before(start, 13))
        if bot and len(head) >= 30:
            yield Finding(start - len(bot[0]), end, "telegram-token")
    elif kind := _vendor(head):
        yield Finding(start, _padded(page, end), kind)
    elif glued := regex(r"[_.-](gh[pousr]_|sk-ant-|sk-proj-|AKIA|glpat-|xox)").search(head):
        if kind := _vendor(head[glued.start(1) :]):
            yield Finding(start + glued.start(1), end, kind)


def _vendor(token: str) -> str | None:
    if token.startswith(_ANY_PREFIX) and not _is_example(token):
        for kind, prefixes, plugin in _CONFIRMED:
            if token.startswith(prefixes) and _confirms(plugin, token):
                return kind
        for kind, prefixes in _OWN:
            if token.startswith(prefixes) and _has_random_part(token):
                return kind
    if regex(r"[\da-f]{32}-us\d\d?$").match(token):
        return "mailchimp-key"
    prefix = regex(r"(?:[A-Za-z]{2,12}\d?[_-]){1,4}").match(token)
    if prefix and _has_random_part(token[prefix.end() :]) and not _is_example(token):
        parts = set(shapes.name_parts(prefix[0]))
        if parts & _SECRET_PREFIXES and not parts & (_PUBLIC_PREFIXES | words.PUBLIC):
            return "api-key"
    return None


def _is_example(token: str) -> bool:
    return "xxxxxx" in token.lower() or "EXAMPLE" in token or "..." in token


def _has_random_part(token: str) -> bool:
    if len(token) < 16 or regex(r"\.[a-z]{2,4}$").search(token):
        return False
    parts = regex(r"[A-Za-z\d]{16,}").findall(token)
    if shapes.looks_random(token) or any(shapes.is_opaque(part, 16) for part in parts):
        return True
    # Random letters can happen to be pronounceable, but they change case too often for a name.
    return len(token) >= 30 and len(regex(r"[a-z][A-Z]").findall(token)) * 7 >= len(token)


def _confirms(plugin: str, token: str) -> bool:
    # Short prefixes also start names such as SKIP_SLOW_TESTS, which are not worth the import.
    is_name = token[:4].isalnum() and shapes.is_wordy(token) and not token.isalnum()
    return not is_name and any(pattern.match(token) for pattern in _denylist(plugin))


@cache
def _denylist(plugin: str) -> list[re.Pattern[str]]:
    """Only patterns are taken. No plugin is instantiated, so none can call its vendor."""
    module, name = plugin.split(".")
    return list(getattr(import_module(f"detect_secrets.plugins.{module}"), name).denylist)


def _is_stray_secret(page: Page, start: int, run: str) -> bool:
    """A random string with nothing around it to say that it is an id, a hash or data."""
    if not _SHORTEST_UNMARKED <= len(run) <= _LONGEST_UNMARKED or not shapes.looks_random(run):
        return False
    if run.startswith(("//", "AAAA", "ssh-", "MII", "Qm", "iVBOR")) or _is_example(run):
        return False
    if regex(r"[a-z]{3,}/[a-z]{3,}|\.[a-z]{2,4}(?:/|$)|^sha\d").search(run):
        return False
    if "abcdefgh" in run.lower() or not regex(r"[A-Za-z\d]{12}").search(run):
        return False
    prefix = regex(r"(?:[a-z]{2,12}[_-])+").match(run)
    if prefix and (
        len(run) - prefix.end() < _SHORTEST_UNMARKED
        or shapes.name_parts(prefix[0])[0] in _PUBLIC_PREFIXES | words.PUBLIC
    ):
        return False
    before = page.before(start, 200)
    attached = before.rpartition(" ")[2]
    if "://" in attached or "agent:" in attached or attached in ("h1:", "channel=", "project="):
        return False
    if _is_row_of_data(page, start, start + len(run)):
        return False
    return words.PUBLIC.isdisjoint(shapes.name_parts(before[-50:])[-4:])


def _is_row_of_data(page: Page, start: int, end: int) -> bool:
    """One line of a certificate, or of other base64 that goes on for lines."""
    above = page.text[max(0, start - 90) : start]
    return bool(
        regex(r"(?:[A-Za-z\d+/]{60}|-----)[\"',]*\s*\n[\s>\"']*$").search(above)
        or regex(r"\s*\n[\s>]*[A-Za-z\d+/]{60}").match(page.text, end, end + 90)
    )


def _url_secrets(page: Page, start: int, run: str) -> Iterator[Finding]:
    """The unguessable end of a webhook or sign-in address."""
    marks = [at for word in _SECRET_URL_WORDS if (at := run.find(word)) >= 0]
    if not run.startswith("//") or run.startswith("//github.com"):
        return
    # Straight after an API's version there is no collection that an id could belong to.
    if key := regex(r"/v\d/([\w-]{28,64})/?\.?$").search(run[-80:]):
        marks.append(len(run) - len(run[-80:]) + key.start())
    if not marks:
        return
    for segment in regex(r"(?<=/)[\w-]{20,}").finditer(run, min(marks)):
        if shapes.is_opaque(segment[0][:200], _SHORTEST):
            yield Finding(start + segment.start(), start + segment.end(), "url-secret")
