"""Hits as text or JSON, and as many of them as fit a budget.

Only a passage's first line starts at the margin, and only a hit's first line is indented by
two, so stored text can pass for neither.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from gitmem.files.text import one_line
from gitmem.recall.search import MAX_HITS, Hit

Render = Callable[[Sequence[Hit]], str]

EXCERPT_CHARACTERS = 700
_PAUSE = timedelta(minutes=30)
_LEAST_TOKENS = 8  # that a hit takes
_MOST_MISFITS = 12


def passages(hits: Sequence[Hit]) -> list[list[Hit]]:
    """Neighbouring hits together and in their own order, the passage with the best hit first."""
    found: list[list[Hit]] = []
    for hit in sorted(hits, key=lambda hit: hit.number):
        if found and _continues(found[-1][-1], hit):
            found[-1].append(hit)
        else:
            found.append([hit])
    places = {hit.number: place for place, hit in enumerate(hits)}
    return sorted(found, key=lambda passage: min(places[hit.number] for hit in passage))


def _continues(before: Hit, hit: Hit) -> bool:
    """Only conversations join: in a list of facts, the order of the hits says which is newer."""
    one, other = before.item, hit.item
    if hit.number != before.number + 1 or other.kind != "message" or hit.gone != before.gone:
        return False
    return bool(one.time and other.time and abs(other.time - one.time) <= _PAUSE)


def as_text(hits: Sequence[Hit], highlight: Callable[[str], str] = str) -> str:
    lines = []
    for passage in passages(hits):
        lines.append(_header(passage[0]))
        for hit in passage:
            first, *rest = "".join(_highlighted(hit, highlight)).splitlines() or [""]
            speaker = f"{one_line(hit.item.speaker)}: " if hit.item.speaker else ""
            lines.append(f"  {speaker}{first.lstrip()}")
            lines += (f"    {line}" for line in rest if line.strip())
    return "".join(f"{line}\n" for line in lines)


def _header(hit: Hit) -> str:
    item = hit.item
    parts = [f"{item.path}:{item.line}"]
    if item.time and (day := f"{item.time:%Y-%m-%d}") not in item.path:
        parts.append(day)
    if item.time and (clock := f"{item.time:%H:%M}") != "00:00":
        parts.append(clock)
    if item.kind in ("fact", "context", "task") and item.heading:
        parts.append(f"({one_line(item.heading, 60)})")
    if item.project:
        parts.append(f"[project {item.project}]")
    if hit.shared:
        parts.append(f"[shared channel {item.channel}]")
    if hit.gone:
        parts.append(f"[{hit.gone}, last in {hit.commit[:8]}]" if hit.commit else f"[{hit.gone}]")
    return one_line(" ".join(parts))


def _highlighted(hit: Hit, highlight: Callable[[str], str]) -> Iterator[str]:
    text, at = hit.item.text, 0
    for start, end in hit.spans:
        yield from (text[at:start], highlight(text[start:end]))
        at = end
    yield text[at:]


def as_json(hits: Sequence[Hit]) -> str:
    """One array, a hit a line."""
    lines = (json.dumps(record(hit), ensure_ascii=False) for hit in hits)
    return "[{}]\n".format(",\n".join(lines))


def record(hit: Hit) -> dict[str, object]:
    item = hit.item
    time = item.time and item.time.isoformat()
    always = {"path": item.path, "line": item.line, "time": time, "text": item.text}
    heading = "role" if item.speaker else "status" if item.kind == "task" else "heading"
    where_set = {
        "kind": item.kind,
        "id": item.id,
        "speaker": item.speaker,
        "channel": item.channel,
        heading: item.heading,
        "project": item.project,
        "shared": hit.shared,
        "gone": hit.gone,
        "commit": hit.commit,
    }
    return {**always, **{name: value for name, value in where_set.items() if value}}


def excerpt(hit: Hit, characters: int = EXCERPT_CHARACTERS) -> Hit:
    """A long hit cut down to the stretch with the most different matches."""
    text, spans = hit.item.text, hit.spans[:200]
    if len(text) <= characters:
        return hit

    def variety(start: int) -> int:
        return len({text[a:b].lower() for a, b in spans if start <= a and b <= start + characters})

    starts = (max(start - characters // 4, 0) for start, _ in spans)
    start = min(max(starts, key=variety, default=0), len(text) - characters)
    end = start + characters
    if start:
        start = max(start, text.find(" ", start, start + characters // 8) + 1)
    if end < len(text) and (blank := text.rfind(" ", end - characters // 8, end)) > 0:
        end = blank
    before, after = "…" * (start > 0), "…" * (end < len(text))
    shift = len(before) - start
    return hit._replace(
        item=replace(hit.item, text=before + text[start:end] + after),
        spans=[(a + shift, b + shift) for a, b in hit.spans if start <= a and b <= end],
    )


def enough_for(budget: int) -> int:
    """How many hits to ask for, to be able to fill a budget."""
    return min(budget // 25 + 5, MAX_HITS)


def fit(hits: Sequence[Hit], budget: int, render: Render = as_text) -> list[Hit]:
    """The best hits whose rendering is within `budget` tokens.

    Hits stay whole, except one that would take over half of the budget by itself.
    """
    from gitmem.tokens import count

    chosen: dict[int, Hit] = {}
    left, misfits = budget, 0
    for hit in hits:
        if left < _LEAST_TOKENS or misfits > _MOST_MISFITS:
            break
        if len(hit.item.text) > 4 * budget or count(hit.item.text) > budget / 2:
            whole = len(hit.item.text) <= 6 * left and not chosen and count(render([hit])) <= left
            hit = hit if whole else excerpt(hit, min(budget, EXCERPT_CHARACTERS))
        beside = [chosen[n] for n in (hit.number - 1, hit.number + 1) if n in chosen]
        cost = count(render([*beside, hit])) - (count(render(beside)) if beside else 0)
        if cost <= left:
            chosen[hit.number] = hit
            left -= cost
        else:
            misfits += 1
    fitting = list(chosen.values())
    while fitting and count(render(fitting)) > budget:
        fitting.pop()
    return fitting
