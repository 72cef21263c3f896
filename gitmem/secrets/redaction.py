"""Replace findings with markers."""

import codecs
from collections.abc import Sequence, Set

from gitmem.secrets.detector import find


def redact(text: str, allowed: Set[str] = frozenset()) -> str:
    for start, end, kind in reversed(find(text, allowed)):
        text = f"{text[:start]}[REDACTED:{kind}]{text[end:]}"
    return text


def redact_together(texts: Sequence[str], allowed: Set[str] = frozenset()) -> list[str]:
    return [redact(text, allowed) for text in texts]


def decode(data: bytes) -> str:
    return codecs.decode(data, "utf-8", "surrogateescape")


def redact_bytes(data: bytes, allowed: Set[str] = frozenset()) -> bytes:
    return redact(decode(data), allowed).encode("utf-8", "surrogateescape")
