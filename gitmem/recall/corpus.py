"""All the shelves as one body of numbered items."""

from collections.abc import Iterable, Sequence
from datetime import tzinfo

from gitmem.files.items import Item
from gitmem.store.index import POSITION_BITS
from gitmem.store.selection import Period, Selection

_SHELF_BITS = 50


class Corpus:
    """A later shelf has higher numbers, so a higher number is, on the whole, a later item."""

    def __init__(self, selections: Sequence[Selection], zone: tzinfo | None) -> None:
        self._shelves = {
            len(selections) - place << _SHELF_BITS: selection
            for place, selection in enumerate(selections)
            if selection.size
        }
        self._zone = zone
        self.size: float = sum(selection.size for selection in selections)

    def matching(self, expression: str, limit: int, near: Iterable[int] | None = None) -> list[int]:
        """The latest matches, from everywhere or from the range of the streams `near`."""
        found: list[int] = []
        for base, shelf in self._shelves.items():
            streams = None if near is None else _own(base, near, POSITION_BITS)
            if len(found) < limit and streams != []:
                numbers = shelf.matching(expression, limit - len(found), streams)
                found += [base + number for number in numbers]
        return found

    def size_from(self, number: int) -> float:
        """How many items there are from this one on."""
        return sum(
            shelf.size if base > number else shelf.size_from(number - base)
            for base, shelf in self._shelves.items()
            if base >> _SHELF_BITS >= number >> _SHELF_BITS
        )

    def streams_in(self, periods: Sequence[Period]) -> dict[int, int]:
        """The sizes of the streams that reach into one of the periods."""
        return {
            (base >> POSITION_BITS) + stream: size
            for base, shelf in self._shelves.items()
            for stream, size in (shelf.streams_in(periods).items() if periods else ())
        }

    def items(self, numbers: Sequence[int]) -> dict[int, Item]:
        return {
            base + number: item
            for base, shelf in self._shelves.items()
            if (own := _own(base, numbers))
            for number, item in shelf.items(own, self._zone).items()
        }


def _own(base: int, numbers: Iterable[int], shift: int = 0) -> list[int]:
    """Those of the numbers that are on this shelf, as the shelf itself knows them."""
    low, high = base >> shift, base + (1 << _SHELF_BITS) >> shift
    return [number - low for number in numbers if low <= number < high]
