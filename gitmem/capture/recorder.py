"""Turn windows into commits: one for each, with its transcript, entries and upkeep."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

from gitmem.capture import builtin, logbook, upkeep
from gitmem.capture.consult import Consultant
from gitmem.capture.report import Report
from gitmem.capture.summary import BUILT_IN, Summary
from gitmem.capture.windows import Conversation, Window
from gitmem.errors import GitmemError
from gitmem.files import layout
from gitmem.files.daily import Entry
from gitmem.files.text import one_line, plural
from gitmem.memory.change import Change
from gitmem.memory.memory import Memory
from gitmem.memory.write import rehearse, write

# Each commit holds whole files until its batch lands, so a batch is bounded in both ways.
_BATCH_WINDOWS = 96
_BATCH_BYTES = 24 * 2**20

Answers = dict[str, Summary | None]  # by entry id; None waits, and absent is built in


@dataclass
class Recorder:
    memory: Memory
    report: Report
    consultant: Consultant | None = None
    model_since: datetime | None = None  # older windows get the built-in summary
    advance: Callable[[int], None] = field(default=lambda _: None)

    def record(self, windows: list[Window]) -> None:
        for batch in self._batches(windows):
            answers = self._ask(batch[0]) if self.is_for_model(batch[0][0]) else {}
            edit = partial(commit_windows, windows=batch, answers=answers)
            self.report.add(write(self.memory, edit))
            self.advance(len(batch))

    def is_for_model(self, conversation: Conversation) -> bool:
        if self.consultant is None:
            return False
        is_recent = self.model_since is None or conversation.end >= self.model_since
        return is_recent or not conversation.is_new

    def _batches(self, windows: list[Window]) -> Iterator[list[Window]]:
        """A window for the model goes alone, so that what was paid for is committed at once."""
        batch: list[Window] = []
        size = day_size = 0
        for before, window in zip([None, *windows], windows, strict=False):
            if before and before[0].start.date() != window[0].start.date():
                day_size = 0
            day_size += sum(len(message.text) for each in window for message in each.messages)
            is_full = len(batch) >= _BATCH_WINDOWS or size + day_size > _BATCH_BYTES
            if batch and (is_full or any(self.is_for_model(w[0]) for w in (window, batch[0]))):
                yield batch
                batch, size = [], 0
            batch.append(window)
            size += day_size
        if batch:
            yield batch

    def _ask(self, window: Window) -> Answers:
        assert self.consultant
        change = rehearse(self.memory)
        answers: Answers = {}
        for conversation in window:
            if self.consultant.takes(conversation) and needs_summary(change, conversation):
                background = upkeep.background(change, conversation)
                summary = self.consultant.summarise(conversation, background)
                if summary or self.consultant.takes(conversation):
                    answers[conversation.entry_id] = summary
        return answers


def needs_summary(change: Change, conversation: Conversation) -> bool:
    try:
        logbook.check_editable(change, conversation)
    except GitmemError:
        return False
    covered = logbook.summarised_by_captains_log(change, conversation)
    return bool(conversation.messages) and not covered


def commit_windows(change: Change, windows: list[Window], answers: Answers) -> Report:
    report = Report()
    for window in windows:
        try:
            if window[0].is_new:
                change.check_editable(layout.transcript(window[0].start.date()))
        except GitmemError as error:
            report.errors.append(str(error))
            report.is_complete = False
        else:
            _commit_window(change, window, answers, report)
    return report


def _commit_window(change: Change, window: Window, answers: Answers, report: Report) -> None:
    if window[0].is_new:
        logbook.transcribe(change, window)
        report.messages += sum(len(conversation.ids) for conversation in window)
    entries, summarisers = [], set()
    for conversation in window:
        summary = _summary(change, conversation, answers, report)
        if summary is None:
            report.pending += 1
            continue
        summarisers.add(summary.by)
        if entry := logbook.enter(change, conversation, summary):
            entries.append(entry)
            report.warnings += upkeep.keep_up(change, conversation, summary)
    report.entries += entries
    report.commits += commit(change, window, entries, ", ".join(sorted(summarisers)))


def _summary(
    change: Change, conversation: Conversation, answers: Answers, report: Report
) -> Summary | None:
    if logbook.summarised_by_captains_log(change, conversation):
        return Summary("", by="Captain's Logs")
    try:
        logbook.check_editable(change, conversation)
    except GitmemError as error:
        report.errors.append(f"{error} Its entries wait.")
        return None
    if conversation.entry_id in answers:
        return answers[conversation.entry_id]
    if not conversation.messages:
        return Summary("", by=BUILT_IN)
    return builtin.summarise(conversation.messages, upkeep.background(change, conversation))


def commit(change: Change, window: Window, entries: list[Entry], summariser: str) -> bool:
    """The subject quotes private channels only: a stranger's words stay in their own log."""
    shared = {conversation.channel for conversation in window if conversation.shared}
    own = [entry.text.removeprefix("- ") for entry in entries if entry.channel not in shared]
    count = plural(sum(len(conversation.ids) for conversation in window), "message")
    gist = own[0].partition("\n")[0] if own else f"{count} in {window[0].channel}"
    verb = "Capture" if window[0].is_new else "Summarise"
    return change.commit(
        "capture",
        one_line(f"{verb} {max(each.end for each in window):%Y-%m-%d %H:%M}: {gist}", 100),
        "\n".join(f"{each.channel}: {plural(len(each.ids), 'message')}" for each in window),
        actor=change.memory.settings["actor"] or "gitmem",
        model=summariser,
        channels=[conversation.channel for conversation in window],
    )
