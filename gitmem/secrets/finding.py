"""What the detector reports, and how a person names a false alarm."""

from functools import lru_cache
from typing import NamedTuple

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
