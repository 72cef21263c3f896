"""Look for credentials in files, in what is staged, and in history. No value is ever returned."""

import os
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from gitmem import secrets
from gitmem.errors import GitmemError
from gitmem.store.disk import write_atomically
from gitmem.store.git import Git

FILE_NAME, COMMIT_MESSAGE = 0, "(commit message)"
_LOG_OPTIONS = """
    --reverse --topo-order --root --diff-merges=first-parent --raw -z --no-abbrev --no-renames
    --format=%x00%x00%H%n%B
"""
# What starts a paragraph, a message, a list item or a record. No table runs across one.
_BLOCK_STARTS = ("\n\n", "\n\r\n", "\n---\n", "\n- ", "\n{")


class Leak(NamedTuple):
    path: str
    line: int  # 0 for the file's name
    kind: str
    fingerprint: str
    commit: str = ""


def in_text(path: str, text: str, allowed: Set[str], commit: str = "") -> Iterator[Leak]:
    safe_path, in_name = _in_name(path, frozenset(allowed))
    for start, end, kind in in_name:
        yield Leak(safe_path, FILE_NAME, kind, secrets.fingerprint(path[start:end]), commit)
    line, counted = 1, 0
    for start, end, kind in secrets.find(text, allowed):
        line, counted = line + text.count("\n", counted, start), start
        yield Leak(safe_path, line, kind, secrets.fingerprint(text[start:end]), commit)


@lru_cache(maxsize=4096)
def _in_name(path: str, allowed: frozenset[str]) -> tuple[str, list[secrets.Finding]]:
    return secrets.redact(path, allowed), secrets.find(path, allowed)


def files_under(paths: Iterable[Path]) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    for path in paths:
        if not path.is_dir():
            yield path
            continue
        for folder, subfolders, names in os.walk(path, onerror=fail):
            subfolders[:] = sorted(set(subfolders) - {".git"})
            found = (Path(folder, name) for name in sorted(names))
            yield from (file for file in found if file.is_file() and not file.is_symlink())


def in_file(path: Path, name: str, allowed: Set[str]) -> list[Leak]:
    return list(in_text(name, secrets.decode(path.read_bytes()), allowed))


def fix(path: Path, allowed: Set[str]) -> None:
    data = path.read_bytes()
    if (redacted := secrets.redact_bytes(data, allowed)) != data:
        write_atomically(path.resolve(), redacted)


def in_staged(git: Git, allowed: Set[str], index: str = "") -> Iterator[Leak]:
    """`index` is the one that git names to a hook, as it does for `git commit -a`."""
    options = ("--cached", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative")
    listing = git.run("diff", *options, env={"GIT_INDEX_FILE": index} if index else None)
    for path, blob in _written(os.fsdecode(listing).split("\0")):
        yield from in_text(path, _text(git, blob), allowed)


def in_commits(git: Git, allowed: Set[str], *revisions: str) -> Iterator[Leak]:
    """Messages and files of the commits that `git log` lists for `revisions`, oldest first.

    Each value is reported once for each file, where it first appears.
    """
    log = git.run("log", *_LOG_OPTIONS.split(), *revisions, "--")
    reported: set[tuple[str, str]] = set()
    latest: dict[str, str] = {}  # the text of recently seen files, since most only grow
    for record in filter(None, (part.strip("\0") for part in os.fsdecode(log).split("\0\0"))):
        message, *fields = record.split("\0")
        commit, _, message = message.partition("\n")
        leaks = list(in_text(COMMIT_MESSAGE, message, allowed, commit))
        for path, blob in _written(fields):
            text = _text(git, blob)
            if not _is_clean_addition(latest.pop(path, ""), text, allowed):
                leaks += in_text(path, text, allowed, commit)
            latest[path] = text
            if len(latest) > 50:
                del latest[next(iter(latest))]
        for leak in leaks:
            place = commit if leak.path == COMMIT_MESSAGE else leak.path
            if (place, leak.fingerprint) not in reported:
                reported.add((place, leak.fingerprint))
                yield leak


def _is_clean_addition(old: str, new: str, allowed: Set[str]) -> bool:
    """The last of the old text is scanned again, in whole blocks: it may name what follows."""
    if not old or not new.startswith(old):
        return False
    start = max(old.rfind(mark, 0, max(len(old) - 400, 0)) for mark in _BLOCK_STARTS) + 1
    return not secrets.find(new[start:], allowed)


def _written(fields: list[str]) -> Iterator[tuple[str, str]]:
    """Paths and blob ids from git's raw format, without deletions and submodules."""
    for details, path in zip(fields[::2], fields[1::2], strict=False):
        _, mode, _, blob, _ = details.split()
        if mode not in ("000000", "160000"):
            yield path, blob


def _text(git: Git, blob: str) -> str:
    found = git.read(blob)
    if found is None:
        raise GitmemError(f"Git cannot read the object {blob}, so it was not scanned.")
    return secrets.decode(found[1])
