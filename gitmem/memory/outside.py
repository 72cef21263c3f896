"""Edits that people and agents made without gitmem."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from gitmem import secrets
from gitmem.errors import GitmemError
from gitmem.files import layout
from gitmem.files.items import Item
from gitmem.files.text import decode, plural
from gitmem.memory.change import Change
from gitmem.memory.health import Check
from gitmem.memory.memory import Memory
from gitmem.store.git import Status

WATCHED = (*layout.PLACES, ".gitmem")
ACTOR = "outside gitmem"
_NAMED = 20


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
        is_few = len(paths) <= 2
        subject = f"Edit {' and '.join(paths) if is_few else plural(len(paths), 'file')}"
        if lost := _lost(change, paths):
            count = plural(sum(map(len, lost.values())), "passage")
            subject += f": {count} vanished"
            change.memory.notices.append(
                f"{count} vanished from {_discreetly(list(lost))} in an outside edit. "
                "Git still has the text. To bring it back, see: gitmem status"
            )
        change.commit("edit", subject, "" if is_few else "\n".join(paths), actor=ACTOR)


def _lost(change: Change, paths: list[str]) -> dict[str, list[Item]]:
    stored = {path: change.memory.git.blob(change.head, path) or b"" for path in paths}
    if all((change.data(path) or b"").startswith(old) for path, old in stored.items()):
        return {}
    from gitmem.files import losses

    return losses.of_edit(
        {path: decode(old) for path, old in stored.items()},
        {path: decode(change.data(path) or b"") for path in paths},
    )


def _discreetly(paths: list[str]) -> str:
    """The writer may be a shared channel, which must not learn the names of topics and notes."""
    day = layout.day_of(paths[0])
    is_standard = paths[0] in (*layout.LONG_TERM_FILES, day and layout.daily_log(day))
    return paths[0] if len(paths) == 1 and is_standard else plural(len(paths), "file")


def survey(memory: Memory) -> Status:
    return memory.git.status(*WATCHED)


def health(memory: Memory, status: Status) -> Iterator[Check]:
    """Memory that is not in git as it is on disk, and why."""
    for path in status.changed:
        if memory.holds(path):
            yield from (Check("Files", text, "warning") for text in _obstacles(memory, path))
    ignored = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", *WATCHED)
    if hidden := list(filter(memory.holds, memory.git.paths(*ignored))):
        more = f" and {len(hidden) - _NAMED} more" if len(hidden) > _NAMED else ""
        names = ", ".join(sorted(hidden)[:_NAMED])
        yield Check("Files", f"An ignore rule keeps out of git: {names}{more}.", "warning")


def _obstacles(memory: Memory, path: str) -> Iterator[str]:
    if memory.redact(path) != path:
        yield f"{memory.redact(path)} is not committed: its name holds a credential. Rename it."
        return
    try:
        text = secrets.decode(memory.read(path) or b"")
    except (GitmemError, PermissionError) as error:
        yield f"Not committed: {error}"
        return
    for finding in secrets.find(text, memory.allowed_secrets)[:_NAMED]:
        line = text.count("\n", 0, finding.start) + 1
        yield (
            f"{path}:{line} holds a credential ({finding.kind}). Git has the file without it. "
            "To remove it here too: gitmem scan --fix"
        )
