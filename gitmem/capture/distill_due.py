"""Where the last distillation stopped, and whether another is due. Every capture asks this."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.files import layout, trailers, when
from gitmem.files.text import decode, plural
from gitmem.memory import runs
from gitmem.memory.health import Check
from gitmem.memory.memory import Memory
from gitmem.memory.notes import over_budget

RUN = "run"  # the trailer that names a distillation's ledger record
_FINISHED_NOTES = 3
_PAUSE_AFTER_TROUBLE = timedelta(hours=6)


@dataclass
class Outcome:
    considered: int = 0  # notes and entries
    waiting: int = 0
    changes: list[str] = field(default_factory=list)
    summary: str = ""  # empty if there was nothing to commit
    diff: str = ""
    tokens: int = 0
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Baseline(NamedTuple):
    """A distillation or the adoption. All that it holds is dealt with, except `left`."""

    commit: str
    time: datetime
    is_distillation: bool
    left: tuple[str, ...]  # PATH:LINE of what came in meanwhile, or was not reached


def baselines(memory: Memory) -> Iterator[Baseline]:
    """Newest first. After a merge there is one for each side; a shallow clone may have none."""
    passed: list[str] = []
    while found := memory.git.text(
        *("log", "-1", "--format=%H %ct %B", "--basic-regexp"),
        *("--grep=^Gitmem-Kind: distill$", "--grep=^Gitmem-Adopted: ", "HEAD", *passed, "--"),
    ):
        commit, seconds, message = found.split(" ", 2)
        run = trailers.parse(message).get(RUN, [])
        left = (ref for record in memory.ledger.about(run) for ref in record.ids) if run else ()
        time = datetime.fromtimestamp(int(seconds)).astimezone(memory.zone)
        yield Baseline(commit, time, bool(run), tuple(left))
        passed.append(f"^{commit}")


def changed_paths(memory: Memory, baseline: Baseline) -> set[str]:
    """The notes and topics that differ between the baseline and HEAD, or were left over."""
    paths = memory.git.paths(
        "diff-tree", "-r", "-z", "--name-only", baseline.commit, "HEAD", "--", *layout.FOLDERS
    )
    return set(filter(is_material, [*paths, *(ref.rpartition(":")[0] for ref in baseline.left)]))


def is_material(path: str) -> bool:
    return layout.is_memory(path) and layout.kind_of(path) in ("note", "topic")


def is_due(memory: Memory) -> bool:
    if not (memory.settings.is_on("distill") and memory.git.resolve("HEAD")):
        return False
    now = memory.now()
    last = next(baselines(memory), None) or _start_of_clone(memory)
    paths = changed_paths(memory, last)
    is_time = now - last.time >= timedelta(days=memory.settings.number("distill_every"))
    if not (paths and (is_time or _finished(paths, now.date()) >= _FINISHED_NOTES)):
        return False
    run = runs.last(memory, "distill")
    if run and run.get("stuck"):  # or a model that keeps failing would be paid every half hour
        return now - datetime.fromisoformat(run["time"]) >= _PAUSE_AFTER_TROUBLE
    return True


def _start_of_clone(memory: Memory) -> Baseline:
    """A shallow clone waits for news of its own, so that cloning alone commits nothing."""
    root = memory.git.text("log", "-1", "--max-parents=0", "--format=%H %cI", "HEAD", "--")
    commit, time = root.split()
    return Baseline(commit, datetime.fromisoformat(time), is_distillation=False, left=())


def _finished(paths: set[str], today: date) -> int:
    days = (layout.day_of(path) for path in paths if layout.kind_of(path) == "note")
    return sum(day is not None and day < today for day in days)


def distill_if_due(memory: Memory) -> Outcome | None:
    """None if it is not due. It keeps to the daily cap, and reports failures in the outcome."""
    try:
        if not is_due(memory):
            return None
        from gitmem.capture.distill import distill

        return distill(memory, unattended=True)
    except (GitmemError, OSError) as error:
        return Outcome(errors=[str(error)])


def health(memory: Memory) -> Iterator[Check]:
    last = next(baselines(memory), None)
    text = when.ago(last.time) if last and last.is_distillation else "never"
    if last and (paths := changed_paths(memory, last)):
        text += f"; new notes in {plural(len(paths), 'file')}"
    yield Check("Distilled", text if memory.settings.is_on("distill") else f"{text} (switched off)")
    if run := runs.last(memory, "distill"):
        yield from (Check("Distilled", error, "error") for error in run["errors"])
    if warning := over_budget(memory, decode(memory.read(memory.long_term_file) or b"")):
        yield Check("Distilled", warning, "warning")
