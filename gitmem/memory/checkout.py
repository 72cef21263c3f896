"""Move the branch to another commit, after checking that the working files can follow."""

from collections.abc import Container

from gitmem.errors import GitmemError
from gitmem.files import layout, merge
from gitmem.memory.change import Change
from gitmem.memory.memory import MAX_FILE_BYTES, Memory
from gitmem.store import graph
from gitmem.store.graph import Edit


def move(change: Change, commit: str) -> dict[str, Edit]:
    """A link that comes in is written as a plain file that names its target, as git can do too."""
    memory = change.memory
    edits = graph.diff(memory.git, change.head, commit)
    change.move_to(commit, edits)
    for path in change.before:
        _check_room(change, path, edits)
    if others := [path for path in change.before if not merge.can_merge(path)]:
        _refuse_local_changes(change, others)
    return edits


def _refuse_local_changes(change: Change, paths: list[str]) -> None:
    memory = change.memory
    staged = memory.git.paths("diff-index", "--cached", "--name-only", "-z", "HEAD")
    for path in paths:
        is_edited = memory.read(path) not in (None, change.before[path], change.data(path))
        if is_edited or path in staged:
            raise GitmemError(
                f"The remote changes {path}, which is not memory and has changes here, so "
                "nothing was merged. Commit it or move it away, then run: gitmem sync"
            )


def _check_room(change: Change, path: str, edits: dict[str, Edit]) -> None:
    root, blob = change.memory.root, edits[path].new
    if blob is None or blob.mode == "160000":
        return
    if not blob.is_file and (merge.can_merge(path) or path in (*layout.FOLDERS, ".gitmem")):
        raise GitmemError(
            f"In the remote, {path} is a link, so nothing was merged. Remove it there."
        )
    if len(change.data(path) or b"") > MAX_FILE_BYTES:
        raise GitmemError(
            f"In the remote, {path} is over {MAX_FILE_BYTES >> 20} MB. Remove it there."
        )
    is_attributes = path.endswith(".gitattributes")
    if is_attributes and sets_filter(change.data(path)) and not sets_filter(change.before[path]):
        raise GitmemError(
            f"The remote's {path} would have git run a filter program, so nothing was merged. If "
            f"you want that: git checkout refs/gitmem/fetched -- {path} && git commit"
        )
    above = (folder.relative_to(root) for folder in (root / path).parents if folder.is_file())
    if (root / path).is_dir() or any(file.as_posix() not in edits for file in above):
        raise GitmemError(
            f"The remote has a file {path}, and something here is in its way. Move it."
        )


def sets_filter(attributes: bytes | None) -> bool:
    return b"filter=" in (attributes or b"")


def openclaw_warning(memory: Memory, paths: Container[str]) -> list[str]:
    if "MEMORY.md" not in paths or memory.long_term_file != "memory/long_term.md":
        return []
    return [
        "This changes OpenClaw's own MEMORY.md. After an outside edit, OpenClaw may stop loading "
        "that file once its agent next edits it."
    ]


def set_modes(memory: Memory, edits: dict[str, Edit]) -> None:
    for path, (old, new) in edits.items():
        was, becomes = (bool(blob and blob.mode == "100755") for blob in (old, new))
        if was != becomes and new and (file := memory.path(path)).is_file():
            mode = file.stat().st_mode
            file.chmod(mode | (mode & 0o444) >> 2 if becomes else mode & ~0o111)
