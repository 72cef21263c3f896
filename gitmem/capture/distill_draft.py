"""Consolidate and prune: the long-term file as small operations change it.

The rules about whose lines may change are here, so they hold whoever proposed the operation.
"""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache

from gitmem.capture.distill_claims import Claim, claim, stems
from gitmem.capture.distill_material import Evidence, Origin, origins
from gitmem.capture.distill_speakers import asserted
from gitmem.capture.sentences import sentences
from gitmem.files import facts, markdown, marker
from gitmem.files.facts import Fact
from gitmem.files.ledger import Record
from gitmem.files.message import Message
from gitmem.files.text import one_line
from gitmem.memory.change import Change
from gitmem.memory.notes import long_term_facts

SUBJECT = "Distil "  # how the commit's subject starts
VERBS = ("add", "replace", "drop")
_SMALLEST_FACT = 150
_EVERYWHERE = re.compile(
    r"\b(?:(?:all|every|any) (?:of )?(?:my |our )?(?:projects?|repos?|repositor\w+))\b", re.I
)


@dataclass(frozen=True)
class Operation:
    verb: str  # one of VERBS
    text: str
    subject: str
    evidence: tuple[Evidence, ...]
    target: str = ""  # a fact's handle
    message: Message | None = None  # that it quotes

    @property
    def time(self) -> datetime:
        return self.message.time if self.message else max(each.time for each in self.evidence)

    @property
    def refs(self) -> tuple[str, ...]:
        quoted = [self.message.id] if self.message else []
        return (*quoted, *(each.ref for each in self.evidence))

    @property
    def project(self) -> str:
        """The latest evidence's, unless the owner spoke of all projects."""
        said = (sentence for each in self.evidence for sentence in asserted(each))
        if _EVERYWHERE.search(self.text) and any(map(_EVERYWHERE.search, said)):
            return ""
        return max(self.evidence, key=lambda each: each.time).item.project


def handle(fact: Fact) -> str:
    """As a model names a fact. A line that is edited meanwhile no longer answers to it."""
    return "f" + marker.new_id(fact.id, fact.block.heading, fact.block.text)[:6]


