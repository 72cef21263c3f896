"""What the detector reports, and how a person names a false alarm."""

from typing import NamedTuple


class Finding(NamedTuple):
    start: int
    end: int
    kind: str


def fingerprint(value: str) -> str:
    import hashlib

    return hashlib.sha256(value.encode("utf-8", "surrogatepass")).hexdigest()[:12]
