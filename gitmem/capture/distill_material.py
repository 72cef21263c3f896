"""Gather: the notes, entries and topic entries that no distillation has considered."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from gitmem.capture import distill_due
from gitmem.capture.distill_due import Baseline, is_material
from gitmem.files import items, layout, markdown, marker, topic_names, when
from gitmem.files.items import Item
from gitmem.files.message import Message
from gitmem.files.text import decode
from gitmem.memory.audience import chosen, shared_channels
from gitmem.memory.change import Change
from gitmem.memory.memory import Memory

_SESSION_KEY = re.compile(r"\A\s*# Session: [^\n]*\n(?:\s*- \*\*Session Key\*\*: *(\S+))?")
_TOPIC_STAMP = re.compile(r"\*\*\d{4}-\d\d-\d\d[^*\n]*\*\*:? *(?:\[[\w -]{1,30}\](?!\() *)?")
_TOPIC_FIELD = re.compile(r"[*_]+(?:Started|Last updated|Remind\w*)[*_]*:", re.IGNORECASE)
# In these, a schedule or another agent speaks in the user's role.
_UNMANNED = re.compile(r"(?:^|:)(?:cron|subagent|hook|heartbeat)(?::|$)")


@dataclass(frozen=True)
class Evidence:
    """Something new that a fact may cite."""

    item: Item
    time: datetime
    is_raw_chat: bool = False  # a session snapshot, where nobody can tell who wrote a line
    said: tuple[Message, ...] = ()  # by the owner, behind an entry
    accepted: tuple[str, ...] = ()  # the agent's messages there, to which the owner said yes

    @property
    def is_note(self) -> bool:
        """Written down on purpose, as opposed to the record of a conversation."""
        return self.item.kind != "entry" and not self.is_raw_chat

    @property
    def topic(self) -> str:
        return PurePosixPath(self.item.path).stem if self.item.kind == "topic" else ""

    @property
    def place(self) -> str:
        return f"{self.item.path}:{self.item.line}"

    @property
    def ref(self) -> str:
        """As the ledger cites it."""
        return self.item.id or self.place

    @cached_property
    def handle(self) -> str:
        """As a model cites it. It survives lines moving, but not the text changing."""
        item = self.item
        return "n" + marker.new_id(item.path, item.id, item.heading, item.text)[:8]


class Origin(NamedTuple):
    time: datetime
    subject: str


def origins(memory: Memory, path: str) -> dict[str, Origin]:
    """The commit that wrote each line, by the line's text. Uncommitted lines are missing."""
    blame = decode(memory.git.run("blame", "--line-porcelain", "HEAD", "--", path, ok=(0, 128)))
    pattern = r"(?m)^committer-time (\d+)\n.*\nsummary (.*)\n(?:[^\t].*\n)*\t\ufeff?(.*)"
    return {
        line.strip(): Origin(datetime.fromtimestamp(int(seconds)).astimezone(memory.zone), subject)
        for seconds, subject, line in re.findall(pattern, blame)
    }


def gather(change: Change, since: date | None = None) -> list[Evidence]:
    """Oldest first. With `since`, also what is dated from then on and supports no fact yet."""
    memory = change.memory
    baselines = list(distill_due.baselines(memory))
    if not baselines and not since:  # a shallow clone knows only when the last one was
        times = [record.time for record in memory.ledger.of_type("distilled")]
        since = date.fromisoformat(times[-1][:10]) if times else date.min
    edited = set(filter(is_material, change.written))
    unseen = [_unseen(change, baseline, edited) for baseline in baselines]
    found = unseen[0] if unseen else {}
    for other_side in unseen[1:]:  # of a merge
        found = {place: item for place, item in found.items() if place in other_side}
    if since:
        found = _dated_from(change, since, edited) | found
    by_path: dict[str, list[Item]] = {}
    for item in _allowed(memory, list(found.values())):
        by_path.setdefault(item.path, []).append(item)
    evidence = (each for path in sorted(by_path) for each in _evidence(change, by_path[path]))
    return sorted(evidence, key=lambda each: each.time)


def _unseen(change: Change, baseline: Baseline, edited: set[str]) -> dict[tuple[str, int], Item]:
    """Lines count across all changed files, so that moving a note to an archive is no news."""
    memory, left = change.memory, set(baseline.left)
    paths = distill_due.changed_paths(memory, baseline) | edited
    seen: Counter[str] = Counter()
    for path in paths:
        for item in _items(memory, path, decode(memory.git.blob(baseline.commit, path) or b"")):
            seen.update(_units(item)[: _lines_before(item, left)])
    found = {}
    for path in sorted(paths):
        for item in _items(memory, path, _text(change, path)):
            new = []
            for number, unit in enumerate(_units(item)):
                seen[unit] -= 1
                if seen[unit] < 0:
                    new.append(number)
            if new:
                found[path, item.line] = item if item.kind == "entry" else _part(item, new)
    return found


