"""search."""

import sys
from functools import partial
from typing import Annotated

import typer

from gitmem.cli.common import At, Channel, Json, Project, group, open_memory, warn
from gitmem.errors import GitmemError, UsageError

app = group()

_DEFAULT_LIMIT = 10
_KINDS = "long-term, note, transcript, topic, task, context, summary or page"


@app.command(epilog='Example: gitmem search "which database did we pick in March" --budget 500')
def search(
    query: Annotated[
        list[str], typer.Argument(metavar="QUERY", help='Words, a question or a "quoted phrase".')
    ],
    limit: Annotated[
        int | None,
        typer.Option("--limit", "-n", metavar="N", help="At most this many hits (default 10)."),
    ] = None,
    budget: Annotated[
        int | None, typer.Option(metavar="TOKENS", help="Fill this much with the best hits.")
    ] = None,
    since: Annotated[str, typer.Option(metavar="WHEN", help="Only from this time on.")] = "",
    until: Annotated[str, typer.Option(metavar="WHEN", help="Only up to this time.")] = "",
    kind: Annotated[
        list[str] | None, typer.Option("--kind", metavar="KIND", help=f"Only {_KINDS}. Repeatable.")
    ] = None,
    topic: Annotated[str, typer.Option(metavar="NAME", help="Only this topic.")] = "",
    speaker: Annotated[
        str, typer.Option(metavar="NAME", help="Only what this person, user or assistant said.")
    ] = "",
    history: Annotated[
        bool, typer.Option("--history", help="Also what was removed or undone.")
    ] = False,
    at: At = None,
    channel: Channel = None,
    project: Project = None,
    json: Json = False,
) -> None:
    """Find what was said, noted or decided."""
    from gitmem.files import when
    from gitmem.memory.audience import OWNER
    from gitmem.memory.read import View, commit_at
    from gitmem.recall import passages
    from gitmem.recall.search import Filters, search

    if budget is not None and budget < 1:
        raise UsageError("The budget must be at least 1 token. Try: --budget 1000")
    memory, audience = open_memory(), OWNER
    if channel is not None or project:
        from gitmem.sources.asker import audience_for

        audience = audience_for(memory, channel, project)
    view = View(memory, audience, commit_at(memory, at) if at is not None else None)
    filters = Filters(
        when.parse(since, memory.zone) if since else None,
        when.parse(until, memory.zone, end_of_day=True) if until else None,
        tuple(name.strip().lower() for names in kind or () for name in names.split(",")),
        topic,
        speaker,
        history,
    )
    if filters.since and filters.until and filters.since > filters.until:
        raise UsageError("--since is later than --until. Swap them.")
    if limit is None:
        limit = passages.enough_for(budget) if budget else _DEFAULT_LIMIT
    found = hits = search(view, " ".join(query), limit, filters)
    render = passages.as_json if json else passages.as_text
    if budget:
        hits = passages.fit(found, budget, render)
    elif not json:
        hits = [passages.excerpt(hit) for hit in found]
    if sys.stdout.isatty() and not json:
        render = partial(passages.as_text, highlight=partial(typer.style, bold=True, fg="red"))
    print(render(hits), end="")
    for problem in view.problems:
        warn(problem)
    if not hits:
        raise GitmemError(
            f"No hit fits in {budget} tokens. Raise --budget." if found else "No match."
        )
