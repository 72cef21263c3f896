"""Which of a model's operations are believed."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from gitmem.capture import distill_rules, distill_speakers
from gitmem.capture.distill_claims import stems
from gitmem.capture.distill_draft import VERBS, Draft, Operation, handle
from gitmem.capture.distill_material import Evidence
from gitmem.capture.model_reply import BadReply
from gitmem.files.facts import Fact
from gitmem.files.text import one_line

_LONGEST_FACT = 400
_LONGEST_SUBJECT = 4  # words
_LEAST_SHARE_CITED = 0.4
_MOST_SHARE_BORROWED = 0.25
# A model works these out from "tomorrow" or "at 6", so the evidence need not have them.
_DATE = re.compile(r"\b(?:\w+day,? )?\d{4}(?:-\d\d){1,2}\b|\b0(?=\d:\d\d)|:00\b")
# A capital in mid-sentence, unless on a German noun; or code, an address or a path.
_NAME = re.compile(
    r"(?<=[^.!?] )(?<!\b[Dd](?:er|ie|as|en|em|es) )[A-ZÀ-ÞА-Я]\w*|`[^`]+`|\b\w+(?:[.@/:]+\w+)+"
)
_NOT_THE_OWNERS = "rests on words that are not the owner's"


class Verdict(NamedTuple):
    operations: list[Operation]
    refusals: list[str]


def checked(reply: dict[str, Any], draft: Draft, batch: list[Evidence]) -> Verdict:
    """Raises BadReply if the notes should wait for a better reply."""
    proposed = reply.get("operations")
    if not isinstance(proposed, list):
        raise BadReply('The reply is not {"operations": [...]}.')
    notes = {evidence.handle: evidence for evidence in batch}
    known = {handle(fact): fact for fact in draft.facts + draft.elsewhere}
    operations = [_operation(fields, notes) for fields in proposed]
    _refuse_gutting(operations, known)
    believed, refusals = [], []
    doubted: dict[str, Evidence] = {}
    for operation in operations:
        target = known.get(operation.target)
        reason = objection(operation, target)
        if not reason:
            believed.append(_trimmed(operation, target))
            continue
        text = operation.text or (target.text if target else operation.target)
        refusals.append(f'"{one_line(text, 80)}" {reason}.')
        if reason == _NOT_THE_OWNERS:
            doubted |= {evidence.handle: evidence for evidence in operation.evidence}
    if refusals and not (believed or doubted):
        raise BadReply(f"No operation holds up. {refusals[0]}")
    # If the model only embellished what the owner stated, the statement is kept word for word.
    for operation in believed:
        for evidence in operation.evidence:
            doubted.pop(evidence.handle, None)
    believed += distill_rules.operations(doubted.values())
    return Verdict(sorted(believed, key=lambda operation: operation.time), refusals)


def _operation(fields: object, notes: dict[str, Evidence]) -> Operation:
    if isinstance(fields, dict):
        texts = [fields.get(name) or "" for name in ("op", "text", "subject", "fact")]
        cited = fields.get("evidence") or []
        cited = cited if isinstance(cited, list) else [cited]
        if all(isinstance(text, str) for text in texts + cited):
            verb, text, subject, target = texts
            evidence = tuple(notes[name] for name in dict.fromkeys(cited) if name in notes)
            if (verb := verb.lower()) in VERBS:
                text = "" if verb == "drop" else one_line(text).removeprefix("- ")
                return Operation(verb, text, subject, evidence, "" if verb == "add" else target)
    raise BadReply("The reply has an operation that is no add, replace or drop.")


def _refuse_gutting(operations: list[Operation], known: dict[str, Fact]) -> None:
    verbs = {op.target: op.verb for op in operations if op.target in known}
    dropped = [name for name, verb in verbs.items() if verb == "drop"]
    lost = [name for name in verbs if name in dropped or not known[name].is_distilled]
    if (
        len(lost) > max(2, len(known) / 3)
        or len(verbs) > max(8, len(known) / 2)
        or 1 < len(known) == len(dropped)
    ):
        raise BadReply(
            f"The reply would gut the file: it takes {len(verbs)} of {len(known)} facts."
        )


def objection(operation: Operation, target: Fact | None) -> str:
    """Why the operation is left out, or nothing."""
    if not operation.evidence:
        return "cites none of the notes"
    if operation.verb != "add" and target is None:
        return "names no fact that is in the file now"
    if operation.verb != "drop" and not 0 < len(operation.text) <= _LONGEST_FACT:
        return f"must have 1 to {_LONGEST_FACT} characters"
    old = stems(target.text) if target else frozenset()
    new = stems(_DATE.sub("", operation.text)) - old
    retold = " ".join(evidence.item.text for evidence in operation.evidence)
    unsaid = _absent(new, _owners_side(operation.evidence))
    invented = _absent(unsaid, [retold])
    if len(invented) > len(new) * (1 - _LEAST_SHARE_CITED) or any(map(_is_figure, invented)):
        return "says what its evidence does not"
    if not _bearing(operation, target):
        is_mentioned = _absent(new or old, [retold]) != (new or old)
        return _NOT_THE_OWNERS if is_mentioned else "is not what its evidence is about"
    borrowed = unsaid - invented
    names = stems(" ".join(_NAME.findall(f"{operation.text} {retold}")))
    if (
        len(borrowed) > len(new) * _MOST_SHARE_BORROWED
        or len(unsaid) > len(new) * (1 - _LEAST_SHARE_CITED)
        or unsaid & names
        or any(re.search(r"\d", stem) for stem in borrowed)
    ):
        return _NOT_THE_OWNERS
    return ""


def _trimmed(operation: Operation, target: Fact | None) -> Operation:
    """A later retelling would make a fact look newer, and a long heading could say anything."""
    subject = operation.subject if len(operation.subject.split()) <= _LONGEST_SUBJECT else ""
    return replace(operation, subject=subject, evidence=_bearing(operation, target))


def _bearing(operation: Operation, target: Fact | None) -> tuple[Evidence, ...]:
    """The cited notes in which the owner asserts some of what is to change."""
    old = stems(target.text) if target else frozenset()
    news = stems(operation.text) - old or old
    return tuple(
        evidence
        for evidence in operation.evidence
        if _absent(news, distill_speakers.asserted(evidence)) != news
    )


def _owners_side(cited: Iterable[Evidence]) -> list[str]:
    """Their words, with the names and the time that a fact may need in order to stand alone."""
    texts = []
    for evidence in cited:
        item = evidence.item
        texts += distill_speakers.typed(evidence) + distill_speakers.proposals(evidence)
        texts += [item.project, item.heading, evidence.topic, f"{evidence.time:%B %Y}"]
        texts += [message.speaker for message in evidence.said]
    return texts


def _absent(wanted: frozenset[str], texts: list[str]) -> frozenset[str]:
    """Four letters make a word the same, whatever its ending. A code must match whole."""
    present = stems(" ".join(texts))
    starts = {stem[:4] for stem in present}
    return frozenset(s for s in wanted - present if not (s.isalpha() and s[:4] in starts))


def _is_figure(stem: str) -> bool:
    """Small numbers may have been words or dates, and large ones years."""
    return stem.isdecimal() and int(stem[:9]) > 31 and not 1900 < int(stem[:9]) < 2200
