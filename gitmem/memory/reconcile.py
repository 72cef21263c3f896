"""Build the commits that bring two lines of history together. No ref or working file changes."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath

from gitmem.errors import GitmemError
from gitmem.files import layout, ledger, merge, trailers
from gitmem.files.ledger import Record
from gitmem.files.surplus import Side, surplus
from gitmem.files.text import decode, plural
from gitmem.memory import hand_edits
from gitmem.memory.memory import Memory
from gitmem.store import commits, graph
from gitmem.store.commits import Draft
from gitmem.store.git import Blob, Git
from gitmem.store.graph import Edit

Files = dict[str, bytes | Blob | None]


def merged(memory: Memory, base: str | None, ours: str, theirs: str) -> str:
    files = _merged_files(memory, base, ours, theirs)
    count = int(memory.git.text("rev-list", "--count", theirs, f"^{ours}", "--"))
    draft = _draft(f"Merge {plural(count, 'commit')} from the remote", files)
    draft.merges = [theirs]
    return commits.build(memory.git, ours, [draft])


def replayed(memory: Memory, ours: str, theirs: str, synced: str) -> str:
    """Our unsent commits on top of a history that has replaced the one they were built on."""
    git = memory.git
    base = graph.merge_base(git, ours, synced, theirs)
    if base == ours:
        return theirs
    subject = "Merge with the history that a forget left"
    wanted = commits.build(
        git, theirs, [_draft(subject, _merged_files(memory, base, ours, theirs))]
    )
    drafts = list(_copies(git, ours, theirs, synced))
    tip = commits.build(git, theirs, drafts) if drafts else theirs
    rest: Files = {path: edit.new for path, edit in graph.diff(git, tip, wanted).items()}
    return commits.build(git, tip, [_draft(subject, rest)]) if rest else tip


def _copies(git: Git, ours: str, theirs: str, synced: str) -> Iterator[Draft]:
    """They keep each line's author for blame. What they get wrong, the closing commit mends."""
    base = None
    for step in graph.steps(git, "--first-parent", ours, f"^{synced}", f"^{theirs}"):
        if base is None or len(step.parents) > 1:
            base = graph.merge_base(git, step.id, synced, theirs)
        if len(step.parents) > 1:
            continue
        files: Files = {}
        for path, (_, blob) in step.edits.items():
            old, other = git.blob(base, path), git.blob(theirs, path)
            if old == other:
                files[path] = blob
            elif merge.can_merge(path):
                with suppress(GitmemError):  # JSON that was broken for a while
                    files[path] = merge.merge(path, old, git.content(blob), other)
        if files:
            original = graph.commit(git, step.id)
            author = decode(original.author.partition(b" <")[0])
            yield Draft(original.message.encode(errors="replace").decode(), author, files)


def _draft(subject: str, files: Files) -> Draft:
    message = trailers.render(subject, "", [("kind", "merge"), ("actor", "gitmem")])
    return Draft(message, "gitmem", files)


def _merged_files(memory: Memory, base: str | None, ours: str, theirs: str) -> Files:
    """The outcome at every path that either side changed."""
    git = memory.git
    mine, other = graph.diff(git, base, ours), graph.diff(git, base, theirs)
    files: Files = {path: edit.new for path, edit in (mine | other).items()}
    both = [path for path in mine if path in other and mine[path] != other[path]]
    if layout.FORMAT in both:  # two memories that were created apart
        both.remove(layout.FORMAT)
        files[layout.FORMAT] = max(git.blob(tip, layout.FORMAT) or b"" for tip in (ours, theirs))
    _refuse_conflicts(files, [p for p in both if not _are_mergeable(p, mine[p], other[p])])
    for path in both:
        is_log = layout.kind_of(path) in ("note", "channel_log")
        old = (
            hand_edits.common_ground(git, path, base, ours, theirs)
            if is_log
            else git.content(mine[path].old)
        )
        content = merge.merge(path, old, git.content(mine[path].new), git.content(other[path].new))
        files[path] = content if merge.is_ledger(path) else content and memory.redact_bytes(content)

    def read(path: str) -> bytes | None:
        if path not in files:
            return git.blob(ours, path)
        file = files[path]
        return file if isinstance(file, bytes) else git.content(file)

    our_side = Side(new_records(git, mine), list(mine), partial(git.blob, ours))
    their_side = Side(new_records(git, other), list(other), partial(git.blob, theirs))
    edited = partial(hand_edits.among, git, (ours, theirs))
    files.update(surplus(our_side, their_side, partial(git.blob, base), read, edited))
    return files


def _are_mergeable(path: str, *edits: Edit) -> bool:
    return merge.can_merge(path) and all(edit.new is None or edit.new.is_file for edit in edits)


def _refuse_conflicts(files: Files, conflicts: list[str]) -> None:
    folders = {
        str(parent) for path in files if files[path] for parent in PurePosixPath(path).parents
    }
    conflicts += [path for path in folders if files.get(path)]
    if conflicts:
        raise GitmemError(
            f"Both machines changed {', '.join(sorted(conflicts)[:5])}, which is not memory, so "
            "nothing was merged. Commit the same content on both, or take the remote's with: "
            "git checkout refs/gitmem/fetched -- FILE && git commit"
        )


def new_records(git: Git, edits: dict[str, Edit]) -> list[Record]:
    """The ledger records that the edits add."""
    added = []
    for path, edit in edits.items():
        if merge.is_ledger(path):
            old, new = (decode(git.content(blob) or b"").split("\n") for blob in edit)
            added += sorted(set(new) - set(old))
    return list(ledger.records("\n".join(added)))
