"""What the detector reports, the marker that takes its place, and its name as a false alarm."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from gitmem.secrets.page import regex
from gitmem.secrets.shapes import looks_random


class Finding(NamedTuple):
    start: int
    end: int
    kind: str


@lru_cache(maxsize=4096)
def fingerprint(value: str) -> str:
    """A name for the value that can be printed and committed.

    Whatever a person may have chosen goes through scrypt, so that each guess at it costs
    milliseconds. That protects a fair password; nothing can protect a PIN.
    """
    import hashlib

    data = value.encode("utf-8", "surrogatepass")
    if len(value) >= 20 and looks_random(value):
        return hashlib.sha256(data).hexdigest()[:16]
    return hashlib.scrypt(data, salt=b"gitmem fingerprint", n=2**11, r=8, p=1, dklen=8).hex()


def with_markers(text: str, findings: Sequence[Finding]) -> tuple[str, list[int]]:
    """The redacted text, and the offset in it at which each marker ends."""
    if not findings:
        return text, []
    has_number = any(text[end - 1].isdigit() for _, end, _ in findings)
    numbers = _json_numbers(text) if has_number else set()
    pieces, ends, position, length = [], [], 0, 0
    for start, end, kind in findings:
        marker = f'"[REDACTED:{kind}]"' if (start, end) in numbers else f"[REDACTED:{kind}]"
        pieces += [text[position:start], marker]
        length += start - position + len(marker)
        ends.append(length)
        position = end
    return "".join([*pieces, text[position:]]), ends


def _json_numbers(text: str) -> set[tuple[int, int]]:
    """Numbers outside strings, whose marker must be a string for the JSON to stay valid."""
    string, number = r'"(?:[^"\\\n]|\\.)*+"?', r"-?\d[\d.eE+-]*"
    if not regex(r'[\s\ufeff]*[\[{]\s*[\[{"\d]').match(text):
        return set()
    return {match.span() for match in regex(f"{string}|{number}").finditer(text)}
