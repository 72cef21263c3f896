"""Dates and times as people type them."""

import re
from datetime import date, datetime, time, timedelta, timezone, tzinfo

from gitmem.errors import UsageError
from gitmem.files.text import plural

_SECONDS = {"second": 1, "sec": 1, "minute": 60, "min": 60, "hour": 3600, "day": 86400}
_SECONDS |= {"week": 7 * 86400, "month": 30 * 86400, "year": 365 * 86400}
_NAMED_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_DISTANCE = rf"(in )?(\d{{1,4}}|an?|last|next)[ .]?({'|'.join(_SECONDS)})s?(?:[ .]ago)?"


def localise(moment: datetime, zone: tzinfo | None) -> datetime:
    """The time in `zone`, where None is the system's. A time without a zone is read in it.

    The result has a fixed offset: two times of one named zone would be compared by their clock
    faces, which goes wrong in the hour that happens twice.
    """
    local = moment.replace(tzinfo=moment.tzinfo or zone).astimezone(zone)
    if zone is None:
        return local
    return local.replace(tzinfo=timezone(local.utcoffset() or timedelta(), local.tzname() or ""))


def start_of(day: date, zone: tzinfo | None) -> datetime:
    return localise(datetime.combine(day, time.min), zone)


def parse(text: str, zone: tzinfo | None, end_of_day: bool = False) -> datetime:
    """A bare day means its first moment, or with `end_of_day` its last."""
    now = localise(datetime.now(zone), zone)
    typed = " ".join(text.lower().split())
    if typed == "now":
        return now
    if distance := re.fullmatch(_DISTANCE, typed):
        ahead, amount, unit = distance.groups()
        seconds = (int(amount) if amount.isdecimal() else 1) * _SECONDS[unit]
        seconds = min(seconds, 50 * _SECONDS["year"])
        return now + timedelta(seconds=seconds if ahead or amount == "next" else -seconds)
    for name, offset in _NAMED_DAYS.items():
        typed = typed.replace(name, str(now.date() + timedelta(days=offset)))
    try:
        return localise(_absolute(typed.upper(), now.date(), end_of_day), zone)
    except (ValueError, OverflowError):
        raise UsageError(
            f'Cannot read "{text}" as a date or time. Try 2027-01-02, "2027-01-02 14:30", '
            'yesterday or "3 days ago".'
        ) from None


def written(text: str) -> datetime | None:
    """A time in a file, in any spelling that names the year and can mean only one day."""
    try:
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            if not re.search(r"\b\d{4}\b", text):
                return None
            moment = _absolute(text.upper(), date(1970, 1, 1), end_of_day=False)
        return moment if moment.tzinfo else moment.astimezone()
    except (ValueError, OverflowError, UsageError):
        return None


def _absolute(typed: str, today: date, end_of_day: bool) -> datetime:
    clock = time.max if end_of_day else time.min
    if re.fullmatch(r"\d{4}-\d\d-\d\d", typed):
        return datetime.combine(date.fromisoformat(typed), clock)
    if re.fullmatch(r"\d{1,7}|", typed):
        raise ValueError(typed)

    from dateutil import parser

    def zone_offset(name: str | None, offset: int | None) -> int | None:
        if name and offset is None:
            raise UsageError(f'"{name}" could mean several zones. Write an offset, like -05:00.')
        return offset

    def read(default: time, day_first: bool = False) -> datetime:
        return parser.parse(
            typed,
            default=datetime.combine(today, default),
            dayfirst=day_first,
            tzinfos=zone_offset,
        )

    moment = read(time.min)
    if re.match(r"\d\d?[-/.]\d\d?\b", typed) and moment != (other := read(time.min, True)):
        raise UsageError(f'"{typed}" could be {moment:%Y-%m-%d} or {other:%Y-%m-%d}. Write which.')
    names_an_hour = read(time.max).hour == moment.hour
    return moment if names_an_hour else read(clock)


def ago(moment: datetime) -> str:
    seconds = datetime.now().timestamp() - moment.timestamp()
    for unit in ("year", "month", "day", "hour", "minute"):
        if (amount := int(seconds // _SECONDS[unit])) > 0:
            return f"{plural(amount, unit)} ago"
    return "just now"
