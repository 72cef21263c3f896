"""What the agent would get from `search` and `bootstrap`, and what `status` says."""

from gitmem import status, tokens
from gitmem.memory import settings
from gitmem.memory.audience import chosen
from gitmem.memory.read import View
from gitmem.recall import passages
from gitmem.recall.briefing import Wishes, build
from gitmem.recall.search import KINDS, Filters
from gitmem.recall.search import search as hits_for
from gitmem.sources.asker import audience_for
from gitmem.web.markup import marked
from gitmem.web.visit import Screen, Visit

_HITS = 20


def search(visit: Visit) -> Screen:
    limit = visit.number("limit") or _HITS
    filters = Filters(kinds=tuple(visit["kind"].split()), history=bool(visit["history"]))
    hits = hits_for(visit.view, visit["q"], limit, filters) if visit["q"] else []
    found = [map(passages.excerpt, passage) for passage in passages.passages(hits)]
    values = {
        "passages": [[(hit, marked(hit.item.text, hit.spans)) for hit in each] for each in found],
        "kinds": list(KINDS),
        "more": 5 * _HITS if len(hits) == limit == _HITS else 0,
    }
    return Screen("search", "Search", "search", values)


def briefing(visit: Visit) -> Screen:
    memory = visit.memory
    audience = audience_for(memory, visit["channel"] or None)
    budget = int(settings.checked("budget", visit["budget"] or memory.settings["budget"]))
    text = build(View(memory, audience, visit.view.commit), Wishes(budget))
    values = {
        "text": text,
        "tokens": tokens.count(text),
        "budget": budget,
        "audience": audience,
        "channels": list(dict.fromkeys([*memory.ledger.channels(), *chosen(memory)])),
    }
    return Screen("briefing", "Briefing", "briefing", values)


def health(visit: Visit) -> Screen:
    return Screen("health", "Health", "health", {"checks": status.checks(visit.memory)})
