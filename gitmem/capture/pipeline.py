"""One run of capture or backfill. With nothing new, it loads no summariser."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime, timedelta
from functools import partial

from gitmem.capture import logbook, plan
from gitmem.capture.distill_due import distill_if_due
from gitmem.capture.plan import Plan, Span
from gitmem.capture.report import Report
from gitmem.errors import GitmemError
from gitmem.memory import backup, runs
from gitmem.memory.change import Change
from gitmem.memory.memory import Memory
from gitmem.memory.write import turn, write
from gitmem.sources import intake

# Given the number of windows, yields a function that is told how many more are done.
Progress = Callable[[int], AbstractContextManager[Callable[[int], None]]]
_LARGE = 200  # commits


def run(
    memory: Memory,
    span: Span,
    backfill: bool = False,
    progress: Progress = lambda _: nullcontext(lambda _: None),
) -> Report:
    """A backfill uses the model at any age and past the daily cap: the user has agreed to it."""
    report = Report()
    with turn(memory):
        try:
            write(memory, lambda _: None)
            todo = _make_plan(memory, span, backfill, report)
            if todo.size:
                from gitmem.capture.execution import Execution

                with progress(todo.size) as advance:
                    Execution(memory, report, backfill).run(todo, advance)
            if todo.quiet:
                report.add(write(memory, partial(_commit_quiet, starts=todo.quiet)))
            if report.is_complete:
                todo.intake.cursors.save()
        except (GitmemError, OSError) as error:
            report.errors.append(str(error))
            report.is_complete = False
        finally:
            runs.record(
                memory,
                "backfill" if backfill else "capture",
                report.errors,
                messages=report.messages,
                commits=report.commits,
                pending=report.pending,
                tokens=report.tokens,
                entries=len(report.entries),
                warnings=[memory.redact(warning) for warning in report.warnings],
            )
    if report.is_complete or report.commits:
        _afterwards(memory, report, is_live=span.first is None)
    return report


def _afterwards(memory: Memory, report: Report, is_live: bool) -> None:
    """Distil and back up, so that one cron line is enough. Each records its own run."""
    if is_live and (outcome := distill_if_due(memory)):
        report.add(Report(errors=outcome.errors, warnings=outcome.warnings))
        report.distilled = outcome.summary
    report.warnings += backup.after_capture(memory)
    if report.commits:
        memory.ledger.channels()
    # After a large capture somebody is waiting, so the indexes are left to their first use.
    if (report.commits or report.distilled) and report.commits < _LARGE:
        _warm_caches(memory)


def _warm_caches(memory: Memory) -> None:
    """Here nobody waits for them."""
    from gitmem.memory import vanished
    from gitmem.recall import blame, shelves

    shelves.refresh(memory)
    blame.warm(memory)
    vanished.recent(memory)


def preview(memory: Memory, span: Span, backfill: bool = False) -> Report:
    from gitmem.capture.execution import Execution

    report = Report()
    todo = _make_plan(memory, span, backfill, report)
    Execution(memory, report, backfill).preview(todo)
    return report


def _make_plan(memory: Memory, span: Span, backfill: bool, report: Report) -> Plan:
    todo = plan.make(memory, span, redo=backfill and bool(memory.settings.model_name))
    report.warnings += todo.intake.problems
    # Where machines share a folder, each reaches only its own sources.
    reached_none = len(todo.intake.unreachable) == len(intake.configured(memory))
    (report.errors if reached_none else report.warnings).extend(todo.intake.unreachable)
    return todo


def _commit_quiet(change: Change, starts: list[datetime]) -> Report:
    report = Report()
    for start in starts:
        report.entries.append(logbook.enter_quiet(change, start))
        report.commits += change.commit(
            "capture", f"Capture {start:%Y-%m-%d %H:%M}: quiet period", actor="gitmem"
        )
    return report


def window_ending(memory: Memory, end: datetime) -> Span:
    length = timedelta(minutes=memory.settings.number("window"))
    return Span(end - length, end - timedelta(microseconds=1), is_one_window=True)
