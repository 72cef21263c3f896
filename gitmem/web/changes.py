"""One commit, as what memory learned, changed and dropped."""

import shlex
from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.files import layout, marker
from gitmem.files.differences import Difference
from gitmem.files.text import cut_middle
from gitmem.memory import locate, past, undo
from gitmem.memory.memory import Memory
from gitmem.recall import diff
from gitmem.web.markup import compared
from gitmem.web.visit import Screen, Visit

_FILES = 10  # whose changes are worked out at once
_LONGEST = 4_000  # characters of one item or line


class Shown(NamedTuple):
    difference: Difference
    text: str
    comparison: tuple[str, str] | None  # HTML of the old and the new wording


def change(visit: Visit, revision: str) -> Screen:
    memory = visit.memory
    commit = past.commit_named(memory, revision)
    span = diff.of_commit(memory, commit)
    chosen = [path for path in span.paths if path == visit["file"]]
    notes = [path for path in span.paths if layout.kind_of(path) != "transcript"]
    notes.sort(key=lambda path: layout.kind_of(path) != "long_term")
    part = span._replace(paths=chosen or notes[:_FILES])
    found = [] if chosen else diff.changes(memory, part)
    lines = [] if found else _patch(memory, part)
    listed: list[Shown | str] = [*map(_shown, found), *lines]
    values = {
        "commit": commit,
        "paged": visit.paged(listed, lambda row: len(row if isinstance(row, str) else row.text)),
        "is_patch": not found,
        "chosen": chosen,
        "paths": span.paths,
        "left_out": 0 if chosen else len(notes[_FILES:]),
        **_undo(memory, commit),
    }
    return Screen("change", commit.summary, "", values)


def _shown(difference: Difference) -> Shown:
    item, was = difference.item, difference.was
    text = cut_middle(item.text, _LONGEST)
    if was and was.text != item.text:
        return Shown(difference, text, compared(cut_middle(was.text, _LONGEST), text))
    return Shown(difference, text, None)


def _patch(memory: Memory, span: diff.Span) -> list[str]:
    lines = diff.patch(memory, span).split("\n")[:-1]
    return [cut_middle(marker.split(line)[0], _LONGEST) for line in lines]


def _undo(memory: Memory, commit: past.Commit) -> dict[str, str]:
    """The command names the memory, unless it would be found from any folder."""
    try:
        undo.target(memory, commit.commit, dry_run=True)
    except GitmemError as error:
        return {"command": "", "obstacle": str(error)}
    place = [] if locate.registered() == [memory.root] else ["-C", str(memory.root)]
    words = ["gitmem", *place, "undo", commit.commit[:8]]
    return {"command": memory.redact(shlex.join(words)), "obstacle": ""}
