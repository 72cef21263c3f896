"""Turn windows into commits: one for each, with its transcript, entries and upkeep."""

from contextlib import suppress
from itertools import chain

from gitmem.capture import builtin, logbook, upkeep
from gitmem.capture.report import Report
from gitmem.capture.summary import Background, Summary
from gitmem.capture.windows import Conversation, Window
from gitmem.errors import GitmemError
from gitmem.files import layout
from gitmem.files.daily import Entry
from gitmem.files.text import plural
from gitmem.memory.change import Change
from gitmem.memory.exclusions import Exclusions

Answers = dict[str, Summary | None]  # by entry id; None waits, and absent is built in


def commit_windows(change: Change, windows: list[Window], answers: Answers) -> Report:
    with suppress(GitmemError):  # the window that it concerns reports it
        change.load({path for each in chain.from_iterable(windows) for path in _paths(each)})
    report = Report()
    for window in windows:
        change.store_ahead()
        report.add(commit_window(change, window, answers))
    return report


def _paths(conversation: Conversation) -> list[str]:
    day = conversation.start.date()
    context = layout.channel_context(conversation.channel)
    return [layout.transcript(day), layout.daily_log(day), logbook.log_path(conversation), context]


def commit_redone(change: Change, conversation: Conversation, summary: Summary) -> Report:
    entry = logbook.rewrite(change, conversation, summary)
    entries = [entry] if entry else []
    return Report(entries=entries, commits=_commit(change, [conversation], entries, summary.by))


def worth_asking(change: Change, window: Window) -> list[Conversation]:
    """Those that need an entry and can be given one. What was left out since is never sent."""
    covered = logbook.summarised_by_captains_log(change, window)
    left_out = Exclusions.of(change.memory)
    return [
        each
        for each in window
        if each.messages
        and each.entry_id not in covered
        and not left_out.cover(each.channel, each.project, each.messages[0].time)
        and not _obstacle(change, each)
    ]


def _obstacle(change: Change, conversation: Conversation) -> str:
    try:
        change.check_editable(logbook.log_path(conversation))
        change.check_editable(layout.daily_log(conversation.start.date()))
    except GitmemError as error:
        return str(error)
    return ""


def commit_window(change: Change, window: Window, answers: Answers) -> Report:
    report = Report()
    if window[0].is_new:
        try:
            change.check_editable(layout.transcript(window[0].start.date()))
        except GitmemError as error:
            return Report(errors=[str(error)], is_complete=False)
        logbook.transcribe(change, window)
        report.messages += sum(len(conversation.ids) for conversation in window)
    covered = logbook.summarised_by_captains_log(change, window)
    entries, summarisers = [], set()
    for conversation in window:
        summary: Summary | None = Summary("", by="Captain's Logs")
        if conversation.entry_id not in covered:
            summary = _summary(change, conversation, answers, report)
        if summary is None:
            report.pending += 1
            continue
        summarisers.add(summary.by)
        if entry := logbook.enter(change, conversation, summary):
            entries.append(entry)
            report.warnings += upkeep.keep_up(change, conversation, summary)
    report.entries += entries
    report.commits += _commit(change, window, entries, ", ".join(sorted(summarisers)))
    return report


def _summary(
    change: Change, conversation: Conversation, answers: Answers, report: Report
) -> Summary | None:
    if obstacle := _obstacle(change, conversation):
        report.errors.append(f"{obstacle} Its entries wait.")
        return None
    if conversation.entry_id in answers:
        return answers[conversation.entry_id]
    background = Background(logbook.earlier_entries(change, conversation))
    return builtin.summarise(conversation.messages, background)


def _commit(change: Change, window: Window, entries: list[Entry], summariser: str) -> bool:
    verb = "Capture" if window[0].is_new else "Summarise"
    return change.commit(
        "capture",
        f"{verb} {max(each.end for each in window):%Y-%m-%d %H:%M}: {_gist(window, entries)}",
        "\n".join(f"{each.channel}: {plural(len(each.ids), 'message')}" for each in window),
        actor=change.memory.settings["actor"] or "gitmem",
        model=summariser,
        channels=[conversation.channel for conversation in window],
    )


def _gist(window: Window, entries: list[Entry]) -> str:
    """It quotes private channels only: a stranger's words stay in their own log."""
    private = {each.channel: each for each in window if not each.shared}
    for entry in entries:
        if entry.channel in private:
            line = entry.text.partition("\n")[0].removeprefix("- ")
            label, _, words = line.partition(": ")
            speakers = {message.who for message in private[entry.channel].messages}
            return words if label in speakers else line
    count = plural(sum(len(conversation.ids) for conversation in window), "message")
    return f"{count} in {window[0].channel if len(window) == 1 else plural(len(window), 'channel')}"
