"""Group messages into windows of the clock, and each window into channels."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from gitmem.capture.summary import BUILT_IN
from gitmem.files import layout, ledger, transcript
from gitmem.files.ledger import Record
from gitmem.files.message import Message
from gitmem.files.when import localise
from gitmem.memory.change import Change


@dataclass(frozen=True)
class Conversation:
    """What one channel said in one window. It never spans two days."""

    start: datetime
    channel: str
    project: str
    shared: bool
    ids: tuple[str, ...]
    messages: list[Message]  # fewer than `ids` if somebody cut the transcript
    is_new: bool = True  # not in a transcript yet
    has_tasks: bool = False  # made for an earlier entry, and kept when that was forgotten
    followed_for: timedelta = timedelta()  # how long its channel goes on after it, in this run

    @cached_property
    def entry_id(self) -> str:
        return ledger.entry_id(self.ids)

    @property
    def end(self) -> datetime:
        return self.messages[-1].time if self.messages else self.start

    def record(self, type_: ledger.RecordType, of: str = "", by: str = "") -> Record:
        start = self.start.isoformat(timespec="seconds")
        return Record(
            type_,
            start,
            self.ids,
            of,
            by,
            channel=self.channel,
            project=self.project,
            shared=self.shared,
        )


Window = list[Conversation]


def window_start(time: datetime, minutes: int) -> datetime:
    """Windows count from local midnight."""
    past = (time.hour * 60 + time.minute) % minutes
    return time.replace(second=0, microsecond=0) - timedelta(minutes=past)


def group(
    messages: Iterable[Message],
    start_of: Callable[[datetime], datetime],
    shared: set[str],
    now: datetime,
) -> list[Window]:
    """`messages` come in time order, and so do the windows."""
    said: dict[datetime, dict[str, list[Message]]] = defaultdict(lambda: defaultdict(list))
    last_said: dict[str, datetime] = {}
    for message in messages:
        said[start_of(message.time)][message.channel].append(message)
        if message.time <= now:  # a wrong date must not turn the rest into history
            last_said[message.channel] = message.time

    def conversation(start: datetime, own: list[Message]) -> Conversation:
        channel, ids = own[0].channel, tuple(message.id for message in own)
        end = own[-1].time
        rest = max(last_said.get(channel, end), end) - end
        return Conversation(
            start, channel, own[0].project, channel in shared, ids, own, followed_for=rest
        )

    return [[conversation(start, own) for own in said[start].values()] for start in said]


def from_transcripts(change: Change, records: list[Record], shared: set[str]) -> Iterator[Window]:
    """The conversations that ledger records list, as the transcripts have them."""
    day, found = None, {}
    zone = change.memory.zone
    for record in records:
        start = datetime.fromisoformat(record.time)
        if start.date() != day:
            day = start.date()
            text = change.text(layout.transcript(day)) or ""
            found = {placed.message.id: placed.message for placed in transcript.messages(text, day)}
        said = (found[id_] for id_ in record.ids if id_ in found)
        messages = [
            Message(
                m.id, localise(m.time, zone), m.role, m.text, m.channel, m.speaker, record.project
            )
            for m in said
        ]
        conversation = Conversation(
            start,
            record.channel,
            record.project,
            record.channel in shared,
            record.ids,
            messages,
            is_new=False,
            has_tasks=record.by == BUILT_IN,
        )
        yield [conversation]
