"""The only module that starts git."""

import os
import signal
import subprocess
import weakref
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import IO, NamedTuple

from gitmem.errors import GitmemError
from gitmem.store import wreckage

# Set inside hooks and by scripts, these would point git at another repository or change its output.
_INHERITED = {
    "GIT_COMMON_DIR",
    "GIT_DIFF_OPTS",
    "GIT_DIR",
    "GIT_EXTERNAL_DIFF",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_INDEX_FILE",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
}
_CONFIG = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.fsync=committed",
    "core.quotePath=false",
    "color.ui=never",
    "log.showSignature=false",
)
_READ_THE_INDEX = {"status", "ls-files", "diff-index", "check-ignore", "check-attr", "grep"}
_LOCK_RETRIES = 100


class GitError(GitmemError):
    def __init__(self, command: str, status: int, stderr: bytes, stdout: bytes = b"") -> None:
        self.status = status
        self.stdout = stdout.decode(errors="replace")
        self.stderr = stderr.decode(errors="replace").strip()
        super().__init__(f"git {command} failed: {self.stderr or f'exit status {status}'}")


class Status(NamedTuple):
    head: str | None  # None before the first commit
    branch: str | None  # None when detached
    changed: list[str]


class Blob(NamedTuple):
    """What a tree holds at one path."""

    mode: str
    id: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


