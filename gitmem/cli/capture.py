"""capture, backfill and commit."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import Annotated

import typer

from gitmem.capture import pipeline
from gitmem.capture.plan import Span
from gitmem.capture.report import Report
from gitmem.cli.common import DryRun, Yes, confirm, group, open_memory, warn
from gitmem.errors import UsageError
from gitmem.files import when
from gitmem.files.text import plural
from gitmem.memory import outside
from gitmem.memory.memory import Memory
from gitmem.memory.write import write
from gitmem.sources import intake

app = group()

Window = Annotated[
    int | None, typer.Option(min=1, max=1440, metavar="MIN", help="Minutes in a window (30).")
]


class Mode(StrEnum):
    live = "live"
    historical = "historical"


@app.command(epilog='Example: gitmem capture --mode historical --end "2027-01-02 14:30"')
def capture(
    window: Window = None,
    end: Annotated[str | None, typer.Option(metavar="TIME", help="Take nothing later.")] = None,
    mode: Annotated[
        Mode,
        typer.Option(case_sensitive=False, help="historical takes only the window before --end."),
    ] = Mode.live,
    dry_run: DryRun = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print only errors.")] = False,
) -> None:
    """Commit what was said since the last capture."""
    memory = open_memory(window=str(window or ""))
    last = when.parse(end, memory.zone, end_of_day=True) if end else None
    span = Span(last=last)
    if mode is Mode.historical:
        if last is None:
            raise UsageError("--mode historical needs --end TIME.")
        span = pipeline.window_ending(memory, last)
    if not quiet and not intake.configured(memory):
        warn("This memory reads no source here. To add one: gitmem source add KIND")
    if dry_run:
        _show_preview(memory, pipeline.preview(memory, span))
    else:
        _finish(pipeline.run(memory, span, progress=_progress_bar), quiet)


@app.command(epilog="Example: gitmem backfill 2026-12-01 2026-12-31 --dry-run")
def backfill(
    first: Annotated[str, typer.Argument(metavar="FROM", help="The first day.")],
    last: Annotated[str, typer.Argument(metavar="TO", help="The last day.")],
    window: Window = None,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Capture a range of days. With a model, redo their built-in summaries."""
    memory = open_memory(window=str(window or ""))
    span = Span(when.parse(first, memory.zone), when.parse(last, memory.zone, end_of_day=True))
    if span.first and span.last and span.first > span.last:
        raise UsageError(f"{first} is after {last}. Give the earlier day first.")
    if dry_run:
        _show_preview(memory, pipeline.preview(memory, span, backfill=True))
        return
    model = memory.settings.model_name
    if model and (tokens := pipeline.preview(memory, span, backfill=True).tokens):
        print(f"This sends about {tokens:,} tokens to {model}.")
        confirm("Go ahead?", yes)
    _finish(pipeline.run(memory, span, backfill=True, progress=_progress_bar))


@app.command(epilog="Example: gitmem commit")
def commit() -> None:
    """Commit what people and agents changed in the memory files."""
    memory = open_memory()
    paths = write(memory, lambda change: sorted(change.written))
    print(f"Committed {', '.join(paths)}." if paths else "Nothing to commit.")
    for check in outside.health(memory, outside.survey(memory)):
        warn(check.text)


def _show_preview(memory: Memory, report: Report) -> None:
    for entry in report.entries:
        size = plural(report.sizes[entry.id], "token")
        print(f"## {entry.time:%Y-%m-%d %H:%M %Z} in {entry.channel}, from {size}\n{entry.text}\n")
    total = plural(sum(report.sizes.values()), "token")
    print(f"Would capture {_counts(report)}, from {total}. Nothing was written.")
    if report.tokens:
        model = memory.settings.model_name
        print(f"{model} would be sent about {report.tokens:,} tokens, and write these entries.")
    _complain(report)


def _counts(report: Report) -> str:
    entries = plural(len(report.entries), "entry", "entries")
    return (
        f"{plural(report.messages, 'message')} and {entries} in {plural(report.commits, 'commit')}"
    )


def _finish(report: Report, quiet: bool = False) -> None:
    if quiet:
        report.warnings.clear()
    elif report.commits or report.messages:
        spent = f" The model used {report.tokens:,} tokens." if report.tokens else ""
        print(f"Captured {_counts(report)}.{spent}")
    elif not report.errors:
        print("Nothing new.")
    if report.distilled and not quiet:
        print(f"Distilled {report.distilled}.")
    if report.pending and not quiet:
        report.warnings.append(f"{plural(report.pending, 'window')} pending, for the next capture.")
    _complain(report)


def _complain(report: Report) -> None:
    for problem in report.warnings + report.errors:
        warn(problem)
    if report.errors:
        raise typer.Exit(1)


@contextmanager
def _progress_bar(windows: int) -> Iterator[Callable[[int], None]]:
    hidden = windows < 2 or not sys.stderr.isatty()
    with typer.progressbar(
        length=windows, label="Windows", file=sys.stderr, hidden=hidden, show_pos=True
    ) as bar:
        yield bar.update
