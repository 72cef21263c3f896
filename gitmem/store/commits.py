"""Build commits and move the branch, without touching working files or running hooks."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from gitmem.store.git import Git, GitError

_SCRATCH_REF = b"refs/gitmem/building"
_STALE_SECONDS = 5


@dataclass
class Draft:
    message: str
    author: str
    files: dict[str, bytes | None]  # None deletes
    merges: list[str] = field(default_factory=list)


def build(git: Git, parent: str | None, drafts: Sequence[Draft]) -> str:
    """Store the drafts as a chain of commits that no ref points to yet, and return the last."""
    stream = b"".join(_stream(parent, drafts))
    return git.run("fast-import", "--quiet", "--done", stdin=stream).decode().strip()


def _stream(parent: str | None, drafts: Sequence[Draft]) -> Iterator[bytes]:
    marks: dict[tuple[str, int], int] = {}
    # fast-import stores a blob as a delta of the one before, so versions of a file go together.
    for path, number in sorted((path, n) for n, draft in enumerate(drafts) for path in draft.files):
        if (content := drafts[number].files[path]) is not None:
            marks[path, number] = len(marks) + 2
            yield from (b"blob\nmark :%d\ndata %d\n" % (len(marks) + 1, len(content)), content)
    now = f"{int(time.time())} {datetime.now().astimezone():%z}"
    for number, draft in enumerate(drafts):
        author = re.sub(r"[<>\n]", "", draft.author)
        message = draft.message.encode()
        yield b"commit %b\nmark :1\n" % _SCRATCH_REF
        yield f"author {author} <gitmem@localhost> {now}\n".encode()
        yield f"committer gitmem <gitmem@localhost> {now}\n".encode()
        yield b"data %d\n%b\n" % (len(message), message)
        if parent and number == 0:
            yield f"from {parent}\n".encode()
        yield from (f"merge {other}\n".encode() for other in draft.merges)
        for path in draft.files:
            mark = marks.get((path, number))
            name = os.fsencode(path)
            yield b"M 100644 :%d %b\n" % (mark, name) if mark else b"D %b\n" % name
    yield b"\nget-mark :1\nreset %b\n\ndone\n" % _SCRATCH_REF


def move_branch(git: Git, old: str | None, new: str) -> bool:
    """Compare and swap: False means that somebody else committed first."""
    while True:
        try:
            git.run("update-ref", "-m", "gitmem", "HEAD", new, old or "")
        except GitError as error:
            if git.resolve("HEAD") != old:
                return False
            held = re.search(r"Unable to create '(.+\.lock)': File exists", error.stderr)
            if not held:
                raise
            _outwait(git.root / held[1])
        else:
            return True


def _outwait(lock: Path) -> None:
    """Git holds a ref's lock for milliseconds. One that stays was left by a killed process."""
    try:
        if abs(time.time() - lock.stat().st_mtime) > _STALE_SECONDS:
            lock.unlink()
    except FileNotFoundError:
        pass
