"""Dates and times as people type them, and as they stand in files."""

import json
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from gitmem.errors import UsageError
from gitmem.files import daily, items, when

NEW_YORK = ZoneInfo("America/New_York")
WORDS = ["2026", "03", "31", "9999", "0001", "-", "/", ".", ":", " ", " ", "T", "Z", "+14", "UTC"]
WORDS += ["march", "mon", "pm", "h", "today", "in ", "3 days", " ago", "²", "٣", "\0", "1e999"]


@pytest.mark.parametrize(
    "typed",
    [
        "2026-03-02 14:30",
        "2026-03-02T13:30:00Z",
        "2 March 2026 2:30pm",
        " 2026/03/02  14:30 ",
        "2026-03-02 15:30 UTC+2",
        "Mon Mar 02 2026 08:30:00 GMT-0500",
    ],
)
def test_times_as_people_type_them(typed):
    moment = when.parse(typed, ZoneInfo("Europe/Paris"), end_of_day=True)
    assert moment == datetime(2026, 3, 2, 13, 30, tzinfo=UTC)


@pytest.mark.parametrize("typed", ["2026-03-02", "March 2, 2026", "2 mar 2026", "20260302"])
def test_a_bare_day_has_two_ends(typed):
    assert when.parse(typed, UTC) == datetime(2026, 3, 2, tzinfo=UTC)
    assert when.parse(typed, UTC, end_of_day=True).strftime("%d %H:%M:%S") == "02 23:59:59"


@pytest.mark.parametrize("typed", ["2026-02", "February 2026"])
def test_a_bare_month_has_two_ends(typed):
    assert when.parse(typed, UTC) == datetime(2026, 2, 1, tzinfo=UTC)
    assert when.parse(typed, UTC, end_of_day=True).strftime("%m-%d %H:%M") == "02-28 23:59"


@pytest.mark.parametrize(("spelling", "period"), [("%A", 7), ("%d %B", 366)])
def test_a_day_without_a_year_is_the_last_one_unless_something_is_due(spelling, period):
    today = datetime.now(UTC).date()
    for day in (today + timedelta(days=distance) for distance in range(-3, 4)):
        if (typed := day.strftime(spelling)) != "29 February":
            last, following = when.parse(typed, UTC).date(), when.upcoming(typed, UTC)
            assert last.strftime(spelling) == following.strftime(spelling) == typed
            assert last <= today <= following <= last + timedelta(days=period)


@pytest.mark.parametrize(
    "typed",
    ["03/02/2026", "Tue 03/02/2026", "9:00 3/2", "2026-02-30", "14:30 CST", "7", "", "103 May"],
)
def test_what_is_ambiguous_or_wrong_is_refused(typed):
    with pytest.raises(UsageError):
        when.parse(typed, UTC)


@example("1 May 2026 9:00 +9900")
@given(st.lists(st.sampled_from(WORDS), max_size=8).map("".join))
def test_whatever_is_typed_is_a_span_or_is_refused(typed):
    assert (moment := when.written(typed)) is None or moment.utcoffset() is not None
    try:
        first, last = when.parse(typed, NEW_YORK), when.parse(typed, NEW_YORK, end_of_day=True)
    except UsageError:
        return
    assert timedelta() <= last - first < timedelta(days=32)


@given(
    st.dates(date(1971, 1, 1), date(2200, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d %B %Y", "%b %d, %Y", "%a, %d %b %Y"]),
)
def test_a_day_is_read_in_any_spelling_that_has_one_meaning(day, spelling):
    typed = day.strftime(spelling)
    assert when.parse(typed, UTC).date() == when.upcoming(typed, UTC) == day
    assert when.written(typed).date() == day


@pytest.mark.parametrize(
    ("text", "clock"),
    [
        ("## 14:00\n- a", "14:00"),
        ("## 2:30 PM\n- a", "14:30"),
        ("## Call (2:30:15 p.m.)\n- a", "14:30"),
        ("## 12:05am\n- a", "00:05"),
        ("## 9:15 Amsterdam\n- a", "09:15"),
        ("## 9:15 PMs meet\n- a", "09:15"),
        ("- **2026-03-08 9:05 UTC** a", "05:05"),
        ("- **2026-03-08T09:05:00Z** a", "05:05"),
    ],
)
def test_the_time_of_a_note_on_the_day_that_the_clocks_change(text, clock):
    [item] = items.parse("memory/2026-03-08.md", text, NEW_YORK)
    assert f"{item.time.astimezone(NEW_YORK):%d %H:%M}" == f"08 {clock}"


@pytest.mark.parametrize("stamp", ["0001-01-01T00:00:00+14:00", "2026-03-02T09:00:00", "soon"])
def test_a_stored_time_that_cannot_be_used_stops_nothing(memory, stamp):
    entry = f"## 09:00 UTC\nThe kiln is gas.\n\n<!-- gitmem id=a at={stamp} -->\n"
    assert list(daily.entries(entry)) == []
    memory.write("memory/2026-03-02.md", entry)
    record = {"type": "captured", "time": stamp, "ids": ["0123456789abcdef"], "channel": "chat"}
    memory.write(".gitmem/ledger/2026-03-02.jsonl", json.dumps(record) + "\n")
    memory.git("add", ".")
    memory.git("commit", "-m", "Damage")
    memory.say("The wheel is new.")
    memory.run("capture")
    assert "The wheel is new." in memory.transcripts()
    assert "The kiln is gas." in memory.out("search", "kiln")
