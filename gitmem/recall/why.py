"""Why memory holds something: its commit, its evidence and what it replaced."""

import re
from typing import NamedTuple

from gitmem.errors import GitmemError, UsageError
from gitmem.files import layout, marker
from gitmem.files.compare import split_lines
from gitmem.files.items import Item
from gitmem.files.tasks import TaskFile
from gitmem.files.text import plural, printable, words
from gitmem.memory import citations, past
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
    if found := _with_words(view, asked):
        return found
    raise GitmemError(f'Nothing in memory has the words "{asked}". Try: gitmem search')


def item_at(view: View, path: str, line: int) -> Item:
    lines = split_lines(whole_text(view, path))
    if not 1 <= line <= len(lines):
        raise GitmemError(f"{path} has {plural(len(lines), 'line')}, so there is no line {line}.")
    items = view.items(path)
    item = citations.covering(items, line)
    if layout.kind_of(path) == "tasks":  # a task is placed at its first field only
        item = next((task for task in reversed(items) if task.line <= line + 1), None)
    text = lines[line - 1].strip()
    if not (item or text):
        raise GitmemError(f"{path}:{line} is a blank line. See: gitmem blame {path}")
    return item or Item(path, line, line, "line", text)


def explain(memory: Memory, item: Item, at: str | None = None) -> Explanation:
    view = View(memory, commit=at)
    commit = latest = _origin(memory, item, at)
    while commit and (original := _before_undo(memory, item, commit)):
        commit = original
    earlier = _earlier(memory, item, commit)
    records = memory.ledger.about([item.id] if item.id else [])
    supports = [record for record in records if record.type == "supports"]
    ids = [id_ for record in supports for id_ in record.ids]
    ids = list(dict.fromkeys(ids + _entries(view, item)))
    cited = {place: i for r in supports for place, i in citations.cited(memory, r).items()}
    trail = evidence.follow(view, item, ids, cited)
    remarks = []
    if latest and latest != commit:
        remarks.append(f"It was gone for a time, and the undo {latest.commit[:8]} brought it back.")
    if trail.missing:
        remarks.append(f"Cited, but no longer in this clone: {', '.join(trail.missing)}.")
    if ids and earlier and earlier[0].item.id == item.id and (not commit or commit.kind == "edit"):
        remarks.append("It was edited by hand since, and the evidence is for the earlier wording.")
    if not (ids or item.kind == "message"):
        remarks.append(f"There is no evidence: {_without_evidence(commit)}")
    if commit and commit.is_cut_off:
        remarks.append(past.SHALLOW)
    remarks = [printable(memory.redact(remark)) for remark in remarks]
    return Explanation(item, commit, trail.evidence, earlier, remarks)


def _before_undo(memory: Memory, item: Item, commit: Commit) -> Commit | None:
    """If `commit` only brought the item back, the one that had written it."""
    if commit.kind != "undo" or not commit.parents:
        return None
    # It is sought by content, since a forget changes the ids of commits.
    earlier = memory.git.text("rev-list", *commit.parents, "--", f":(literal){item.path}")
    for past_commit in earlier.split():
        for old in View(memory, commit=past_commit).items(item.path):
            if (old.id, old.text) == (item.id, item.text):
                return _origin(memory, old, past_commit)
    return None


def _without_evidence(commit: Commit | None) -> str:
    if commit is None:
        return "it was written outside gitmem, and is not committed yet."
    if commit.kind in ("edit", "merge"):
        return "it was written outside gitmem, by hand or by an agent."
    return f"{commit.actor} wrote it directly."


def _with_words(view: View, asked: str) -> list[Item]:
    wanted = words(asked)

    def matching(paths: list[str]) -> list[Item]:
        found = (item for path in paths for item in reversed(view.items(path)))
        return [item for item in found if all(word in item.text.casefold() for word in wanted)]

    found = matching(list(layout.LONG_TERM_FILES))
    if not found:
        paths = evidence.holding(view, *re.findall(r"\w+", asked), every=True)
        paths.sort(key=_likelihood)
        while paths and not found:
            found, paths = matching(paths[:_MOST_FILES]), paths[_MOST_FILES:]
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


def _entries(view: View, item: Item) -> list[str]:
    """The id of the entry that the item is, or names in its marker."""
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
    return list(filter(None, entries))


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
