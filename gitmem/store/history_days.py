"""The commits of each day, where a commit belongs to the days whose notes it wrote.

By the time of the commit alone, a year that was backfilled or adopted would be one busy day.
"""

import json
import sqlite3
from collections import defaultdict
from datetime import date, datetime, timedelta, tzinfo

from gitmem.files import layout
from gitmem.files.when import start_of
from gitmem.store.history import Filter, History, Stamp, query_for

_OF_NOTES = """
SELECT path, group_concat(number) FROM touches {join}
WHERE path >= ? AND path < ? AND {conditions} GROUP BY path
"""
# A capture is of the day that it captured. Any other commit is also of the day that it was made.
_OF_THEIR_TIME = """
SELECT time, number FROM commits WHERE rank >= ? AND time >= ? AND time < ? AND {conditions}
AND NOT instr(paths, 'memory/' || iif(kind = 'capture', '2', date(time, 'unixepoch')))
"""
_RECENT = 2_000  # commits in which to look for actors


def by_day(
    history: History, wanted: Filter, first: date, last: date, zone: tzinfo | None, at: str | None
) -> dict[date, set[int]]:
    """Numbers for `stamps`, of which a later commit has a higher one. `wanted` names no path."""
    _, conditions, values = query_for(wanted, at)
    join = "CROSS JOIN commits USING (number)" if values else ""
    after = last + timedelta(days=1)
    start, end = (start_of(day, zone).timestamp() for day in (first, after))

    def gather(database: sqlite3.Connection, _: str) -> dict[date, set[int]]:
        days: dict[date, set[int]] = defaultdict(set)
        query = _OF_NOTES.format(join=join, conditions=conditions)
        for path, numbers in database.execute(
            query, (f"memory/{first}", f"memory/{after}", *values)
        ):
            if (day := layout.day_of(path)) and first <= day <= last:
                days[day].update(map(int, numbers.split(",")))
        query = _OF_THEIR_TIME.format(conditions=conditions)
        for time, number in database.execute(query, (start, start, end, *values)):
            days[datetime.fromtimestamp(time, zone).date()].add(number)
        return dict(sorted(days.items()))

    return history.consult(gather)


def stamps(history: History, numbers: set[int]) -> dict[int, Stamp]:
    query = "SELECT id, number FROM commits WHERE number IN (SELECT value FROM json_each(?))"
    ids = dict(history.rows(query, json.dumps(list(numbers))))
    return {ids[id_]: stamp for id_, stamp in history.stamps(ids).items()}


def first_day(history: History, zone: tzinfo | None) -> date | None:
    query = """
    SELECT (SELECT min(path) FROM touches WHERE path >= 'memory/19' AND path < 'memory/21'),
        (SELECT time FROM commits ORDER BY rank LIMIT 1)
    """
    [(path, time)] = history.rows(query)
    days = (path and layout.day_of(path), time and datetime.fromtimestamp(time, zone).date())
    return min(filter(None, days), default=None)


def actors(history: History) -> list[str]:
    query = "SELECT DISTINCT actor FROM (SELECT actor FROM commits ORDER BY number DESC LIMIT ?)"
    return sorted(actor for (actor,) in history.rows(query, _RECENT))
