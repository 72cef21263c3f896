"""Write a conversation into the transcript and the logs."""

from dataclasses import replace
from datetime import datetime, timedelta

from gitmem.capture.summary import Summary
from gitmem.capture.windows import Conversation
from gitmem.files import daily, layout, markdown, marker, transcript
from gitmem.files.daily import Entry
from gitmem.files.ledger import Record
from gitmem.files.text import plural
from gitmem.memory.change import Change

_CAPTAINS_LOG_WINDOW = timedelta(minutes=30)
_EARLIER_CHARACTERS = 8_000


def log_path(conversation: Conversation) -> str:
    day = conversation.start.date()
    if conversation.shared:
        return layout.channel_log(conversation.channel, day)
    return layout.daily_log(day)


def check_editable(change: Change, conversation: Conversation) -> None:
    change.check_editable(log_path(conversation))
    change.check_editable(layout.daily_log(conversation.start.date()))


def transcribe(change: Change, conversations: list[Conversation]) -> None:
    """The conversations of one window go into the transcript interleaved, as they happened."""
    said = sorted((m for each in conversations for m in each.messages), key=lambda m: m.time)
    path = layout.transcript(conversations[0].start.date())
    change.append(path, "".join(map(transcript.render, said)), is_redacted=True)
    for conversation in conversations:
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
    placed = existing(change, conversation)
    if not (placed and summary.text):
        change.record(conversation.record("summarised", conversation.entry_id, summary.by))
        return None
    entry, path = _entry(conversation, summary), log_path(conversation)
    rendered = daily.render(entry, dated=conversation.shared).strip("\n")
    change.replace(path, markdown.splice(change.text(path) or "", [(*placed[1:], rendered)]))
    change.record(conversation.record("summarised", entry.id, summary.by))
    return entry


def existing(change: Change, conversation: Conversation) -> daily.Placed | None:
    for placed in daily.entries(change.text(log_path(conversation)) or ""):
        if placed.entry.id == conversation.entry_id and placed.entry.kind == "entry":
            return placed
    return None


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
    tail = (change.text(log_path(conversation)) or "")[-_EARLIER_CHARACTERS:]
    return [
        entry.text
        for entry, _, _ in daily.entries(tail)
        if (entry.kind, entry.channel) == ("entry", conversation.channel)
        and entry.time <= conversation.end
        and entry.id != conversation.entry_id
    ]


def summarised_by_captains_log(change: Change, conversation: Conversation) -> bool:
    """It read OpenClaw alone, and headed each entry with the end of its half hour."""
    if conversation.project or not conversation.messages:
        return False
    days = {conversation.start.date(), (conversation.end + _CAPTAINS_LOG_WINDOW).date()}
    ends = [
        datetime.combine(day, time)
        for day in days
        for time in daily.captains_log_times(change.text(layout.daily_log(day)) or "")
    ]
    times = (message.time.replace(tzinfo=None) for message in conversation.messages)
    return all(any(end - _CAPTAINS_LOG_WINDOW <= time < end for end in ends) for time in times)


def quiet_id(start: datetime) -> str:
    return marker.new_id("quiet", str(start.timestamp()))


def enter_quiet(change: Change, start: datetime) -> Entry:
    entry = Entry(quiet_id(start), start, "Quiet period.", kind="quiet")
    change.append(layout.daily_log(start.date()), daily.render(entry), daily.title(start.date()))
    change.record(Record("summarised", start.isoformat(timespec="seconds"), of=entry.id))
    return entry
