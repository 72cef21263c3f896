"""Why memory holds something: its commit, its evidence and what it replaced."""

import re
from typing import NamedTuple

from gitmem.errors import GitmemError, UsageError
from gitmem.files import layout, marker
from gitmem.files.items import Item
from gitmem.files.tasks import TaskFile
from gitmem.files.text import plural, words
from gitmem.memory import past
from gitmem.memory.memory import Memory
from gitmem.memory.past import Commit
from gitmem.memory.read import View
from gitmem.recall import diff, evidence
from gitmem.recall.blame import blame, whole_text
from gitmem.recall.evidence import Evidence

_MOST_VERSIONS = 10
_MOST_FILES = 30
_ORDER = ("long_term", "context", "tasks", "topic", "page", "note", "channel_log")


class Version(NamedTuple):
    item: Item
    commit: Commit | None  # that wrote it


class Explanation(NamedTuple):
    item: Item
    commit: Commit | None  # None until it is committed
    evidence: list[Evidence]
    earlier: list[Version]  # newest first
    remarks: list[str]  # such as why there is no evidence


def matches(memory: Memory, asked: str, at: str | None = None) -> list[Item]:
    """The item at `PATH:LINE`, or those with all of these words, the likeliest first."""
    view = View(memory, commit=at)
    if place := re.fullmatch(r"(.+\.(?i:md|txt|json))(?::(-?\d{1,9})(?:-\d+)?)?", asked.strip()):
        is_file = any((memory.root / p).is_file() for p in past.spellings(memory, place[1]))
        if place[2]:
            return [item_at(view, past.memory_path(memory, place[1]), int(place[2]))]
        if is_file:
            raise UsageError(f"Name a line too, as in {asked}:3. See: gitmem blame {asked}")
    if not words(asked):
        raise UsageError('Name a place or some words, as in MEMORY.md:3 or "firing day".')
    if found := _with_words(view, words(asked)):
        return found
    raise GitmemError(f'Nothing in memory has the words "{asked}". Try: gitmem search')


def item_at(view: View, path: str, line: int) -> Item:
    count = len(whole_text(view, path).removesuffix("\n").split("\n"))
    if not 1 <= line <= count:
        raise GitmemError(f"{path} has {plural(count, 'line')}, so there is no line {line}.")
    items = view.items(path)
    item = evidence.covering(items, line)
    if layout.kind_of(path) == "tasks":  # a task is placed at its first field only
        item = next((task for task in reversed(items) if task.line <= line + 1), None)
    text = whole_text(view, path).split("\n")[line - 1].strip()
    if not (item or text):
        raise GitmemError(f"{path}:{line} is a blank line. See: gitmem blame {path}")
    return item or Item(path, line, line, "line", text)


def explain(memory: Memory, item: Item, at: str | None = None) -> Explanation:
    view = View(memory, commit=at)
    commit = _origin(memory, item, at)
    earlier = _earlier(memory, item, commit)
    ids = _evidence_ids(view, item)
    first = next((v.commit for v in reversed(earlier) if item.id and v.item.id == item.id), commit)
    trail = evidence.follow(view, item, ids, first and first.commit)
    remarks = []
    if trail.missing:
        remarks.append(f"No longer in memory: {', '.join(trail.missing)}, named as evidence.")
    if trail.evidence and first != commit and (commit is None or commit.kind == "edit"):
        remarks.append("It was edited by hand since, and the evidence is for the earlier wording.")
    if not (ids or item.kind == "message"):
        remarks.append(f"There is no evidence: {_without_evidence(commit)}")
    if commit and commit.is_cut_off:
        remarks.append(past.SHALLOW)
    return Explanation(item, commit, trail.evidence, earlier, remarks)


def _without_evidence(commit: Commit | None) -> str:
    if commit is None:
        return "it was written outside gitmem, and is not committed yet."
    if commit.kind in ("edit", "merge"):
        return "it was written outside gitmem, by hand or by an agent."
    return f"{commit.actor} wrote it directly."


def _with_words(view: View, wanted: list[str]) -> list[Item]:
    def matching(paths: list[str]) -> list[Item]:
        found = (item for path in paths for item in reversed(view.items(path)))
        return [item for item in found if all(word in item.text.casefold() for word in wanted)]

    found = matching(list(layout.LONG_TERM_FILES))
    if not found:
        paths = sorted(evidence.holding(view, *wanted, every=True), key=_likelihood)
        for start in range(0, len(paths), _MOST_FILES):
            found = found or matching(paths[start : start + _MOST_FILES])
    phrase = f" {' '.join(wanted)} "
    return sorted(found, key=lambda item: phrase not in f" {' '.join(words(item.text))} ")


def _likelihood(path: str) -> tuple[int, int]:
    kind, day = layout.kind_of(path), layout.day_of(path)
    return _ORDER.index(kind) if kind in _ORDER else len(_ORDER), -day.toordinal() if day else 0


def _origin(memory: Memory, item: Item, at: str | None) -> Commit | None:
    """The latest commit that wrote any of the item's words."""
    lines = blame(memory, item.path, at)[item.line - 1 : item.end]
    ids = [line.commit for line in lines if words(line.text)] or [lines[0].commit]
    if None in ids:
        return None
    stamps = past.history(memory).stamps(filter(None, ids)).values()
    return past.described(memory, [max(stamps, key=lambda stamp: stamp.time)])[0]


def _evidence_ids(view: View, item: Item) -> list[str]:
    if not item.id or item.kind == "message":
        return []
    if item.kind in ("entry", "pointer"):
        return [item.id]
    text = whole_text(view, item.path)
    if item.kind == "task":
        entries = [task.get("entry") for task in TaskFile(text).tasks if task.id == item.id]
    else:
        lines = "\n".join(text.split("\n")[item.line - 1 : item.end])
        entries = [marker.split(lines)[1].get("entry", "")]
    records = view.memory.ledger.about([item.id])
    supports = (id_ for record in records if record.type == "supports" for id_ in record.ids)
    return [*supports, *filter(None, entries)]


def _earlier(memory: Memory, item: Item, commit: Commit | None) -> list[Version]:
    versions: list[Version] = []
    while len(versions) < _MOST_VERSIONS and item.kind not in ("message", "line"):
        parent = next(iter(commit.parents), None) if commit else memory.git.resolve("HEAD")
        if parent is None:
            break
        span = diff.Span(parent, commit and commit.commit, [item.path])
        changed = (d.was for d in diff.changes(memory, span) if d.item.text == item.text)
        if not (was := next(filter(None, changed), None)):
            break
        item, commit = was, _origin(memory, was, parent)
        versions.append(Version(item, commit))
    return versions
