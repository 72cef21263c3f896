"""Name the vendor of a token by its format."""

import re
from functools import cache
from importlib import import_module

from gitmem.secrets import shapes, words
from gitmem.secrets.page import regex, word_set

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
# Formats that detect-secrets lacks: a prefix and then something random. The first match counts.
PREFIXES = {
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
        xkeysib- xsmtpsib- figd_ rubygems_ pul- sqp_ squ_ nfp_ rnd_ phx_ fm2_ fc- EAAA bkua_ CFPAT-
    """,
}
# Formats that no prefix and random part describe.
_PATTERNS = {
    "google-key": r"AIzaSy.{30}",
    "mailchimp-key": r"[\da-fA-F-]{32}-us.",
    "airtable-token": r"pat.{14}\.[\da-fA-F-]{18,}$",
    "hubspot-token": r"pat-[a-z]{2}\d-[\da-f-]{36}$",
}
_CONFIRMED = [(kind, tuple(row[0].split()), row[1]) for kind, row in _DETECT_SECRETS.items()]
_OWN = [(kind, tuple(prefixes.split())) for kind, prefixes in PREFIXES.items()]
_ANY_PREFIX = tuple(prefix for row in (*_CONFIRMED, *_OWN) for prefix in row[1])
_UNMISTAKABLE = tuple(prefix for prefix in _ANY_PREFIX if not prefix.isalnum())

# Unknown vendors put one of these in front of the random part.
_SECRET_PREFIXES = word_set("sk rk key api apikey pat tok token secret sec live auth priv")
PUBLIC_PREFIXES = words.PUBLIC | word_set("""
    pk phc pub msg req resp rs call toolu srvtoolu chatcmpl run thread asst cs pi price user org
""")


def vendor(token: str) -> str | None:
    if is_example(token):
        return None
    if token.startswith(_ANY_PREFIX):
        for kind, prefixes, plugin in _CONFIRMED:
            if token.startswith(prefixes) and _confirms(plugin, token):
                return kind
        for kind, prefixes in _OWN:
            if token.startswith(prefixes) and _has_random_part(token):
                return kind
    for kind, pattern in _PATTERNS.items() if len(token) > 35 else ():
        if regex(pattern).match(token):
            return kind
    prefix = regex(r"(?:[A-Za-z]{2,12}\d?[_-]){1,4}").match(token)
    parts = set(shapes.name_parts(prefix[0] if prefix else ""))
    if prefix and parts & _SECRET_PREFIXES and not parts & PUBLIC_PREFIXES:
        return "api-key" if _has_random_part(token[prefix.end() :]) else None
    return None


def is_example(token: str) -> bool:
    return "xxxxxx" in token.lower() or "EXAMPLE" in token or "..." in token


def _has_random_part(token: str) -> bool:
    if len(token) < 16 or regex(r"\.[a-z]{2,4}$").search(token):
        return False
    parts = regex(r"[A-Za-z\d]{16,}").findall(token)
    if shapes.looks_random(token) or any(shapes.is_opaque(part, 16) for part in parts):
        return True
    if any(len(part) >= 32 and (part.islower() or part.isupper()) for part in parts):
        return True
    # After a vendor's prefix, even a few changes of case are too many for a name.
    return len(token) >= 30 and len(regex(r"[a-z][A-Z]").findall(token)) * 7 >= len(token)


def _confirms(plugin: str, token: str) -> bool:
    # Short prefixes also start names such as SKIP_SLOW_TESTS, which are not worth the import.
    is_name = not token.isalnum() and not token.startswith(_UNMISTAKABLE) and shapes.is_wordy(token)
    return not is_name and any(pattern.match(token) for pattern in _denylist(plugin))


@cache
def _denylist(plugin: str) -> list[re.Pattern[str]]:
    """Only patterns are taken. No plugin is instantiated, so none can call its vendor."""
    module, name = plugin.split(".")
    return list(getattr(import_module(f"detect_secrets.plugins.{module}"), name).denylist)