class Git:
    def __init__(self, root: Path) -> None:
        self.root = root

    def start(
        self,
        *args: str,
        env: Mapping[str, str] | None = None,
        streams: int = subprocess.PIPE,
        stdin: IO[bytes] | None = None,
    ) -> "subprocess.Popen[bytes]":
        """Git gets a session of its own, so killing gitmem never leaves one of git's locks."""
        options = [word for setting in _CONFIG for word in ("-c", setting)]
        inherited = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        try:
            return subprocess.Popen(
                ["git", "-C", self.root, *options, *args],
                stdin=stdin or streams,
                stdout=streams,
                stderr=streams,
                env={**inherited, "LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0", **(env or {})},
                start_new_session=True,
            )
        except FileNotFoundError:
            raise GitmemError("git is not on PATH. Install it, then try again.") from None

    def run(
        self,
        *args: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        ok: Iterable[int] = (0,),
        timeout: float | None = None,
        remote: Path | None = None,
    ) -> bytes:
        """`timeout` is how long git may stay silent. `remote` is a folder that it also locks."""
        name = _name(args)
        if name in _READ_THE_INDEX and "GIT_INDEX_FILE" not in (env or {}):
            self.mend_index()
        for _ in range(_LOCK_RETRIES):
            with self.start(*args, env=env) as process:
                try:
                    stdout, stderr = _outlast(process, stdin, timeout)
                except subprocess.TimeoutExpired:
                    # The whole session, so that ssh or a credential helper goes too.
                    getattr(os, "killpg", os.kill)(process.pid, signal.SIGTERM)
                    raise GitError(name, -1, b"no answer in %d seconds" % (timeout or 0)) from None
            if process.returncode in ok:
                return stdout
            error = GitError(name, process.returncode, stderr, stdout)
            if not (b"File exists" in stderr and self._outwait(error, remote)):
                break
        raise error

    def feed(self, *args: str, chunks: Iterable[bytes]) -> bytes:
        """For a command that prints little. `run` would write much input 4 KB at a time."""
        with self.start(*args) as process:
            assert process.stdin
            with suppress(BrokenPipeError):  # its exit status says why
                process.stdin.writelines(chunks)
            return _output(process, args)

    def feed_in_background(self, *args: str, chunks: Iterable[bytes]) -> Callable[[], bytes]:
        """Returns at once, with a function that waits for the output."""
        from tempfile import TemporaryFile

        with TemporaryFile(dir=self.folder) as spool:
            spool.writelines(chunks)
            spool.seek(0)
            return partial(_output, self.start(*args, stdin=spool), args)

    def _outwait(self, error: GitError, remote: Path | None) -> bool:
        own = self.root / self.text("rev-parse", "--git-common-dir")
        return wreckage.outwait_lock(error.stderr, self.root, [own, *filter(None, [remote])])

    def mend_index(self) -> None:
        """Rebuild a lost or damaged index. Left so, the next plain commit would delete files."""
        path = self.folder / "index"
        index = path.read_bytes() if path.exists() else b""
        if wreckage.has_checksum(index):
            return
        unsummed = ("config", "--get-regexp", r"^(index\.skiphash|feature\.manyfiles)$")
        if not (index.endswith(bytes(20)) and self.text(*unsummed, ok=(0, 1))):
            self.run("read-tree", "HEAD", ok=(0, 128))  # there may be no commit yet

    def text(self, *args: str, ok: Iterable[int] = (0,)) -> str:
        return self.run(*args, ok=ok).decode(errors="replace").strip()

    def paths(self, *args: str, stdin: bytes = b"", ok: Iterable[int] = (0,)) -> list[str]:
        """The output of a command that was given -z."""
        return os.fsdecode(self.run(*args, stdin=stdin, ok=ok)).split("\0")[:-1]

    @cached_property
    def folder(self) -> Path:
        """Usually .git, but in a linked worktree that is a file."""
        plain = self.root / ".git"
        return plain if plain.is_dir() else Path(self.text("rev-parse", "--absolute-git-dir"))

    @cached_property
    def _reader(self) -> "subprocess.Popen[bytes]":
        process = self.start("cat-file", "--batch")
        weakref.finalize(self, process.communicate)
        return process

    def read(self, name: str) -> tuple[str, bytes] | None:
        """The id and content of an object, such as `HEAD:MEMORY.md`; None if there is none."""
        reader = self._reader
        assert reader.stdin and reader.stdout and reader.stderr
        if "\n" in name:
            return None
        os.write(reader.stdin.fileno(), os.fsencode(name) + b"\n")
        header = reader.stdout.readline().split()
        if not header:
            del self._reader
            raise GitError("cat-file", reader.wait(), reader.stderr.read())
        if not header[-1].isdigit():
            return None
        return header[0].decode(), reader.stdout.read(int(header[-1]) + 1)[:-1]

    def resolve(self, name: str) -> str | None:
        found = self.read(name)
        return found[0] if found else None

    def blob(self, commit: str | None, path: str) -> bytes | None:
        found = self.read(f"{commit}:{path}") if commit else None
        return found[1] if found else None

    def files(self, commit: str, *paths: str) -> dict[str, str]:
        """Blob ids by path. Symbolic links and submodules are left out."""
        return {path: blob.id for path, blob in self.tree(commit, *paths).items() if blob.is_file}

    def tree(self, commit: str, *paths: str) -> dict[str, Blob]:
        listing = self.paths("--literal-pathspecs", "ls-tree", "-rz", commit, "--", *paths)
        entries = (entry.split("\t", 1) for entry in listing)
        return {path: Blob(*details.split()[::2]) for details, path in entries}

    def content(self, blob: Blob | None) -> bytes | None:
        """None for a submodule. A link's content is its target."""
        if blob is None or blob.mode == "160000":
            return None
        if found := self.read(blob.id):
            return found[1]
        raise GitmemError(f"The object {blob.id} is missing from {self.root}. Run: git fsck")

    def status(self, *paths: str, index: Path | None = None) -> Status:
        """Git notes file times in `index`, a copy of its own, which keeps the next call quick."""
        output = self.run(
            *("status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames"),
            *("--untracked-files=all", "--ignore-submodules", "-z", "--", *paths),
            env={"GIT_INDEX_FILE": str(index)} if index else {"GIT_OPTIONAL_LOCKS": "0"},
        )
        lines = os.fsdecode(output).split("\0")[:-1]
        head, branch = (line.split(" ", 2)[2] for line in lines[:2])
        fields_before_path = {"1": 8, "u": 10, "?": 1}
        return Status(
            head=None if head == "(initial)" else head,
            branch=None if branch == "(detached)" else branch,
            changed=[
                line.split(" ", fields_before_path[line[0]])[-1] for line in lines if line[0] != "#"
            ],
        )

    def is_ancestor(self, commit: str, of: str) -> bool:
        if commit == of:
            return True
        return self.text("merge-base", commit, of, ok=(0, 1, 128)) == commit

    def ignored(self, paths: Iterable[str]) -> list[str]:
        return self.paths("check-ignore", "--stdin", "-z", stdin=_listing(paths), ok=(0, 1))

    def filters(self, paths: Iterable[str]) -> set[str]:
        """The filter programs that attributes name for any of `paths`."""
        found = self.paths("check-attr", "--stdin", "-z", "filter", stdin=_listing(paths))
        return set(found[2::3]) - {"unspecified", "unset"}


def _listing(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def _name(args: Iterable[str]) -> str:
    return next(word for word in args if word[:1] != "-" and "=" not in word)


def _output(process: "subprocess.Popen[bytes]", args: Iterable[str]) -> bytes:
    stdout, stderr = process.communicate()
    if process.returncode:
        raise GitError(_name(args), process.returncode, stderr, stdout)
    return stdout


def _outlast(
    process: "subprocess.Popen[bytes]", stdin: bytes | None, silence: float | None
) -> tuple[bytes, bytes]:
    heard = 0
    while True:
        try:
            return process.communicate(stdin, silence)
        except subprocess.TimeoutExpired as waiting:
            if len(waiting.stderr or b"") == heard:
                raise
            stdin, heard = None, len(waiting.stderr or b"")
