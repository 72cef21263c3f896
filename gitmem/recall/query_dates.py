"""The times that a question names: "in March", "on 7 May 2026", "last week"."""

import re
from datetime import date, datetime, timedelta, tzinfo

from gitmem.files.when import start_of
from gitmem.store.selection import Period

Days = tuple[date, date]  # the first, and the one after the last

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}
_MONTH_NAMES = {*_MONTHS.split(), *_MONTH_NUMBERS, "sept"}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_YEARS_BACK = 12
_CLUES = {*_MONTH_NAMES, "yesterday", "today", "tonight", "last", "past", "this", "ago"}

_MONTH = "|".join(sorted(_MONTH_NAMES, reverse=True))
_DAY = r"\d\d?(?!\d)"
_ABSOLUTE = (
    r"(?<![\w.-])(?P<iso>(?:19|20)\d\d-\d\d(?:-\d\d)?)(?![\w-])"
    rf"|\b(?P<lead>(?:in|during|of|since|last|this|early|late|mid) )?"
    rf"(?:(?P<day>{_DAY})(?:st|nd|rd|th)? (?:of )?)?(?P<month>{_MONTH})\b"
    rf"(?:\.? (?P<late_day>{_DAY})(?:st|nd|rd|th)?\b)?(?:,? ?(?:of )?(?P<year>(?:19|20)\d\d)\b)?"
    r"|\b(?:in|during|of) (?P<whole_year>(?:19|20)\d\d)\b(?!-)"
)
_RELATIVE = (
    r"\b(?:(?P<named>yesterday|last night|today|tonight|this (?:morning|afternoon|evening))"
    rf"|last (?P<weekday>{'|'.join(_WEEKDAYS)})"
    r"|(?P<which>last|past|this) (?:(?P<span>\d{1,3}) )?(?P<unit>day|week|month|year)s?"
    rf"|(?P<count>\d{{1,3}}|{'|'.join(_NUMBERS)}) (?P<ago>day|week|month|year)s? ago)\b"
)


def split(text: str, now: datetime, zone: tzinfo | None) -> tuple[str, list[str], list[Period]]:
    """The text without its dates, those dates as written, and their periods, the latest first."""
    lowered = text.lower()
    if not any(w in _CLUES or w[:2] in ("19", "20") for w in re.findall(r"\w+", lowered)):
        return text, [], []
    written: list[str] = []
    days: list[Days] = []

    def take(found: re.Match[str]) -> str:
        read = _absolute if found.re.pattern == _ABSOLUTE else _relative
        try:
            named = read(found, now.date())
        except (ValueError, OverflowError):  # such as 31 February
            named = []
        if not named:
            return found[0]
        days.extend(named)
        written.append(found[0])
        return " "

    rest = re.sub(_RELATIVE, take, re.sub(_ABSOLUTE, take, lowered))
    periods = {
        (start_of(first, zone).timestamp(), start_of(after, zone).timestamp() - 1)
        for first, after in days
        if 1970 < first.year < 3000
    }
    return rest, written, sorted(periods, reverse=True)[:50]


def is_absolute(written: str) -> bool:
    """Whether these words mean the same time whenever they are said."""
    return re.match(_ABSOLUTE, written) is not None


def _absolute(found: re.Match[str], today: date) -> list[Days]:
    if found["iso"]:
        return [_calendar(*map(int, found["iso"].split("-")))]
    if found["whole_year"]:
        return [_calendar(int(found["whole_year"]))]
    day = found["day"] or found["late_day"]
    if not (found["lead"] or day or found["year"]):  # "may" and "march" are verbs too
        return []
    month = _MONTH_NUMBERS[found["month"][:3]]
    if found["year"]:
        return [_calendar(int(found["year"]), month, int(day or 0))]
    latest = today.year - ((month, int(day or 0)) > (today.month, today.day))
    years = 1 if found["lead"] in ("last ", "this ") else _YEARS_BACK
    is_leap_day = (month, day) == (2, "29")
    return [
        _calendar(year, month, int(day or 0))
        for year in range(latest, latest - years, -1)
        if year % 4 == 0 or not is_leap_day
    ]


def _calendar(year: int, month: int = 0, day: int = 0) -> Days:
    first = date(year, month or 1, day or 1)
    if day:
        return first, first + timedelta(days=1)
    return first, date(year + (month in (0, 12)), month % 12 + 1, 1)


def _relative(found: re.Match[str], today: date) -> list[Days]:
    def back(first: int, last: int) -> list[Days]:
        return [(today - timedelta(days=first), today - timedelta(days=last - 1))]

    if found["named"]:
        return back(1, 1) if found["named"] in ("yesterday", "last night") else back(0, 0)
    if found["weekday"]:
        distance = (today.weekday() - _WEEKDAYS.index(found["weekday"]) - 1) % 7 + 1
        return back(distance, distance)
    if found["ago"]:
        length = _UNIT_DAYS[found["ago"]]
        distance = length * (_NUMBERS.get(found["count"]) or int(found["count"]))
        return back(distance + length // 2, distance - length // 2)
    unit, is_last = found["unit"], found["which"] == "last"
    if found["span"] or found["which"] == "past" or unit == "day":
        return back(_UNIT_DAYS[unit] * int(found["span"] or 1), 0)
    if unit == "week":
        monday = today.weekday() + 7 * is_last
        return back(monday, monday - 6)
    if unit == "month":
        within = today.replace(day=1) - timedelta(days=is_last)
        return [_calendar(within.year, within.month)]
    return [_calendar(today.year - is_last)]
