"""How capture is doing."""

import os
from collections.abc import Iterator
from datetime import datetime

from gitmem.files import when
from gitmem.files.text import plural
from gitmem.memory import runs
from gitmem.memory.health import Check
from gitmem.memory.memory import Memory
from gitmem.sources import intake


def health(memory: Memory) -> Iterator[Check]:
    yield from _last_run(memory)
    yield from _sources(memory)
    settings = memory.settings
    if settings.model_name:
        place = settings["model_command"] or settings["base_url"] or "OpenAI"
        yield Check("Summariser", f"{settings.model_name}, through {place}")
    else:
        yield Check("Summariser", "built-in, with no model")
    today, month = runs.tokens_spent(memory), runs.tokens_spent(memory, days=30)
    cap = settings.number("daily_token_cap")
    yield Check("Tokens spent", f"{today:,} today (the cap is {cap:,}), {month:,} in 30 days")
    if pending := memory.ledger.pending():
        since = pending[0].time[:16].replace("T", " ")
        text = (
            f"{plural(len(pending), 'window')} without an entry, since {since}. Run: gitmem capture"
        )
        yield Check("Pending", text, "warning")
    else:
        yield Check("Pending", "none")


def _last_run(memory: Memory) -> Iterator[Check]:
    run = runs.last(memory, "capture", "backfill")
    if run is None:
        yield Check("Last run", "never. Run: gitmem capture")
        return
    time = datetime.fromisoformat(run["time"])
    counts = f"{plural(run['messages'], 'message')}, {plural(run['commits'], 'commit')}"
    yield Check("Last run", f"{time:%Y-%m-%d %H:%M} ({when.ago(time)}): {counts}")
    yield from (Check("Last run", error, "error") for error in run["errors"])


def _sources(memory: Memory) -> Iterator[Check]:
    sources = intake.configured(memory)
    if not sources:
        yield Check("Source", "none. To add one: gitmem source add KIND")
    for source in sources:
        if source.kind == "gateway" or os.path.exists(source.path):
            yield Check("Source", intake.describe(source))
        else:
            yield Check(
                "Source", f"{intake.describe(source)} cannot be reached from here", "warning"
            )
    for problems in intake.Cursors(memory).problems.values():
        yield from (Check("Source", problem, "error") for problem in problems)
