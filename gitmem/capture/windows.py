"""Group messages into windows of the clock, and each window into channels."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from functools import cached_property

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

    @cached_property
    def entry_id(self) -> str:
        return ledger.entry_id(self.ids)

    @property
    def end(self) -> datetime:
        return self.messages[-1].time if self.messages else self.start

    def record(self, type_: ledger.RecordType, of: str = "", by: str = "") -> Record:
        origin = {"channel": self.channel, "project": self.project}
        start = self.start.isoformat(timespec="seconds")
        return Record(type_, start, self.ids, of, by, shared=self.shared, **origin)


Window = list[Conversation]


def window_start(time: datetime, minutes: int) -> datetime:
    """Windows count from local midnight."""
    past = (time.hour * 60 + time.minute) % minutes
    return time.replace(second=0, microsecond=0) - timedelta(minutes=past)


def group(
    messages: Iterable[Message], start_of: Callable[[datetime], datetime], shared: set[str]
) -> list[Window]:
    """`messages` come in time order, and so do the windows."""
    said: dict[datetime, dict[str, list[Message]]] = defaultdict(lambda: defaultdict(list))
    for message in messages:
        said[start_of(message.time)][message.channel].append(message)
    return [
        [
            Conversation(start, name, own[0].project, name in shared, tuple(m.id for m in own), own)
            for name, own in channels.items()
        ]
        for start, channels in said.items()
    ]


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
        messages = [_in_zone(found[id_], zone) for id_ in record.ids if id_ in found]
        origin = (record.channel, record.project, record.channel in shared)
        yield [Conversation(start, *origin, record.ids, messages, is_new=False)]


def _in_zone(message: Message, zone: tzinfo | None) -> Message:
    time = localise(message.time, zone)
    return Message(message.id, time, message.role, message.text, message.channel, message.speaker)
