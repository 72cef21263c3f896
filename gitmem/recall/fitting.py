"""Choose what goes into a briefing: the most wanted first, nothing twice, within the budget."""

import re
from dataclasses import dataclass, field, replace

from gitmem import tokens
from gitmem.files.items import Item
from gitmem.files.text import cut_middle, words

_SPEAKER = re.compile(r"(?:[-*] )?(?:[^\s:]+(?: [^\s:]+){0,2}: (?=\S))?")
_SENTENCE_END = re.compile(r"(?<=[.!?]) +(?:→ )?|(?<=[。！？])| → ")
_LEAST_TO_CUT_TO = 40  # tokens; a shorter stump says nothing
_MISSES = 8  # in a row, after which a section counts as full


@dataclass(frozen=True)
class Piece:
    text: str
    label: str = ""  # goes before the text: a time, a speaker
    group: str = ""  # a heading that neighbours share
    order: tuple[object, ...] = ()  # its place in the section
    item: Item | None = None  # where to read it, if it is left out
    is_cut: bool = False

    def render(self) -> str:
        """Every line but the first is indented, so that stored text cannot pass for structure."""
        text = re.sub(r"(?i)<(?=\s*/?\s*gitmem-briefing)", "‹", f"{self.label}{self.text}")
        return "- " + "\n  ".join(text.splitlines()).replace("\n  \n", "\n\n") + "\n"


@dataclass
class Section:
    title: str
    pieces: list[Piece]  # the most wanted first
    share: float  # of the budget, before the others have had theirs
    verbatim: bool = False
    chosen: dict[int, Piece] = field(default_factory=dict)
    repeats: set[int] = field(default_factory=set)

    def left_out(self) -> list[Piece]:
        """Including those that were cut."""
        return [
            piece
            for at, piece in enumerate(self.pieces)
            if at not in self.repeats and (at not in self.chosen or self.chosen[at].is_cut)
        ]

    def render(self) -> str:
        parts, group = [], ""
        for piece in sorted(self.chosen.values(), key=lambda piece: piece.order):
            if piece.group != group:
                parts.append(_heading(group := piece.group, 3))
            parts.append(piece.render())
        return f"\n{_heading(self.title, 2)}{''.join(parts)}" if parts else ""


def _heading(text: str, level: int) -> str:
    return f"{'#' * level} {text[:120].replace('<', '‹')}\n" if text else ""


class Fitter:
    """Sizes are in tokens. Under a limit on bytes, a text counts as whichever weighs more."""

    def __init__(self, budget: int, max_bytes: int | None) -> None:
        self.budget = budget
        self._tokens_per_byte = budget / max_bytes if max_bytes else 0
        self._said: set[str] = set()
        self._taken: list[tuple[Section, int]] = []

    def size(self, text: str) -> float:
        return max(tokens.count(text), len(text.encode()) * self._tokens_per_byte)

    def fill(self, sections: list[Section], room: float) -> None:
        """Each section gets its share, in order; then each may have what remains."""
        for is_first_round in (True, False):
            for section in sections:
                allowed = min(room, section.share * self.budget) if is_first_round else room
                room -= self._take(section, allowed, may_cut=section.verbatim or not is_first_round)

    def drop_last(self) -> bool:
        if self._taken:
            section, at = self._taken.pop()
            del section.chosen[at]
            return True
        return False

    def _take(self, section: Section, allowed: float, may_cut: bool) -> float:
        room, misses = allowed, 0
        groups = {piece.group for piece in section.chosen.values()}
        for at, piece in enumerate(section.pieces):
            if misses >= _MISSES or room < 3:
                break
            if at in section.chosen or at in section.repeats:
                continue
            if not section.verbatim:
                piece = replace(piece, text=self._unsaid(piece.text))
            if not piece.text:
                section.repeats.add(at)
                continue
            headings = "" if section.chosen else f"\n## {section.title}\n"
            headings += "" if piece.group in groups else _heading(piece.group, 3)
            fitted = self._fitted(piece, room - self.size(headings), may_cut)
            if fitted is None:
                # In the first round it may yet fit, and must not lose its place to older ones.
                is_huge = len(piece.text) > self.budget
                misses += 1 if may_cut or is_huge else _MISSES
                continue
            room -= self.size(headings) + self.size(fitted.render())
            section.chosen[at] = fitted
            groups.add(piece.group)
            self._taken.append((section, at))
            self._said.update(_key(s) for line in fitted.text.split("\n") for s in _split(line)[1])
        return allowed - room

    def _fitted(self, piece: Piece, room: float, may_cut: bool) -> Piece | None:
        text = piece.text
        if len(text) < 12 * room and self.size(piece.render()) <= room:
            return piece
        if not may_cut or len(text) < self.budget / 2:
            return None
        # Leave some room for the next piece, such as the answer to a long question.
        target, limit = room * 0.6, min(len(text) - 1, int(room * 3))
        while target >= _LEAST_TO_CUT_TO and limit > _LEAST_TO_CUT_TO:
            cut = replace(piece, text=cut_middle(text, limit), is_cut=True)
            if (size := self.size(cut.render())) <= target:
                return cut
            limit = int(limit * 0.95 * target / size)
        return None

    def _unsaid(self, text: str) -> str:
        """The text without the sentences that the briefing already has. Code stays whole."""
        if "```" in text or text.startswith("|"):
            return text
        lines = []
        for line in text.split("\n"):
            speaker, sentences = _split(line)
            fresh = [s for s in sentences if _key(s) not in self._said]
            if len(fresh) == len(sentences):
                lines.append(line)
            elif fresh:
                lines.append(speaker + " ".join(fresh))
        return "\n".join(lines).strip("\n")


def _split(line: str) -> tuple[str, list[str]]:
    speaker = _SPEAKER.match(line)
    assert speaker
    # Only gitmem's own `- Name: ` lines name a speaker. Elsewhere the label is part of the fact.
    start = speaker.end() if line.startswith("- ") else 0
    return line[:start], [sentence for sentence in _SENTENCE_END.split(line[start:]) if sentence]


def _key(sentence: str) -> str:
    return " ".join(words(sentence)) or sentence
