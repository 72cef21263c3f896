"""Write a conversation into the transcript and the logs."""

from dataclasses import replace
from datetime import datetime, timedelta

from gitmem.capture.summary import Summary
from gitmem.capture.windows import Conversation, Window
from gitmem.files import daily, layout, markdown, marker, transcript
from gitmem.files.daily import Entry
from gitmem.files.ledger import Record
from gitmem.files.message import Message
from gitmem.files.text import decode, plural
from gitmem.memory.change import Change

_CAPTAINS_LOG_WINDOW = timedelta(minutes=30)
_EARLIER_BYTES = 8_000


def log_path(conversation: Conversation) -> str:
    day = conversation.start.date()
    if conversation.shared:
        return layout.channel_log(conversation.channel, day)
    return layout.daily_log(day)


def transcribe(change: Change, window: Window) -> None:
    """Its conversations go into the transcript interleaved, as they happened."""
    said = sorted((m for each in window for m in each.messages), key=lambda m: m.time)
    path = layout.transcript(window[0].start.date())
    change.append(path, "".join(map(transcript.render, said)), is_redacted=True)
    for conversation in window:
        change.record(conversation.record("captured"))


def enter(change: Change, conversation: Conversation, summary: Summary) -> Entry | None:
    """None if there was nothing new to say."""
    if not summary.text:
        change.record(conversation.record("summarised", by=summary.by))
        return None
    entry = _entry(conversation, summary)
    day = conversation.start.date()
    in_daily_log = entry
    if conversation.shared:
        path = log_path(conversation)
        title = f"# {marker.escape(conversation.channel)} — {day:%Y-%m}\n"
        change.append(path, daily.render(entry, dated=True), title)
        in_daily_log = replace(
            entry,
            kind="pointer",
            text=f"{plural(len(conversation.ids), 'message')} in a shared channel.",
            remarks="",
            link=f"[channel log]({path.removeprefix('memory/')})",
        )
    change.append(layout.daily_log(day), daily.render(in_daily_log), daily.title(day))
    change.record(conversation.record("summarised", entry.id, summary.by))
    return entry


def rewrite(change: Change, conversation: Conversation, summary: Summary) -> Entry | None:
    """Put a better summary in the place of the conversation's entry."""
    path = log_path(conversation)
    old = entries_by_id(change, path).get(conversation.entry_id)
    change.record(conversation.record("summarised", conversation.entry_id, summary.by))
    if not (old and summary.text):
        return None
    entry = _entry(conversation, summary)
    rendered = daily.render(entry, dated=conversation.shared).strip("\n")
    change.replace(path, markdown.splice(change.text(path) or "", [(old.line, old.end, rendered)]))
    return entry


def entries_by_id(change: Change, path: str) -> dict[str, daily.Placed]:
    found = daily.entries(change.text(path) or "")
    return {placed.entry.id: placed for placed in found if placed.entry.kind == "entry"}


def _entry(conversation: Conversation, summary: Summary) -> Entry:
    up = "../../" if conversation.shared else ""
    return Entry(
        conversation.entry_id,
        conversation.end,
        summary.text,
        summary.remarks,
        channel=conversation.channel,
        project=conversation.project,
        link=f"[transcript]({up}transcripts/{conversation.start.date()}.txt)",
    )


def earlier_entries(change: Change, conversation: Conversation) -> list[str]:
    """The channel's latest entries before this conversation, oldest first."""
    tail = decode((change.data(log_path(conversation)) or b"")[-_EARLIER_BYTES:])
    return [
        entry.text
        for entry, _, _ in daily.entries(tail)
        if (entry.kind, entry.channel) == ("entry", conversation.channel)
        and entry.time <= conversation.end
        and entry.id != conversation.entry_id
    ]


def summarised_by_captains_log(change: Change, window: Window) -> set[str]:
    """Entry ids. It read OpenClaw alone, and headed each entry with the end of its half hour."""
    chats = [each for each in window if each.messages and not each.project]
    days = {each.start.date() for each in chats}
    days |= {(each.end + _CAPTAINS_LOG_WINDOW).date() for each in chats}
    ends = [
        datetime.combine(day, time)
        for day in days
        for time in daily.captains_log_times(change.text(layout.daily_log(day)) or "")
    ]

    def is_covered(message: Message) -> bool:
        time = message.time.replace(tzinfo=None)
        return any(end - _CAPTAINS_LOG_WINDOW <= time < end for end in ends)

    return {each.entry_id for each in chats if all(map(is_covered, each.messages))}


def quiet_id(start: datetime) -> str:
    return marker.new_id("quiet", str(start.timestamp()))


def enter_quiet(change: Change, start: datetime) -> Entry:
    entry = Entry(quiet_id(start), start, "Quiet period.", kind="quiet")
    change.append(layout.daily_log(start.date()), daily.render(entry), daily.title(start.date()))
    change.record(Record("summarised", start.isoformat(timespec="seconds"), of=entry.id))
    return entry
