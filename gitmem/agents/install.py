"""Add and remove the pieces of each target: the schedule and the agents."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitmem.agents import coding, openclaw, schedule, surroundings
from gitmem.agents.pieces import Piece
from gitmem.agents.record import Record
from gitmem.errors import GitmemError
from gitmem.memory.health import Check
from gitmem.memory.memory import Memory
from gitmem.sources.base import Source
from gitmem.sources.intake import configured

AGENTS = ("openclaw", "claude-code", "codex")
TARGETS = ("cron", *AGENTS)


class Step(NamedTuple):
    target: str
    piece: Piece
    changed: bool = False
    replaced: bool = False  # an older version of the piece was there
    refusal: str = ""  # why its place was left alone


def usual_targets(memory: Memory) -> list[str]:
    return ["cron", *(agent for agent in AGENTS if sources_of(memory, agent))]


def sources_of(memory: Memory, agent: str) -> list[Source]:
    return [source for source in configured(memory) if source.kind == agent]


def pieces_of(
    memory: Memory, target: str, sources: Sequence[Source], record: Record
) -> list[Piece]:
    """Sources of other kinds are passed over, and a piece that several share is listed once."""
    if target == "cron":
        return [schedule.piece(memory, record.variables, record.deliver)]
    env = memory.settings.env | record.variables
    make = openclaw.pieces if target == "openclaw" else coding.pieces
    found = []
    for source in sources:
        if source.kind == target:
            found += make(memory, source, env)
    return list({(piece.name, piece.place): piece for piece in found}.values())


def advice(memory: Memory, target: str) -> Iterator[Check]:
    advise = openclaw.advice if target == "openclaw" else coding.advice
    sources = sources_of(memory, target)
    yield from dict.fromkeys(check for source in sources for check in advise(memory, source))


def install(
    memory: Memory, targets: Sequence[str], deliver: str | None, dry_run: bool
) -> list[Step]:
    """`deliver` replaces the stored delivery command, unless it is None."""
    for target in targets:
        if target != "cron" and not sources_of(memory, target):
            raise GitmemError(
                f"This memory does not read {target}. Run: gitmem source add {target}"
            )
    stored = Record.load(memory)
    deliver = stored.deliver if deliver is None else deliver
    variables = stored.variables | surroundings.variables(memory, deliver)
    record = stored._replace(variables=variables, deliver=deliver)
    reached = [source for source in configured(memory) if source.kind in targets]
    todo = [("memory", piece) for piece in surroundings.pieces(memory, variables)]
    for target in targets:
        todo += [(target, piece) for piece in pieces_of(memory, target, reached, record)]
    steps = [_take(target, piece, adding=True, dry_run=dry_run) for target, piece in todo]
    if not dry_run:
        done = {step.target for step in steps if not step.refusal}.intersection(targets)
        record._replace(
            times=dict.fromkeys(done, memory.now().isoformat()) | record.times,
            sources=list(dict.fromkeys(record.sources + reached)),
            deliver=deliver if "cron" in done else stored.deliver,
        ).save(memory)
    return steps


def uninstall(memory: Memory, targets: Sequence[str], dry_run: bool) -> list[Step]:
    """Reaches agents that the memory has stopped reading. The stored settings go with the last."""
    record = Record.load(memory)
    sources = [*record.sources, *configured(memory)]
    steps = []
    for target in targets:
        if target != "cron" or schedule.exists():
            for piece in reversed(pieces_of(memory, target, sources, record)):
                steps.append(_take(target, piece, adding=False, dry_run=dry_run))
    gone = set(targets) - {step.target for step in steps if step.refusal}
    left = record._replace(
        times={target: time for target, time in record.times.items() if target not in gone},
        sources=[source for source in record.sources if source.kind not in gone],
        deliver="" if "cron" in gone else record.deliver,
    )
    if not left.times:
        for piece in surroundings.pieces(memory, {}):
            steps.append(_take("memory", piece, adding=False, dry_run=dry_run))
    if not dry_run:
        left.save(memory)
    return steps


def _take(target: str, piece: Piece, adding: bool, dry_run: bool) -> Step:
    try:
        before = piece.place.read()
        after = piece.add(before) if adding else piece.remove(before)
        replaced = adding and after != before and piece.remove(before) != before
        if after != before and not dry_run:
            piece.place.write(after)
    except GitmemError as error:
        return Step(target, piece, refusal=str(error))
    except OSError as error:
        return Step(target, piece, refusal=error.strerror or str(error))
    return Step(target, piece, after != before, replaced)
