"""Run every rule over a text, and settle what they find into one list."""

from bisect import bisect_right
from collections.abc import Iterable, Set

from gitmem.secrets.finding import Finding, fingerprint, with_markers
from gitmem.secrets.key_blocks import find_key_blocks
from gitmem.secrets.made_up import find_made_up
from gitmem.secrets.named import find_named
from gitmem.secrets.page import REDACTED, Page
from gitmem.secrets.repeats import find_repeats
from gitmem.secrets.structures import find_structures
from gitmem.secrets.tokens import find_tokens

# Where findings overlap, the earlier rule names the kind.
_RULES = (find_key_blocks, find_tokens, find_structures, find_named, find_made_up)
_MOST_PASSES = 6


def find(text: str, allowed: Set[str] = frozenset()) -> list[Finding]:
    """The credentials in a text, in order. None overlaps another or spans a line break."""
    findings = _find_once(text, allowed)
    # A marker can bring a label within reach of a further value, so look at the result too.
    for _ in range(_MOST_PASSES if findings else 0):
        redacted, marker_ends = with_markers(text, findings)
        further = _find_once(redacted, allowed)
        if not further:
            break
        shifts = [0, *(found.end - end for found, end in zip(findings, marker_ends, strict=True))]
        for start, end, kind in further:
            shift = shifts[bisect_right(marker_ends, start)]
            findings.append(Finding(start + shift, end + shift, kind))
        findings = _merged(findings)
    return findings


def _find_once(text: str, allowed: Set[str]) -> list[Finding]:
    page = Page(text)
    found = [finding for rule in _RULES for finding in rule(page)]
    if not found:
        return []
    found = _merged(f for f in found if REDACTED not in page.text[f.start : f.end])
    if allowed:
        found = [f for f in found if fingerprint(text[f.start : f.end]) not in allowed]
    kinds = {page.text[start:end]: kind for start, end, kind in found}
    return _merged([*found, *find_repeats(page.text, kinds)])


def _merged(findings: Iterable[Finding]) -> list[Finding]:
    merged: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: finding.start):
        if not merged or finding.start >= merged[-1].end:
            merged.append(finding)
            continue
        last = merged[-1]
        kind = finding.kind if last.kind == "secret" else last.kind
        merged[-1] = Finding(last.start, max(last.end, finding.end), kind)
    return merged
