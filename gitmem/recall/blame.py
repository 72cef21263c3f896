"""Who wrote each line of a memory file."""

from datetime import datetime
from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.files import layout
from gitmem.files.compare import aligned, split_lines
from gitmem.memory import past
from gitmem.memory.memory import Memory
from gitmem.memory.read import View
from gitmem.store import history_shortened
from gitmem.store.history_blame import origins


class Line(NamedTuple):
    line: int
    text: str  # as in the file, with its marker
    commit: str | None = None  # None until it is committed
    time: datetime | None = None
    kind: str = "uncommitted"
    actor: str = ""
    model: str = ""
    is_cut_off: bool = False  # a shallow clone ends at this commit, so the line may be older

    @property
    def by(self) -> str:
        return past.byline(self.actor, self.model)


def blame(memory: Memory, path: str, at: str | None = None) -> list[Line]:
    """Of the working file, or of the file in the commit `at`."""
    text = whole_text(View(memory, commit=at), path)
    lines = split_lines(text)
    tip = at or memory.git.resolve("HEAD")
    stored = memory.git.blob(tip, path)
    history = past.history(memory)
    ids = dict(enumerate(origins(history, path, tip))) if tip and stored else {}
    if ids and not at and stored != memory.read(path):
        kept = aligned(split_lines(View(memory, commit=tip).text(path) or ""), lines)
        ids = {now: ids[was] for was, now in kept.items() if was in ids}
    cut_off = history.cut_off()
    stamps = history.stamps(set(ids.values()))
    times = {id_: past.moment(memory, stamp) for id_, stamp in stamps.items()}

    def attributed(number: int, text: str) -> Line:
        if number not in ids:
            return Line(number + 1, text)
        id_, stamp = ids[number], stamps[ids[number]]
        return Line(
            number + 1, text, id_, times[id_], stamp.kind, stamp.actor, stamp.model, id_ in cut_off
        )

    return [attributed(number, line) for number, line in enumerate(lines)]


def whole_text(view: View, path: str) -> str:
    """Raises where `View.text` has none, and says why."""
    text = view.text(path) if view.memory.holds(path) else None
    if text is None:
        state = f"did not exist at {view.commit[:8]}" if view.commit else "does not exist now"
        raise GitmemError(" ".join(view.problems) or f"{path} {state}. See: gitmem log {path}")
    return text


def warm(memory: Memory) -> None:
    """Bring the cache up to date, so that the next `log` or `blame` has nothing to catch up on."""
    head = memory.git.resolve("HEAD")
    history = past.history(memory)
    history.stamps([])
    history_shortened.paths(history)
    for path in layout.LONG_TERM_FILES:
        if head and memory.git.blob(head, path):
            origins(history, path, head)
