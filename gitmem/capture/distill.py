"""One distillation: orient, gather, consolidate and prune, as one commit.

Operations are worked out on a rehearsal, with no lock held, and applied afresh under the lock. So
an edit made while a model was thinking survives, and a note added meanwhile waits its turn.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from difflib import unified_diff
from typing import Any

from gitmem import tokens
from gitmem.capture import distill_checks, distill_model, distill_rules
from gitmem.capture.chosen_model import chosen_model
from gitmem.capture.distill_draft import SUBJECT, Draft, Operation
from gitmem.capture.distill_due import RUN, Outcome, is_due
from gitmem.capture.distill_material import Evidence, gather
from gitmem.capture.distill_speakers import with_owners_words
from gitmem.capture.model import Model, json_object, load_prompt
from gitmem.capture.model_reply import AllowanceSpent, BadReply, ModelUnavailable, PromptTooLong
from gitmem.capture.summary import BUILT_IN
from gitmem.errors import GitmemError
from gitmem.files.ledger import Record
from gitmem.files.text import plural
from gitmem.memory import runs
from gitmem.memory.change import Change
from gitmem.memory.memory import Memory
from gitmem.memory.notes import random_id
from gitmem.memory.write import rehearse, write
from gitmem.store.disk import lock, write_atomically

_LATENESS = timedelta(days=7)  # allowed on top of distill_every, before notes count as history
_TOKENS_WITHOUT_ASKING = 100_000
_PREPARED = "prepared.json"


@dataclass
class Plan:
    """The operations so far, and the file as a model is to see it."""

    draft: Draft
    since: date | None
    material: list[Evidence]
    head: str | None  # the commit that `material` was read from, unless files were edited since
    by: str = BUILT_IN
    operations: list[Operation] = field(default_factory=list)
    considered: set[str] = field(default_factory=set)
    outcome: Outcome = field(default_factory=Outcome)

    def take(self, material: list[Evidence], operations: list[Operation]) -> None:
        self.considered.update(evidence.handle for evidence in material)
        self.operations += operations

    def take_reply(self, batch: list[Evidence], reply: dict[str, Any]) -> None:
        operations, refusals = distill_checks.checked(reply, self.draft, batch)
        self.outcome.warnings += (f"Left out: {refusal}" for refusal in refusals)
        self.take(batch, operations)
        _consolidate(self.draft, operations)


def distill(
    memory: Memory,
    since: date | None = None,
    *,
    unattended: bool = False,
    dry_run: bool = False,
    consent: Callable[[int], None] = lambda _: None,
) -> Outcome:
    """`consent` is told the tokens of a large job before any is sent, and may raise."""
    model = chosen_model(memory, unattended)
    outcome = Outcome()
    with lock(memory.state / "distill-lock"):
        if unattended and not is_due(memory):  # another run has just done it
            return outcome
        try:
            if not dry_run:
                write(memory, lambda _: None)
            plan = _orient(memory, since)
            outcome = plan.outcome
            outcome.waiting = len(plan.material)
            if not plan.draft.has_room:
                outcome.warnings.append(_no_room(plan.draft))
                return outcome
            _propose(plan, model, unattended, consent)
            if plan.considered or not plan.material:
                _finish(memory, plan, dry_run, even_if_empty=unattended)
        except (GitmemError, OSError) as error:
            outcome.errors.append(str(error))
        finally:
            outcome.tokens = model.tokens_spent if model else 0
            if outcome.tokens or not dry_run:
                is_finished = outcome.summary and not outcome.waiting
                stuck = bool(outcome.errors or (outcome.warnings and not is_finished))
                runs.record(memory, "distill", outcome.errors, tokens=outcome.tokens, stuck=stuck)
    return outcome


def prepare(memory: Memory, since: date | None = None) -> tuple[str, int]:
    """The prompt for an agent to answer (empty if nothing is new), and how many notes it omits."""
    plan = _orient(memory, since)
    if not plan.draft.has_room:
        raise GitmemError(_no_room(plan.draft))
    if not (batch := distill_model.first_batch(plan.material)):
        return "", 0
    shown = {"since": since and str(since), "notes": [evidence.handle for evidence in batch]}
    with suppress(OSError):  # read-only, so nothing can be applied either
        write_atomically(memory.cache / _PREPARED, json.dumps(shown).encode())
    text = f"{load_prompt('distill', memory.prompts)}\n\n{distill_model.prompt(plan.draft, batch)}"
    return memory.redact(text), len(plan.material) - len(batch)


def apply(memory: Memory, reply: str, dry_run: bool = False) -> Outcome:
    """Put an agent's answer to `prepare` through the same checks as a model's."""
    try:
        shown = json.loads((memory.cache / _PREPARED).read_bytes())
    except (OSError, ValueError):
        raise GitmemError("No notes were handed out. First run: gitmem distill --prepare") from None
    with lock(memory.state / "distill-lock"):
        plan = _orient(memory, shown["since"] and date.fromisoformat(shown["since"]))
        plan.by = memory.actor
        if not plan.draft.has_room:
            raise GitmemError(_no_room(plan.draft))
        try:
            batch = [evidence for evidence in plan.material if evidence.handle in shown["notes"]]
            plan.take_reply(batch, json_object(reply))
        except (BadReply, RecursionError) as error:
            raise GitmemError(f"Nothing was changed, and the notes wait. {error}") from None
        _finish(memory, plan, dry_run)
        if not dry_run:
            (memory.cache / _PREPARED).unlink(missing_ok=True)
    return plan.outcome


def _orient(memory: Memory, since: date | None) -> Plan:
    change = rehearse(memory)
    change.check_editable(memory.long_term_file)
    material = with_owners_words(change, gather(change, since))
    return Plan(Draft(change), since, material, None if change.written else change.head)


def _no_room(draft: Draft) -> str:
    return (
        f"Notes wait, since the lines that others wrote in {draft.path} fill its budget of "
        f"{draft.budget:,} characters. Shorten it, or run: gitmem config set long_term_budget N"
    )


def _propose(
    plan: Plan, model: Model | None, unattended: bool, consent: Callable[[int], None]
) -> None:
    by_rules = plan.material
    if model:
        by_rules = _history(plan.draft.memory, plan.material) if unattended else []
    plan.take(by_rules, distill_rules.operations(by_rules))
    if model:
        _consolidate(plan.draft, plan.operations)
        _ask(model, plan, plan.material[len(by_rules) :], consent)


def _history(memory: Memory, material: list[Evidence]) -> list[Evidence]:
    """What nobody would expect to be billed for, such as the years that a first capture finds."""
    start = memory.now() - timedelta(days=memory.settings.number("distill_every")) - _LATENESS
    return [evidence for evidence in material if evidence.time < start]


def _ask(model: Model, plan: Plan, waiting: list[Evidence], consent: Callable[[int], None]) -> None:
    """Stops at the first failure, which leaves that batch and all later ones for another time."""
    system, limit = load_prompt("distill", plan.draft.memory.prompts), distill_model.BATCH_TOKENS
    notes = sum(map(distill_model.size, waiting))
    each_call = tokens.count(system + distill_model.prompt(plan.draft, []))
    if (total := notes + each_call * (1 + notes // limit)) > _TOKENS_WITHOUT_ASKING:
        consent(total)
    while batch := distill_model.first_batch(waiting, limit):
        try:
            user = distill_model.prompt(plan.draft, batch)
            plan.take_reply(batch, model.ask(system, user, distill_model.SCHEMA))
        except AllowanceSpent:
            plan.outcome.warnings.append(
                "The daily token cap is reached, so distillation waits. To go on: gitmem distill"
            )
            return
        except (ModelUnavailable, BadReply) as error:
            if not isinstance(error, PromptTooLong) or len(batch) == 1:
                plan.outcome.errors.append(f"{error} The notes wait. To retry: gitmem distill")
                return
            limit = sum(map(distill_model.size, batch)) // 2
        else:
            plan.by, waiting = model.name, waiting[len(batch) :]


def _consolidate(draft: Draft, operations: list[Operation]) -> None:
    for operation in operations:
        draft.apply(operation)
        if len(draft.text) > 2 * draft.budget:  # keeps years of history from costing their square
            draft.prune()


def _finish(memory: Memory, plan: Plan, dry_run: bool, even_if_empty: bool = False) -> None:
    def edit(change: Change) -> None:
        _commit(change, plan, even_if_empty)

    if dry_run:
        edit(rehearse(memory))
    else:
        write(memory, edit)


def _still_valid(operations: list[Operation], material: list[Evidence]) -> Iterator[Operation]:
    """With today's line numbers, and without what was undone or forgotten meanwhile."""
    items = {evidence.handle: evidence.item for evidence in material}
    for operation in operations:
        if all(each.handle in items for each in operation.evidence):
            evidence = (replace(each, item=items[each.handle]) for each in operation.evidence)
            yield replace(operation, evidence=tuple(evidence))


