"""Search a view of memory. The command line, the briefing, MCP and the page all call `search`."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from gitmem.errors import UsageError
from gitmem.files import layout
from gitmem.files.items import Item
from gitmem.memory.audience import shared_channels
from gitmem.memory.read import View
from gitmem.recall import candidates, ordering, query, ranking, shelves
from gitmem.recall.corpus import Corpus
from gitmem.recall.ranking import Scored
from gitmem.recall.shelves import Shelf
from gitmem.store import terms
from gitmem.store.selection import Scope, Selection

MAX_HITS = 1_000
KINDS = {
    "long-term": ("fact",),
    "note": ("note", "entry", "channel_log"),
    "transcript": ("message", "line"),
    "topic": ("topic",),
    "task": ("task",),
    "context": ("context",),
    "summary": ("summary",),
    "page": ("page",),
}


class Filters(NamedTuple):
    since: datetime | None = None
    until: datetime | None = None
    kinds: tuple[str, ...] = ()  # of KINDS
    topic: str = ""
    speaker: str = ""
    history: bool = False  # also what was removed or undone


class Hit(NamedTuple):
    item: Item
    spans: list[terms.Span]  # of item.text; empty for a reply that is found by what it answers
    number: int  # the next item in the same file and channel has the next number
    shared: bool = False  # said in a shared channel, so not the owner's word
    gone: str = ""  # "removed" or "undone"
    commit: str = ""  # for what is gone from its file: the last commit that has it


def search(view: View, text: str, limit: int = 10, filters: Filters | None = None) -> list[Hit]:
    """The best hits first. Files that could not be read in full are added to `view.problems`."""
    filters, memory = filters or Filters(), view.memory
    if not 0 < limit <= MAX_HITS:
        raise UsageError(f"The limit must be from 1 to {MAX_HITS:,}.")
    asked = query.parse(text, view.time(), memory.zone)
    scope = _scope(view, filters)
    gone: dict[tuple[str, int, str], tuple[str, str]] = {}
    with ExitStack() as stack:
        past = []
        if filters.history:
            from gitmem.recall import search_history

            index, gone = search_history.removed(view, asked)
            past.append(Selection(stack.enter_context(closing(index)), scope))

        def ranked(held: list[Shelf]) -> list[Scored]:
            if not view.audience.shared:
                _report_problems(view, held)
            selections = [Selection(index, scope, hidden) for index, hidden in held]
            corpus = Corpus([*selections, *past], memory.zone)
            return ranking.rank(asked, candidates.find(corpus, asked, limit))

        scored = shelves.consult(view, ranked)
    from_channels = not view.audience.shared and any(each.item.channel for each in scored)
    shared = shared_channels(memory) if from_channels else set()
    best = ordering.order(scored, limit, shared)
    hits = []
    undone = view.undone([each.item.id for each in best if each.item.kind == "message"])
    for each in best:
        item = each.item
        how, commit = gone.get((item.path, item.line, item.text), ("", ""))
        how = "undone" if item.id in undone else how
        if filters.history or not how:
            hits.append(Hit(item, [], each.number, gone=how, commit=commit))
    return list(_described(view, hits[:limit], asked, shared))


def _scope(view: View, filters: Filters) -> Scope:
    audience = view.audience
    if unknown := set(filters.kinds) - KINDS.keys():
        raise UsageError(f'"{min(unknown)}" is not a kind. Choose from: {", ".join(KINDS)}.')
    if filters.speaker and not terms.tokens(filters.speaker):
        raise UsageError("Name a speaker, or user or assistant.")
    topic = terms.tokens(filters.topic.removesuffix(".md"))

    def admits(path: str, channel: str) -> bool:
        if filters.topic and terms.tokens(path.rpartition("/")[2])[:-1] != topic:
            return False
        return audience.may_see_in(path, channel)

    kinds = [kind for name in filters.kinds for kind in KINDS[name]]
    channels = view.memory.ledger.channels().values() if audience.project else ()
    return Scope(
        admits=admits if audience.shared or filters.topic else None,
        project=audience.project or None,
        foreign=[c.name for c in channels if c.project not in ("", audience.project)] or None,
        since=filters.since.timestamp() if filters.since else None,
        until=filters.until.timestamp() if filters.until else None,
        kinds=kinds or (["topic"] if filters.topic else None),
        speaker=filters.speaker or None,
    )


def _report_problems(view: View, held: list[Shelf]) -> None:
    for index, hidden in held:
        problems = (text for path, text in index.problems().items() if path not in hidden)
        view.problems += [problem for problem in problems if problem not in view.problems]


def _described(view: View, hits: list[Hit], asked: query.Query, shared: set[str]) -> Iterator[Hit]:
    has_channels = any(hit.item.channel for hit in hits)
    channels = view.memory.ledger.channels() if has_channels else {}
    spans = terms.spans([hit.item.text for hit in hits], asked.expression)
    for hit, matched in zip(hits, spans, strict=True):
        item = hit.item
        if item.kind == "message" and item.channel in channels and not view.audience.shared:
            item = replace(item, project=channels[item.channel].project)
        is_shared = item.channel in shared or layout.kind_of(item.path) == "channel_log"
        yield hit._replace(item=item, spans=matched, shared=is_shared and not view.audience.shared)
