"""Choose what goes into a briefing: the most wanted first, nothing twice, within the budget."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from gitmem import tokens
from gitmem.files.items import Item
from gitmem.files.text import cut_middle
from gitmem.recall.repeats import Said

_LEAST_TO_CUT_TO = 40  # tokens; a shorter stump says nothing
_MISSES = 8  # in a row, after which a section counts as full


class Piece(NamedTuple):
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
                group = piece.group
                parts.append(_heading(group, 3))
            parts.append(piece.render())
        return f"\n{_heading(self.title, 2)}{''.join(parts)}" if parts else ""


def _heading(text: str, level: int) -> str:
    return f"{'#' * level} {text[:120].replace('<', '‹')}\n" if text else ""


class Fitter:
    """Sizes are in tokens. Under a limit on bytes, a text counts as whichever weighs more."""

    def __init__(self, budget: int, max_bytes: int | None) -> None:
        self.budget = budget
        self._tokens_per_byte = budget / max_bytes if max_bytes else 0
        self._count = cache(tokens.count)
        self._said = Said()
        self._taken: list[tuple[Section, int]] = []

    def size(self, text: str) -> float:
        return max(self._count(text), len(text.encode()) * self._tokens_per_byte)

    def fill(self, sections: list[Section], room: float, for_footer: float) -> None:
        """Spare room goes to what the first section cut, and the footer's to a last few pieces."""
        room -= for_footer
        spare = self._share_out(sections, room)
        if spare > _LEAST_TO_CUT_TO and any(p.is_cut for p in sections[0].chosen.values()):
            sections[0].share += spare / self.budget
            self._said, self._taken = Said(), []
            for section in sections:
                section.chosen, section.repeats = {}, set()
            spare = self._share_out(sections, room)
        rest = sum(len(piece.text) for section in sections for piece in section.left_out())
        if 0 < rest < 5 * (spare + for_footer):
            self._share_out(sections, spare + for_footer)

    def _share_out(self, sections: list[Section], room: float) -> float:
        """Each section gets its share, in order; then each may have what remains."""
        for is_first_round in (True, False):
            for section in sections:
                allowed = min(room, section.share * self.budget) if is_first_round else room
                room -= self._take(section, allowed, may_cut=section.verbatim or not is_first_round)
        return room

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
                piece = piece._replace(text=self._said.unsaid(piece.text, piece.item))
            if not piece.text:
                section.repeats.add(at)
                continue
            headings = "" if section.chosen else f"\n## {section.title}\n"
            headings += "" if piece.group in groups else _heading(piece.group, 3)
            free = room - self.size(headings)
            fitted = piece if self._fits(piece, free) else None
            if not fitted and may_cut and len(piece.text) >= self.budget / 2:
                fitted = self._cut(piece, free - self._kept_back(section, at, free))
            if fitted is None:
                # In the first round it may yet fit, and must not lose its place to older ones.
                is_huge = len(piece.text) > self.budget
                misses += 1 if may_cut or is_huge else _MISSES
                continue
            room -= self.size(headings) + self.size(fitted.render())
            section.chosen[at] = fitted
            groups.add(piece.group)
            self._taken.append((section, at))
            self._said.add(fitted.text, fitted.item)
        return allowed - room

    def _fits(self, piece: Piece, room: float) -> bool:
        return len(piece.text) < 12 * room and self.size(piece.render()) <= room

    def _kept_back(self, section: Section, at: int, room: float) -> float:
        """From a piece that is cut, for what follows: the answer to a long question, say."""
        most = 0.4 * room
        if not section.verbatim:
            return most
        following = section.pieces[at + 1 : at + 2]
        if following and not self._fits(following[0], most):
            return most
        return sum(self.size(piece.render()) for piece in following)

    def _cut(self, piece: Piece, target: float) -> Piece | None:
        text = piece.text
        limit = min(len(text) - 1, int(target * 5))
        while target >= _LEAST_TO_CUT_TO and limit > _LEAST_TO_CUT_TO:
            cut = piece._replace(text=cut_middle(text, limit), is_cut=True)
            if (size := self.size(cut.render())) <= target:
                return cut
            limit = int(limit * 0.95 * target / size)
        return None
