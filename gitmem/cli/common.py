"""What all commands share: options, opening the memory, and printing."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gitmem.errors import UsageError

if TYPE_CHECKING:
    from gitmem.memory.memory import Memory

MAX_TEXT_CHARACTERS = 100_000

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would happen; change nothing.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Go ahead without asking.")]
Actor = Annotated[str, typer.Option(help="Who is writing.")]
Channel = Annotated[str | None, typer.Option(metavar="NAME", help="Act from within this channel.")]
Project = Annotated[str | None, typer.Option(metavar="DIR", help="Act from within this project.")]
At = Annotated[
    str | None,
    typer.Option(metavar="WHEN", help='Memory as it stood at a commit, a time or "3 days ago".'),
]


class GLOBALS:
    """The options before the command's name, and what is to be said when it ends."""

    directory: Path | None = None
    actor = ""
    notices: Sequence[str] = ()


def group(help: str = "", example: str = "") -> typer.Typer:
    return typer.Typer(
        help=help,
        epilog=f"Example: {example}",
        add_completion=False,
        rich_markup_mode=None,
    )


def open_memory(actor: str = "", **flags: str) -> Memory:
    """`flags` override settings of the same name."""
    from gitmem.memory.locate import locate
    from gitmem.memory.memory import Memory

    memory = Memory(locate(GLOBALS.directory), actor=actor or GLOBALS.actor, **flags)
    GLOBALS.notices = memory.notices
    return memory


def text_from(argument: str | None) -> str:
    """The argument, or standard input if that is `-` or missing."""
    from gitmem.files.text import decode, printable

    if argument == "-" or (argument is None and not sys.stdin.isatty()):
        argument = decode(sys.stdin.buffer.read(4 * MAX_TEXT_CHARACTERS + 4))
    if not argument or not argument.strip():
        raise UsageError("There is no text. Give it as an argument or on standard input.")
    if len(argument) > MAX_TEXT_CHARACTERS:
        raise UsageError(f"The text is over {MAX_TEXT_CHARACTERS:,} characters. Split it.")
    return printable(argument).strip()


def warn(message: str) -> None:
    from gitmem.files.text import printable
    from gitmem.secrets import redact

    print(f"gitmem: {printable(redact(message))}", file=sys.stderr)


def confirm(question: str, yes: bool) -> None:
    """Returns only with consent. Without a terminal, that takes --yes."""
    if yes:
        return
    sys.stdout.flush()
    if not sys.stdin.isatty():
        warn("Nothing was changed. To go ahead, add --yes.")
        raise typer.Exit(1)
    if not typer.confirm(question, err=True):
        raise typer.Exit(1)


def print_json(value: object) -> None:
    import json

    def plain(other: object) -> str:
        return other.isoformat() if hasattr(other, "isoformat") else str(other)

    print(json.dumps(value, indent=2, ensure_ascii=False, default=plain))


def print_table(rows: Iterable[Sequence[object]]) -> None:
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def page(text: str) -> None:
    """Print text that may be long or coloured. Both are for a terminal only."""
    import shutil

    if sys.stdout.isatty() and text.count("\n") >= shutil.get_terminal_size().lines:
        import os
        import pydoc

        os.environ.setdefault("LESS", "FRX")
        pydoc.pager(text + "\n")
    elif text:
        typer.echo(text)
