"""Put scored items in order: sources before summaries, news before repeats, new before old."""

import re
from collections.abc import Callable, Iterator, Set
from datetime import timedelta
from functools import cache
from itertools import islice

from gitmem.files.items import Item
from gitmem.recall import english
from gitmem.recall.ranking import Scored

_SUMMARY_REACH = timedelta(hours=2)
_ECHO = 0.2  # what is left of the score of a repeat, or of a summary whose source was found
_HEARSAY = 0.7
_ALIKE = 0.7  # the share of words in common
_CONTENDERS = 20  # among which a newer one may overrule an older
_MOST_GROUPS = 60


def order(scored: list[Scored], wanted: int, shared: Set[str]) -> list[Scored]:
    """What was said in one of the `shared` channels counts for less, and overrules nothing."""
    for each in scored:
        each.score *= _HEARSAY if each.item.channel in shared else 1
    _demote_summaries(scored)
    ranked = sorted(scored, key=lambda each: (each.score, _recency(each.item)), reverse=True)
    _demote_repeats(ranked, min(wanted + _CONTENDERS, _MOST_GROUPS), shared)
    ranked.sort(key=lambda each: -each.score)
    return [*_newer_first(ranked[:_CONTENDERS], shared), *ranked[_CONTENDERS:]]


def _recency(item: Item) -> tuple[float, int]:
    return item.time.timestamp() if item.time else 0, item.line


def _demote_summaries(scored: list[Scored]) -> None:
    """A summary keeps its place only where it has a word of the query that its source lacks."""
    said = [each for each in scored if each.item.kind == "message" and each.terms]
    for summary in scored:
        if summary.item.kind in ("entry", "context") and summary.item.channel:
            if sources := [each for each in said if _is_source(each.item, summary.item)]:
                is_covered = summary.terms <= frozenset().union(*(each.terms for each in sources))
                summary.score = min(summary.score, max(each.score for each in sources))
                summary.score *= _ECHO if is_covered else 0.8
            elif summary.terms:
                summary.score *= 0.5


def _is_source(message: Item, summary: Item) -> bool:
    if message.channel != summary.channel or not message.time or not summary.time:
        return False
    return timedelta() <= summary.time - message.time <= _SUMMARY_REACH


def _demote_repeats(ranked: list[Scored], most_groups: int, shared: Set[str]) -> None:
    """Of items that say nearly the same, the newest takes the best one's place."""
    groups: list[list[Scored]] = []
    for each in ranked:
        if group := next((group for group in groups if _are_alike(group[0], each)), None):
            group.append(each)
        elif len(groups) < most_groups:
            groups.append([each])
        else:
            break
    for group in groups:
        best, score = group[0], group[0].score
        peers = (e for e in group if e.terms >= best.terms and e.score >= 0.6 * score)
        newest = max(peers, key=lambda e: (e.item.channel not in shared, _recency(e.item)))
        for place, each in enumerate(each for each in group if each is not newest):
            each.score *= _ECHO if place else 0.5
        newest.score = score


def _are_alike(one: Scored, other: Scored) -> bool:
    common = len(one.words & other.words)
    return common >= _ALIKE * (len(one.words) + len(other.words) - common) > 0


def _newer_first(waiting: list[Scored], shared: Set[str]) -> Iterator[Scored]:
    is_ruling = cache(_is_ruling)
    while waiting:
        best = waiting[0]
        trusted = [each for each in waiting if each.item.channel not in shared]
        while newer := next((e for e in trusted if _overrules(e, best, is_ruling)), None):
            best = newer
        waiting.remove(best)
        yield best


def _is_ruling(scored: Scored) -> bool:
    """Whether it tells of a decision or a change, within a sentence or so of a term."""
    text = scored.item.text.lower()
    places = (
        found.start() for each in scored.terms for found in re.finditer(re.escape(each.start), text)
    )
    return any(
        english.tells_of_change(text[max(at - 100, 0) : at + 100]) for at in islice(places, 20)
    )


def _overrules(new: Scored, old: Scored, is_ruling: Callable[[Scored], bool]) -> bool:
    """Whether `new` is a later word on the same matter."""
    is_later = _is_later(new.item, old.item)
    may_be_later = is_later or (new.item.time and not old.item.time)
    if not may_be_later or new.score < 0.25 * old.score or not (common := new.terms & old.terms):
        return False
    are_written = "message" not in (new.item.kind, old.item.kind)
    if is_later and are_written and common == old.terms and new.score >= 0.75 * old.score:
        return True
    share = sum(each.weight for each in common) / sum(each.weight for each in old.terms)
    is_same_matter = common == old.terms or len((new.words & old.words) - english.STOP_WORDS) >= 2
    return share >= 0.4 and is_same_matter and is_ruling(new)


def _is_later(new: Item, old: Item) -> bool:
    if new.time and old.time and new.time != old.time:
        return new.time > old.time
    return new.time == old.time and new.path == old.path and new.line > old.line
