"""What changed between two states of a memory. None is the working files, or before it began."""

from collections.abc import Iterator
from difflib import unified_diff
from typing import NamedTuple

from gitmem.files import differences, layout, when
from gitmem.files.compare import split_lines
from gitmem.files.differences import Difference, is_date_line
from gitmem.files.items import Item
from gitmem.memory import past
from gitmem.memory.memory import Memory
from gitmem.memory.past import Commit
from gitmem.memory.read import View, commit_at, commit_before

_PLACES = (*layout.FOLDERS, *layout.ROOT_FILES)


class Span(NamedTuple):
    old: str | None  # None is the empty memory
    new: str | None  # None is the working files
    paths: list[str]  # the memory files that differ
    is_cut_off: bool = False  # it was to start before a shallow clone does


def since(memory: Memory, start: str, end: str | None = None) -> Span:
    """Each end is a revision or a time. A bare day counts whole."""
    new = commit_at(memory, end) if end else None
    old = memory.git.resolve(f"{start}^{{commit}}")
    old = old or commit_before(memory, when.parse(start, memory.zone))
    if old is None and past.history(memory).cut_off():
        roots = memory.git.text("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
        return span(memory, roots, new)._replace(is_cut_off=True)
    return span(memory, old, new)


def of_commit(memory: Memory, commit: Commit) -> Span:
    """For a merge, what it brought to the first parent."""
    if commit.is_cut_off:
        return Span(commit.commit, commit.commit, [], is_cut_off=True)
    return span(memory, next(iter(commit.parents), None), commit.commit)


def span(memory: Memory, old: str | None, new: str | None) -> Span:
    git = memory.git
    if old is None:
        paths = View(memory, commit=new).paths()
    else:
        paths = git.paths(
            "diff-tree", "-r", "-z", "--name-only", old, new or "HEAD", "--", *_PLACES
        )
        paths += [] if new else git.status(*_PLACES).changed
    served = (path for path in set(paths) if memory.holds(path) and memory.redact(path) == path)
    return Span(old, new, sorted(served))


def changes(memory: Memory, span: Span) -> list[Difference]:
    """In facts, tasks, entries and the like. Transcripts are left to `patch`."""
    paths = [path for path in span.paths if layout.kind_of(path) != "transcript"]
    old = _items(View(memory, commit=span.old), paths) if span.old else []
    new = _items(View(memory, commit=span.new), paths)
    facts = [item.id for item in new if item.kind == "fact" and item.id]
    records = memory.ledger.about(facts) if facts else []
    return differences.between(old, new, {r.of: r.replaces for r in records if r.replaces})


def patch(memory: Memory, span: Span) -> str:
    """Each side is redacted whole before the two are compared, so no hunk splits a secret."""
    return "".join(line for path in span.paths for line in _patch(memory, span, path))


def _patch(memory: Memory, span: Span, path: str) -> Iterator[str]:
    old = View(memory, commit=span.old).text(path) if span.old else None
    new = View(memory, commit=span.new).text(path)
    names = (
        "/dev/null" if old is None else f"a/{path}",
        "/dev/null" if new is None else f"b/{path}",
    )
    return unified_diff(_lines(old), _lines(new), *names)


def _lines(text: str | None) -> list[str]:
    return [f"{line}\n" for line in split_lines(text or "")]


def _items(view: View, paths: list[str]) -> list[Item]:
    found = (item for path in paths for item in view.items(path))
    return [item for item in found if item.kind != "quiet" and not is_date_line(item.text)]
