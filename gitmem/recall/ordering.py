"""Put scored items in order: sources before summaries, news before repeats, new before old."""

import re
from collections.abc import Iterator
from datetime import timedelta

from gitmem.files.items import Item
from gitmem.recall.candidates import Matches
from gitmem.recall.english import STOP_WORDS
from gitmem.recall.ranking import Scored

_SUMMARY_REACH = timedelta(hours=2)
_ECHO = 0.3  # what is left of the score of a summary whose source was found, or of a repeat
_ALIKE = 0.7
_CONTENDERS = 20
_CHANGE = (
    r"\b(?:instead|no longer|any ?more|from now on|is now|are now|now (?:use|run|live|work)"
    r"|correction|scratch that|after all|replac(?:ed|ing)|switch(?:ed|ing)?\b|revers(?:ed|ing)"
    r"|revert(?:ed|ing)|(?:chang|mov|migrat|renam|reschedul)(?:ed|ing)\b.{0,40}\bto\b|back to"
    r"|changed (?:my|our) minds?|dropp(?:ed|ing)|cancell?ed|supersede)"
)


def order(scored: list[Scored], found: list[Matches], wanted: int) -> list[Scored]:
    _demote_summaries(scored)
    ranked = sorted(scored, key=lambda each: (each.score, _recency(each.item)), reverse=True)
    _demote_repeats(ranked, wanted)
    ranked.sort(key=lambda each: -each.score)
    return [*_newer_first(ranked[:_CONTENDERS], found), *ranked[_CONTENDERS:]]


def _recency(item: Item) -> tuple[float, int]:
    return item.time.timestamp() if item.time else 0, item.line


def _demote_summaries(scored: list[Scored]) -> None:
    """A summary keeps its place only where it has a word of the query that its source lacks."""
    said = [each for each in scored if each.item.kind == "message" and each.terms]
    for summary in scored:
        item = summary.item
        if item.kind in ("entry", "context") and item.channel and item.time:
            sources = [
                each
                for each in said
                if each.item.channel == item.channel
                and each.item.time
                and timedelta() <= item.time - each.item.time <= _SUMMARY_REACH
            ]
            if sources:
                best = max(each.score for each in sources)
                covered = summary.terms <= frozenset().union(*(each.terms for each in sources))
                summary.score = min(summary.score, best) * (_ECHO if covered else 0.8)
            else:
                summary.score *= 0.6


def _demote_repeats(ranked: list[Scored], wanted: int) -> None:
    """Of items that say nearly the same, the newest takes the best one's place."""
    groups: list[list[Scored]] = []
    for each in ranked:
        if group := next((group for group in groups if _are_alike(group[0], each)), None):
            group.append(each)
        elif len(groups) < min(wanted, 40) + _CONTENDERS:
            groups.append([each])
        else:
            break
    for group in groups:
        best = group[0]
        score = best.score
        peers = (e for e in group if e.terms >= best.terms and e.score >= 0.6 * score)
        newest = max(peers, key=lambda each: _recency(each.item))
        for place, each in enumerate(each for each in group if each is not newest):
            each.score *= _ECHO if place else 2 * _ECHO
        newest.score = score


def _are_alike(one: Scored, other: Scored) -> bool:
    shared = len(one.words & other.words)
    return shared >= _ALIKE * (len(one.words) + len(other.words) - shared) > 0


def _newer_first(ranked: list[Scored], found: list[Matches]) -> Iterator[Scored]:
    waiting = list(ranked)
    while waiting:
        best = waiting[0]
        while newer := next((each for each in waiting if _overrules(each, best, found)), None):
            best = newer
        waiting.remove(best)
        yield best


def _overrules(new: Scored, old: Scored, found: list[Matches]) -> bool:
    """Whether `new` is a later word on the same matter."""
    if not _is_later(new.item, old.item) or not (common := new.terms & old.terms):
        return False
    if new.score < 0.35 * old.score:
        return False
    are_written = "message" not in (new.item.kind, old.item.kind)
    if are_written and common == old.terms and new.score >= 0.75 * old.score:
        return True
    share = sum(found[at].weight for at in common) / sum(found[at].weight for at in old.terms)
    same_matter = common == old.terms or len((new.words & old.words) - STOP_WORDS) >= 2
    return share >= 0.4 and same_matter and bool(re.search(_CHANGE, new.item.text.lower()))


def _is_later(new: Item, old: Item) -> bool:
    if new.time and old.time and new.time != old.time:
        return new.time > old.time
    return new.time == old.time and new.path == old.path and new.line > old.line
