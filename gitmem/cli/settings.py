"""source, channel and config."""

from datetime import datetime
from typing import Annotated

import typer

from gitmem.cli.common import Json, group, open_memory, print_json, print_table, warn
from gitmem.errors import GitmemError, UsageError
from gitmem.files import when
from gitmem.memory import audience, configure
from gitmem.memory.exclusions import Exclusions
from gitmem.memory.settings import SETTINGS
from gitmem.sources import choose, intake
from gitmem.sources.asker import project_for

app = group()
source = group("Choose what is read, and what is left out.", "gitmem source add codex")
channel = group("See and correct who is in each channel.", "gitmem channel list")
config = group("Show and change settings.", "gitmem config set timezone Europe/Lisbon")
app.add_typer(source, name="source", no_args_is_help=True)
app.add_typer(channel, name="channel", no_args_is_help=True)
app.add_typer(config, name="config")

Spec = Annotated[
    str,
    typer.Argument(metavar="KIND[:PATH]", help="openclaw, claude-code, codex, gateway or jsonl."),
]
Agent = Annotated[str, typer.Option(metavar="ID", help="Only this OpenClaw agent.")]


@source.command("add", epilog="Example: gitmem source add jsonl:~/chats")
def add_source(spec: Spec, agent: Agent = "") -> None:
    """Read another source on this machine."""
    memory = open_memory()
    added = choose.parse(spec, agent, memory.settings.env)
    intake.configure(memory, [*intake.configured(memory), added])
    print(f"Reading {intake.describe(added)}. Next: gitmem capture")
    if added.kind == "gateway":
        print("If only you reach its main chat, run: gitmem channel set agent:main:main private")


@source.command("remove", epilog="Example: gitmem source remove codex")
def remove_source(spec: Spec, agent: Agent = "") -> None:
    """Stop reading a source. What was captured stays."""
    memory = open_memory()
    sources = intake.configured(memory)
    removed = [each for each in sources if choose.matches(each, spec, agent)]
    if not removed:
        raise GitmemError(f"This memory does not read {spec}. See: gitmem source list")
    intake.configure(memory, [each for each in sources if each not in removed])
    for each in removed:
        print(f"No longer reading {intake.describe(each)}.")


@source.command("list", epilog="Example: gitmem source list --json")
def list_sources(json: Json = False) -> None:
    """List the sources, and what is left out."""
    memory = open_memory()
    sources = intake.configured(memory)
    if json:
        print_json([each._asdict() for each in sources])
        return
    print("\n".join(map(intake.describe, sources)) or "No sources. Add one: gitmem source add KIND")
    left_out = Exclusions.of(memory)
    for what in (
        *(f"project {name}" for name in left_out.projects),
        *(f"channel {name}" for name in left_out.channels),
        *([f"all before {left_out.before:%Y-%m-%d %H:%M}"] if left_out.before else []),
    ):
        print(f"Left out: {what}")


@source.command(epilog="Example: gitmem source exclude --project ~/work/client --before 2026-06-01")
def exclude(
    project: Annotated[str, typer.Option(metavar="DIR", help="A project.")] = "",
    channel: Annotated[str, typer.Option(metavar="NAME", help="A channel.")] = "",
    before: Annotated[str, typer.Option(metavar="DATE", help="Everything before this.")] = "",
    lift: Annotated[bool, typer.Option("--lift", help="Capture it again.")] = False,
) -> None:
    """Leave something out of future captures, on every machine."""
    if not (project or channel or before):
        raise UsageError("Say what to leave out: --project DIR, --channel NAME or --before DATE.")
    memory = open_memory()
    first = when.parse(before, memory.zone) if before else None
    if project:
        configure.exclude_project(memory, project_for(memory, project), excluded=not lift)
    if channel:
        name = audience.stored_name(memory, channel)
        configure.set_channel(memory, name, None if lift else "ignore")
    if first:
        configure.exclude_before(memory, None if lift else first)
    list_sources()


@channel.command("list", epilog="Example: gitmem channel list")
def list_channels(json: Json = False) -> None:
    """List the channels, latest first."""
    memory = open_memory()
    seen, chosen = memory.ledger.channels(), audience.chosen(memory)
    rows = [
        {
            "name": name,
            "audience": chosen.get(name) or ("shared" if seen[name].shared else "private"),
            "last_active": seen[name].last_active if name in seen else None,
        }
        for name in {**seen, **chosen}
    ]
    if json:
        print_json(rows)
    elif rows:
        print_table((row["name"], row["audience"], _since(row["last_active"])) for row in rows)
    else:
        print("No channels yet. Run: gitmem capture")


def _since(stamp: str | None) -> str:
    return when.ago(datetime.fromisoformat(stamp)) if stamp else "never"


@channel.command("set", epilog="Example: gitmem channel set agent:main:main private")
def set_channel(
    name: Annotated[str, typer.Argument(help="As `channel list` shows it.")],
    choice: Annotated[str, typer.Argument(metavar="private|shared|ignore")],
) -> None:
    """Say who is in a channel, or stop capturing it."""
    if choice.lower() not in audience.CHANNEL_CHOICES:
        raise UsageError(f"A channel is private, shared or ignore, not {choice}.")
    memory = open_memory()
    name = audience.stored_name(memory, name)
    configure.set_channel(memory, name, choice.lower())
    print(f"{name}: {choice.lower()}")
    if name not in memory.ledger.channels():
        warn("Nothing has been captured from a channel of that name yet.")


@config.callback(invoke_without_command=True)
def show_config(context: typer.Context, json: Json = False) -> None:
    if context.invoked_subcommand:
        return
    memory = open_memory()
    found = {name: memory.settings.lookup(name) for name in SETTINGS}
    rows = [(name, memory.redact(value), origin) for name, (value, origin) in found.items()]
    if json:
        print_json([dict(zip(("name", "value", "origin"), row, strict=True)) for row in rows])
    else:
        print_table(rows)
    memory.notices.extend(memory.settings.faults())


@config.command("get", epilog="Example: gitmem config get timezone")
def get_setting(name: str) -> None:
    """Print the value in force."""
    memory = open_memory()
    print(memory.redact(memory.settings[configure.known_name(name)]))


@config.command("set", epilog="Example: gitmem config set model gpt-5.2")
def set_setting(name: str, value: str) -> None:
    """Store a value. An empty one restores the default."""
    memory = open_memory()
    name = configure.known_name(name)
    configure.set_value(memory, name, value)
    in_force, origin = memory.settings.lookup(name)
    print(f"{name} = {memory.redact(in_force)}")
    if origin.endswith(("environment", ".env")):
        warn(f"Stored, but {origin} takes precedence.")
