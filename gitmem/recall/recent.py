"""The notes of the last days that had any."""

from collections import defaultdict
from datetime import date

from gitmem.files import layout
from gitmem.files.items import Item
from gitmem.files.message import Message
from gitmem.memory.read import View

_IDLE_DAYS = 400  # notes without activity that are looked through before giving up


def by_time(item: Item | None) -> float:
    """A sort key, under which what has no time comes first."""
    return item.time.timestamp() if item and item.time else 0


def concerns(view: View, item: Item | Message) -> bool:
    return not view.audience.project or item.project in ("", view.audience.project)


def notes(view: View, paths: list[str], days: int) -> dict[date, list[Item]]:
    """The items of the last days that had any, newest day first, other projects' included."""
    today = view.time().date()
    if view.audience.shared:
        return _channel_log(view, paths, days)
    by_day = defaultdict(list)
    for path in paths:
        if day := layout.day_of(path):
            by_day[day].append(path)

    def read(day: date) -> list[Item]:
        files = (path for path in by_day[day] if layout.kind_of(path) == "note")
        return [item for path in files for item in view.items(path) if item.kind != "quiet"]

    found: dict[date, list[Item]] = {}
    for day in sorted(by_day, reverse=True)[: days + _IDLE_DAYS]:
        if sum(active <= today for active in found) == days:
            break
        if (day <= today or len(found) < days) and (written := read(day)):
            found[day] = written
    if project := view.audience.project:
        for day in view.memory.ledger.active_days(project, today, days):
            if day not in found and (own := [i for i in read(day) if i.project == project]):
                found[day] = own
    return found


def _channel_log(view: View, paths: list[str], days: int) -> dict[date, list[Item]]:
    folder = f"{layout.CHANNEL_LOG}/{layout.channel_slug(view.audience.channel)}/"
    found = defaultdict(list)
    for path in sorted((path for path in paths if path.startswith(folder)), reverse=True):
        for item in view.items(path):
            if item.time:
                found[item.time.date()].append(item)
        if len(found) >= days:
            break
    return {day: found[day] for day in sorted(found, reverse=True)[:days]}
