"""log, blame, why, diff, show and undo."""

from typing import Annotated

import typer

from gitmem.cli.common import Json, group, open_memory, page, print_json
from gitmem.memory import past
from gitmem.recall import log as timeline
from gitmem.store.history import Filter

app = group()


@app.command(epilog="Example: gitmem log MEMORY.md")
def log(
    path: Annotated[str | None, typer.Argument()] = None,
    limit: Annotated[int, typer.Option("-n", min=0)] = 20,
    json: Json = False,
) -> None:
    """List the changes to memory, newest first."""
    memory = open_memory()
    wanted = Filter(past.memory_path(memory, path, folders=True) if path else "")
    commits = timeline.log(memory, wanted, limit)
    if json:
        print_json([commit._asdict() for commit in commits])
    else:
        page(
            "\n".join(
                f"{c.commit[:8]}  {c.time:%Y-%m-%d %H:%M}  {c.kind:8}  {c.by}  {c.summary}"
                for c in commits
            )
        )
