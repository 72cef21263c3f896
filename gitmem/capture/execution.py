"""Carry out a plan, or rehearse it."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from itertools import groupby, islice

from gitmem import tokens
from gitmem.capture import model_summary, recorder, upkeep
from gitmem.capture.chosen_model import chosen_model
from gitmem.capture.consult import Consultant
from gitmem.capture.plan import Plan
from gitmem.capture.report import Report
from gitmem.capture.windows import Window
from gitmem.memory.change import Change
from gitmem.memory.memory import Memory
from gitmem.memory.write import rehearse, write

_MODEL_REACH = timedelta(days=1)  # before `init`
_BATCH_WINDOWS = 384  # other writers wait for a whole batch


class Execution:
    """Adds what it does to `report`."""

    def __init__(self, memory: Memory, report: Report, backfill: bool) -> None:
        self._memory = memory
        self._report = report
        self._backfill = backfill
        model = chosen_model(memory, unattended=not backfill)
        self._consultant = Consultant(memory, model) if model else None

    def run(self, plan: Plan, advance: Callable[[int], None]) -> None:
        consultant = self._consultant
        try:
            self._record(plan.pending, advance)
            if consultant:
                consultant.try_again()
            self._record(plan.new, advance)
            for window in plan.redo:
                self._redo(window)
                advance(1)
        finally:
            if consultant:
                self._report.tokens = consultant.model.tokens_spent
                self._report.add(Report(errors=consultant.errors, warnings=consultant.warnings))
                consultant.finish()

    def preview(self, plan: Plan) -> None:
        """Built-in entries and token counts. Nothing is written or sent."""
        change = rehearse(self._memory)
        for window in plan.pending + plan.new:
            self._count_tokens(change, window)
            self._report.add(recorder.commit_window(change, window, {}))
            change.drafts.clear()
        for window in plan.redo:
            self._count_tokens(change, window)

    def _count_tokens(self, change: Change, window: Window) -> None:
        for conversation in window:
            said = "\n".join(message.text for message in conversation.messages)
            self._report.sizes[conversation.entry_id] = tokens.count(said)
        if self._is_for_model(window):
            for conversation in recorder.worth_asking(change, window):
                background = upkeep.background(change, conversation)
                self._report.tokens += model_summary.prompt_tokens(
                    conversation.messages, background, self._memory.prompts
                )

    def _is_for_model(self, window: Window) -> bool:
        if not self._consultant:
            return False
        initialised = self._memory.settings.local.get("initialised")
        start = datetime.fromisoformat(initialised) if initialised else self._memory.now()
        return self._backfill or not window[0].is_new or window[0].end >= start - _MODEL_REACH

    def _record(self, windows: list[Window], advance: Callable[[int], None]) -> None:
        """A window for the model goes alone, so that what was paid for is committed at once."""
        for is_for_model, group in groupby(windows, self._is_for_model):
            size = 1 if is_for_model else _BATCH_WINDOWS
            while batch := list(islice(group, size)):
                answers = self._ask(batch[0]) if is_for_model else {}
                edit = partial(recorder.commit_windows, windows=batch, answers=answers)
                self._report.add(write(self._memory, edit))
                advance(len(batch))

    def _redo(self, window: Window) -> None:
        [conversation] = window
        if summary := self._ask(window).get(conversation.entry_id):
            edit = partial(recorder.commit_redone, conversation=conversation, summary=summary)
            self._report.add(write(self._memory, edit))

    def _ask(self, window: Window) -> recorder.Answers:
        consultant, change = self._consultant, rehearse(self._memory)
        assert consultant
        answers: recorder.Answers = {}
        for conversation in filter(consultant.takes, recorder.worth_asking(change, window)):
            summary = consultant.summarise(conversation, upkeep.background(change, conversation))
            if summary or consultant.takes(conversation):  # or else that was its last strike
                answers[conversation.entry_id] = summary
        return answers
