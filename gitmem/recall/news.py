"""What was added to memory files lately, apart from the entries that a capture wrote."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date

from gitmem.files import items, layout, topic_names, when
from gitmem.files.items import Item
from gitmem.files.text import decode
from gitmem.files.trailers import ADOPTED
from gitmem.memory.read import View, commit_before

_MOST_CHANGED_FILES = 30
_MOST_ADDED = 30_000  # characters of one file
_BOOKKEEPING = re.compile(r"\*(?:Started|Last updated|Reminder):")


def changes(view: View, since: date, skip: set[str]) -> list[Item]:
    """What was added to memory files from that day on, and is still there."""
    return [
        item
        for old, new in _spans(view, since)
        for path in _changed_paths(view, old, new, skip)
        for item in _added(view, path, old, new)
    ]


def _changed_paths(view: View, old: str, new: str | None, skip: set[str]) -> list[str]:
    """Notes come last: after a memory was copied, git suspects every file of having changed."""
    command = ("diff-tree", "-r", old, new) if new else ("diff-index", old)
    places = (*layout.PLACES, f":(exclude){layout.TRANSCRIPTS}")
    listed = view.memory.git.paths(*command, "-z", "--name-status", "--", *places)
    paths = [
        path
        for status, path in zip(listed[::2], listed[1::2], strict=True)
        if path not in skip and view.memory.holds(path) and _is_news(status, path)
    ]
    paths.sort(key=lambda path: (layout.kind_of(path) != "note", path), reverse=True)
    return sorted(filter(view.memory.has_safe_name, paths[:_MOST_CHANGED_FILES]))


def _is_news(status: str, path: str) -> bool:
    """An old day's note that only now appears comes from a backfill or a move."""
    kind = layout.kind_of(path)
    if kind == "note":
        return status == "M"
    return kind in ("long_term", "page") or topic_names.is_topic(path)


def _spans(view: View, since: date) -> list[tuple[str, str | None]]:
    """The commits to compare, stepping over the adoption. None is the working files."""
    git, tip = view.memory.git, view.commit or "HEAD"
    base = commit_before(view.memory, when.start_of(since, view.memory.zone), tip)
    if base and git.resolve(f"{base}:{layout.FORMAT}"):
        return [(base, view.commit)]
    search = ("rev-list", "--first-parent", f"{base}..{tip}" if base else tip)
    adoptions = git.text(*search, f"--grep=^Gitmem-{ADOPTED.title()}: ").split()
    if not adoptions:  # a shallow clone, or history from before gitmem
        return [(base or git.text(*search, "--max-parents=0").split()[0], view.commit)]
    before = [(base, f"{adoptions[-1]}^")] if base else []
    return [*before, (adoptions[-1], view.commit)]


def _added(view: View, path: str, old: str, new: str | None) -> Iterator[Item]:
    """The file is redacted whole, since an old line may say that a new one is a credential."""
    before = decode(view.memory.git.blob(old, path) or b"")
    text = _new_lines(before, View(view.memory, commit=new).text(path) or "")
    if len(text) > _MOST_ADDED:  # Half of an entry would not say which channel it came from.
        start = {"note": "\n## ", "topic": "\n- "}.get(layout.kind_of(path), "\n")
        text = start + text[-_MOST_ADDED:].partition(start)[2]
    for item in items.parse(path, text, view.memory.zone):
        is_captured = item.kind in ("entry", "pointer", "quiet")
        if not is_captured and not _BOOKKEEPING.match(item.text):
            yield item


def _new_lines(old: str, new: str) -> str:
    """With a blank line wherever old ones stood between them."""
    spare, lines = Counter(old.split("\n")), [""]
    for line in new.split("\n"):
        if spare[line]:
            spare[line] -= 1
            line = ""
        if line or lines[-1]:
            lines.append(line)
    return "\n".join(lines)
