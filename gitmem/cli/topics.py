"""topic."""

import re
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from gitmem.cli.common import (
    Actor,
    At,
    Channel,
    Json,
    Project,
    group,
    open_memory,
    page,
    print_json,
    print_table,
    text_from,
    warn,
)
from gitmem.files.text import plural
from gitmem.memory import topic_display, topic_edits, topics
from gitmem.memory.read import View, commit_at
from gitmem.sources.asker import audience_for

app = group()
topic = group(
    "Timelines that you and your agents add to.", 'gitmem topic add garden "Sowed the beans"'
)
app.add_typer(topic, name="topic")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The topic.")]

_MENU = """\
gitmem topic add NAME TEXT [TYPE]    Add a log, dialogue or monologue entry
gitmem topic list                    List the topics
gitmem topic show NAME               Read one, or part of it with --type, --since, --until
gitmem topic summarize NAME          Refresh its summary
gitmem topic remind NAME FREQUENCY   Be reminded to add to it
gitmem topic due                     List the reminders that are due
gitmem topic rename NAME NEW         Give it another name
gitmem config                        Set entry_type, time_display or topics_folder"""


class TakesText(TyperCommand):
    """Text such as "- bought seeds" or "-5 overnight" is not an option."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        is_text = re.compile(r"(?!--\w[\w-]*=)-\S*\s").match
        return super().parse_args(ctx, [f" {arg}" if is_text(arg) else arg for arg in args])


@topic.callback(invoke_without_command=True)
def menu(context: typer.Context) -> None:
    if not context.invoked_subcommand:
        print(_MENU)


@topic.command(cls=TakesText, epilog='Example: gitmem topic add garden "Is it too dry?" monologue')
def add(
    name: Name,
    text: Annotated[
        str | None, typer.Argument(metavar="TEXT", help="The entry; - reads standard input.")
    ] = None,
    type: Annotated[
        str,
        typer.Argument(
            metavar="[TYPE]",
            show_default=False,
            help="log (an activity or decision), dialogue (a conversation worth keeping) or "
            "monologue (the person reflects; the agent only listens and records).",
        ),
    ] = "",
    channel: Channel = None,
    project: Project = None,
    actor: Actor = "",
) -> None:
    """Add an entry, and start the topic if it is new."""
    memory = open_memory(actor)
    audience = audience_for(memory, channel, project)
    added = topic_edits.add(memory, name, text_from(text), type, audience)
    print(f"{'Started' if added.is_new else 'Added to'} {added.path}.")
    if added.hint:
        warn(f"This topic is new.{added.hint} To take it back: gitmem undo")


@topic.command("list", epilog="Example: gitmem topic list --json")
def list_topics(channel: Channel = None, at: At = None, json: Json = False) -> None:
    """List the topics, the one updated last first."""
    view = _view(channel, at)
    found = topics.listing(view)
    if json:
        print_json([row._asdict() for row in found])
    elif not found:
        print('There are no topics. To start one: gitmem topic add NAME "text"')
    else:
        print_table(
            (
                row.name,
                plural(row.entries, "entry", "entries"),
                topic_display.time(view.memory, row.updated) if row.updated else "",
                f"reminder due {row.due}" if row.due else "",
            )
            for row in found
        )


@topic.command(epilog='Example: gitmem topic show garden --type log --since "2 weeks ago"')
def show(
    name: Name,
    type: Annotated[str, typer.Option("--type", metavar="TYPE", help="Only this type.")] = "",
    since: Annotated[str, typer.Option(metavar="WHEN", help="Nothing earlier.")] = "",
    until: Annotated[str, typer.Option(metavar="WHEN", help="Nothing later.")] = "",
    date: Annotated[str, typer.Option(metavar="DAY", help="Only this day.")] = "",
    channel: Channel = None,
    at: At = None,
    json: Json = False,
) -> None:
    """Show a topic's summary and entries, with who wrote them."""
    view = _view(channel, at)
    found = topics.read(view, name)
    entries = topic_display.filtered(view.memory, found.entries, type, since or date, until or date)
    is_filtered = any((type, since, until, date))
    if json:
        print_json([entry._asdict() for entry in entries])
    elif not is_filtered:
        page(topic_display.whole(view.memory, found))
    else:
        page("\n".join(topic_display.line(view.memory, e) for e in entries) or "No entry matches.")
    for problem in view.problems:
        warn(problem)


@topic.command(epilog="Example: gitmem topic summarize garden")
def summarize(
    name: Name,
    text: Annotated[
        str | None, typer.Option(help="Use this summary; - reads standard input.")
    ] = None,
    channel: Channel = None,
    actor: Actor = "",
) -> None:
    """Refresh the Summary and save a dated copy. What a person wrote there stays."""
    from gitmem.capture.topic_summary import summarise

    memory = open_memory(actor)
    given = "" if text is None else text_from(text)
    summary = summarise(memory, name, given, audience_for(memory, channel))
    print(f"{summary.text}\n\nSaved in the topic and in {summary.copy}.")


@topic.command(epilog="Example: gitmem topic remind garden every 3 days")
def remind(
    name: Name,
    frequency: Annotated[
        list[str],
        typer.Argument(
            metavar="FREQUENCY", help="daily, weekly, monthly, every N days, a date, or off."
        ),
    ],
    channel: Channel = None,
    actor: Actor = "",
) -> None:
    """Be reminded when a topic goes quiet. It shows in the briefing and in status."""
    memory = open_memory(actor)
    seen = topic_edits.remind(memory, name, " ".join(frequency), audience_for(memory, channel))
    print(
        f"{seen.name} is due on {seen.due}." if seen.due else f"No reminder waits for {seen.name}."
    )


@topic.command(epilog="Example: gitmem topic due")
def due(channel: Channel = None, json: Json = False) -> None:
    """List the reminders that are due. With none it prints nothing, which suits cron."""
    view = _view(channel, None)
    view.audience.require_private("use topics")
    found = topics.due(view)
    if json:
        print_json([{"name": s.name, "due": s.due, "reminder": s.reminder} for s in found])
    else:
        print_table((seen.name, f"due since {seen.due}", seen.reminder) for seen in found)


@topic.command(epilog='Example: gitmem topic rename garden "Kitchen garden"')
def rename(
    name: Name,
    new_name: Annotated[str, typer.Argument(metavar="NEW", help="Its new name.")],
    channel: Channel = None,
    actor: Actor = "",
) -> None:
    """Rename a topic. Its entries, summary and reminder go with it."""
    memory = open_memory(actor)
    print(f"It is now {topic_edits.rename(memory, name, new_name, audience_for(memory, channel))}.")


def _view(channel: str | None, at: str | None) -> View:
    memory = open_memory()
    return View(memory, audience_for(memory, channel), commit_at(memory, at) if at else None)
