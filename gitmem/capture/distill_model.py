"""What a model is shown for a distillation, and the shape of its reply."""

from gitmem import tokens
from gitmem.capture import distill_speakers
from gitmem.capture.distill_draft import VERBS, Draft, handle
from gitmem.capture.distill_material import Evidence
from gitmem.capture.distill_rules import statements
from gitmem.capture.model import json_line
from gitmem.capture.model_reply import object_schema, text_schema
from gitmem.capture.requests import own_sentences
from gitmem.files.facts import Fact
from gitmem.files.text import cut_middle, one_line

BATCH_TOKENS = 12_000
_LONGEST_NOTE = 12_000
_LONGEST_QUOTE = 1_200
_LONGEST_SAID = 2_400
_OPERATION = object_schema(
    op={"type": "string", "enum": VERBS},
    fact=text_schema(20),
    subject=text_schema(60),
    text=text_schema(300),
    evidence={"type": "array", "items": text_schema(20), "maxItems": 10},
)
SCHEMA = object_schema(operations={"type": "array", "items": _OPERATION, "maxItems": 40})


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
        kind="note" if evidence.is_note else "log",
        time=f"{evidence.time:%A %Y-%m-%d %H:%M}",
        project=item.project,
        topic=evidence.topic,
        heading=item.heading,
        text=cut_middle(item.text, _LONGEST_NOTE),
        owner_said=_owner_said(evidence),
        owner_accepted=one_line(" ".join(distill_speakers.proposals(evidence)), _LONGEST_QUOTE),
    )


def _owner_said(evidence: Evidence) -> list[str]:
    """Each message. Of a long conversation: both ends, and the explicit statements between them."""
    messages = (" ".join(own_sentences(message.text)) for message in evidence.said)
    said = cut_middle("\n".join(messages), _LONGEST_SAID)
    stated = (sentence for message in evidence.said for _, sentence in statements(message.text))
    missed = " ".join(sentence for sentence in stated if sentence[1:] not in said)
    return [line for line in (one_line(missed, _LONGEST_QUOTE), *said.split("\n")) if line]


def _json(**fields: object) -> str:
    return json_line({name: value for name, value in fields.items() if value})
