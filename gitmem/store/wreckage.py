"""Recognise what a killed git or a failing disk leaves behind."""

import re
import time
from contextlib import suppress
from hashlib import sha1, sha256
from pathlib import Path

_STALE_SECONDS = 5
_HELD = r"(?i)unable to create (?:file )?'?(.+\.(?:lock|new))'?: File exists"


def outwait_lock(complaint: str, root: Path, repositories: list[Path]) -> bool:
    """True if git, run in `root`, stopped at a lock in one of `repositories` and may try again.

    Git holds these for milliseconds, so one that stays has no owner. Not so the index's lock,
    which lasts as long as somebody is writing a commit message.
    """
    held = re.search(_HELD, complaint)
    lock = (root / held[1]).resolve() if held else None
    if not lock or lock.name == "index.lock":
        return False
    if not any(lock.is_relative_to(folder.resolve()) for folder in repositories):
        return False
    with suppress(FileNotFoundError):
        if abs(time.time() - lock.stat().st_mtime) > _STALE_SECONDS:
            lock.unlink()
    time.sleep(0.1)
    return True


def has_checksum(index: bytes) -> bool:
    """Git ends its index with one, but only fsck looks at it."""
    return index[-20:] == sha1(index[:-20]).digest() or index[-32:] == sha256(index[:-32]).digest()
