"""Whether the schedule and the hooks are in place and running."""

import re
import shutil
from collections.abc import Iterator
from datetime import datetime, timedelta

from gitmem.agents import install, openclaw, schedule, surroundings
from gitmem.agents.pieces import Piece
from gitmem.agents.record import Record
from gitmem.errors import GitmemError
from gitmem.files import when
from gitmem.memory import runs
from gitmem.memory.health import Check
from gitmem.memory.memory import Memory
from gitmem.sources.intake import configured

_OVERDUE = timedelta(hours=2)
_OLD_JOBS = {
    "Captain's Logs": re.compile(r"captain'?s?[-_ ]?log", re.IGNORECASE),
    "extract_transcripts.sh": re.compile(r"extract_transcripts"),
}


def health(memory: Memory) -> Iterator[Check]:
    record, history = Record.load(memory), runs.recent(memory)
    targets = install.usual_targets(memory)
    for target in targets:
        if target in record.times:
            yield from _pieces(memory, target, record, history)
        else:
            yield Check(target, f"not installed. Run: gitmem install {target}")
    yield from _hook_errors(history)
    yield from _model_program(memory, record)
    yield from advice(memory, targets)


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


def _pieces(
    memory: Memory, target: str, record: Record, history: list[runs.Run]
) -> Iterator[Check]:
    pieces = install.pieces_of(memory, target, configured(memory), record)
    faults = list(filter(None, map(_fault, pieces)))
    for fault in faults:
        yield Check(target, f"{fault}. Run: gitmem install {target}", "warning")
    if faults:
        return
    command = "capture" if target == "cron" else f"hook {target}"
    times = [run["time"] for run in history if run["command"] == command]
    last = datetime.fromisoformat(times[-1]) if times else None
    names = ", ".join(dict.fromkeys(piece.name for piece in pieces))
    ran = "last capture" if target == "cron" else "last ran"  # cron's look like any other
    text = f"{names} in place; " + (f"{ran} {when.ago(last)}" if last else "has not run yet")
    since = datetime.fromisoformat(record.times[target])
    if target == "cron" and memory.now() - max(since, last or since) > _OVERDUE:
        yield Check(target, f"{text}. Is the cron service running?", "warning")
    else:
        yield Check(target, text)


def _fault(piece: Piece) -> str:
    try:
        state: str = piece.state()
    except (GitmemError, OSError) as error:
        state = str(error)
    return "" if state == "in place" else f"the {piece.name} in {piece.place}: {state}"


def _hook_errors(history: list[runs.Run]) -> Iterator[Check]:
    """An error stays until the same event has gone well."""
    hooks = (run for run in history if run["command"].startswith("hook"))
    latest = {(run["command"], run.get("event")): run for run in hooks}
    for (name, event), run in latest.items():
        ago = when.ago(datetime.fromisoformat(run["time"]))
        yield from (Check(name, f"{event}, {ago}: {error}", "error") for error in run["errors"])


def _model_program(memory: Memory, record: Record) -> Iterator[Check]:
    program = surroundings.program(memory.settings["model_command"])
    path = record.variables.get("PATH")
    if program and path and not shutil.which(program, path=path):
        text = f"{program} is not on the PATH of unattended runs. Run: gitmem install"
        yield Check("Summariser", text, "warning")
