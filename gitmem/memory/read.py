"""The one door for reading, which applies the audience and the redaction."""

from datetime import datetime, timedelta
from functools import cached_property

from gitmem.errors import GitmemError, UsageError
from gitmem.files import items, layout, when
from gitmem.files.items import Item
from gitmem.files.text import decode, printable
from gitmem.memory import known_clean
from gitmem.memory.audience import OWNER, Audience
from gitmem.memory.memory import Memory


class View:
    """The working files, or those of a commit. It takes no lock and writes nothing."""

    def __init__(
        self, memory: Memory, audience: Audience = OWNER, commit: str | None = None
    ) -> None:
        self.memory = memory
        self.audience = audience
        self.commit = commit
        self.problems: list[str] = []  # files that were passed over, or read only in part

    def paths(self, skip: str = "") -> list[str]:
        """The memory files outside the folder `skip`. Show no name to a shared audience."""
        memory = self.memory
        if self.commit is None:
            found = [path for path, _ in memory.working_files(skip)]
        else:
            stored = memory.git.files(self.commit, *layout.PLACES)
            found = [p for p in stored if memory.holds(p) and not p.startswith(f"{skip}/")]
        return list(filter(memory.has_safe_name, found))

    def text(self, path: str) -> str | None:
        """A whole file, which only a private audience may have."""
        self.audience.require_private("read whole files")
        return self._text(path)

    def items(self, path: str, tail: int = 0) -> list[Item]:
        """With `tail`, only those in the file's last bytes, and their line numbers are off."""
        if not self.audience.may_see_in(path, self.audience.channel):
            return []
        text = self._text(path, tail)
        try:
            found = [] if text is None else items.parse(path, text, self.memory.zone)
        except GitmemError as error:
            self._report(str(error))
            return []
        return [item for item in found if self.audience.may_see(item)]

    def time(self) -> datetime:
        """The moment that this view shows."""
        return self._committed if self.commit else self.memory.now()

    @cached_property
    def _committed(self) -> datetime:
        stamp = self.memory.git.text("log", "-1", "--format=%cI", str(self.commit))
        return datetime.fromisoformat(stamp).astimezone(self.memory.zone)

    def undone(self, ids: list[str]) -> set[str]:
        """Undo leaves messages in their transcript, and names them in the ledger."""
        ledger = self.memory.ledger
        undone = ledger.withdrawn(ids) if ids else set()
        if undone and self.commit:
            then = self.time() + timedelta(seconds=1)
            for record in ledger.naming(undone):
                if record.type == "undone" and datetime.fromisoformat(record.time) > then:
                    undone.difference_update(record.ids)
        return undone

    def _text(self, path: str, tail: int = 0) -> str | None:
        memory = self.memory
        try:
            data = memory.git.blob(self.commit, path) if self.commit else memory.read(path)
        except (GitmemError, PermissionError) as error:
            self._report(str(error))
            return None
        if data is None:
            return None
        if 0 < tail < len(data):
            data = data[-tail:].partition(b"\n")[2]
        text = decode(data)
        if "\ufffd" in text and "\ufffd".encode() not in data:
            self._report(f"{path} is not UTF-8, so some characters are replaced.")
        # A lone carriage return must not become a line that git does not count.
        return known_clean.redact(memory, path, printable(text.replace("\r", " ")))

    def _report(self, problem: str) -> None:
        if not self.audience.shared and problem not in self.problems:
            self.problems.append(problem)


def revision(memory: Memory, typed: str) -> str | None:
    # Git would search commit messages for these, which tells a shared channel what they hold.
    is_search = "{/" in typed or ":/" in typed
    return None if is_search else memory.git.resolve(f"{typed}^{{commit}}")


def commit_at(memory: Memory, moment: str) -> str:
    """A revision, or the last first-parent commit made by that time."""
    if commit := revision(memory, moment):
        return commit
    try:
        time = when.parse(moment, memory.zone, end_of_day=True)
    except UsageError as error:
        raise UsageError(f"{error} A revision from `gitmem log` works too.") from None
    if commit := commit_before(memory, time):
        return commit
    raise GitmemError(f"This clone's history begins after {time:%Y-%m-%d %H:%M}. See: gitmem log")


def commit_before(memory: Memory, time: datetime, tip: str = "HEAD") -> str | None:
    limit = f"--min-age={max(int(time.timestamp()), 0)}"
    return memory.git.text("rev-list", "-1", "--first-parent", limit, tip, "--") or None
