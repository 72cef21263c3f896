"""Evidence without an id, which the ledger cites as `PATH:LINE` of the commit that cited it."""

from collections.abc import Iterable
from datetime import datetime

from gitmem.files import layout
from gitmem.files.items import Item
from gitmem.files.ledger import Record
from gitmem.memory import past
from gitmem.memory.memory import Memory
from gitmem.memory.read import View
from gitmem.store.history import Filter

_SLACK_SECONDS = 5


def cited(memory: Memory, record: Record) -> dict[str, Item]:
    """The items at the record's places, as they stood then."""
    places = {id_: id_.rpartition(":") for id_ in record.ids if ":" in id_}
    commit = _adding(memory, record) if places else None
    found: dict[str, Item] = {}
    for place, (path, _, line) in places.items():
        if commit and memory.holds(path) and line.isdecimal():
            item = covering(View(memory, commit=commit).items(path), int(line))
            found |= {place: item} if item else {}
    return found


def covering(items: Iterable[Item], line: int) -> Item | None:
    return next((item for item in items if item.line <= line <= item.end), None)


def _adding(memory: Memory, record: Record) -> str | None:
    """None once a squash or a shallow clone has taken it: the lines may have shifted since."""
    try:
        time = datetime.fromisoformat(record.time)
    except ValueError:
        return None
    path, git = layout.ledger(time.date()), memory.git
    later = Filter(kind="distill", since=time.timestamp() - _SLACK_SECONDS)
    for stamp in reversed(past.history(memory).select(later)):
        if record.of.encode() in (git.blob(stamp.id, path) or b""):
            is_new = record.of.encode() not in (git.blob(f"{stamp.id}^", path) or b"")
            return stamp.id if is_new and stamp.parents else None
    return None
