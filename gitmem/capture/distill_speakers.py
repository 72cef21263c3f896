"""Who said what. A fact rests on the owner's words, never on a retelling or a paste."""

import re
from dataclasses import replace
from itertools import groupby, pairwise

from gitmem.capture.distill_material import Evidence
from gitmem.capture.requests import own_sentences
from gitmem.capture.sentences import sentences
from gitmem.files import layout, markdown, transcript
from gitmem.files.message import Message
from gitmem.files.prose import QUESTION_MARKS
from gitmem.memory.change import Change

_LONGEST_MESSAGE = 2_000  # what lies beyond was pasted
_AGREES = re.compile(
    r"\W*(?:y(?:es|ep|eah|up)?|ok(?:ay)?|sure|agreed|deal|(?:please )?do (?:it|that)|go ahead"
    r"|(?:sounds|looks) good|let['’]?s do|go (?:for|with) (?:it|that)|ja|oui|sí|sì|sim|да)\b"
    r"(?!\W*(?:but|no|not|wait)\b)|\W*(?:好|是的|はい|👍)",
    re.IGNORECASE,
)
_PROPOSES = re.compile(
    r"\b(?:i(?:['’]d| would)? (?:suggest|recommend|propose)|i['’]d|we (?:could|should)|let['’]s)\b",
    re.IGNORECASE,
)
_REQUESTS = re.compile(
    r"\b(?:can|could|would|will) (?:you|we) (?:please )?"
    r"(?:remember(?! (?:wh|if|how))|note|keep|always|never|stop|use|switch|make)\b",
    re.IGNORECASE,
)
_QUOTES_THE_OWNER = re.compile(r"\b(?:owner|user) (?:said|says|wrote):", re.IGNORECASE)


def with_owners_words(change: Change, material: list[Evidence]) -> list[Evidence]:
    """Give each entry the part of its conversation that the owner answers for."""
    ledger = change.memory.ledger
    entries = {each.item.id for each in material if each.item.kind == "entry"}
    records = [record for record in ledger.about(entries) if record.type == "summarised"]
    # A merge or a forget can give a message a second entry, but it is distilled once.
    ids = [id_ for record in records for id_ in record.ids]
    settled = ledger.withdrawn(ids) | ledger.known(ids, "supports")
    said, accepted = {}, {}
    for day, of_day in groupby(records, key=lambda record: record.day):
        reader = Change(change.memory, change.head)  # a change keeps every file that it reads
        placed = transcript.messages(reader.text(layout.transcript(day)) or "", day)
        found = {message.id: message for message, _, _ in placed if message.id not in settled}
        for record in of_day:
            messages = [found[id_] for id_ in record.ids if id_ in found]
            said[record.of] = tuple(_shortened(m) for m in messages if m.role == "user")
            accepted[record.of] = accepted_offers(messages)
    return [
        replace(each, said=said.get(each.item.id, ()), accepted=accepted.get(each.item.id, ()))
        for each in material
    ]


def _shortened(message: Message) -> Message:
    is_short = len(message.text) <= _LONGEST_MESSAGE
    return message if is_short else replace(message, text=message.text[:_LONGEST_MESSAGE])


def accepted_offers(messages: list[Message]) -> tuple[str, ...]:
    return tuple(
        offer.text[-_LONGEST_MESSAGE:]
        for offer, answer in pairwise(messages)
        if offer.role == "assistant" and answer.role == "user" and _AGREES.match(answer.text)
    )


def typed(evidence: Evidence) -> list[str]:
    """The sentences of the owner or of a note's writer, without what they pasted or quoted."""
    texts = [message.text for message in evidence.said]
    if evidence.is_note:
        note = _QUOTES_THE_OWNER.sub("", evidence.item.text)
        texts = [block.content for block in markdown.blocks(note)]
    return [sentence for text in texts for sentence in own_sentences(text)]


def proposals(evidence: Evidence) -> list[str]:
    """What the owner said yes to: the agent's suggestions and closing question, not its claims."""
    found: list[str] = []
    for offer in map(sentences, evidence.accepted):
        found += filter(_PROPOSES.search, offer)
        found += filter(_is_question, offer[-1:])
    return list(dict.fromkeys(found))


def asserted(evidence: Evidence) -> list[str]:
    """All that a fact may rest on. To ask about a thing is not to say that it is so."""
    own = [s for s in typed(evidence) if not _is_question(s) or _REQUESTS.search(s)]
    return own + proposals(evidence)


def _is_question(sentence: str) -> bool:
    return sentence.endswith(tuple(QUESTION_MARKS))
