"""Edits that people and agents made without gitmem."""

from collections.abc import Iterable
from contextlib import suppress

from gitmem.errors import GitmemError
from gitmem.files import layout
from gitmem.files.text import plural
from gitmem.memory.change import Change

WATCHED = (*layout.FOLDERS, *layout.ROOT_FILES, ".gitmem")
ACTOR = "outside gitmem"


def take_in(change: Change, candidates: Iterable[str]) -> list[str]:
    """Add the edited memory files to `change`, redacted. The working files stay as they are."""
    memory = change.memory
    taken = []
    for path in sorted(set(candidates)):
        if (memory.holds(path) or layout.is_setting(path)) and memory.redact(path) == path:
            # A link, or a file too large or closed to us, must not stop the rest. Status names it.
            with suppress(GitmemError, PermissionError):
                content = memory.read(path)
                if change.adopt(path, content and memory.redact_bytes(content)):
                    taken.append(path)
    return taken


def commit_edits(change: Change, candidates: Iterable[str]) -> None:
    if paths := take_in(change, candidates):
        if len(paths) <= 2:
            change.commit("edit", f"Edit {' and '.join(paths)}", actor=ACTOR)
        else:
            subject = f"Edit {plural(len(paths), 'file')}"
            change.commit("edit", subject, "\n".join(paths), actor=ACTOR)
