"""note, remember, context and task."""

from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from gitmem.cli.common import (
    Actor,
    Channel,
    Json,
    Project,
    group,
    open_memory,
    print_json,
    print_table,
    text_from,
    warn,
)
from gitmem.errors import UsageError
from gitmem.files import when
from gitmem.files.text import one_line
from gitmem.memory import notes
from gitmem.memory.audience import Audience
from gitmem.memory.memory import Memory
from gitmem.sources.asker import audience_for

app = group()
task = group("Keep track of promises and things to do.", 'gitmem task add "Order clay"')
app.add_typer(task, name="task", no_args_is_help=True)

Text = Annotated[str | None, typer.Argument(help="Missing, or -, reads standard input.")]
Global = Annotated[bool, typer.Option("--global", help="For every project, not only this one.")]


@app.command(epilog='Example: gitmem note "Kiln fired to cone 6"')
def note(
    text: Text = None,
    channel: Channel = None,
    project: Project = None,
    is_global: Global = False,
    actor: Actor = "",
) -> None:
    """Add to today's log."""
    memory = open_memory(actor)
    written = notes.note(memory, _writer(memory, channel, project, is_global), text_from(text))
    _report(f"Noted in {written.path}.", written.warning)


@app.command(epilog='Example: gitmem remember "Firing day is Thursday" --section Studio')
def remember(
    text: Text = None,
    section: Annotated[str, typer.Option(metavar="NAME", help="The heading it goes under.")] = "",
    pin: Annotated[bool, typer.Option("--pin", help="Never let distill replace it.")] = False,
    channel: Channel = None,
    project: Project = None,
    is_global: Global = False,
    actor: Actor = "",
) -> None:
    """Add a fact to long-term memory."""
    memory = open_memory(actor)
    writer = _writer(memory, channel, project, is_global)
    written = notes.remember(memory, writer, text_from(text), section, pin)
    scope = f", for {writer.project} only (--global is for all)" if writer.project else ""
    done = f"Remembered in {written.path}{scope}."
    _report(done if written.is_new else f"{written.path} says so already.", written.warning)


@app.command(epilog='Example: gitmem context blocked "Glaze order"')
def context(
    state: Annotated[
        str | None, typer.Argument(help="in-progress, blocked or completed. Missing shows all.")
    ] = None,
    text: Annotated[str | None, typer.Argument(help="A new item, or words of an old one.")] = None,
    channel: Channel = None,
    project: Project = None,
    is_global: Global = False,
    as_json: Json = False,
    actor: Actor = "",
) -> None:
    """Show the active context or a channel's, or move an item in it."""
    from gitmem.memory import contexts
    from gitmem.memory.read import View

    memory = open_memory(actor)
    if state not in (None, "show"):
        writer, state = _writer(memory, channel, project, is_global), contexts.state_named(state)
        written = contexts.move(memory, writer, state, text_from(text))
        print(f"{'Now' if written.is_new else 'Already'} {state}: {one_line(written.text)}")
        return
    view = View(memory, audience_for(memory, channel, project))
    items = contexts.shown(view)
    for problem in view.problems:
        warn(problem)
    if as_json:
        names = ("id", "heading", "text", "time", "channel", "project", "path", "line")
        print_json([{name: getattr(item, name) for name in names} for item in items])
        return
    sections = [
        "\n".join([f"## {heading}", *(f"- {item.text}" for item in section)])
        for heading, section in groupby(items, key=lambda item: item.heading)
    ]
    print("\n\n".join(sections) or "Nothing yet. To add an item: gitmem context in-progress TEXT")


@task.command("add", epilog='Example: gitmem task add "Order clay" --priority high --due tomorrow')
def task_add(
    title: Text = None,
    priority: Annotated[str, typer.Option(help="critical, high, normal or low.")] = "",
    status: Annotated[str, typer.Option(help="pending, in_progress, blocked or done.")] = "",
    due: Annotated[str, typer.Option(metavar="DATE", help="When it is due.")] = "",
    note: Annotated[str, typer.Option(help="Details.")] = "",
    channel: Channel = None,
    project: Project = None,
    is_global: Global = False,
    actor: Actor = "",
) -> None:
    """Add a task, or update the open one with this title."""
    from gitmem.memory import tasks

    memory = open_memory(actor)
    day = when.upcoming(due, memory.zone) if due else None
    writer = _writer(memory, channel, project, is_global)
    added = tasks.add(memory, writer, text_from(title), priority, status, day, note)
    print(f"{added.id}  {added.title}" + (f" (due {added.due})" if added.due else ""))


@task.command("list", epilog="Example: gitmem task list --status blocked")
def task_list(
    status: Annotated[str, typer.Option(help="open, all, or one status.")] = "open",
    due: Annotated[
        bool, typer.Option("--due", help="Only those due by today; with none, print nothing.")
    ] = False,
    everything: Annotated[bool, typer.Option("--all", help="Finished tasks too.")] = False,
    channel: Channel = None,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """List the open tasks, the most urgent first."""
    from gitmem.memory import tasks

    memory = open_memory()
    found = tasks.listed(
        memory, audience_for(memory, channel, project), "all" if everything else status
    )
    if due:
        found = [each for each in found if each.due and each.due <= memory.now().date()]
    if as_json:
        print_json(
            [
                {name: getattr(each, name) for name in ("id", "title", "status", "priority", "due")}
                | {name: each.get(name) for name in ("note", "channel", "project", "entry")}
                for each in found
            ]
        )
    elif found:
        print_table((t.id, t.status, t.priority, t.due or "", t.title) for t in found)
    elif not due:
        print("No tasks.")


@task.command("done", epilog="Example: gitmem task done 3fa91c07")
def task_done(
    name: Annotated[str, typer.Argument(metavar="ID", help="An id, its start, or a title.")],
    channel: Channel = None,
    project: Project = None,
    actor: Actor = "",
) -> None:
    """Mark a task as finished."""
    from gitmem.memory import tasks

    memory = open_memory(actor)
    print(f"Done: {tasks.finish(memory, audience_for(memory, channel, project), name).title}")


def _report(done: str, warning: str) -> None:
    print(done)
    if warning:
        warn(warning)


def _writer(memory: Memory, channel: str | None, project: str | None, is_global: bool) -> Audience:
    if is_global and project:
        raise UsageError("Give --project or --global, not both.")
    if is_global:
        return replace(audience_for(memory, channel, None), project="")
    writer = audience_for(memory, channel, project)
    if not (writer.project or writer.shared) and (folder := _repository_here(memory)):
        return audience_for(memory, channel, str(folder))
    return writer


def _repository_here(memory: Memory) -> Path | None:
    """A home folder that is kept in git is no project."""
    here = Path.cwd()
    root = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), None)
    return None if root in (memory.root, Path.home().resolve()) else root
