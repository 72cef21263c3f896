"""A reminder is one line of its topic's header: `*Reminder: weekly, set 2027-01-02 09:00 UTC*`."""

import re
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import NamedTuple

from gitmem.errors import UsageError
from gitmem.files import topic, topic_names, when

_NAMED = {"daily": "day", "weekly": "week", "monthly": "month"}
_EVERY = r"every (?:([1-9]\d{0,2}) ?)?(day|week|month)s?"
_LONG_AGO = datetime(1971, 1, 1, tzinfo=UTC)


class Reminder(NamedTuple):
    frequency: str  # daily, weekly, monthly, every N days (weeks, months), or a date
    since: datetime

    def due_on(self, last_entry: datetime | None, zone: tzinfo | None) -> date | None:
        """None once an entry on or after its date has satisfied a single reminder."""
        every = _period(self.frequency)
        if every is None:
            day = date.fromisoformat(self.frequency)
            is_met = last_entry and self.since < last_entry >= when.start_of(day, zone)
            return None if is_met else day
        count, unit = every
        day = max(self.since, last_entry or self.since).astimezone(zone).date()
        if unit != "month":
            return day + timedelta(days=count * (7 if unit == "week" else 1))
        from dateutil.relativedelta import relativedelta

        return day + relativedelta(months=count)


def _period(frequency: str) -> tuple[int, str] | None:
    if frequency in _NAMED:
        return 1, _NAMED[frequency]
    found = re.fullmatch(_EVERY, frequency)
    return (int(found[1] or 1), found[2]) if found else None


def from_typed(typed: str, now: datetime, zone: tzinfo | None) -> Reminder | None:
    """None is off."""
    frequency = " ".join(typed.lower().split())
    if frequency == "off":
        return None
    if _period(frequency):
        return Reminder(frequency, now)
    try:
        day = when.upcoming(frequency, zone)
    except UsageError:
        hint = topic_names.suggestion(typed, [*_NAMED, "off"])
        raise UsageError(
            f'Cannot read "{typed}" as a frequency.{hint} '
            'Try daily, weekly, monthly, "every 3 days", a date like 2027-03-01, or off.'
        ) from None
    return Reminder(str(day), now)


def read(text: str) -> Reminder | None:
    """Of two that a merge left, the one set later holds."""
    found = []
    for value in topic.fields(text, topic.REMINDER):
        frequency, _, since = (part.strip() for part in value.lower().partition(","))
        if _period(frequency) or (
            re.fullmatch(r"[-\d]{10}", frequency) and topic.read_time(frequency)
        ):
            found.append(Reminder(frequency, topic.read_time(since) or _LONG_AGO))
    return max(found, key=lambda reminder: reminder.since, default=None)


def satisfied(text: str, entry_time: datetime, zone: tzinfo | None) -> str:
    """Drop a single reminder that this entry meets: stamps cannot order things within a minute."""
    reminder = read(text)
    return written(text, None) if reminder and not reminder.due_on(entry_time, zone) else text


def written(text: str, reminder: Reminder | None) -> str:
    value = f"{reminder.frequency}, set {topic.stamp(reminder.since)}" if reminder else None
    return topic.with_field(text, topic.REMINDER, value)
