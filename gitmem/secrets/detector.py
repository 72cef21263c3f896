"""Run every rule over a text."""

import re
from collections.abc import Set

from gitmem.secrets.finding import Finding, fingerprint


def find(text: str, allowed: Set[str] = frozenset()) -> list[Finding]:
    matches = re.finditer(r"gh[pousr]_[A-Za-z0-9]{36,}", text)
    return [Finding(*m.span(), "github-token") for m in matches if fingerprint(m[0]) not in allowed]
