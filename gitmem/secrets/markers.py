"""Write a marker in the place of each finding."""

from collections.abc import Sequence

from gitmem.secrets.finding import Finding
from gitmem.secrets.page import regex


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
    if not regex(r'[\s\ufeff]*[\[{]\s*[\[{"\d]').match(text):
        return set()
    return {match.span() for match in regex(r'"(?:[^"\\\n]|\\.)*+"?|-?\d[\d.eE+-]*').finditer(text)}
