"""Which windows a run is to write."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache, partial

from gitmem.capture import logbook, windows
from gitmem.capture.summary import BUILT_IN
from gitmem.capture.windows import Conversation, Window
from gitmem.files import when
from gitmem.files.daily import Entry
from gitmem.files.text import words
from gitmem.memory import audience
from gitmem.memory.memory import Memory
from gitmem.memory.write import rehearse
from gitmem.sources import intake


@dataclass(frozen=True)
class Span:
    """The times to capture, both ends included."""

    first: datetime | None = None
    last: datetime | None = None
    is_one_window: bool = False

    def __contains__(self, time: datetime) -> bool:
        return (not self.first or self.first <= time) and (not self.last or time <= self.last)


@dataclass
class Plan:
    intake: intake.Intake
    pending: list[Window] = field(default_factory=list)
    new: list[Window] = field(default_factory=list)
    redo: list[Window] = field(default_factory=list)  # built-in entries, for the model
    quiet: list[datetime] = field(default_factory=list)

    @property
    def size(self) -> int:
        return len(self.pending) + len(self.new) + len(self.redo)


def make(memory: Memory, span: Span, redo: bool = False) -> Plan:
    plan = Plan(intake.gather(memory, intake.configured(memory), span.__contains__))
    messages = plan.intake.messages
    waiting = memory.ledger.pending()
    minutes = memory.settings.number("window")

    def start_of(time: datetime) -> datetime:
        if span.is_one_window and span.first:
            return max(span.first, when.start_of(time.date(), memory.zone))
        return windows.window_start(time, minutes)

    if messages or waiting or redo:
        shared = audience.shared_channels(memory, messages)
        plan.new = windows.group(messages, start_of, shared, memory.now())
        if waiting:
            found = windows.from_transcripts(rehearse(memory), waiting, shared)
            plan.pending = [window for window in found if window[0].end in span]
        if redo:
            plan.redo = list(_built_in(memory, span, shared))
    if memory.settings.is_on("quiet_entries") and not plan.intake.unreachable:
        plan.quiet = _quiet(memory, span, plan.new, minutes)
    return plan


def _built_in(memory: Memory, span: Span, shared: set[str]) -> Iterator[Window]:
    assert span.first and span.last
    records = memory.ledger.of_type("summarised", span.first.date(), span.last.date())
    improved = {record.of for record in records if record.by != BUILT_IN}
    change = rehearse(memory)
    plain = [record for record in records if record.of and record.of not in improved]
    entries = cache(partial(logbook.entries_by_id, change))
    for [conversation] in windows.from_transcripts(change, plain, shared):
        placed = entries(logbook.log_path(conversation)).get(conversation.entry_id)
        if placed and conversation.messages and _is_untouched(placed.entry, conversation):
            yield [conversation]


def _is_untouched(entry: Entry, conversation: Conversation) -> bool:
    """A built-in entry only quotes, so any other word in it is somebody's edit."""
    said = " ".join(f"{message.who} {message.text}" for message in conversation.messages)
    spelling = "".join(words(said))
    return all(word in spelling for word in words(entry.text + entry.remarks))


def _quiet(memory: Memory, span: Span, new: list[Window], minutes: int) -> list[datetime]:
    """Finished windows of the span in which nothing was said; without a start, just the last."""
    length, now = timedelta(minutes=minutes), memory.now()
    end = min(span.last + timedelta(seconds=1), now) if span.last else now
    first = span.first or windows.window_start(end - length, minutes)
    count = int((end.timestamp() - first.timestamp()) // length.total_seconds())
    stamps = (first.timestamp() + n * length.total_seconds() for n in range(count))
    starts = [datetime.fromtimestamp(stamp).astimezone(memory.zone) for stamp in stamps]
    captured = memory.ledger.of_type("captured", first.date(), end.date())
    busy = [datetime.fromisoformat(record.time) for record in captured]
    busy_slots = {(time - first) // length for time in busy + [window[0].start for window in new]}
    written = {record.of for record in memory.ledger.about(map(logbook.quiet_id, starts))}
    return [
        start
        for slot, start in enumerate(starts)
        if slot not in busy_slots and logbook.quiet_id(start) not in written
    ]
