"""What a model is shown, and which of its operations are believed."""

import json
import re
from typing import Any

from gitmem import tokens
from gitmem.capture.distill_claims import stems
from gitmem.capture.distill_draft import Draft, Operation, handle
from gitmem.capture.distill_material import Evidence
from gitmem.capture.distill_rules import statements
from gitmem.capture.model import BadReply
from gitmem.capture.requests import own_sentences
from gitmem.files.facts import Fact
from gitmem.files.text import cut_middle, one_line

BATCH_TOKENS = 12_000
_LONGEST_NOTE = 12_000
_LONGEST_QUOTE = 1_200
_LONGEST_FACT = 400
_LEAST_SHARE_CITED = 0.4
_DATE = re.compile(r"\b\d{4}(?:-\d\d){1,2}\b")
_FIELDS = {name: {"type": "string"} for name in ("op", "fact", "subject", "text")}
_OPERATION = {
    "type": "object",
    "properties": _FIELDS | {"evidence": {"type": "array", "items": {"type": "string"}}},
    "required": [*_FIELDS, "evidence"],
    "additionalProperties": False,
}
SCHEMA = {
    "type": "object",
    "properties": {"operations": {"type": "array", "items": _OPERATION}},
    "required": ["operations"],
    "additionalProperties": False,
}


def size(evidence: Evidence) -> int:
    return tokens.count(_note(evidence))


def first_batch(material: list[Evidence], limit: int = BATCH_TOKENS) -> list[Evidence]:
    used = 0
    for count, evidence in enumerate(material):
        used += size(evidence)
        if count and used > limit:
            return material[:count]
    return material


def prompt(draft: Draft, batch: list[Evidence]) -> str:
    known = [_fact(fact, fact.is_pinned) for fact in draft.facts]
    known += [_fact(fact, is_locked=False) for fact in draft.elsewhere]
    end = "Those were the notes. Reply with the JSON object."
    return "\n".join(["FACTS", *known, "", "NOTES", *map(_note, batch), "", end])


def _fact(fact: Fact, is_locked: bool) -> str:
    return _json(
        id=handle(fact),
        subject=fact.block.heading,
        project=fact.project,
        text=cut_middle(fact.block.content, _LONGEST_QUOTE),
        by_hand=not fact.is_distilled,
        pinned=is_locked,
    )


def _note(evidence: Evidence) -> str:
    item = evidence.item
    return _json(
        id=evidence.handle,
        time=f"{evidence.time:%A %Y-%m-%d %H:%M}",
        project=item.project,
        topic=item.path.rpartition("/")[2].removesuffix(".md") if item.kind == "topic" else "",
        heading=item.heading,
        text=cut_middle(item.text, _LONGEST_NOTE),
        owner_said=_owner_said(evidence),
    )


def _owner_said(evidence: Evidence) -> str:
    """What the entry left out, with explicit statements ahead of the rest."""
    texts = [message.text for message in evidence.said]
    stated = [sentence for text in texts for _, sentence in statements(text)]
    said = dict.fromkeys([*stated, *(s for text in texts for s in own_sentences(text))])
    return one_line(" ".join(s for s in said if s not in evidence.item.text), _LONGEST_QUOTE)


def _json(**fields: object) -> str:
    return json.dumps({name: value for name, value in fields.items() if value}, ensure_ascii=False)


def checked(
    reply: object, draft: Draft, batch: list[Evidence]
) -> tuple[list[Operation], list[str]]:
    """The operations that their evidence bears out, and why each of the others is left out."""
    proposed = reply.get("operations") if isinstance(reply, dict) else None
    if not isinstance(proposed, list) or not all(map(_is_well_formed, proposed)):
        raise BadReply('The reply is not {"operations": [...]} with add, replace and drop in it.')
    known = {handle(fact): fact for fact in draft.facts + draft.elsewhere}
    _refuse_gutting(proposed, known)
    by_handle = {evidence.handle: evidence for evidence in batch}
    operations, refusals = [], []
    for fields in proposed:
        cited = dict.fromkeys(_cited(fields))
        operation = Operation(
            fields["op"].lower(),
            one_line(fields.get("text") or "").removeprefix("- "),
            fields.get("subject") or "",
            tuple(by_handle[name] for name in cited if name in by_handle),
            fields.get("fact") or "",
        )
        if objection := _objection(operation, known.get(operation.target)):
            refusals.append(f'"{one_line(operation.text or operation.target, 80)}" {objection}.')
        else:
            operations.append(operation)
    if refusals and not operations:
        raise BadReply(f"No operation holds up. {refusals[0]}")
    return sorted(operations, key=lambda operation: operation.time), refusals


def _cited(fields: dict[str, Any]) -> Any:
    evidence = fields.get("evidence") or []
    return [evidence] if isinstance(evidence, str) else evidence


def _is_well_formed(fields: object) -> bool:
    if not isinstance(fields, dict) or not isinstance(cited := _cited(fields), list):
        return False
    texts = [*(fields.get(name) or "" for name in _FIELDS), *cited]
    return all(isinstance(t, str) for t in texts) and texts[0].lower() in ("add", "replace", "drop")


def _refuse_gutting(proposed: list[dict[str, Any]], known: dict[str, Fact]) -> None:
    verbs = {f.get("fact"): f["op"].lower() for f in proposed if f["op"].lower() != "add"}
    touched = [name for name in known if name in verbs]
    lost = [name for name in touched if verbs[name] == "drop" or not known[name].is_distilled]
    if (
        len(lost) > max(2, len(known) / 3)
        or len(touched) > max(8, len(known) / 2)
        or 1 < len(known) == list(verbs.values()).count("drop")
    ):
        raise BadReply(
            f"The reply would gut the file: it takes {len(touched)} of {len(known)} facts."
        )


def _objection(operation: Operation, target: Fact | None) -> str:
    if not operation.evidence:
        return "cites none of the notes"
    if operation.verb != "add" and target is None:
        return "names no fact that is in the file now"
    cited = stems(" ".join(_searchable(evidence) for evidence in operation.evidence))
    old = stems(target.text) if target and operation.verb != "add" else frozenset()
    if operation.verb == "drop":
        return "" if old & cited else "is not what its evidence is about"
    if not 0 < len(operation.text) <= _LONGEST_FACT:
        return f"must have 1 to {_LONGEST_FACT} characters"
    new = stems(_DATE.sub("", operation.text)) - old
    starts = {stem[:4] for stem in cited}
    missing = {
        stem for stem in new if stem not in cited and (stem.isdigit() or stem[:4] not in starts)
    }
    if len(missing) > len(new) * (1 - _LEAST_SHARE_CITED) or any(map(_is_figure, missing)):
        return "says what its evidence does not"
    return ""


def _is_figure(stem: str) -> bool:
    """Small numbers may have been words or dates, and large ones years."""
    return stem.isdecimal() and int(stem[:9]) > 31 and not 1900 < int(stem[:9]) < 2200


def _searchable(evidence: Evidence) -> str:
    item = evidence.item
    return " ".join([item.path, item.project, item.heading, item.text, _owner_said(evidence)])
