"""What another machine forgot. Its record names only ids, so the rest is read off the history."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import TypeVar

from gitmem.files import layout, merge, names, pieces, removal
from gitmem.files.alignment import likeness
from gitmem.files.names import is_alias
from gitmem.files.removal import Removal
from gitmem.memory import censor
from gitmem.store import graph
from gitmem.store.git import Blob, Git
from gitmem.store.graph import Step

T = TypeVar("T")
_REWORDED = 0.6
_Use = tuple[Hashable, tuple[str, ...]]  # a place that renaming leaves alone, and the names in it


def has_counterparts(git: Git, old: str, new: str) -> bool:
    """Whether each commit that only `old` has is in `new`, by its times and its author or alias."""

    def stamps(*revisions: str) -> set[tuple[str, str]]:
        lines = git.text("rev-list", "--format=%at,%ct %an", *revisions, "--").split("\n")[1::2]
        return {(times, author) for times, _, author in (line.partition(" ") for line in lines)}

    present = stamps(new)
    aliased = {times for times, author in present if is_alias(author)}
    missing = stamps(old, f"^{new}") - present
    return all(times in aliased or is_alias(author) for times, author in missing)


def between(git: Git, old: str, new: str) -> Removal:
    """The pieces that are in some commit of `old` and in none of `new`, and our edits of them."""
    replaced_steps = graph.steps(git, old, f"^{new}")
    found = _aliases(git, replaced_steps, graph.steps(git, new, f"^{old}"))
    before = graph.versions(replaced_steps)
    after = graph.versions(graph.steps(git, new))
    unsent = graph.versions(graph.steps(git, "HEAD", f"^{old}"))
    for path in filter(layout.is_memory, before):
        new_path = found.rename_path(path)
        surviving = after.get(new_path, [])
        unchanged = set(surviving)
        if not (replaced := [blob for blob in before[path] if blob not in unchanged]):
            continue
        kept = _texts(git, path, surviving, found)
        lost = _texts(git, path, replaced, found) - kept
        found.add(new_path, lost)
        lost &= _handwritten(path, git.blob(old, path) or b"")
        for data in graph.contents(git, unsent.get(path, [])):
            own = _handwritten(path, data)
            found.add(new_path, _reworded(lost - own, own - kept - lost))
    return found


def _aliases(git: Git, old: list[Step], new: list[Step]) -> Removal:
    """A name has an alias if the same record, item or commit now bears that in its place."""
    now: dict[Hashable, set[tuple[str, ...]]] = defaultdict(set)
    for place, named in _uses(git, new, clue=names.ALIAS.encode()):
        now[place].add(named)
    found = Removal()
    if not any(is_alias(name) for each in now.values() for named in each for name in named):
        return found
    for place, named in _uses(git, old):
        choices = [later for later in now[place] if _may_become(named, later)]
        if named in choices or not choices:
            continue
        for at, name in enumerate(named):
            aliases = {later[at] for later in choices}
            if name not in aliases:
                # Commits of one second cannot be told apart, and a wrong alias would mix channels.
                found.add_alias(name, aliases.pop() if len(aliases) == 1 else "")
    return found


def _may_become(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    pairs = zip(old, new, strict=True)
    return len(old) == len(new) and all(was == now or is_alias(now) for was, now in pairs)


def _uses(git: Git, history: list[Step], clue: bytes = b"") -> Iterator[_Use]:
    """The surest come first. Files without the `clue` are passed over."""
    for path, blobs in graph.versions(history).items():
        nameless_path, named = _taken_out(partial(names.in_path, path))
        yield from (((nameless_path, blob), named) for blob in blobs if named)
        for data in graph.contents(git, blobs) if censor.is_in_reach(path) else ():
            for text in _identified(path, data) if clue in data.lower() else ():
                yield _taken_out(partial(names.in_text, path, text))
    for step in history:
        commit = graph.commit(git, step.id)
        nameless, named = _taken_out(partial(censor.renamed, commit))
        yield (nameless.author, nameless.committer), named


def _identified(path: str, data: bytes) -> list[str]:
    if merge.is_ledger(path):
        return pieces.to_text(data).split("\n")
    return [piece.plain for piece in removal.parts(path, data) if piece.id]


def _taken_out(renaming: Callable[[names.Rename], T]) -> tuple[T, tuple[str, ...]]:
    """The result with one stand-in for every name, and the names."""
    named: list[str] = []

    def note(name: str) -> str:
        named.append(name)
        return "name"

    return renaming(note), tuple(named)


def _reworded(gone: set[str], come: set[str]) -> set[str]:
    return {new for new in come for old in gone if old in new or likeness(old, new) >= _REWORDED}


def _texts(git: Git, path: str, blobs: list[Blob], renaming: Removal) -> set[str]:
    versions = (renaming.rename_in(path, data) for data in graph.contents(git, blobs))
    return {piece.plain for data in versions for piece in removal.parts(path, data)}


def _handwritten(path: str, data: bytes) -> set[str]:
    """An item with an id is known by that, so a lookalike of it is another item."""
    return {piece.plain for piece in removal.parts(path, data) if not piece.id}
