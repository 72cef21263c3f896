"""What changed between two states of a memory. None is the working files, or before it began."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import unified_diff
from typing import NamedTuple

from gitmem.files import differences, items, layout, when
from gitmem.files.compare import split_lines
from gitmem.files.differences import Difference, is_date_line
from gitmem.files.items import Item
from gitmem.memory import past
from gitmem.memory.memory import Memory
from gitmem.memory.past import Commit
from gitmem.memory.read import View, commit_at, commit_before, revision

# With the next entry right below it, nothing else can be part of it.
_TOPIC_ENTRY = r"(?m)^- \*\*\d.*\n(?:[ \t]+\S.*\n)*(?=- \*\*\d)"


class Span(NamedTuple):
    old: str | None  # None is the empty memory
    new: str | None  # None is the working files
    paths: list[str]  # the memory files that differ
    is_cut_off: bool = False  # it was to start before a shallow clone does


def since(memory: Memory, start: str, end: str | None = None) -> Span:
    """Each end is a revision or a time. A bare day counts whole."""
    new = commit_at(memory, end) if end else None
    old = revision(memory, start) or commit_before(memory, when.parse(start, memory.zone))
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
            "diff-tree", "-r", "-z", "--name-only", old, new or "HEAD", "--", *layout.PLACES
        )
        paths += [] if new else git.status(*layout.PLACES).changed
    served = (path for path in set(paths) if memory.holds(path) and memory.has_safe_name(path))
    return Span(old, new, sorted(served))


def changes(memory: Memory, span: Span) -> list[Difference]:
    """In facts, tasks, entries and the like. Transcripts are left to `patch`."""
    old: list[Item] = []
    new: list[Item] = []
    for path in span.paths:
        if layout.kind_of(path) != "transcript":
            before, after = _both_sides(memory, span, path)
            old += filter(_is_content, before)
            new += filter(_is_content, after)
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


def _both_sides(memory: Memory, span: Span, path: str) -> tuple[list[Item], list[Item]]:
    """A topic grows for years, so the entries that both sides have are not parsed."""
    before, after = View(memory, commit=span.old), View(memory, commit=span.new)
    if span.old is None or layout.kind_of(path) != "topic":
        return before.items(path) if span.old else [], after.items(path)
    old, new = before.text(path) or "", after.text(path) or ""
    if not re.search(r"\n {0,3}(?:```|~~~)", f"\n{old}\n{new}"):
        common = Counter(re.findall(_TOPIC_ENTRY, old)) & Counter(re.findall(_TOPIC_ENTRY, new))
        old, new = _blanked(old, common.copy()), _blanked(new, common)
    return items.parse(path, old, memory.zone), items.parse(path, new, memory.zone)


def _blanked(text: str, entries: Counter[str]) -> str:
    """The other lines keep their numbers."""

    def blank(entry: re.Match[str]) -> str:
        entries[entry[0]] -= 1
        return entry[0] if entries[entry[0]] < 0 else "\n" * entry[0].count("\n")

    return re.sub(_TOPIC_ENTRY, blank, text)


def _is_content(item: Item) -> bool:
    return item.kind != "quiet" and not is_date_line(item.text)
