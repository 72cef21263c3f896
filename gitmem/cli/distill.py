"""distill."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from gitmem.capture import distill_due
from gitmem.capture.distill_due import Outcome
from gitmem.cli.common import Actor, Channel, Yes, confirm, group, open_memory, text_from, warn
from gitmem.errors import UsageError
from gitmem.files import when
from gitmem.files.text import decode, plural, printable

app = group()


@app.command(epilog="Example: gitmem distill --dry-run")
def distill(
    if_due: Annotated[
        bool, typer.Option("--if-due", help="Only after a week, or three finished daily notes.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the diff. A model is still asked.")
    ] = False,
    since: Annotated[
        str, typer.Option(metavar="DATE", help="Also take earlier notes, from this day on.")
    ] = "",
    prepare: Annotated[
        bool, typer.Option("--prepare", help="Print the material, for an agent to answer.")
    ] = False,
    apply: Annotated[
        str, typer.Option(metavar="FILE", help="Check and apply that answer; - is standard input.")
    ] = "",
    yes: Yes = False,
    channel: Channel = None,
    actor: Actor = "",
) -> None:
    """Move what will last from new notes into long-term memory."""
    if apply and (prepare or if_due):
        raise UsageError("--apply comes after --prepare, by itself.")
    memory = open_memory(actor)
    if channel is not None:
        from gitmem.sources.asker import audience_for

        audience_for(memory, channel).require_private("distil")
    first = when.parse(since, memory.zone).date() if since else None
    if if_due and not distill_due.is_due(memory):
        print("Not due." if memory.settings.is_on("distill") else "The setting distill is off.")
        return
    from gitmem.capture import distill as distillation

    if prepare:
        _hand_out(*distillation.prepare(memory, first))
    elif apply:
        reply = text_from("-" if apply == "-" else decode(Path(apply).read_bytes()))
        _show(distillation.apply(memory, reply, dry_run), dry_run)
    else:
        consent = partial(_consent, model=memory.settings.model_name, yes=yes or if_due)
        _show(
            distillation.distill(
                memory, first, unattended=if_due, dry_run=dry_run, consent=consent
            ),
            dry_run,
        )


def _consent(tokens: int, model: str, yes: bool) -> None:
    if not yes:
        print(f"This sends about {tokens:,} tokens to {model}.")
    confirm("Go ahead?", yes)


def _hand_out(prompt: str, more: int) -> None:
    if not prompt:
        print("Nothing new to distil.")
        return
    print(f"{printable(prompt)}\nPipe it into: gitmem distill --apply -")
    if more:
        print(f"After that, --prepare has {plural(more, 'more note')}.", file=sys.stderr)


def _show(outcome: Outcome, dry_run: bool) -> None:
    if outcome.summary:
        details = outcome.diff if dry_run else "\n".join(outcome.changes)
        verb = "Would distil" if dry_run else "Distilled"
        print(printable(f"{details}\n{verb} {outcome.summary}.").lstrip())
    elif not (outcome.errors or outcome.waiting):
        print("Nothing new to distil. For notes from before gitmem, add --since DATE.")
    if outcome.tokens:
        print(f"The model used {outcome.tokens:,} tokens.")
    if outcome.waiting:
        print(f"Still waiting: {plural(outcome.waiting, 'note')}.")
    for problem in outcome.warnings + outcome.errors:
        warn(problem)
    if outcome.errors:
        raise typer.Exit(1)
