"""What a briefing has said so far, so that it says nothing twice and loses nothing by that."""

import re
from collections import defaultdict
from functools import lru_cache

from gitmem.files.items import Item
from gitmem.files.prose import split_sentences

_SPEAKER = re.compile(r"- (?:[^\s:]+(?: [^\s:]+){0,2}: (?=\S))?")
_FRAME = re.compile(  # a topic entry's stamp, a list mark, a fact's date
    r"^\s*(?:\*\*\d{4}-[^*]+\*\* \[\w+\] )?(?:(?:\\?[-*+]|\d+[.)]) )?|\(\d{4}-\d\d-\d\d\)$"
)
_TELLING = re.compile(r"\w+|[+#<>=?%$€£]|-(?=\d)")
_OUTCOME = " → "
_SHORT = 30  # bytes; "All tests pass" says something new after each new request
_NOWHERE = Item("", 0, 0, "", "")


class Said:
    def __init__(self) -> None:
        self._by_key: dict[str, list[Item]] = defaultdict(list)

    def add(self, text: str, item: Item | None) -> None:
        item = item or _NOWHERE
        for line in text.split("\n"):
            for sentence in _split(line, item)[1]:
                self._by_key[_key(sentence)].append(item)

    def unsaid(self, text: str, item: Item | None) -> str:
        """The text with "…" for what the briefing already has. Code and tables stay whole."""
        item = item or _NOWHERE
        if "```" in text or text.startswith("|"):
            return text
        lines = [(line, *_split(line, item)) for line in text.split("\n")]
        telling = [s for _, _, sentences in lines for s in sentences if _key(s)]
        if item.kind == "context" and item.id and _OUTCOME in text:
            telling = telling[:1]  # An outcome means nothing without its request.
        if telling and all(self._sayers(sentence, item) for sentence in telling):
            return ""
        kept = []
        for line, speaker, sentences in lines:
            fresh = ["…" if self._can_go(sentence, item) else sentence for sentence in sentences]
            if fresh == sentences:
                kept.append(line)
            elif set(fresh) != {"…"}:
                kept.append(speaker + re.sub("…( …)+", "…", " ".join(fresh)))
        return "\n".join(kept).strip("\n")

    def _sayers(self, sentence: str, item: Item) -> list[Item]:
        return [other for other in self._by_key[_key(sentence)] if _is_same_matter(item, other)]

    def _can_go(self, sentence: str, item: Item) -> bool:
        """Out of a text that says more. A short one only if this very saying of it is there."""
        sayers, key = self._sayers(sentence, item), _key(sentence)
        if not sayers or len(key.encode()) > _SHORT:
            return bool(sayers)
        if not (key and item.kind == "entry" and item.time):
            return False
        return any(other.time and other.time <= item.time for other in sayers)


def _is_same_matter(item: Item, other: Item) -> bool:
    """The same words are another fact in another project or channel, or about another subject."""
    if item.kind == other.kind == "topic":
        return (item.path, item.time) == (other.path, other.time)
    if item.kind == other.kind == "fact" and item.path == other.path:
        return (item.heading, item.project) == (other.heading, other.project)
    here, there = item.project or item.channel, other.project or other.channel
    return not here or not there or here == there or item.channel == other.channel != ""


def _split(line: str, item: Item) -> tuple[str, list[str]]:
    """Only an entry's `- Name: ` names a speaker. Elsewhere such a label is part of the fact."""
    speaker = _SPEAKER.match(line) if item.kind == "entry" else None
    start = speaker.end() if speaker else 0
    parts = line[start:].split(_OUTCOME, 1) if item.kind == "context" else [line[start:]]
    sentences = [sentence for part in parts for sentence in split_sentences(part)]
    return line[:start], sentences


@lru_cache(maxsize=256)
def _key(sentence: str) -> str:
    """Empty for a fact's date, which is not said by itself."""
    bare = _FRAME.sub("", sentence)
    return " ".join(_TELLING.findall(bare.casefold())) or bare.strip()