def _commit(change: Change, plan: Plan, even_if_empty: bool) -> None:
    material, operations = plan.material, plan.operations
    if change.written or change.head != plan.head:
        material = gather(change, plan.since)
        operations = list(_still_valid(operations, material))
    draft = Draft(change)
    _consolidate(draft, operations)
    draft.prune()
    left = tuple(each.place for each in material if each.handle not in plan.considered)
    outcome = plan.outcome
    outcome.considered, outcome.waiting = len(material) - len(left), len(left)
    if not (outcome.considered or draft.changes or even_if_empty):
        return
    if draft.text != draft.original:
        change.replace(draft.path, draft.text)
    run, now = random_id(), change.memory.now().isoformat(timespec="seconds")
    for record in (*draft.records, Record("distilled", now, left, run)):
        change.record(record)
    counts = Counter(line.split()[0].strip(":").lower() for line in draft.changes)
    tally = ", ".join(f"{count} {verb}" for verb, count in sorted(counts.items()))
    outcome.changes = draft.changes
    outcome.summary = f"{plural(outcome.considered, 'note')}: {tally or 'nothing to keep'}"
    old, new = draft.original.splitlines(), draft.text.splitlines()
    outcome.diff = "\n".join(
        unified_diff(old, new, f"a/{draft.path}", f"b/{draft.path}", lineterm="")
    )
    change.commit(
        "distill",
        SUBJECT + outcome.summary,
        "\n".join(draft.changes),
        actor="" if plan.by == change.memory.actor else change.memory.settings["actor"] or "gitmem",
        model=plan.by,
        extra=[(RUN, run)],
    )
