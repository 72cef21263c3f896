"""Find what is to be forgotten, in all of history. Nothing here changes anything."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from gitmem.files import criteria, layout, ledger, names, removal
from gitmem.files.criteria import Criteria
from gitmem.files.pieces import Piece
from gitmem.files.removal import MESSAGES, Removal
from gitmem.files.text import decode
from gitmem.memory import censor, erasure, scan, survivors
from gitmem.memory.aliasing import Aliasing
from gitmem.memory.change import path_of
from gitmem.memory.memory import Memory
from gitmem.store import graph, refs
from gitmem.store.git import Git
from gitmem.store.graph import Commit, Step

_Matches = dict[tuple[str, str], Piece]  # by path and text


class Hit(NamedTuple):
    path: str
    line: int  # 0 in the task file, and for what is only in history
    text: str  # unredacted
    why: str  # matches, derived, in history, or renamed


@dataclass
class Plan:
    wanted: Criteria | None  # None stands for every credential
    head: str | None
    removal: Removal = field(default_factory=Removal)
    hits: list[Hit] = field(default_factory=list)
    out_of_reach: list[str] = field(default_factory=list)


def plan(memory: Memory, wanted: Criteria | None) -> Plan:
    found = Plan(wanted, memory.git.resolve("HEAD"))
    found.removal.aliases = erasure.unfinished(memory).aliases
    if wanted is None:
        _find_secrets(memory, found)
    else:
        _Search(memory, wanted, found).run()
        if wanted.is_only_text and not found.hits:  # any forgetting destroys those that it can
            found.hits += _strays(memory.git, wanted)
    return found


def _strays(git: Git, wanted: Criteria) -> Iterator[Hit]:
    """Objects with the text that no ref's history has: an amended commit, or a staged file."""
    stored = git.text("cat-file", "--batch-all-objects", "--batch-check=%(objectname)")
    seen = git.text("rev-list", "--objects", "--no-object-names", *refs.tips(git), "--")
    for id_ in sorted(set(stored.split()) - set(seen.split())):
        if (found := git.read(id_)) and wanted.is_in(decode(found[1])):
            yield Hit(f"object {id_[:12]} (of git's index, a reflog or a tag)", 0, "", "in history")


def _everything(git: Git) -> list[str]:
    return ["--all", *refs.stashed(git)]


def _find_secrets(memory: Memory, found: Plan) -> None:
    found.removal.secrets = True
    for leak in scan.in_commits(memory.git, memory.allowed_secrets, *_everything(memory.git)):
        if leak.line and (layout.is_memory(leak.path) or leak.path == scan.COMMIT_MESSAGE):
            found.hits.append(Hit(leak.path, leak.line, leak.kind, "in history"))
        else:
            found.out_of_reach.append(
                f"{leak.path}, which is not memory" if leak.line else leak.path
            )


