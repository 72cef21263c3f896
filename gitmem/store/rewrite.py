"""Copy history with its files and messages altered. The same input always gives the same ids."""

import os
from collections.abc import Iterable, Iterator
from typing import Protocol

from gitmem.store import graph
from gitmem.store.commits import SCRATCH_REF, file_command
from gitmem.store.git import Blob, Git, GitError
from gitmem.store.graph import Commit


class Filter(Protocol):
    def path(self, path: str) -> str | None:
        """Where the file is to be. None leaves it unread and as it is."""

    def file(self, path: str, data: bytes) -> tuple[bytes | None, object]:
        """What is left (None deletes), and a name for what was taken out."""

    def commit(self, old: Commit, is_touched: bool) -> Commit:
        """`is_touched` says whether it added or removed any of what is taken out."""


class Rewriter:
    def __init__(self, git: Git, filter_: Filter) -> None:
        self._git, self._filter = git, filter_
        self._paths: dict[str, str | None] = {}
        self._blobs: dict[tuple[str, Blob | None], tuple[Blob | None, object]] = {}
        self._marks = 0
        self._commits: dict[str, str] = {}  # the marks of those that change

    def rewrite(self, tips: Iterable[str]) -> dict[str, str]:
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
        files: dict[str, Blob | None] = {}
        is_touched = is_altered = False
        for path, edit in step.edits.items():
            yield from self._sift(path, edit.old)
            yield from self._sift(path, edit.new)
            blob, taken = self._blobs[path, edit.new]
            new_path = self._paths[path] or path
            files[new_path] = blob or files.get(new_path)
            is_touched |= taken != self._blobs[path, edit.old][1]
            is_altered |= (new_path, blob) != (path, edit.new)
        old = graph.commit(self._git, step.id)
        new = self._filter.commit(old, is_touched)
        parents = [self._commits.get(parent, parent) for parent in step.parents]
        if not is_altered and (new, parents) == (old, step.parents):
            return
        mark = self._commits[step.id] = self._next_mark()
        data = os.fsencode(new.message)
        yield b"reset %b\ncommit %b\nmark %b\n" % (SCRATCH_REF, SCRATCH_REF, mark.encode())
        yield b"author %b\ncommitter %b\n" % (new.author, new.committer)
        yield b"data %d\n%b\n" % (len(data), data)
        for number, parent in enumerate(parents):
            yield f"{'merge' if number else 'from'} {parent}\n".encode()
        for path, blob in sorted(files.items(), key=lambda pair: pair[1] is not None):
            yield file_command(path, blob)

    def _sift(self, path: str, blob: Blob | None) -> Iterator[bytes]:
        if (path, blob) in self._blobs:
            return
        if path not in self._paths:
            self._paths[path] = self._filter.path(path)
        self._blobs[path, blob] = (blob, None)
        if not (blob and blob.is_file and self._paths[path]):
            return
        data = self._git.content(blob) or b""
        left, taken = self._filter.file(path, data)
        if left is None or left == data:
            self._blobs[path, blob] = (None if left is None else blob, taken)
        else:
            mark = self._next_mark()
            self._blobs[path, blob] = (Blob(blob.mode, mark), taken)
            yield b"blob\nmark %b\ndata %d\n%b\n" % (mark.encode(), len(left), left)

    def _next_mark(self) -> str:
        self._marks += 1
        return f":{self._marks}"
