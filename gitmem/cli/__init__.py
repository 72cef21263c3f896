"""The command line: parse, call, print. A command's module is imported only when it is run."""

import os
import re
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer._click.exceptions import ClickException, NoArgsIsHelpError
from typer.core import TyperGroup

from gitmem import __version__
from gitmem.cli.common import GLOBALS, warn
from gitmem.errors import GitmemError

MODULES = {
    "setup": ("init", "status", "demo"),
    "settings": ("source", "channel", "config"),
    "capture": ("capture", "backfill", "commit"),
    "writing": ("note", "remember", "context", "task"),
    "distill": ("distill",),
    "topics": ("topic",),
    "briefing": ("bootstrap",),
    "search": ("search",),
    "browse": ("browse",),
    "audit": ("log", "blame", "why", "diff", "show", "undo"),
    "scan": ("scan",),
    "backup": ("remote", "push", "sync", "clone", "forget"),
    "agents": ("install", "uninstall", "hook", "mcp"),
}
_BUG, _INTERRUPTED = 3, 130


class Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return [name for names in MODULES.values() for name in names]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        for module, names in MODULES.items():
            if cmd_name in names and cmd_name not in self.commands:
                group = typer.main.get_group(import_module(f"gitmem.cli.{module}").app)
                self.commands.update(group.commands)
        return self.commands.get(cmd_name)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for name in self.list_commands(ctx):  # or a narrow terminal cuts them short
            command = self.get_command(ctx, name)
            command.short_help = command.get_short_help_str(limit=100)
        super().format_commands(ctx, formatter)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if not self.get_command(ctx, args[0]):  # load them all, so that typer can suggest one
            for name in self.list_commands(ctx):
                self.get_command(ctx, name)
        return super().resolve_command(ctx, args)


app = typer.Typer(
    cls=Commands,
    no_args_is_help=True,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"gitmem {__version__}")
        raise typer.Exit


@app.callback(epilog="Example: gitmem init && gitmem capture && gitmem bootstrap")
def options(
    directory: Annotated[
        Path | None, typer.Option("-C", metavar="DIR", help="The memory to use.")
    ] = None,
    actor: Annotated[str, typer.Option(help="Who is writing.")] = "",
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Memory for AI agents that people can audit like code."""
    GLOBALS.directory, GLOBALS.actor = directory, actor


def main() -> int:
    """The one way out. Every error is redacted, since it may quote what the user typed."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # cron's locale may be plain ASCII
            stream.reconfigure(encoding="utf-8", errors="replace")
    # No option looks like "- a bullet" or "-5 degrees"; a blank in front makes them text.
    words = [f" {word}" if re.match(r"-+\d*\s|---", word) else word for word in sys.argv[1:]]
    try:
        status = typer.main.get_command(app).main(words, "gitmem", standalone_mode=False)
        sys.stdout.flush()
        for notice in dict.fromkeys(GLOBALS.notices):
            warn(notice)
    except NoArgsIsHelpError as error:
        print(error.format_message())
        return error.exit_code
    except ClickException as error:
        context = getattr(error, "ctx", None)
        hint = f" See: {context.command_path} --help" if context else ""
        warn(error.format_message() + hint)
        return error.exit_code
    except GitmemError as error:
        warn(str(error))
        return error.exit_code
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        warn(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
        return 1
    except (KeyboardInterrupt, typer.Abort):
        return _INTERRUPTED
    except Exception:
        import traceback

        warn(f"This is a bug in gitmem {__version__}. Please report it.\n{traceback.format_exc()}")
        return _BUG
    return status if isinstance(status, int) else 0
