"""Copy history with its files and messages altered. The same input always gives the same ids."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from gitmem.store import graph
from gitmem.store.commits import SCRATCH_REF, file_command
from gitmem.store.git import Blob, Git, GitError

# Given a path and its content: what is left (None deletes), and a name for what was taken out.
FileFilter = Callable[[str, bytes], tuple[bytes | None, object]]
# Given a message, and whether its commit added or removed any of what is taken out.
MessageFilter = Callable[[str, bool], str]


class Rewriter:
    def __init__(
        self, git: Git, concerns: Callable[[str], bool], files: FileFilter, messages: MessageFilter
    ) -> None:
        self._git = git
        self._concerns, self._files, self._messages = lru_cache(None)(concerns), files, messages
        self._blobs: dict[tuple[str, Blob | None], tuple[Blob | None, object]] = {}
        self._marks = 0
        self._commits: dict[str, str] = {}  # the marks of those that change

    def rewrite(self, tips: Sequence[str]) -> dict[str, str]:
        """The new id of each commit that changes, parents first. No ref is moved."""
        history = graph.steps(self._git, *tips)
        marks = self._git.folder / "gitmem" / "marks"
        with self._git.start("fast-import", "--quiet", "--done", f"--export-marks={marks}") as git:
            assert git.stdin
            try:
                for step in history:
                    git.stdin.writelines(self._copy(step))
                git.stdin.write(b"reset %b\n\ndone\n" % SCRATCH_REF)
            except BrokenPipeError:
                pass  # git says why
            _, stderr = git.communicate()
        if git.returncode:
            raise GitError("fast-import", git.returncode, stderr)
        ids = dict(map(str.split, marks.read_text().splitlines()))
        marks.unlink()
        return {old: ids[mark] for old, mark in self._commits.items()}

    def _copy(self, step: graph.Step) -> Iterator[bytes]:
        files, is_touched, is_altered = {}, False, False
        for path, edit in step.edits.items():
            for blob in edit:
                if (path, blob) not in self._blobs:
                    yield from self._filter(path, blob)
            (_, was_taken), (files[path], taken) = (self._blobs[path, blob] for blob in edit)
            is_touched |= taken != was_taken
            is_altered |= files[path] != edit.new
        old = graph.commit(self._git, step.id)
        message = self._messages(old.message, is_touched)
        parents = [self._commits.get(parent, parent) for parent in step.parents]
        if not is_altered and (message, parents) == (old.message, step.parents):
            return
        mark = self._commits[step.id] = self._next_mark()
        data = os.fsencode(message)
        yield b"reset %b\ncommit %b\nmark %b\n" % (SCRATCH_REF, SCRATCH_REF, mark.encode())
        yield b"author %b\ncommitter %b\n" % (old.author, old.committer)
        yield b"data %d\n%b\n" % (len(data), data)
        for number, parent in enumerate(parents):
            yield f"{'merge' if number else 'from'} {parent}\n".encode()
        for path, blob in sorted(files.items(), key=lambda pair: pair[1] is not None):
            yield file_command(path, blob)

    def _filter(self, path: str, blob: Blob | None) -> Iterator[bytes]:
        self._blobs[path, blob] = (blob, None)
        if not (blob and blob.is_file and self._concerns(path)):
            return
        data = self._git.content(blob) or b""
        left, taken = self._files(path, data)
        if left is None or left == data:
            self._blobs[path, blob] = (None if left is None else blob, taken)
        else:
            mark = self._next_mark()
            self._blobs[path, blob] = (Blob(blob.mode, mark), taken)
            yield b"blob\nmark %b\ndata %d\n%b\n" % (mark.encode(), len(left), left)

    def _next_mark(self) -> str:
        self._marks += 1
        return f":{self._marks}"


def refs(git: Git) -> dict[str, str]:
    """The commit of each ref but the stash, whose entries live in its reflog."""
    names = git.text("for-each-ref", "--format=%(refname)").splitlines()
    found = {name: git.resolve(f"{name}^{{commit}}") for name in names if name != "refs/stash"}
    return {name: commit for name, commit in found.items() if commit}


def move_refs(git: Git, new_ids: dict[str, str]) -> None:
    """An annotated tag keeps its message and loses its signature."""
    for name, commit in refs(git).items():
        if (target := new_ids.get(commit)) and (old := git.read(name)):
            if old[0] != commit:
                rest = re.split(rb"-----BEGIN \w+ SIGNATURE", old[1].split(b"\n", 2)[2])[0]
                tag = b"object %b\ntype commit\n%b" % (target.encode(), rest)
                target = git.run("hash-object", "-t", "tag", "-w", "--stdin", stdin=tag).decode()
            git.run("update-ref", name, target.strip(), old[0])