def _lines_before(item: Item, places: set[str]) -> int:
    """How many of the item's lines come before the first of these places."""
    numbers = range(len(_lines(item)))
    return next((n for n in numbers if f"{item.path}:{item.line + n}" in places), len(numbers) + 1)


def _part(item: Item, numbers: Sequence[int]) -> Item:
    lines = _lines(item)
    if len(numbers) >= len(lines):
        return item
    return replace(item, line=item.line + numbers[0], text="\n".join(lines[n] for n in numbers))


def _units(item: Item) -> list[str]:
    """An entry stays the same one when a better summary replaces its text."""
    return [item.id] if item.kind == "entry" else [item.id + line.strip() for line in _lines(item)]


def _lines(item: Item) -> list[str]:
    return [line for line in item.text.split("\n") if line.strip()]


def _text(change: Change, path: str) -> str:
    is_link = (change.memory.root / path).resolve() != change.memory.root / path
    return "" if is_link else change.text(path) or ""


def _dated_from(change: Change, since: date, edited: set[str]) -> dict[tuple[str, int], Item]:
    memory = change.memory
    paths = edited.union(filter(is_material, memory.git.files("HEAD", *layout.FOLDERS)))
    found = [
        item
        for path in sorted(paths)
        if layout.kind_of(path) == "topic" or (layout.day_of(path) or since) >= since
        for item in _items(memory, path, _text(change, path))
        if item.time and item.time.date() >= since
    ]
    places = (f"{item.path}:{line}" for item in found for line in range(item.line, item.end + 1))
    cited = memory.ledger.known([*places, *(item.id for item in found)], "supports")
    return {
        (item.path, item.line): _part(item, range(uncited))
        for item in found
        if item.id not in cited and (uncited := _lines_before(item, cited))
    }


def _items(memory: Memory, path: str, text: str) -> Iterator[Item]:
    """Without what only repeats something else: pointers, summaries and copies of entries."""
    is_topic = layout.kind_of(path) == "topic"
    if is_topic and not topic_names.is_topic(path):
        return
    lines = text.split("\n")
    for item in items.parse(path, text, memory.zone):
        if item.kind in ("pointer", "quiet") or "entry" in marker.split(lines[item.line - 1])[1]:
            continue
        if is_topic and (item.heading.lower() == "summary" or _TOPIC_FIELD.match(item.text)):
            continue
        yield item


def _allowed(memory: Memory, found: list[Item]) -> list[Item]:
    ignored = {name for name, choice in chosen(memory).items() if choice == "ignore"}
    closed = shared_channels(memory) | ignored
    withdrawn = memory.ledger.withdrawn(item.id for item in found if item.id)
    return [
        item
        for item in found
        if item.channel not in closed
        and item.id not in withdrawn
        and not (item.kind == "entry" and _UNMANNED.search(item.channel))
    ]


def _evidence(change: Change, found: list[Item]) -> Iterator[Evidence]:
    """The items of one file."""
    memory, path = change.memory, found[0].path
    text = _text(change, path)
    snapshot = _SESSION_KEY.match(text)
    if snapshot and not _is_private(memory, snapshot[1] or ""):
        return
    day = layout.day_of(path) if layout.kind_of(path) == "note" else None
    midnight = when.start_of(day, memory.zone) if day else None
    lacks_clock = any(item.time in (None, midnight) and not item.id for item in found)
    written, lines = origins(memory, path) if lacks_clock else {}, text.split("\n")
    for item in found:
        moment = item.time
        if moment is None or (moment == midnight and not item.id):
            origin = written.get(lines[item.end - 1].strip())
            moment = origin.time if origin else memory.now()
            if day:
                moment = min(moment, when.localise(datetime.combine(day, time.max), memory.zone))
        if content := _content(item):
            yield Evidence(replace(item, text=content), moment, bool(snapshot))


def _content(item: Item) -> str:
    stamp = _TOPIC_STAMP.match(item.text)
    return markdown.without_echoes(item.text[stamp.end() if stamp else 0 :])


def _is_private(memory: Memory, key: str) -> bool:
    is_known = key in memory.ledger.channels() or re.fullmatch(r"agent:[\w-]+:main", key)
    return bool(is_known) and key not in shared_channels(memory)
