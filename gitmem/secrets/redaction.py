"""Redact a text, a conversation or the bytes of a file."""

import codecs
from bisect import bisect_right
from collections.abc import Sequence, Set
from itertools import accumulate

from gitmem.secrets.detector import find
from gitmem.secrets.finding import Finding, with_markers

_BETWEEN_MESSAGES = "\n\n"
_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def redact(text: str, allowed: Set[str] = frozenset()) -> str:
    return with_markers(text, find(text, allowed))[0]


def redact_together(texts: Sequence[str], allowed: Set[str] = frozenset()) -> list[str]:
    """Redact the messages of one conversation, each in the light of the others."""
    starts = [0, *accumulate(len(text) + len(_BETWEEN_MESSAGES) for text in texts)]
    findings: list[list[Finding]] = [[] for _ in texts]
    for start, end, kind in find(_BETWEEN_MESSAGES.join(texts), allowed):
        index = bisect_right(starts, start) - 1
        findings[index].append(Finding(start - starts[index], end - starts[index], kind))
    return [with_markers(text, found)[0] for text, found in zip(texts, findings, strict=True)]


def decode(data: bytes) -> str:
    """The text that `redact_bytes` scans: UTF-16 after its byte order mark, or else UTF-8."""
    encoding, errors, size = _codec(data)
    return data[:size].decode(encoding, errors)


def redact_bytes(data: bytes, allowed: Set[str] = frozenset()) -> bytes:
    """Every byte outside a finding is kept, valid or not."""
    encoding, errors, size = _codec(data)
    return redact(decode(data), allowed).encode(encoding, errors) + data[size:]


def _codec(data: bytes) -> tuple[str, str, int]:
    # Without a NUL there is no ASCII in UTF-16, and the mark must not hide UTF-8 behind it.
    if data[:2] in _UTF16 and b"\0" in data:
        return _UTF16[data[:2]], "surrogatepass", len(data) - len(data) % 2
    return "utf-8", "surrogateescape", len(data)
