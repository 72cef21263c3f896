"""The calendar with its latest days, and one day."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from gitmem.files import layout, trailers
from gitmem.memory import past
from gitmem.memory.past import Commit
from gitmem.recall import show
from gitmem.store import history_days
from gitmem.store.history import Filter
from gitmem.web import heat_map, rows
from gitmem.web.visit import Screen, Visit

_DAYS = 10
_CHANGES_OF_A_DAY = 6
_MOST_CHANGES = 200
_CAPTURE = re.compile(r"Capture \d{4}-\d\d-\d\d (\d\d:\d\d): (.+)")


class Event(NamedTuple):
    commit: Commit
    clock: str  # empty if it was committed on another day
    summary: str


class Day(NamedTuple):
    day: date
    events: list[Event]
    changes: int


def days(visit: Visit) -> Screen:
    history, today = past.history(visit.memory), visit.view.time().date()
    until = min(visit.day(visit["until"]), today) if visit["until"] else today
    first = heat_map.first_day(until)
    numbers = _numbers(visit, first, until)
    begun = history_days.first_day(history, visit.memory.zone) or today
    shown = list(reversed(numbers))[:_DAYS]
    edge = shown[-1] if len(numbers) > _DAYS else first
    values = {
        "cells": heat_map.cells(until, {day: len(each) for day, each in numbers.items()}),
        "changes": len(set().union(*numbers.values())),
        "active": len(numbers),
        "days": _days(visit, {day: numbers[day] for day in shown}, _CHANGES_OF_A_DAY),
        "earlier": edge - timedelta(days=1) if begun < edge else None,
        "years": range(today.year, begun.year - 1, -1),
        "today": today,
        "until": until,
        "choices": {
            "channel": list(visit.memory.ledger.channels()),
            "kind": trailers.KINDS,
            "actor": history_days.actors(history),
        },
        "is_new": len(history.select(Filter(), _DAYS)) < _DAYS and _is_empty(visit),
    }
    return Screen("timeline", "Timeline", "", values)


def day(visit: Visit, name: str) -> Screen:
    wanted = visit.day(name)
    notes = [
        row
        for page in show.day(visit.view, wanted)
        for row in rows.of(page)
        if visit["channel"] in ("", row.item.channel)
    ]
    paged = visit.paged(notes, rows.size)
    transcript = layout.transcript(wanted)
    numbers = _numbers(visit, wanted, wanted) or {wanted: set()}
    values = {
        "day": _days(visit, numbers, _MOST_CHANGES)[0],
        "paged": paged,
        "sources": rows.sources(visit, paged.rows),
        "transcript": transcript if visit.has(transcript) else "",
        "neighbours": [wanted + timedelta(days=step) for step in (-1, 1)],
    }
    return Screen("day", f"{wanted:%A} {wanted.day} {wanted:%B %Y}", "", values)


def _numbers(visit: Visit, first: date, last: date) -> dict[date, set[int]]:
    memory = visit.memory
    wanted = Filter(kind=visit["kind"], actor=visit["actor"], channel=visit["channel"])
    history = past.history(memory)
    return history_days.by_day(history, wanted, first, last, memory.zone, visit.view.commit)


def _days(visit: Visit, numbers: dict[date, set[int]], limit: int) -> list[Day]:
    history = past.history(visit.memory)
    latest = {day: sorted(each, reverse=True)[:limit] for day, each in numbers.items()}
    stamps = history_days.stamps(history, set().union(*latest.values()))
    commits = dict(zip(stamps, past.described(visit.memory, list(stamps.values())), strict=True))
    return [
        Day(day, [_event(commits[n], day) for n in each if n in commits], len(numbers[day]))
        for day, each in latest.items()
    ]


def _event(commit: Commit, day: date) -> Event:
    if commit.kind == "capture" and (subject := _CAPTURE.fullmatch(commit.summary)):
        return Event(commit, subject[1], subject[2])
    clock = f"{commit.time:%H:%M}" if commit.time.date() == day else ""
    return Event(commit, clock, commit.summary)


def _is_empty(visit: Visit) -> bool:
    return not any(map(visit.view.items, sorted(visit.view.paths())))
