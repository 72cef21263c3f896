"""Where each day of a year lies in the calendar, and how dark it is."""

from collections.abc import Mapping
from datetime import date, timedelta
from math import ceil
from typing import NamedTuple

_LEVELS = 4


class Cell(NamedTuple):
    day: date
    week: int
    changes: int
    level: int


def first_day(last: date) -> date:
    """Of the year that ends with `last`."""
    after = last + timedelta(days=1)
    return date(after.year - 1, after.month, 1) + timedelta(days=after.day - 1)


def cells(last: date, counts: Mapping[date, int]) -> list[Cell]:
    """Levels go by rank, so that one huge day does not turn all others pale."""
    ranked = sorted(set(counts.values()))
    levels = {count: ceil(_LEVELS * rank / len(ranked)) for rank, count in enumerate(ranked, 1)}
    first = first_day(last)
    found = []
    for offset in range((last - first).days + 1):
        day = first + timedelta(days=offset)
        changes = counts.get(day, 0)
        found.append(Cell(day, (offset + first.weekday()) // 7, changes, levels.get(changes, 0)))
    return found
