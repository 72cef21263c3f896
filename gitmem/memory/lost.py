"""What another machine forgot. Its record names only ids, so the rest is read off the history."""

from gitmem.files import layout, removal
from gitmem.files.alignment import likeness
from gitmem.files.removal import Removal
from gitmem.store import graph
from gitmem.store.git import Blob, Git

_REWORDED = 0.6


def between(git: Git, old: str, new: str) -> Removal:
    """The pieces that are in some commit of `old` and in none of `new`, and our edits of them."""
    before, after, unsent = (
        graph.versions(graph.steps(git, *revisions))
        for revisions in ((old, f"^{new}"), (new,), ("HEAD", f"^{old}"))
    )
    found = Removal()
    for path in filter(layout.is_memory, before):
        surviving = set(after.get(path, ()))
        if replaced := [blob for blob in before[path] if blob not in surviving]:
            kept = _texts(git, path, after.get(path, []))
            lost = _texts(git, path, replaced) - kept
            found.add(path, lost)
            lost &= _handwritten(path, git.blob(old, path) or b"")
            for data in graph.contents(git, unsent.get(path, [])):
                own = _handwritten(path, data)
                found.add(path, _reworded(lost - own, own - kept - lost))
    return found


def _reworded(gone: set[str], come: set[str]) -> set[str]:
    return {new for new in come for old in gone if old in new or likeness(old, new) >= _REWORDED}


def _texts(git: Git, path: str, blobs: list[Blob]) -> set[str]:
    versions = graph.contents(git, blobs)
    return {piece.plain for data in versions for piece in removal.parts(path, data)}


def _handwritten(path: str, data: bytes) -> set[str]:
    """An item with an id is known by that, so a lookalike of it is another item."""
    return {piece.plain for piece in removal.parts(path, data) if not piece.id}
