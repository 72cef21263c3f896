"""Read a JSON Lines file from where the last run stopped."""

import io
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from hashlib import blake2b
from typing import Any, BinaryIO, TypeVar

from gitmem.sources.records import MAX_RECORD_BYTES, OVERSIZED, BadRecord, Garbled

T = TypeVar("T")

BUFFER = 1 << 18
CHECKED_BYTES = 4096
MOST_PROBLEMS = 10
NO_MESSAGES = "has turns but no message that gitmem recognises; a newer gitmem may read it"


class Lines:
    """One pass over a file. A parser keeps in `state` what it needs to carry on next time."""

    def __init__(self, path: str, position: Any) -> None:
        self.path = path
        self.position = position
        self.state: dict[str, Any] = {}
        self.problems: list[str] = []
        self._number = 0

    def parse(self, parse_line: Callable[[bytes], Iterable[T]], open_end: bool = False) -> list[T]:
        """With `open_end`, a last line without a newline counts if it is whole."""
        found: list[T] = []
        try:
            with open(self.path, "rb", BUFFER) as file:
                for line in self._unpack(file) if self.path.endswith(".zst") else self._new(file):
                    if len(line) > MAX_RECORD_BYTES:
                        self._complain(f"{self.path}:{self._number}: {OVERSIZED}")
                        continue
                    finished = line.endswith(b"\n")
                    if line.isspace() or not (finished or open_end):
                        continue
                    try:
                        found += parse_line(line)
                    except BadRecord as error:
                        if finished or not isinstance(error, Garbled):
                            self._complain(f"{self.path}:{self._number}: {error}")
        except OSError as error:
            self.complain(error.strerror or "cannot be read")
        if is_unrecognised(self.state):
            self.complain(NO_MESSAGES)
        return found

    def complain(self, cause: str) -> None:
        self._complain(f"{self.path}: {cause}")

    def _complain(self, problem: str) -> None:
        # Starting over next time retries what was skipped, and keeps it reported until mended.
        self.position = None
        if len(self.problems) < MOST_PROBLEMS:
            self.problems.append(problem)
        elif len(self.problems) == MOST_PROBLEMS:
            self.problems.append(f"{self.path}: more lines are broken")

    def _new(self, file: BinaryIO) -> Iterator[bytes]:
        offset = self._resume(file)
        file.seek(offset)
        number = self._number
        while line := file.readline(MAX_RECORD_BYTES + 1):
            self._number += 1
            yield line
            if len(line) > MAX_RECORD_BYTES:
                while line and not line.endswith(b"\n"):
                    line = file.readline(BUFFER)
            if not line.endswith(b"\n"):
                break
            offset += len(line)
            number += 1
        if not self.problems:
            self.position = [offset, number, _fingerprint(file, offset), self.state]

    def _resume(self, file: BinaryIO) -> int:
        """Agents rewrite and shorten files, so an offset counts only in a file that just grew."""
        size = file.seek(0, io.SEEK_END)
        match self.position:
            case [int(offset), int(number), str(check), dict(state)]:
                if offset < size and check == _fingerprint(file, offset):
                    self._number = number
                    self.state.update(deepcopy(state))
                    return offset
        return 0

    def _unpack(self, file: BinaryIO) -> Iterator[bytes]:
        from gitmem.sources.zstd import unpack_lines

        self.position = None
        try:
            for line in unpack_lines(file):
                self._number += 1
                yield line
        except BadRecord as error:
            self.complain(str(error))


def is_unrecognised(state: dict[str, Any]) -> bool:
    """Parsers note `turns` and `recognised`, so that a change of format never passes in silence."""
    return bool(state.get("turns") and not state.get("recognised"))


def _fingerprint(file: BinaryIO, offset: int) -> str:
    size = min(offset, CHECKED_BYTES)
    digest = blake2b(digest_size=8)
    for start in (0, offset - size):
        file.seek(start)
        digest.update(file.read(size))
    return digest.hexdigest()
