"""Carry a committed change over to a working file that others may have written to meanwhile."""

from collections.abc import Callable
from difflib import SequenceMatcher


def carry(
    old: bytes | None, new: bytes | None, working: bytes | None, redact: Callable[[bytes], bytes]
) -> bytes | None:
    """What the working file should become. Carrying the same change twice adds nothing."""
    if working is None or working in (old, new):
        return new
    if new is None:
        return None if redact(working) == old else working
    old = old or b""
    if new.startswith(old):
        return _append(old, new, working)
    for base in sorted((old, new), key=len, reverse=True):
        if working.startswith(base):
            return new + working[len(base) :]
    return _merge(old, new, working, redact(working))


def _append(old: bytes, new: bytes, working: bytes) -> bytes:
    added = new[len(old) :]
    if working.count(added) > old.count(added):
        return working
    if new.startswith(working) and len(working) > len(old):  # a write that was cut short
        return new
    needs_break = working and not working.endswith(b"\n") and not added.startswith((b"\n", b"\r"))
    return working + (b"\n" if needs_break else b"") + added


def _merge(old: bytes, new: bytes, working: bytes, redacted: bytes) -> bytes:
    """Both sides' lines survive. A line that differs only by a secret counts as unchanged."""
    base, ours, theirs = old.split(b"\n"), new.split(b"\n"), working.split(b"\n")
    we_kept, we_added = _changes(base, ours, ours)
    they_kept, they_added = _changes(base, redacted.split(b"\n"), theirs)
    inserted_by_them = {line for lines in they_added.values() for line in lines}
    merged: list[bytes] = []
    for at in range(len(base) + 1):
        added = we_added.get(at, [])
        merged += they_added.get(at, [])
        if not inserted_by_them.issuperset(added):
            merged += added
        if at in we_kept and at in they_kept:
            merged.append(they_kept[at])
    return b"\n".join(merged)


def _changes(
    base: list[bytes], compared: list[bytes], lines: list[bytes]
) -> tuple[dict[int, bytes], dict[int, list[bytes]]]:
    """The lines kept from each position of the base, and those inserted before it."""
    kept: dict[int, bytes] = {}
    added: dict[int, list[bytes]] = {}
    one, other = ([line.rstrip(b"\r") for line in side] for side in (base, compared))
    for tag, start, end, first, last in SequenceMatcher(None, one, other).get_opcodes():
        if tag == "equal":
            kept.update(zip(range(start, end), lines[first:last], strict=True))
        else:
            added[start] = lines[first:last]
    return kept, added
