"""Branches, tags and the stash, and how they follow a rewritten history."""

import os
import re
from collections.abc import Callable

from gitmem.store import graph
from gitmem.store.git import Git
from gitmem.store.graph import Commit

STASH = "refs/stash"  # its entries live in its reflog
TAGS = "refs/tags/"


def names(git: Git) -> list[str]:
    listed = git.run("for-each-ref", "--format=%(refname)")
    return [name for name in os.fsdecode(listed).split("\n")[:-1] if name != STASH]


def stashed(git: Git) -> list[str]:
    """Newest first."""
    return git.text("rev-list", "--walk-reflogs", STASH, "--").split() if git.resolve(STASH) else []


def tips(git: Git) -> set[str]:
    found = (git.resolve(f"{name}^{{commit}}") for name in names(git))
    return {*filter(None, found), *stashed(git)}


def annotation(git: Git, name: str) -> Commit | None:
    """An annotated tag's tagger and message, in the shape of a commit's, without its signature."""
    found = (
        git.read(f"{name}^{{tag}}") if git.resolve(name) != git.resolve(f"{name}^{{}}") else None
    )
    if found is None:
        return None
    header, _, message = found[1].partition(b"\n\n")
    tagger = header.partition(b"\ntagger ")[2].partition(b"\n")[0]
    return Commit(tagger, tagger, os.fsdecode(re.split(rb"-----BEGIN \w+ SIGNATURE", message)[0]))


def move(
    git: Git,
    new_ids: dict[str, str],
    rename: Callable[[str], str],
    alter: Callable[[Commit], Commit],
) -> None:
    """Tags also get their name from `rename`, and their annotation from `alter`."""
    for name in names(git):
        if not (commit := git.resolve(f"{name}^{{commit}}")):
            continue
        new_name = TAGS + rename(name.removeprefix(TAGS)) if name.startswith(TAGS) else name
        target, old = new_ids.get(commit, commit), annotation(git, name)
        new = alter(old) if old else None
        if (new_name, target, new) == (name, commit, old):
            continue
        git.run("update-ref", new_name, _tag(git, new_name, target, new) if new else target)
        if new_name != name:
            git.run("update-ref", "-d", name)
    _move_stash(git, new_ids)


def _tag(git: Git, name: str, commit: str, note: Commit) -> str:
    header = os.fsencode(f"object {commit}\ntype commit\ntag {name.removeprefix(TAGS)}\n")
    tagger = b"tagger %b\n" % note.author if note.author else b""
    tag = header + tagger + b"\n" + os.fsencode(note.message)
    return git.run("hash-object", "-t", "tag", "-w", "--stdin", stdin=tag).decode().strip()


def _move_stash(git: Git, new_ids: dict[str, str]) -> None:
    """All go on top, and then the old ones go, newest first: a kill cannot disturb their order."""
    oldest_first = stashed(git)[::-1]
    wanted = list(dict.fromkeys(new_ids.get(entry, entry) for entry in oldest_first))
    if wanted == oldest_first:
        return
    for entry in wanted:  # git adds no entry for one that is on top already
        subject = graph.commit(git, entry).message.partition("\n")[0]
        git.run("update-ref", "--create-reflog", "-m", subject, STASH, entry)
    for _ in stashed(git)[len(wanted) :]:
        git.run("reflog", "delete", "--rewrite", f"{STASH}@{{{len(wanted)}}}")
