"""Commits and what they changed, through git's plumbing, which no setting alters."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gitmem.store.git import Blob, Git

_RAW = ("diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none")


class Edit(NamedTuple):
    old: Blob | None
    new: Blob | None


class Step(NamedTuple):
    """A commit, and how it differs from its first parent."""

    id: str
    parents: list[str]
    edits: dict[str, Edit]


class Commit(NamedTuple):
    author: bytes  # name, address and time, as git stores them
    committer: bytes
    message: str


def diff(git: Git, old: str | None, new: str) -> dict[str, Edit]:
    if old is None:
        return {path: Edit(None, blob) for path, blob in git.tree(new).items()}
    fields = git.paths(*_RAW, old, new) if old != new else []
    return {path: _edit(details) for details, path in zip(fields[::2], fields[1::2], strict=True)}


def steps(git: Git, *revisions: str) -> list[Step]:
    """Parents first."""
    listed = git.text("rev-list", "--reverse", "--topo-order", "--parents", *revisions, "--")
    found = {ids[0]: Step(ids[0], ids[1:], {}) for ids in map(str.split, listed.splitlines())}
    pairs = "".join(" ".join([step.id, *step.parents[:1]]) + "\n" for step in found.values())
    fields = iter(git.paths(*_RAW, "--root", "--stdin", stdin=pairs.encode()) if found else [])
    edits: dict[str, Edit] = {}
    for field in fields:
        if field.startswith(":"):
            edits[next(fields)] = _edit(field)
        else:
            edits = found[field].edits
    return list(found.values())


def _edit(details: str) -> Edit:
    old_mode, new_mode, old, new, _ = details[1:].split()
    sides = ((old_mode, old), (new_mode, new))
    return Edit(*(Blob(mode, id_) if mode != "000000" else None for mode, id_ in sides))


def versions(history: Iterable[Step]) -> dict[str, list[Blob]]:
    """Every version that each regular file has had, oldest first."""
    found: dict[str, dict[Blob, None]] = {}
    for step in history:
        for path, (_, blob) in step.edits.items():
            if blob and blob.is_file:
                found.setdefault(path, {})[blob] = None
    return {path: list(blobs) for path, blobs in found.items()}


def contents(git: Git, blobs: list[Blob]) -> Iterator[bytes]:
    """Newest first, without the versions that the next one only added lines to."""
    later = b""
    for blob in reversed(blobs):
        data = git.content(blob) or b""
        if not (data.endswith(b"\n") and later.startswith(data)):
            yield data
        later = data


def commit(git: Git, id_: str) -> Commit:
    header, _, message = (git.content(Blob("", id_)) or b"").partition(b"\n\n")
    fields = dict(line.partition(b" ")[::2] for line in header.split(b"\n"))
    return Commit(fields[b"author"], fields[b"committer"], os.fsdecode(message))


def merge_base(git: Git, one: str, *others: str) -> str | None:
    """The latest commit that `one` shares with any of the others."""
    return git.text("merge-base", one, *others, ok=(0, 1)) or None
