"""Commits in the making. Nothing here moves a ref or touches a working file; `write` lands it."""

import codecs
from collections.abc import Callable, Iterable, Mapping

from gitmem.errors import GitmemError
from gitmem.files import layout, ledger, trailers
from gitmem.files.text import decode, is_utf8, printable
from gitmem.memory.memory import Memory
from gitmem.store import commits
from gitmem.store.commits import Draft
from gitmem.store.graph import Edit

_MOST_DRAFTS = 48
_MOST_HELD_BYTES = 24 * 2**20  # each draft holds whole files


class Change:
    """Reads see `head` with every edit so far. All that is written is redacted first."""

    def __init__(self, memory: Memory, head: str | None) -> None:
        self.memory = memory
        self.start = head  # where the branch stands
        self.head = head
        self.moved: list[str] = []  # the paths at which `head` differs from `start`
        self.drafts: list[Draft] = []  # not handed to git yet
        self.written: set[str] = set()  # by any of the commits
        self.has_merge = False
        self._stored: Callable[[], str] | None = None  # waits for the last commit handed over
        self.before: dict[str, bytes | None] = {}  # of each path whose working file must follow
        self._files: dict[str, bytes | None] = {}
        self._uncommitted: dict[str, bytes | None] = {}
        self._held = 0  # bytes in `drafts`
        self._ignored: set[str] = set()
        self._editable: set[str] = set()

    def data(self, path: str) -> bytes | None:
        if path not in self._files:
            self.load({path})
        return self._files[path]

    def load(self, paths: set[str]) -> None:
        """Read ahead. Asking about ignore rules starts git, so new files had best share a call."""
        memory = self.memory
        found = {path: memory.git.blob(self.head, path) for path in paths.difference(self._files)}
        new = [path for path in found if found[path] is None and not path.startswith(".gitmem/")]
        for path in new:
            memory.path(path)
        for path in memory.git.ignored(new) if new else []:  # written, but never committed
            self._ignored.add(path)
            content = memory.read(path)
            found[path] = content and memory.redact_bytes(content)
        self._files |= found

    def text(self, path: str) -> str | None:
        """With plain line ends and no byte-order mark; `replace` puts both back."""
        content = self.data(path)
        return None if content is None else decode(content)

    def check_editable(self, path: str) -> None:
        if path in self._editable:
            return
        content = self.memory.read(path) or self.data(path) or b""
        if not is_utf8(content):
            raise GitmemError(f"{path} is not UTF-8, so gitmem will not add to it. Convert it.")
        if b"\r" in content and b"\n" not in content:
            raise GitmemError(f"{path} ends its lines in CR alone. Save it with LF or CRLF.")
        self._editable.add(path)

    def append(self, path: str, text: str, title: str = "", is_redacted: bool = False) -> None:
        """`title` goes first if the file is new. `is_redacted` spares bulk text a second pass."""
        self.check_editable(path)
        old = self.data(path) or b""
        if not old.removeprefix(codecs.BOM_UTF8):
            text = title + text
        elif not old.endswith(b"\n"):
            text = "\n" + text
        added = (text if is_redacted else self.memory.redact(printable(text))).encode()
        self._set(path, old + added.replace(b"\n", _line_end(old)))

    def replace(self, path: str, text: str) -> None:
        """Lines that stay keep their bytes, whatever mix of line ends the file has."""
        self.check_editable(path)
        old = self.data(path) or b""
        mark = codecs.BOM_UTF8 if old.startswith(codecs.BOM_UTF8) else b""
        old_lines = old.removeprefix(mark).decode().split("\n")
        kept = {line.removesuffix("\r") for line in old_lines}
        fresh = "\n".join(line for line in text.split("\n") if line not in kept)
        if self.memory.redact(fresh) != fresh:
            text = self.memory.redact(text)
        if b"\r\n" in old:
            ending = _line_end(old).decode().removesuffix("\n")
            ended: dict[str, list[str]] = {}
            for line in reversed(old_lines[:-1]):
                ended.setdefault(line.removesuffix("\r"), []).append(line)
            *lines, last = text.split("\n")
            restored = [ended[line].pop() if ended.get(line) else line + ending for line in lines]
            text = "\n".join([*restored, last])
        self._set(path, mark + text.encode(errors="replace"))

    def put(self, path: str, content: bytes | None) -> None:
        """Set a whole file's bytes, or with None delete it."""
        self._set(path, content and self.memory.redact_bytes(content))

    def record(self, record: ledger.Record) -> None:
        """Add to the ledger, which holds ids and names that were redacted on their way in."""
        path = path_of(record)
        self._set(path, (self.data(path) or b"") + ledger.render(record).encode())

    def adopt(self, path: str, redacted: bytes | None) -> bool:
        """Take in an edit that the working file already has. False if it is no change."""
        if redacted == self.memory.git.blob(self.head, path):
            return False
        self._files[path] = self._uncommitted[path] = redacted
        return True

    def move_to(self, commit: str, edits: Mapping[str, Edit]) -> None:
        """Go on from another commit, which differs by `edits`. It must be the first step."""
        assert not (self.drafts or self.before)
        self.head, self.moved = commit, list(edits)
        self._files.clear()
        # A .env names models and endpoints, so one that anybody pushed never reaches the disk.
        for path in (path for path in self.moved if path.lower() != ".env"):
            self.memory.read(path)  # refuses now what the journal could not write later
            self.before[path], self._files[path] = map(self.memory.git.content, edits[path])

    def commit(
        self,
        kind: str,
        subject: str,
        body: str = "",
        *,
        actor: str = "",
        model: str = "",
        channels: Iterable[str] = (),
        extra: Iterable[tuple[str, str]] = (),
        merges: Iterable[str] = (),
    ) -> bool:
        """Make one commit of the edits since the last. False if there were none."""
        files, self._uncommitted = self._uncommitted, {}
        if not (files or merges):
            return False
        redact = self.memory.redact
        actor = redact(actor or self.memory.actor)
        fields = [("kind", kind), ("actor", actor), ("model", redact(model))]
        fields += [("channel", channel) for channel in channels]
        message = trailers.render(redact(subject), redact(body), [*fields, *extra])
        self.drafts.append(Draft(message, actor, files, list(merges)))
        self.written.update(files)
        self.has_merge |= bool(merges)
        self._held += sum(len(content) for content in files.values() if content)
        return True

    def store_ahead(self) -> None:
        """Once there are many drafts, let git store them while the edit goes on."""
        if len(self.drafts) >= _MOST_DRAFTS or self._held > _MOST_HELD_BYTES:
            parent = self._stored() if self._stored else self.head
            self._stored = commits.build_in_background(self.memory.git, parent, self.drafts)
            self.drafts, self._held = [], 0

    def store(self) -> str | None:
        """Store the rest, and return the last commit. Only `write` calls this."""
        parent = self._stored() if self._stored else self.head
        return commits.build(self.memory.git, parent, self.drafts) if self.drafts else parent

    def _set(self, path: str, content: bytes | None) -> None:
        old = self.data(path)
        if content == old:
            return
        if path not in self.before:
            self.memory.path(path)
            self.before[path] = old
        self._files[path] = content
        if path not in self._ignored:
            self._uncommitted[path] = content


def path_of(record: ledger.Record) -> str:
    return layout.ledger(record.day)


def _line_end(content: bytes) -> bytes:
    return b"\r\n" if content[: content.rfind(b"\n") + 1].endswith(b"\r\n") else b"\n"
