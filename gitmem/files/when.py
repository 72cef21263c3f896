"""Dates and times as people type them."""

import re
from datetime import MAXYEAR, MINYEAR, date, datetime, time, timedelta, timezone, tzinfo
from typing import NamedTuple

from gitmem.errors import UsageError
from gitmem.files.text import plural

_SECONDS = {"second": 1, "sec": 1, "minute": 60, "min": 60, "hour": 3600, "day": 86400}
_SECONDS |= {"week": 7 * 86400, "month": 30 * 86400, "year": 365 * 86400}
_NAMED_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_DISTANCE = rf"(in )?(\d{{1,4}}|an?|last|next)[ .]?({'|'.join(_SECONDS)})s?(?:[ .]ago)?"
_YEAR_FIRST = r"\b\d{4}([-/. ])\d\d?\1\d|\d{8}"
_LONGEST = 100  # characters


class _Span(NamedTuple):
    """The two ends of what somebody named. For a time of day they are the same."""

    first: datetime
    last: datetime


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
    """A bare day or month means its first moment, or with `end_of_day` its last.

    "Monday" and "20 December" are the latest that have begun.
    """
    first, last = _typed(text, zone, ahead=False)
    return last if end_of_day else first


def upcoming(text: str, zone: tzinfo | None) -> date:
    """The day that something is due: "Monday" and "20 December" are the next ones."""
    return _typed(text, zone, ahead=True).first.date()


def written(text: str, zone: tzinfo | None = None) -> datetime | None:
    """A time in a file, in any spelling that names the year and can mean only one day."""
    try:
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            if not re.search(r"\b\d{4}\b", text):
                return None
            moment = _spelt(text.upper(), date(1970, 1, 1), ahead=True).first
        if moment.year == MINYEAR:  # how Go and .NET write no time at all
            return None
        return moment if moment.tzinfo else localise(moment, zone)
    except (ValueError, ArithmeticError, UsageError):
        return None


def stored(stamp: str) -> datetime | None:
    """A time as gitmem writes it: ISO 8601 with an offset, in a year that every zone can show."""
    try:
        moment = datetime.fromisoformat(stamp)
    except ValueError:
        return None
    return moment if moment.tzinfo and MINYEAR < moment.year < MAXYEAR else None


def _typed(text: str, zone: tzinfo | None, ahead: bool) -> _Span:
    now = localise(datetime.now(zone), zone)
    typed = " ".join(text.lower().split())
    if (distance := _distance(typed)) is not None:
        return _Span(now + distance, now + distance)
    for name, offset in _NAMED_DAYS.items():
        typed = typed.replace(name, str(now.date() + timedelta(days=offset)))
    try:
        first, last = _spelt(typed.upper(), now.date(), ahead)
        return _Span(localise(first, zone), localise(last, zone))
    except (ValueError, ArithmeticError):
        raise UsageError(
            f'Cannot read "{text}" as a date or time. Try 2027-01-02, "2027-01-02 14:30", '
            'yesterday or "3 days ago".'
        ) from None


def _distance(typed: str) -> timedelta | None:
    if typed == "now":
        return timedelta()
    if not (found := re.fullmatch(_DISTANCE, typed)):
        return None
    ahead, amount, unit = found.groups()
    seconds = (int(amount) if amount.isdecimal() else 1) * _SECONDS[unit]
    seconds = min(seconds, 50 * _SECONDS["year"])
    return timedelta(seconds=seconds if ahead or amount == "next" else -seconds)


def _spelt(typed: str, today: date, ahead: bool) -> _Span:
    if re.fullmatch(r"\d{4}-\d\d-\d\d", typed):  # spares the import of dateutil
        day = date.fromisoformat(typed)
        return _Span(datetime.combine(day, time.min), datetime.combine(day, time.max))
    if re.fullmatch(r"\d{0,7}", typed) or len(typed) > _LONGEST:
        raise ValueError(typed)

    def in_year(year: int) -> _Span:
        return _within(typed, date(year, 1, 1), date(year, 12, 31))

    first, last = span = in_year(today.year)
    if (first.year, first.month) != (last.year, last.month):  # it names no month
        span = _within(typed, today, today)
        if ahead or span.first.date() <= today:
            return span
        return _within(typed, today - timedelta(days=6), today - timedelta(days=6))
    if ahead:
        return in_year(today.year + 1) if last.date() < today else span
    return in_year(today.year - 1) if first.date() > today else span


def _within(typed: str, first_day: date, last_day: date) -> _Span:
    """What the text leaves out is taken from the start of one day, and from the end of another."""
    from dateutil import parser

    def read(day: date, clock: time, day_first: bool = False) -> datetime:
        # dateutil follows POSIX, where UTC+2 is two hours behind.
        plain = re.sub(r"(?:UTC|GMT)(?=[+-]\d)", "", typed)
        default = datetime.combine(day, clock)
        return parser.parse(plain, default=default, dayfirst=day_first, tzinfos=_known_offset)

    first, last = read(first_day, time.min), read(last_day, time.max)
    if first.year < 1000:  # some other number
        raise ValueError(typed)
    if not re.search(_YEAR_FIRST, typed) and first != (other := read(first_day, time.min, True)):
        raise UsageError(f'"{typed}" could be {first:%Y-%m-%d} or {other:%Y-%m-%d}. Write which.')
    if first.hour == last.hour:  # it names a time of day
        last = datetime.combine(last, first.timetz())
    return _Span(first, last)


def _known_offset(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise UsageError(f'"{name}" could mean several zones. Write an offset, like -05:00.')
    if offset and abs(offset) >= _SECONDS["day"]:
        raise ValueError(offset)
    return offset


def ago(moment: datetime) -> str:
    seconds = datetime.now().timestamp() - moment.timestamp()
    for unit in ("year", "month", "day", "hour", "minute"):
        if (amount := int(seconds // _SECONDS[unit])) > 0:
            return f"{plural(amount, unit)} ago"
    return "just now"
