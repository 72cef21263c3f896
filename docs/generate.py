"""Write the files that are derived from the program: `make docs`. A test checks them for drift."""

from pathlib import Path

import typer

from gitmem.cli import app
from gitmem.memory.settings import SETTINGS

PROJECT = Path(__file__).resolve().parents[1]

INTRODUCTION = """\
# Commands and settings

<!-- Written by `make docs`. -->

`gitmem [-C DIR] COMMAND`. Without `-C`, gitmem uses `GITMEM_DIR`, then the memory that holds the
current folder, then your only memory.

Results go to stdout, and progress and errors to stderr. The exit status is 0 for success, 1 for a
failure or a finding, 2 for wrong usage and 3 for a bug. Nothing prompts without a terminal. Times
without a zone are local. For shell completion, run `gitmem --install-completion`.

## Settings

A setting comes from a flag, then `GITMEM_NAME` in the environment, then the memory's `.env`
([example](../templates/env.example)), then what `gitmem config set` stored. Shared settings are
committed and follow the memory. The others stay on this machine.

| Name | Default | Shared | Meaning |
|---|---|---|---|
"""
VARIABLES = {
    "OPENAI_API_KEY": "The key for OpenAI. It goes to no other endpoint, and alone sends nothing.",
    "GITMEM_API_KEY": "The key for the endpoint in `base_url`.",
    "OPENCLAW_GATEWAY_URL": "The address that `source add gateway` uses.",
    "OPENCLAW_GATEWAY_TOKEN": "The gateway's token.",
    "OPENCLAW_AGENT": "The agent that `init` reads.",
}


def commands(command=None, parent=None, name="gitmem"):
    """Every command with its context, groups before their members."""
    command = command or typer.main.get_command(app)
    context = typer.Context(command, parent, name, terminal_width=96, max_content_width=96)
    yield command, context
    for member in command.list_commands(context) if hasattr(command, "list_commands") else ():
        found = command.get_command(context, member)
        if not found.hidden:
            yield from commands(found, context, member)


def reference():
    parts = [INTRODUCTION]
    for name, setting in SETTINGS.items():
        also = "".join(f" Also `{alias}`." for alias in setting.aliases)
        default = f"`{setting.default}`" if setting.default else ""
        shared = "yes" if setting.shared else "no"
        parts.append(f"| `{name}` | {default} | {shared} | {setting.help}{also} |\n")
    parts.append("\nThese are read from the environment or `.env`, and never stored in git:\n\n")
    parts += (f"- `{name}`: {meaning}\n" for name, meaning in VARIABLES.items())
    for command, context in commands():
        parts.append(f"\n## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n")
    return "".join(parts)


def example_env():
    lines = ["# Copy this to .env in your memory, where git ignores it. The values are defaults."]
    for name, setting in SETTINGS.items():
        lines += ["", f"# {setting.help}", f"# GITMEM_{name.upper()}={setting.default}"]
    for name, meaning in VARIABLES.items():
        lines += ["", f"# {meaning}", f"# {name}="]
    return "\n".join(lines) + "\n"


FILES = {"docs/commands.md": reference, "templates/env.example": example_env}

if __name__ == "__main__":
    for path, content in FILES.items():
        (PROJECT / path).write_text(content(), encoding="utf-8")
