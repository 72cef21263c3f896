"""Whether the schedule and the hooks are in place and running."""

import re
import shutil
from collections.abc import Iterator
from datetime import datetime, timedelta

from gitmem.agents import install, openclaw, schedule, surroundings
from gitmem.errors import GitmemError
from gitmem.files import when
from gitmem.memory import runs
from gitmem.memory.health import Check
from gitmem.memory.memory import Memory

_OVERDUE = timedelta(hours=2)
_OLD_JOBS = {
    "Captain's Logs": re.compile(r"captain'?s?[-_ ]?log", re.IGNORECASE),
    "extract_transcripts.sh": re.compile(r"extract_transcripts"),
}


def health(memory: Memory) -> Iterator[Check]:
    for target in install.usual_targets(memory):
        if target in install.installed(memory):
            yield from _pieces(memory, target)
        else:
            yield Check(target, f"not installed. Run: gitmem install {target}")
    yield from _hook_errors(memory)
    yield from _model_program(memory)
    yield from advice(memory, install.usual_targets(memory))


def advice(memory: Memory, targets: list[str]) -> Iterator[Check]:
    """What only the user can put right."""
    for target in targets:
        try:
            yield from _leftovers(memory) if target == "cron" else install.advice(memory, target)
        except (GitmemError, OSError) as error:
            yield Check(target, f"its settings cannot be checked: {error}", "warning")


def _leftovers(memory: Memory) -> Iterator[Check]:
    jobs = [("`crontab -e`", job) for job in schedule.jobs()]
    for source in install.sources_of(memory, "openclaw"):
        jobs += [("`openclaw cron rm ID`", job) for job in openclaw.jobs(source)]
    for remedy, job in jobs:
        for name, pattern in _OLD_JOBS.items():
            if pattern.search(job) and " -m gitmem " not in job:
                text = f"{name} still runs, and would double or scramble entries. Remove it with"
                yield Check("cron", f"{text} {remedy}.", "warning")


def _pieces(memory: Memory, target: str) -> Iterator[Check]:
    faults = []
    pieces = install.pieces_of(memory, target, install.sources_of(memory, target))
    for piece in pieces:
        try:
            if (state := piece.state()) != "in place":
                faults.append(f"the {piece.name} in {piece.place}: {state}")
        except (GitmemError, OSError) as error:
            faults.append(f"the {piece.name} in {piece.place}: {error}")
    yield from (Check(target, f"{f}. Run: gitmem install {target}", "warning") for f in faults)
    if faults:
        return
    run = runs.last(memory, "capture" if target == "cron" else f"hook {target}")
    last = datetime.fromisoformat(run["time"]) if run else None
    names = ", ".join(dict.fromkeys(piece.name for piece in pieces))
    text = f"{names} in place; " + (f"last ran {when.ago(last)}" if last else "has not run yet")
    since = datetime.fromisoformat(install.installed(memory)[target])
    if target == "cron" and memory.now() - max(since, last or since) > _OVERDUE:
        yield Check(target, f"{text}. Is the cron service running?", "warning")
    else:
        yield Check(target, text)


def _hook_errors(memory: Memory) -> Iterator[Check]:
    """An error stays until the same event has gone well."""
    latest = {
        (run["command"], run.get("event")): run
        for run in runs.recent(memory)
        if run["command"].startswith("hook")
    }
    for (name, event), run in latest.items():
        ago = when.ago(datetime.fromisoformat(run["time"]))
        yield from (Check(name, f"{event}, {ago}: {error}", "error") for error in run["errors"])


def _model_program(memory: Memory) -> Iterator[Check]:
    program = surroundings.program(memory.settings["model_command"])
    path = memory.settings.local.get("variables", {}).get("PATH")
    if program and path and not shutil.which(program, path=path):
        text = f"{program} is not on the PATH of unattended runs. Run: gitmem install"
        yield Check("Summariser", text, "warning")
