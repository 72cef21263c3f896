"""Carry out a plan, or rehearse it."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from gitmem import tokens
from gitmem.capture import logbook, model_summary, recorder, upkeep
from gitmem.capture.chosen_model import chosen_model
from gitmem.capture.consult import Consultant
from gitmem.capture.plan import Plan
from gitmem.capture.recorder import Recorder
from gitmem.capture.report import Report
from gitmem.capture.summary import Summary
from gitmem.capture.windows import Conversation
from gitmem.memory.change import Change
from gitmem.memory.memory import Memory
from gitmem.memory.write import rehearse, write

_MODEL_REACH = timedelta(days=1)  # before `init`


def execute(
    memory: Memory, plan: Plan, report: Report, backfill: bool, advance: Callable[[int], None]
) -> None:
    writer = _recorder(memory, report, backfill)
    writer.advance = advance
    consultant = writer.consultant
    try:
        writer.record(plan.pending)
        if consultant:
            consultant.try_again()
        writer.record(plan.new)
        for (conversation,) in plan.redo:
            assert consultant
            background = upkeep.background(rehearse(memory), conversation)
            summary = consultant.takes(conversation) and consultant.summarise(
                conversation, background
            )
            if summary:
                report.add(
                    write(memory, partial(_redo, conversation=conversation, summary=summary))
                )
            advance(1)
    finally:
        if consultant:
            report.tokens = consultant.model.tokens_spent
            report.add(Report(errors=consultant.errors, warnings=consultant.warnings))
            consultant.finish()


def preview(memory: Memory, plan: Plan, report: Report, backfill: bool) -> None:
    """Fill `report` with built-in entries and token counts. Nothing is written or sent."""
    writer = _recorder(memory, report, backfill)
    change = rehearse(memory)
    work = [(window, True) for window in plan.pending + plan.new]
    for window, is_unwritten in work + [(window, False) for window in plan.redo]:
        for conversation in window:
            said = "\n".join(message.text for message in conversation.messages)
            report.sizes[conversation.entry_id] = tokens.count(said)
            if writer.is_for_model(conversation) and recorder.needs_summary(change, conversation):
                background = upkeep.background(change, conversation)
                report.tokens += model_summary.prompt_tokens(
                    conversation.messages, background, memory.prompts
                )
        if is_unwritten:
            report.add(recorder.commit_windows(change, [window], {}))
            change.drafts.clear()


def _recorder(memory: Memory, report: Report, backfill: bool) -> Recorder:
    model = chosen_model(memory, unattended=not backfill)
    initialised = memory.settings.local.get("initialised")
    since = (datetime.fromisoformat(initialised) if initialised else memory.now()) - _MODEL_REACH
    consultant = Consultant(memory, model) if model else None
    return Recorder(memory, report, consultant, None if backfill else since)


def _redo(change: Change, conversation: Conversation, summary: Summary) -> Report:
    entries = list(filter(None, [logbook.rewrite(change, conversation, summary)]))
    return Report(
        entries=entries, commits=recorder.commit(change, [conversation], entries, summary.by)
    )
