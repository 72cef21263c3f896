"""A file's items as rows of a page."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gitmem.files import context, layout, marker
from gitmem.files.items import Item
from gitmem.recall.show import Page
from gitmem.web.visit import Visit

_PART = 20_000  # characters; a longer item becomes several rows, so that it can be paged
_FROM_THEIR_LINES = ("note", "page", "summary", "topic", "channel_log")


class Row(NamedTuple):
    item: Item
    text: str
    is_continued: bool = False
    label: tuple[str, str] | None = None  # the margin of a topic's entry


def of(page: Page) -> list[Row]:
    """What people wrote keeps its bullets and numbers, which an item's text does not."""
    lines = page.text.split("\n")

    def text(item: Item) -> str:
        if item.kind not in _FROM_THEIR_LINES or item.id:
            return item.text
        return marker.unescape("\n".join(lines[item.line - 1 : item.end]))

    items = (item for item in page.items if not context.FOOTER.match(item.text))
    return [row for item in items for row in parts(item, text(item))]


def parts(item: Item, text: str) -> Iterator[Row]:
    for start in range(0, len(text) or 1, _PART):
        yield Row(item, text[start : start + _PART], is_continued=start > 0)


def size(row: Row) -> int:
    return len(row.text)


def sources(visit: Visit, rows: Iterable[Row]) -> dict[Item, tuple[str, str]]:
    """For each entry, the label and address of what it stands for."""
    entries = [row.item for row in rows if row.item.kind in ("entry", "pointer")]
    records = visit.memory.ledger.about(item.id for item in entries) if entries else []
    said = {record.of: record for record in records if record.type == "summarised" and record.ids}
    found = {}
    for item in entries:
        record = said.get(item.id)
        if not (day := layout.day_of(record.time if record else str(item.time))):
            continue
        if item.kind == "pointer":
            label, path, id_ = "Channel log", layout.channel_log(item.channel, day), item.id
        else:
            label, path = "Transcript", layout.transcript(day)
            id_ = record.ids[0] if record else ""
        found[item] = label, visit.links(f"file/{path}", id=id_) + "#here"
    return found
