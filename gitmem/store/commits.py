"""Build commits and move the branch, without touching working files or running hooks."""

import os
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from gitmem.store.git import Blob, Git, GitError

SCRATCH_REF = b"refs/gitmem/building"
# Git unpacks so small a pack at once, so compressing it well would be wasted.
_IMPORT = ("-c", "pack.compression=1", "fast-import", "--quiet", "--done")


@dataclass
class Draft:
    message: str
    author: str
    files: Mapping[str, bytes | Blob | None]  # None deletes
    merges: list[str] = field(default_factory=list)


def build(git: Git, parent: str | None, drafts: Sequence[Draft]) -> str:
    """Store the drafts as a chain of commits that no ref points to yet, and return the last."""
    return git.feed(*_IMPORT, chunks=_stream(parent, drafts)).decode().strip()


def build_in_background(git: Git, parent: str | None, drafts: Sequence[Draft]) -> Callable[[], str]:
    output = git.feed_in_background(*_IMPORT, chunks=_stream(parent, drafts))
    return lambda: output().decode().strip()


def _stream(parent: str | None, drafts: Sequence[Draft]) -> Iterator[bytes]:
    marks: dict[tuple[str, int], int] = {}
    # fast-import stores a blob as a delta of the one before, so versions of a file go together.
    for path, number in sorted((path, n) for n, draft in enumerate(drafts) for path in draft.files):
        if isinstance(content := drafts[number].files[path], bytes):
            marks[path, number] = len(marks) + 2
            yield from (b"blob\nmark :%d\ndata %d\n" % (len(marks) + 1, len(content)), content)
    now = f"{int(time.time())} {datetime.now().astimezone():%z}"
    for number, draft in enumerate(drafts):
        author = re.sub(r"[<>\n]", "", draft.author)
        message = draft.message.encode()
        yield b"commit %b\nmark :1\n" % SCRATCH_REF
        yield f"author {author} <gitmem@localhost> {now}\n".encode()
        yield f"committer gitmem <gitmem@localhost> {now}\n".encode()
        yield b"data %d\n%b\n" % (len(message), message)
        if parent and number == 0:
            yield f"from {parent}\n".encode()
        yield from (f"merge {other}\n".encode() for other in draft.merges)
        for path, file in sorted(draft.files.items(), key=lambda pair: pair[1] is not None):
            stored = Blob("100644", f":{marks[path, number]}") if isinstance(file, bytes) else file
            yield file_command(path, stored)
    yield b"\nget-mark :1\nreset %b\n\ndone\n" % SCRATCH_REF


def file_command(path: str, blob: Blob | None) -> bytes:
    """A line for fast-import. The name is quoted, since a fetched one may hold anything."""
    name = re.sub(rb'["\\\n]', lambda found: b"\\%03o" % found[0][0], os.fsencode(path))
    return (f"M {blob.mode} {blob.id}" if blob else "D").encode() + b' "%b"\n' % name


def move_branch(git: Git, old: str | None, new: str) -> bool:
    """Compare and swap: False means that somebody else committed first."""
    try:
        git.run("update-ref", "-m", "gitmem", "HEAD", new, old or "")
    except GitError:
        if git.resolve("HEAD") == old:
            raise
        return False
    return True
