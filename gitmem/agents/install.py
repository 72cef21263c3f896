"""Add and remove the pieces of each target: the schedule and the agents."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitmem.agents import coding, openclaw, schedule, surroundings
from gitmem.agents.pieces import Piece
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
    refusal: str = ""  # why its place was left alone


def usual_targets(memory: Memory) -> list[str]:
    return ["cron", *(agent for agent in AGENTS if sources_of(memory, agent))]


def installed(memory: Memory) -> dict[str, str]:
    """When each target was installed."""
    return dict(memory.settings.local.get("installed", {}))


def sources_of(memory: Memory, agent: str) -> list[Source]:
    return [source for source in configured(memory) if source.kind == agent]


def pieces_of(memory: Memory, target: str, sources: Sequence[Source]) -> list[Piece]:
    """As they should be, given what was stored by the last `install`."""
    local = memory.settings.local
    if target == "cron":
        return [schedule.piece(memory, local.get("variables", {}), local.get("deliver", ""))]
    env = memory.settings.env | local.get("variables", {})
    make = openclaw.pieces if target == "openclaw" else coding.pieces
    found = (piece for source in sources for piece in make(memory, source, env))
    return list({(piece.name, piece.place): piece for piece in found}.values())


def advice(memory: Memory, target: str) -> Iterator[Check]:
    advise = openclaw.advice if target == "openclaw" else coding.advice
    for source in sources_of(memory, target):
        yield from advise(memory, source, memory.settings.env)


def install(
    memory: Memory, targets: Sequence[str], deliver: str | None, dry_run: bool
) -> list[Step]:
    """`deliver` replaces the stored delivery command, unless it is None."""
    for target in targets:
        if target != "cron" and not sources_of(memory, target):
            raise GitmemError(
                f"This memory does not read {target}. Run: gitmem source add {target}"
            )
    local = memory.settings.local
    deliver = local.get("deliver", "") if deliver is None else deliver
    variables = surroundings.variables(memory, deliver)
    local.update(variables=variables, deliver=deliver)
    todo = [("memory", piece) for piece in surroundings.pieces(memory, variables)]
    todo += [(t, piece) for t in targets for piece in pieces_of(memory, t, sources_of(memory, t))]
    steps = [_take(target, piece, adding=True, dry_run=dry_run) for target, piece in todo]
    if not dry_run:
        done = {step.target for step in steps if not step.refusal}.intersection(targets)
        reached = [source for target in targets for source in sources_of(memory, target)]
        memory.settings.store_locally(
            installed=dict.fromkeys(done, memory.now().isoformat()) | installed(memory),
            installed_in=list(dict.fromkeys([*_installed_in(memory), *reached])),
            deliver=deliver or None,
        )
    return steps


def uninstall(memory: Memory, targets: Sequence[str], dry_run: bool) -> list[Step]:
    """Reaches agents that the memory has stopped reading. The stored settings go with the last."""
    sources = list(dict.fromkeys([*_installed_in(memory), *configured(memory)]))
    todo = [
        (target, piece)
        for target in targets
        if target != "cron" or schedule.exists()
        for piece in pieces_of(memory, target, [s for s in sources if s.kind == target])[::-1]
    ]
    steps = [_take(target, piece, adding=False, dry_run=dry_run) for target, piece in todo]
    gone = set(targets) - {step.target for step in steps if step.refusal}
    left = {target: time for target, time in installed(memory).items() if target not in gone}
    if not left:
        last = surroundings.pieces(memory, {})
        steps += [_take("memory", piece, adding=False, dry_run=dry_run) for piece in last]
    if not dry_run:
        memory.settings.store_locally(
            installed=left or None,
            installed_in=[s for s in _installed_in(memory) if s.kind not in gone] or None,
            deliver=None if "cron" in gone else memory.settings.local.get("deliver"),
        )
    return steps


def _installed_in(memory: Memory) -> list[Source]:
    return [Source(*fields) for fields in memory.settings.local.get("installed_in", [])]


def _take(target: str, piece: Piece, adding: bool, dry_run: bool) -> Step:
    try:
        before = piece.place.read()
        after = piece.add(before) if adding else piece.remove(before)
        if after != before and not dry_run:
            piece.place.write(after)
    except GitmemError as error:
        return Step(target, piece, refusal=str(error))
    except OSError as error:
        return Step(target, piece, refusal=error.strerror or str(error))
    return Step(target, piece, after != before)
