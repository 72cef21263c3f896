"""init, status and demo."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from gitmem.cli import first_steps
from gitmem.cli.common import GLOBALS, Json, Yes, confirm, group, open_memory, print_json, warn
from gitmem.memory import configure, create, locate, outside
from gitmem.memory.memory import Memory
from gitmem.sources import choose, intake

app = group()

_SUGGESTED_MODEL = "gpt-5.2"
_COLOURS = {"ok": None, "warning": "yellow", "error": "red"}


@app.command(epilog="Example: gitmem init ~/gitmem --source claude-code --source jsonl:~/chats")
def init(
    directory: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A new folder, or one to adopt.")
    ] = None,
    source: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KIND[:PATH]",
            help="openclaw, claude-code, codex, gateway, jsonl or none. May be repeated.",
        ),
    ] = None,
    agent: Annotated[str, typer.Option(metavar="ID", help="The OpenClaw agent to read.")] = "",
    model: Annotated[str, typer.Option(metavar="NAME", help="Summarise with this model.")] = "",
    yes: Yes = False,
) -> None:
    """Create a memory, or adopt a folder without changing its files."""
    named = directory or GLOBALS.directory or os.environ.get("GITMEM_DIR")
    choice = choose.for_new_memory(Path(named) if named else None, source or [], agent, os.environ)
    folder = choice.folder
    is_known = (folder / ".git/gitmem/settings.json").exists()
    if not is_known and (risks := create.risks(folder)):
        for risk in risks:
            warn(risk)
        confirm("Keep a memory here all the same?", yes)
    verb = "Adopted" if create.has_memory_files(folder) else "Created"
    in_workspace = {"long_term_file": "memory/long_term.md"} if choice.is_workspace else {}
    memory = create.create(folder, in_workspace, GLOBALS.actor)
    locate.register(memory.root)
    if source or agent or not is_known:
        kept = [] if source == ["none"] else intake.configured(memory)
        intake.configure(memory, kept + choice.sources)
    if model:
        configure.set_value(memory, "model", model)
    print(f"{'Kept' if is_known else verb} the memory in {memory.root}")
    first_steps.describe_sources(memory, choice.found)
    _describe_summariser(memory, may_ask=not (yes or is_known) and sys.stdin.isatty())
    for check in outside.health(memory, outside.survey(memory)):
        warn(check.text)
    first_steps.describe_next(memory, choice.found)


def _describe_summariser(memory: Memory, may_ask: bool) -> None:
    settings = memory.settings
    has_key = not settings.model_name and "OPENAI_API_KEY" in settings.env
    question = f"Found OPENAI_API_KEY. Send conversations to {_SUGGESTED_MODEL} to summarise them?"
    if has_key and may_ask and typer.confirm(question, err=True):
        configure.set_value(memory, "model", _SUGGESTED_MODEL)
    if settings.model_name:
        print(f"Summarises with {settings.model_name}, which is sent redacted conversations.")
        return
    print("Summarises by itself: nothing leaves this machine.")
    if has_key:
        print(f"Found OPENAI_API_KEY. To use it: gitmem config set model {_SUGGESTED_MODEL}")


@app.command(epilog="Example: gitmem status --json")
def status(json: Json = False) -> None:
    """Show the last run, sources, costs and anything wrong. Exits 1 on an error."""
    from gitmem.status import checks

    found = checks(open_memory())
    if json:
        print_json([check._asdict() for check in found])
    else:
        width = max(len(check.name) for check in found)
        for name, text, level in found:
            line = text if level == "ok" else f"{level}: {text}"
            typer.secho(f"{name:{width}}  {line}", fg=_COLOURS[level])
    raise typer.Exit(any(check.level == "error" for check in found))


@app.command(epilog="Example: gitmem demo --keep /tmp/demo")
def demo(
    keep: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Build it here and keep it, to explore.")
    ] = None,
) -> None:
    """Run an invented week through the real pipeline, in a scratch folder."""
    from gitmem.cli.demo import run

    run(keep)
