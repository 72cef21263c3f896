"""Any memory file, with the evidence for the item that was clicked."""

import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import PurePosixPath
from typing import NamedTuple

from gitmem.files import layout, topic_names, when
from gitmem.files.items import Item
from gitmem.files.text import cut_middle, words
from gitmem.memory.citations import covering
from gitmem.recall import evidence, why
from gitmem.recall.blame import blame
from gitmem.web import rows, work
from gitmem.web.markup import marked
from gitmem.web.rows import Row
from gitmem.web.visit import NotFoundError, Screen, Visit

_QUOTE_CHARACTERS = 1_500
_NEIGHBOURS = 2  # messages before and after a quoted one
_SHORTEST_MARK = 3  # words
_SECTIONS = {
    "long_term": "memory",
    "channel_context": "tasks",
    "topic": "topics",
    "page": "topics",
    "summary": "topics",
}


class Margin(NamedTuple):
    age: str
    time: datetime | None
    author: str


class Quote(NamedTuple):
    message: Item
    html: str
    is_cited: bool


def long_term(visit: Visit) -> Screen:
    written = (p for p in _long_term_files(visit) if visit.page(p).items)
    if path := next(written, None):
        return file(visit, path)
    return Screen("no_facts", "Long-term memory", "memory", {})


def file(visit: Visit, path: str) -> Screen:
    if not visit.memory.holds(path) or visit.memory.redact(path) != path:
        raise NotFoundError("That is not a memory file.")
    kind, page = layout.kind_of(path), visit.page(path)
    here = _asked_for(visit, page.items)
    opened = {"here": here, "why": _explained(visit, here) if here and visit["why"] else None}
    if kind in ("tasks", "context"):
        screen = work.tasks(visit)
        return screen._replace(values={**screen.values, **opened})
    is_topic = topic_names.is_topic(path)
    shown = work.topic_rows(visit, page) if is_topic else rows.of(page)
    wanted = next((at for at, row in enumerate(shown) if row.item is here), None)
    paged = visit.paged(shown, rows.size, wanted)
    values = {
        **opened,
        "path": path,
        "kind": kind,
        "day": layout.day_of(path) if kind in ("note", "transcript") else None,
        "paged": paged,
        "sources": rows.sources(visit, paged.rows),
        "margins": _margins(visit, path, paged.rows) if kind == "long_term" else {},
        "others": [p for p in _long_term_files(visit) if p != path] if kind == "long_term" else [],
    }
    return Screen("file", _title(path, kind), _SECTIONS.get(kind, ""), values)


def _long_term_files(visit: Visit) -> list[str]:
    names = dict.fromkeys([visit.memory.long_term_file, *layout.LONG_TERM_FILES])
    return [name for name in names if visit.has(name)]


def _title(path: str, kind: str) -> str:
    place = PurePosixPath(path)
    titles = {
        "long_term": "Long-term memory",
        "transcript": f"Transcript of {place.stem}",
        "channel_log": f"{place.parent.name} in {place.stem}",
    }
    return titles.get(kind, place.stem)


def _asked_for(visit: Visit, found: list[Item]) -> Item | None:
    if id_ := visit["id"]:
        return next((item for item in found if item.id == id_), None)
    return covering(found, visit.number("line"))


def _margins(visit: Visit, path: str, shown: Sequence[Row]) -> dict[Item, Margin]:
    """A fact is as old as the words that it came from, unless it was edited since."""
    lines = blame(visit.memory, path, visit.view.commit)
    margins = {}
    for item in (row.item for row in shown):
        own = lines[item.line - 1 : item.end]
        line = max(own, key=lambda line: (not line.time, line.time or 0), default=None)
        if line and line.time:
            time = item.time if item.time and line.kind != "edit" else line.time
            margins[item] = Margin(when.ago(time), time, line.by)
        else:
            margins[item] = Margin("not committed", None, "outside gitmem")
    return margins


def _explained(visit: Visit, item: Item) -> tuple[why.Explanation, list[list[Quote]]]:
    explanation = why.explain(visit.memory, item, visit.view.commit)
    return explanation, [_quotes(each, item) for each in explanation.evidence]


def _quotes(found: evidence.Evidence, about: Item) -> list[Quote]:
    """The cited messages, among those just around them."""
    said = sorted(found.messages + found.others, key=lambda message: (message.path, message.line))
    cited = [at for at, message in enumerate(said) if message in found.messages]
    quotes = []
    for at, message in enumerate(said):
        if any(abs(at - other) <= _NEIGHBOURS for other in cited):
            text = cut_middle(message.text, _QUOTE_CHARACTERS)
            spans = _shared_runs(text, about.text) if at in cited else []
            quotes.append(Quote(message, marked(text, spans), at in cited))
    return quotes


def _shared_runs(text: str, other: str) -> list[tuple[int, int]]:
    """Where `text` has several of the other's words in the same order."""
    found = list(re.finditer(r"\w+", text))
    known = f" {' '.join(words(other))} "
    spans: list[tuple[int, int]] = []
    for at in range(len(found) - _SHORTEST_MARK + 1):
        start, end = found[at].start(), found[at + _SHORTEST_MARK - 1].end()
        if f" {' '.join(words(text[start:end]))} " in known:
            if spans and start < spans[-1][1]:  # it carries on the last run
                start, _ = spans.pop()
            spans.append((start, end))
    return spans
