"""The ledger: one JSON record a line, holding ids and never text. It merges as a set of lines."""

import json
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Literal, NamedTuple

from gitmem.files import when
from gitmem.files.marker import new_id

RecordType = Literal[
    "captured",  # ids: messages that are in a transcript
    "summarised",  # ids: messages; of: their entry, if they got one; by: the summariser
    "supports",  # ids: the evidence; of: the fact; replaces: the fact that it corrects
    "distilled",  # everything up to this commit was considered
    "undone",  # ids: items that were taken back
    "restored",  # ids: items whose undo was undone
    "forgotten",  # ids: messages and items that must never come back
]


class Record(NamedTuple):
    type: RecordType
    time: str  # ISO 8601 with an offset; for messages, the start of their window
    ids: tuple[str, ...] = ()
    of: str = ""
    by: str = ""
    replaces: str = ""
    channel: str = ""
    project: str = ""
    shared: bool = False

    @property
    def day(self) -> date:
        return date.fromisoformat(self.time[:10])


def entry_id(message_ids: Iterable[str]) -> str:
    return new_id(*sorted(message_ids))


def render(record: Record) -> str:
    fields = {name: value for name, value in record._asdict().items() if value}
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":")) + "\n"


def records(text: str) -> Iterator[Record]:
    """A line that is no record, such as a conflict marker, says nothing and is passed over."""
    for line in text.split("\n"):
        try:
            fields = json.loads(line)
            record = Record(**fields | {"ids": tuple(fields.get("ids", ()))})
        except (ValueError, TypeError, AttributeError, RecursionError):
            continue
        if _is_sound(record):
            yield record


def _is_sound(record: Record) -> bool:
    names = (record.type, record.of, record.by, record.replaces, record.channel, record.project)
    try:
        "".join((*names, *record.ids)).encode()
        date.fromisoformat(record.time[:10])
        return when.stored(record.time) is not None
    except (TypeError, ValueError):  # not text, half a surrogate pair, or no day
        return False
