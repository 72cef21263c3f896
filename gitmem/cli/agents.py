"""install, uninstall, hook and mcp."""

from __future__ import annotations

import os
import re
import sys
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer

from gitmem.cli.common import Actor, Channel, DryRun, Project, group, open_memory, warn
from gitmem.errors import UsageError

if TYPE_CHECKING:
    from gitmem.agents.install import Step
    from gitmem.memory.memory import Memory
    from gitmem.recall.why import Explanation

app = group()

Targets = Annotated[
    list[str] | None,
    typer.Argument(metavar="[TARGET]...", help="cron, openclaw, claude-code or codex."),
]


@app.command(epilog="Example: gitmem install --dry-run")
def install(
    targets: Targets = None,
    deliver: Annotated[
        str | None,
        typer.Option(
            metavar="COMMAND", help='Pipe what is due into this at 09:00 each day; "" stops it.'
        ),
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Capture on schedule, and brief the agents that this memory reads.

    The target ci adds a pre-commit config and a CI workflow to the memory itself.
    """
    from gitmem.agents import health, schedule
    from gitmem.agents import install as installer

    memory = open_memory()
    chosen = _known(targets, (*installer.TARGETS, "ci")) or installer.usual_targets(memory)
    if deliver is not None and "cron" not in chosen:
        raise UsageError("--deliver belongs to the schedule: gitmem install cron --deliver COMMAND")
    if "ci" in chosen:
        chosen.remove("ci")
        _install_ci(memory, dry_run)
    steps = installer.install(memory, chosen, deliver, dry_run) if chosen else []
    for step in steps:
        if step.changed:
            _report_change(memory, step, dry_run)
    for target in chosen:
        if not any(step.changed or step.refusal for step in steps if step.target == target):
            print(f"{target}: already in place")
    if not dry_run and any(step.changed and step.target == "openclaw" for step in steps):
        print("To load the hook, run: openclaw gateway restart")
    refused = _report_refusals(steps, adding=True)
    if "cron" in chosen and not schedule.exists():
        warn("For systemd, launchd or Task Scheduler, see docs/agents.md.")
        if installer.sources_of(memory, "openclaw"):
            warn(f"Or let OpenClaw run it:\n    {schedule.in_openclaw(memory)}")
    for check in health.advice(memory, [target for target in chosen if target not in refused]):
        warn(f"{check.name}: {check.text}")
    raise typer.Exit(bool(refused))


@app.command(epilog="Example: gitmem uninstall codex")
def uninstall(targets: Targets = None, dry_run: DryRun = False) -> None:
    """Take out what install added. The memory itself stays."""
    from gitmem.agents import install as installer

    chosen = _known(targets, installer.TARGETS) or installer.TARGETS
    steps = installer.uninstall(open_memory(), chosen, dry_run)
    for step in steps:
        if step.changed:
            verb = "would remove" if dry_run else "removed"
            print(f"{step.target}: {verb} the {step.piece.name} from {step.piece.place}")
    if not any(step.changed or step.refusal for step in steps):
        print("Nothing is installed.")
    raise typer.Exit(bool(_report_refusals(steps, adding=False)))


@app.command(epilog="""Example: echo '{"hook_event_name": "SessionStart"}' | gitmem hook""")
def hook(
    agent: Annotated[
        str, typer.Argument(metavar="[AGENT]", help="claude-code, codex or openclaw.")
    ] = "",
) -> None:
    """Answer an agent's event on standard input. It always exits 0; errors go to status."""
    from gitmem.agents.hook import respond

    sys.stdout.write(respond(agent, open_memory))
    sys.stdout.flush()
    os._exit(0)  # without waiting for work that ran out of time


@app.command(epilog="Example: gitmem mcp --project .")
def mcp(channel: Channel = None, project: Project = None, actor: Actor = "") -> None:
    """Serve this memory over MCP on standard input and output, to one fixed audience."""
    from gitmem.agents.mcp_server import serve
    from gitmem.cli.audit_text import explanation

    def explained(why: Explanation) -> str:
        coloured = "\n".join(explanation(why, everything=False))
        return re.sub(r"\x1b\[[\d;]*m", "", coloured)

    serve(lambda: open_memory(actor), channel, project, explained)


def _known(targets: list[str] | None, known: tuple[str, ...]) -> list[str]:
    chosen = list(dict.fromkeys(target.lower() for target in targets or ()))
    for target in chosen:
        if target not in known:
            raise UsageError(f"There is no target {target}. Try: {', '.join(known)}")
    return chosen


def _install_ci(memory: Memory, dry_run: bool) -> None:
    from gitmem.memory import ci

    paths = ", ".join(ci.install(memory, dry_run))
    verb = "would add" if dry_run else "added"
    print(f"ci: {verb} {paths}" if paths else "ci: already in place")
    if paths and not ci.source():
        warn("For the workflow, set the repository variable GITMEM_SOURCE to git+URL of gitmem.")


def _report_change(memory: Memory, step: Step, dry_run: bool) -> None:
    name, place = step.piece.name, step.piece.place
    if step.replaced:
        print(f"{step.target}: {'would update' if dry_run else 'updated'} the {name} in {place}")
    else:
        print(f"{step.target}: {'would add' if dry_run else 'added'} the {name} to {place}")
    if step.piece.lines:
        print(indent(memory.redact(step.piece.lines), "    "))


def _report_refusals(steps: list[Step], adding: bool) -> set[str]:
    """Returns the targets that had one."""
    sys.stdout.flush()
    refused = [step for step in steps if step.refusal]
    for step in refused:
        text = f"Left {step.piece.place} alone: {step.refusal}."
        if lines := indent(step.piece.lines, "    "):
            text += f" {'Add' if adding else 'Remove'} this by hand:\n{lines}"
        warn(text)
    return {step.target for step in refused}
