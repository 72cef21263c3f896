"""bootstrap."""

from typing import Annotated

import typer

from gitmem.cli.common import At, Channel, Project, group, open_memory
from gitmem.memory.read import View, commit_at
from gitmem.recall import briefing
from gitmem.sources.asker import audience_for

app = group()


@app.command(epilog='Example: gitmem bootstrap --budget 2000 --project . --about "the migration"')
def bootstrap(
    budget: Annotated[
        int | None, typer.Option(min=100, max=10**6, metavar="TOKENS", help="Its size (4000).")
    ] = None,
    days: Annotated[int, typer.Option(min=1, metavar="N", help="Days with activity to cover.")] = 3,
    transcripts: Annotated[
        bool, typer.Option("--transcripts", help="Add those days word for word.")
    ] = False,
    about: Annotated[
        str, typer.Option(metavar="TEXT", help="Spend part of the budget on a search.")
    ] = "",
    channel: Channel = None,
    project: Project = None,
    at: At = None,
    max_bytes: Annotated[
        int | None, typer.Option(min=400, metavar="N", help="A limit in UTF-8 bytes too.")
    ] = None,
    omit: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="A file that the agent already has.")
    ] = None,
) -> None:
    """Print the briefing that lets a reset agent carry on."""
    memory = open_memory()
    audience = audience_for(memory, channel, project)
    view = View(memory, audience, commit_at(memory, at) if at else None)
    size = budget or memory.settings.number("budget")
    wishes = briefing.Wishes(size, days, transcripts, about, max_bytes, tuple(omit or ()))
    print(briefing.build(view, wishes), end="")