class Draft:
    def __init__(self, change: Change) -> None:
        self.memory = change.memory
        self.path = self.memory.long_term_file
        self.budget = self.memory.settings.number("long_term_budget")
        self.original = self.text = change.text(self.path) or facts.TITLE
        self.facts = facts.parse(self.text)
        self.elsewhere = [fact for path, fact in long_term_facts(change) if path != self.path]
        self.changes: list[str] = []
        self.records: list[Record] = []
        self._cited: Counter[tuple[str, ...]] = Counter()

    @property
    def has_room(self) -> bool:
        """Whether the lines that are never pruned leave space for a fact."""
        kept = markdown.remove(self.text, (fact.block for fact in self._prunable()))
        return len(kept) + _SMALLEST_FACT <= self.budget

    def apply(self, operation: Operation) -> None:
        self._cited[operation.refs] += 1
        if operation.verb == "add":
            self._add(operation)
            return
        target = next((fact for fact in self.facts if handle(fact) == operation.target), None)
        if target is None:
            if operation.verb == "replace" and operation.target in map(handle, self.elsewhere):
                self._add(operation)
        elif target.is_pinned or not self._is_outdated(target, operation):
            return
        elif operation.verb == "drop":
            if target.is_distilled and operation.project in ("", target.project):
                self._drop(target, "no longer true")
        elif not _may_replace(target, operation):
            self._add(operation)
        elif _repeated(operation.text, target.project, [target]):
            return
        elif _repeated(operation.text, target.project, self.facts):
            self._drop(target, "corrected by another line")
        else:
            self._write(operation, target.project, target)

    def _add(self, operation: Operation) -> None:
        new, project = claim(operation.text), operation.project
        contradicted = [f for f in self.facts if f.project == project and _reverses(new, f)]
        if any(fact.is_pinned or not self._is_outdated(fact, operation) for fact in contradicted):
            return
        outdated = [f for f in contradicted if f.is_distilled or len(sentences(f.text)) == 1]
        # What MEMORY.md says is news again once gitmem's own file has said otherwise.
        known = self.facts if contradicted else self.facts + self.elsewhere
        repeated = _repeated(operation.text, project, known)
        if not repeated or (outdated and all(fact.project != project for fact in repeated)):
            self._write(operation, project, outdated.pop() if outdated else None)
        for fact in reversed(outdated):
            self._drop(fact, "corrected by another line")

    def _write(self, operation: Operation, project: str, old: Fact | None) -> None:
        # The same on every machine, so that two distillations of one message merge into one line.
        time = operation.time.astimezone(self.memory.zone)
        number = self._cited[operation.refs]
        source = [operation.message.id] if operation.message else operation.refs
        id_ = marker.new_id(*source, f"{time.timestamp():.0f} {number}")
        text = one_line(self.memory.redact(operation.text))
        channel = operation.evidence[-1].item.channel
        line = facts.render(text, id_, time, channel, project, distilled=True)
        if old:
            self._put_in_place(old, line)
            self.changes.append(f"Changed: {text}\n  It was: {one_line(old.text)}")
        else:
            subject = "" if facts.PINNED_HEADING.search(operation.subject) else operation.subject
            self._set(markdown.add(self.text, facts.heading(subject, project), line))
            self.changes.append(f"Added: {text}")
        now = self.memory.now().isoformat(timespec="seconds")
        self.records.append(
            Record("supports", now, operation.refs, id_, replaces=old.id if old else "")
        )

    def _put_in_place(self, old: Fact, line: str) -> None:
        """One line for another moves nothing, so the file need not be parsed again."""
        first, last = old.block.line, old.block.end
        text = markdown.splice(self.text, [(first, last, line)])
        if first != last:
            self._set(text)
            return
        (new,) = facts.parse(line)
        block = new.block._replace(line=first, end=last, heading=old.block.heading)
        self.text, self.facts[self.facts.index(old)] = text, new._replace(block=block)

    def prune(self) -> None:
        """The longest section gives up its oldest fact, so a busy subject cannot evict the rest."""
        self._drop_unsupported()
        while len(self.text) > self.budget and (prunable := self._prunable()):
            sizes = Counter(fact.block.heading for fact in prunable)
            oldest_first = sorted(prunable, key=self._written)
            self._drop(max(oldest_first, key=lambda fact: sizes[fact.block.heading]), "for size")

    def _drop_unsupported(self) -> None:
        ledger, ours = self.memory.ledger, self._prunable()
        records = [r for r in ledger.about(fact.id for fact in ours) if r.type == "supports"]
        withdrawn = ledger.withdrawn(ref for record in records for ref in record.ids)
        lost = {record.of for record in records if withdrawn.issuperset(record.ids)}
        for fact in reversed(ours):
            if fact.id in lost:
                self._drop(fact, "its evidence was taken back")

    def _drop(self, fact: Fact, reason: str) -> None:
        self.changes.append(f"Dropped ({reason}): {one_line(fact.text)}")
        blocks = list(markdown.blocks(self.text))
        at = next(at for at, block in enumerate(blocks) if block[2:] == fact.block[2:])
        first, last = blocks[at].line, blocks[at].end
        above, below = blocks[at - 1], blocks[at + 1 : at + 2]
        is_alone = above.level == 2 and all(0 < block.level <= 2 for block in below)
        if is_alone and above.line == first - 1 and self._is_ours(above.text):
            first = above.line - (self.text.split("\n")[above.line - 2] == "")
        self._set(markdown.splice(self.text, [(max(first, 1), last, None)]))

    def _is_ours(self, heading: str) -> bool:
        origin = self._origins.get(heading.strip())
        return origin.subject.startswith(SUBJECT) if origin else heading not in self.original

    def _set(self, text: str) -> None:
        self.text, self.facts = text, facts.parse(text)

    def _prunable(self) -> list[Fact]:
        return [fact for fact in self.facts if fact.is_distilled and not fact.is_pinned]

    def _is_outdated(self, fact: Fact, operation: Operation) -> bool:
        return operation.time >= self._written(fact)

    def _written(self, fact: Fact) -> datetime:
        """A distilled fact is as old as its evidence, and any other as its last edit."""
        if fact.is_distilled and fact.time:
            return fact.time
        origin = self._origins.get(self.text.split("\n")[fact.block.line - 1].strip())
        return origin.time if origin else self.memory.now()

    @cached_property
    def _origins(self) -> dict[str, Origin]:
        return origins(self.memory, self.path)


def _reverses(new: Claim, fact: Fact) -> bool:
    old = claim(fact.text)
    return new.reverses(old) and (fact.is_distilled or new.reverses(old, beyond_doubt=True))


def _repeated(text: str, project: str, known: list[Fact]) -> list[Fact]:
    new = claim(text)
    return [fact for fact in known if fact.holds_in(project) and _repeats(new, fact)]


def _repeats(new: Claim, fact: Fact) -> bool:
    """Of somebody's own paragraph, one sentence is enough."""
    if new.repeats(claim(fact.text)):
        return True
    return any(map(new.repeats, _claims_within(fact.text))) and not fact.is_distilled


@lru_cache(maxsize=4096)
def _claims_within(text: str) -> list[Claim]:
    return [claim(sentence) for sentence in sentences(text) if sentence != text]


def _may_replace(target: Fact, operation: Operation) -> bool:
    """One project's exception does not end a general rule, nor one line a whole table."""
    if operation.project not in ("", target.project):
        return False
    if target.is_distilled:
        return True
    is_one_line = target.block.line == target.block.end
    return is_one_line and bool(stems(target.text) & stems(operation.text))