class _Search:
    """Names get their aliases first, so that a name alone never takes an item with it."""

    def __init__(self, memory: Memory, wanted: Criteria, found: Plan) -> None:
        self.memory, self.wanted, self.found = memory, wanted, found
        self.history = graph.steps(memory.git, *_everything(memory.git))
        self.working = {path: memory.read(path) or b"" for path, _ in memory.working_files()}
        self.aliasing = Aliasing(memory, wanted, found.removal)
        self._rename = self.aliasing.rename

    def run(self) -> None:
        if self.wanted.is_only_text:
            self._search_commits()
            self._search_refs()
        matches = self._search_files()
        self.found.hits += [Hit("the name", 0, name, "renamed") for name in self.aliasing.renamed()]
        self.found.out_of_reach += self.aliasing.kept
        self._select(matches)

    def _search_commits(self) -> None:
        commits = {step.id: graph.commit(self.memory.git, step.id) for step in self.history}
        self.aliasing.begin(commit.message for commit in commits.values())
        for id_, commit in commits.items():
            self._search_message(f"commit {id_[:8]}", commit)

    def _search_refs(self) -> None:
        for name in refs.names(self.memory.git):
            if name.startswith(refs.TAGS):
                self._rename(name.removeprefix(refs.TAGS))
            elif name.startswith("refs/heads/") and self.aliasing.is_in(name.split("/", 2)[2]):
                self.found.out_of_reach.append(f"the name of the branch {name.split('/', 2)[2]}")
            if annotation := refs.annotation(self.memory.git, name):
                self._search_message(name, annotation)

    def _search_message(self, place: str, commit: Commit) -> None:
        message = censor.renamed(commit, self._rename).message
        if self.wanted.is_in(message) and self.wanted.is_in(
            names.in_message(message, lambda _: "")
        ):
            self.found.removal.add(MESSAGES, [message])
            self.found.hits.append(Hit(place, 0, criteria.bare(message), "in history"))

    def _search_files(self) -> _Matches:
        matches: _Matches = {}
        versions = graph.versions(self.history)
        paths = sorted({*self.working, *versions})
        for path in paths:
            names.in_path(path, self._rename)
        for path in paths:
            stored = graph.contents(self.memory.git, versions.get(path, []))
            if not censor.is_in_reach(path):
                if self.wanted.is_in(path) or any(map(self.wanted.is_in, map(decode, stored))):
                    self.found.out_of_reach.append(f"{path}, which is not memory")
                continue
            working = self.working.get(path, b"")
            for data in chain([working], (data for data in stored if data != working)):
                renamed = names.in_file(path, data, self._rename)
                if layout.is_memory(path):
                    matches |= {(path, p.plain): p for p in self.wanted.select(path, renamed)}
        return matches

    def _now(self) -> Iterator[tuple[str, Piece]]:
        """One file at a time: held at once, the pieces of five years take half a gigabyte."""
        for path, data in sorted(self.working.items()):
            for piece in removal.parts(path, self.found.removal.rename_in(path, data)):
                yield path, piece

    def _select(self, matches: _Matches) -> None:
        gone, hits = self.found.removal, self.found.hits
        for path, text in matches:
            gone.add(gone.rename_path(path), [text])
        ids = {piece.id for piece in matches.values() if piece.id}
        present, mended, unmended = set(), set(), set()
        for path, piece in self._now() if matches else ():
            if (path, piece.plain) in matches:
                present.add((path, piece.plain))
                unmended.add(piece.id)
            elif piece.id in ids:
                mended.add(piece.id)
        # An item from which somebody has since removed the text loses only its old versions.
        ids -= mended - unmended
        ids.update(_resting_on_lines(self.memory, self.history, gone))
        gone.ids = erasure.with_derived(self.memory, ids)
        gone.spared = survivors.tasks(self.memory, gone.ids, ["HEAD"])
        for path, piece in self._now():
            if gone.covers(gone.rename_path(path), piece):
                why = "matches" if (path, piece.plain) in matches else "derived"
                hits.append(Hit(path, piece.line, criteria.gist(piece), why))
                gone.ids.update(filter(None, [piece.id]))
        for (path, text), piece in matches.items():
            if (path, text) not in present:
                hits.append(Hit(path, 0, criteria.gist(piece), "in history"))


def _resting_on_lines(memory: Memory, history: list[Step], gone: Removal) -> Iterator[str]:
    """Facts whose evidence is a line without an id, named as of the commit that recorded it."""
    git = memory.git
    for record in memory.ledger.of_type("supports"):
        for place in record.ids:
            path, _, number = place.rpartition(":")
            new_path = gone.rename_path(path)
            if not path or removal.digest(new_path) not in gone.digests:
                continue
            file, line = path_of(record), ledger.render(record).encode()
            edits = ((step.id, step.edits[file].new) for step in history if file in step.edits)
            commit = next((id_ for id_, blob in edits if line in (git.content(blob) or b"")), None)
            parts = removal.parts(path, git.blob(commit, path) or b"")
            if any(str(piece.line) == number and gone.covers(new_path, piece) for piece in parts):
                yield record.of
