"""Which entries sum up which messages, as the ledger of any one commit tells it."""

from collections import Counter
from collections.abc import Callable, Container
from datetime import date

from gitmem.files import layout, ledger
from gitmem.files.ledger import Record
from gitmem.files.text import decode

Read = Callable[[str], bytes | None]  # a file's content, by its path


def is_entry(record: Record) -> bool:
    return record.type == "summarised" and bool(record.of and record.ids)


def day_of(record: Record) -> date | None:
    return layout.day_of(record.time)


def on(day: date, read: Read) -> list[Record]:
    return list(filter(is_entry, ledger.records(decode(read(layout.ledger(day)) or b""))))


def logs_of(record: Record) -> list[str]:
    """The daily log, which has the entry or a pointer to it, and a shared channel's own."""
    if (day := day_of(record)) is None:
        return []
    shared = [layout.channel_log(record.channel, day)] if record.shared else []
    return [layout.daily_log(day), *shared]


def covered(records: list[Record], fixed: Container[str]) -> set[str]:
    """Entries, other than the `fixed`, that can go with no message left out.

    The order is the same on every machine, so that two never drop each other's cover.
    """
    entries = {record.of: set(record.ids) for record in records}
    uses = Counter(id_ for ids in entries.values() for id_ in ids)
    found = set()
    for entry in sorted(entries, key=lambda entry: (len(entries[entry]), entry)):
        if entry not in fixed and all(uses[id_] > 1 for id_ in entries[entry]):
            uses.subtract(entries[entry])
            found.add(entry)
    return found
