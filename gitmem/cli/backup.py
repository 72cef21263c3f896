"""remote, push, sync, clone and forget."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gitmem.cli.common import Actor, DryRun, Yes, confirm, group, open_memory, text_from, warn
from gitmem.errors import GitmemError, UsageError
from gitmem.files.text import one_line, plural

if TYPE_CHECKING:
    from gitmem.files.criteria import Criteria
    from gitmem.memory.findings import Plan
    from gitmem.memory.memory import Memory

app = group()
remote = group(
    "Show or set the private git repository that this memory is backed up to.",
    "gitmem remote set git@github.com:me/memory.git",
)
app.add_typer(remote, name="remote")

Url = Annotated[str, typer.Argument(help="An ssh or https address, or a bare repository's folder.")]
_OUT_OF_REACH = """\
Out of reach: the agent's own store of conversations, files that git does not have, a forge's caches
and forks, other clones until they sync, and fresh mentions, including those not captured yet."""

_ALIASES = """\
What bears a renamed name is kept under an alias, and leaves that channel's or project's briefing.
With its next message such a channel counts as new: if it must be shared or private, set that again.
The memory then has format 2, so a machine with gitmem 0.1.0 cannot sync until you upgrade it."""


@remote.callback(invoke_without_command=True)
def show_remote(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        from gitmem.memory.remote import Remote

        found = Remote.of(open_memory())
        print(found.name if found else "There is no remote. Run: gitmem remote set URL")


@remote.command("set", epilog="Example: gitmem remote set git@github.com:me/memory.git")
def set_remote(url: Url) -> None:
    """Name the remote. From then on, every capture syncs with it."""
    from gitmem.memory.remote import set_url

    found, warnings = set_url(open_memory(), url)
    for warning in warnings:
        warn(warning)
    print(f"The remote is {found.name}. Every capture now syncs. To start: gitmem sync")


@remote.command("remove", epilog="Example: gitmem remote remove")
def remove_remote() -> None:
    """Stop backing up. The remote keeps what it has."""
    from gitmem.memory.remote import remove

    remove(open_memory())
    print("This memory has no remote now.")


@app.command(epilog="Example: gitmem push")
def push() -> None:
    """Send new commits to the remote, after scanning them for credentials."""
    _exchange(merge=False)


@app.command(epilog="Example: gitmem sync")
def sync() -> None:
    """Fetch, merge by meaning, and push."""
    _exchange(merge=True)


def _exchange(merge: bool) -> None:
    from gitmem.memory.sync import sync
    from gitmem.store.packing import pack_if_due

    memory = open_memory()
    outcome = sync(memory, warn, merge)
    pack_if_due(memory.git)
    done = []
    if outcome.adopted:
        done.append("another machine forgot something, which is gone here too")
    if outcome.received:
        done.append(f"updated {plural(outcome.received, 'file')} here")
    if outcome.sent:
        done.append("pushed")
    print(f"In step with {outcome.remote.name}: {'; '.join(done) or 'nothing new'}.")


@app.command(epilog="Example: gitmem clone git@github.com:me/memory.git ~/gitmem")
def clone(
    url: Url,
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    source: Annotated[
        list[str] | None, typer.Option(metavar="KIND[:PATH]", help="As for init. May be repeated.")
    ] = None,
    agent: Annotated[str, typer.Option(metavar="ID", help="The OpenClaw agent to read.")] = "",
) -> None:
    """Restore a memory, or bring it to a second machine. Nothing is captured twice."""
    from gitmem.cli import first_steps
    from gitmem.memory.clone import clone
    from gitmem.sources import choose, intake

    folder = choose.for_new_memory(directory, source or [], agent, os.environ).folder
    memory, warnings = clone(url, folder)
    # Again, since the choice depends on what the folder holds.
    choice = choose.for_new_memory(folder, source or [], agent, os.environ)
    intake.configure(memory, choice.sources)
    for warning in warnings:
        warn(warning)
    print(f"Restored the memory in {memory.root}")
    first_steps.describe_sources(memory, choice.found)
    first_steps.describe_next(memory, choice.found)


@app.command(epilog='Example: gitmem forget "14 Alder Row" --yes')
def forget(
    text: Annotated[
        str | None, typer.Argument(help="The words to forget, or - to read them from stdin.")
    ] = None,
    channel: Annotated[str, typer.Option(metavar="NAME", help="What this channel said.")] = "",
    since: Annotated[str, typer.Option(metavar="WHEN", help="What was said from then on.")] = "",
    until: Annotated[str, typer.Option(metavar="WHEN", help="What was said up to then.")] = "",
    secrets: Annotated[
        bool, typer.Option("--secrets", help="Redact all that `scan --history` finds.")
    ] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    actor: Actor = "",
) -> None:
    """Remove something from the files, all history and the remote. It cannot be undone."""
    from gitmem.memory import findings
    from gitmem.memory import forget as forgetting
    from gitmem.memory.erasure import Erasure
    from gitmem.memory.remote import Remote

    if secrets == bool(text is not None or channel or since or until):
        raise UsageError("Give TEXT, --channel, --since or --until; or else --secrets alone.")
    memory = open_memory(actor)
    wanted = None if secrets else _criteria(memory, text, channel, since, until)
    forgetting.look_ahead(memory)
    plan = findings.plan(memory, wanted)
    _show(memory, plan)
    if dry_run:
        return
    there = ", here and on the remote" if Remote.of(memory) else ""
    if plan.hits:
        confirm(f"Forget all this for good, and rewrite the history{there}?", yes)
        forgetting.forget(memory, plan, warn)
    elif Erasure.pending(memory):
        forgetting.finish(memory, warn)
    else:
        forgetting.require_gone(memory, plan)
        fault = "is a credential" if secrets else "matches"
        raise GitmemError(f"Nothing in this memory or its history {fault}, so nothing was changed.")
    forgetting.require_gone(memory, findings.plan(memory, wanted))
    print(f"Forgotten, in the files and all history{there}.\n{_OUT_OF_REACH}")
    if memory.ledger.pending():
        print("Messages that are left without an entry get one at the next capture.")
    if secrets:
        print("Replace these credentials all the same: somebody may have read them.")
    if channel:
        print("To capture no more from the channel: gitmem channel set NAME ignore")


def _criteria(memory: Memory, text: str | None, channel: str, since: str, until: str) -> Criteria:
    from gitmem.files import when
    from gitmem.files.criteria import Criteria
    from gitmem.memory.audience import stored_name

    words = "" if text is None else text_from(text)
    if words and not 2 <= len(words) <= 2000:
        raise UsageError("The text must have from 2 to 2,000 characters. A telling part is enough.")
    first = when.parse(since, memory.zone) if since else None
    last = when.parse(until, memory.zone, end_of_day=True) if until else None
    if first and last and first > last:
        raise UsageError("--since is later than --until.")
    return Criteria(words, channel and stored_name(memory, channel), first, last, memory.zone)


def _show(memory: Memory, plan: Plan) -> None:
    from gitmem.memory.checkout import openclaw_warning

    for path, line, text, why in dict.fromkeys(plan.hits):
        place = one_line(memory.redact(f"{path}:{line}" if line else path))
        print(f"{why:10}  {place}  {one_line(memory.redact(text), 120)}")
    if any(hit.why == "renamed" for hit in plan.hits):
        print(_ALIASES)
    for warning in openclaw_warning(memory, {hit.path for hit in plan.hits}):
        warn(warning)
    for place in dict.fromkeys(plan.out_of_reach):
        warn(f"Out of reach: {one_line(memory.redact(place))}.")
