"""Find what memory once held and holds no longer. It is read from git each time, never stored."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gitmem.files import layout
from gitmem.files.items import Item
from gitmem.files.text import decode
from gitmem.memory import past
from gitmem.memory.read import View
from gitmem.recall.query import Query
from gitmem.store import history_shortened
from gitmem.store.history import pathspecs
from gitmem.store.index import File, Index
from gitmem.store.terms import tokens

_MOST_VERSIONS = 200
_PATCH = (
    "--patch",
    "--unified=0",
    "--inter-hunk-context=0",
    "--diff-filter=MD",
    "--no-renames",
    "--no-ext-diff",
    "--no-textconv",
    "--no-prefix",
)
_COMMIT = "--format=commit %P %(trailers:key=Gitmem-Kind,valueonly,separator=%x20)"
# What any machine removed, and then what was lost in merging.
_WALKS = (("--no-merges", "--full-history"), ("--merges", "--first-parent", "-m"))

Gone = dict[tuple[str, int, str], tuple[str, str]]  # path, line and text: how, and the commit


class _Version(NamedTuple):
    """A file just before it lost lines."""

    commit: str
    path: str
    how: str


def removed(view: View, query: Query) -> tuple[Index, Gone]:
    """An index of the removed items that may match, and what became of each."""
    view.audience.require_private("search history")
    by_path: defaultdict[str, list[Item]] = defaultdict(list)
    present: dict[str, set[str]] = {}
    gone: Gone = {}
    for (commit, path, how), lines in _likely_versions(view, query).items():
        if path not in present:
            present[path] = {item.text for item in view.items(path)}
        for item in View(view.memory, view.audience, commit).items(path):
            was_hit = item.kind == "task" or not lines.isdisjoint(range(item.line, item.end + 1))
            if was_hit and item.text not in present[path]:
                present[path].add(item.text)
                by_path[path].append(item)
                gone[path, item.line, item.text] = (how, commit)
    index = Index(None)
    for path, items in by_path.items():
        index.put(File(path, 0, ""), items)
    return index, gone


def _likely_versions(view: View, query: Query) -> dict[_Version, set[int]]:
    """The versions whose lost lines have most of the query, with those lines, newest first."""
    clues = [[_clue(spelling) for spelling in term.spellings] for term in query.terms]
    lines: defaultdict[_Version, set[int]] = defaultdict(set)
    best: dict[_Version, int] = {}
    for version, line, text in _lost_lines(view):
        words = f" {' '.join(tokens(text))}"
        if found := sum(any(clue in words for clue in each) for each in clues):
            lines[version].add(line)
            best[version] = max(best.get(version, 0), found)
    kept = set(sorted(best, key=lambda version: -best[version])[:_MOST_VERSIONS])
    return {version: found for version, found in lines.items() if version in kept}


def _clue(spelling: str) -> str:
    """A beginning that the word's other forms share. The index has the last word."""
    return f" {spelling[: max(3, len(spelling) * 3 // 5)]}"


def _lost_lines(view: View) -> Iterator[tuple[_Version, int, str]]:
    git = view.memory.git
    tip = view.commit or git.resolve("HEAD")
    if not tip:
        return
    commands, shortened = [], set()
    if not view.commit:
        commands.append(["diff-index", *_PATCH, tip, "--", *layout.PLACES])
        shortened = history_shortened.paths(past.history(view.memory))
    within = pathspecs(shortened, or_else=layout.PLACES)
    commands += [["log", *walk, _COMMIT, *_PATCH, tip, "--", *within] for walk in _WALKS]
    for command in commands:
        with git.start(*command) as process:
            for version, line, text in _parse(process.stdout or (), tip):
                if view.memory.holds(version.path):
                    yield version, line, text


def _parse(patch: Iterable[bytes], commit: str) -> Iterator[tuple[_Version, int, str]]:
    path, how, line = "", "removed", 0
    for row in patch:
        if row[:1] == b"-" and line:
            yield _Version(commit, path, how), line, decode(row[1:])
            line += 1
        elif row[:1] == b"+":
            continue
        elif row.startswith(b"--- "):
            path = os.fsdecode(row[4:].rstrip(b"\t\n"))
        elif hunk := re.match(rb"@@ -(\d+)", row):
            line = int(hunk[1])
        elif row.startswith(b"diff "):
            line = 0
        elif row.startswith(b"commit ") and (fields := row.decode(errors="replace").split()[1:]):
            commit, how = fields[0], "undone" if fields[-1] == "undo" else "removed"
