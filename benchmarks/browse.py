"""Each view of `browse` on five years of history, as a share of one `gitmem search` command.

`first` is a view's first request once the caches of history, blame and search exist. Later ones
gain from what the server keeps: the commit of a day, and that commit's listings and files.
Give a memory's folder to measure that instead of building one.
"""

import re
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from functools import partial
from html import unescape
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import ProxyHandler, build_opener

import harness

QUERY = "database migration"
TARGET = 0.5


def fetch(address):
    """Any failure stops the benchmark."""
    with build_opener(ProxyHandler({})).open(address) as response:
        return response.read().decode()


def served(address):
    started = time.perf_counter()
    fetch(address)
    return harness.Cost(time.perf_counter() - started, 0, 0)


def views(base):
    def link(page, pattern):
        found = re.findall(rf'href="([^"#]*{pattern}[^"#]*)', fetch(urljoin(base, page)))
        return unescape(found[len(found) // 2])

    week, years = (date.today() - timedelta(days=days) for days in (7, 3 * 365))
    search = f"search?q={QUERY.replace(' ', '+')}"
    return {
        "timeline": "",
        "timeline, filtered": "?kind=edit&actor=owner",
        "timeline, years back": f"?until={years}",
        "day": f"day/{week}",
        "transcript": f"file/memory/transcripts/{week}.md",
        "long-term memory": "memory",
        "evidence": link("memory", "why="),
        "change": link("?actor=owner", "/change/"),
        "tasks": "tasks",
        "topics": "topics",
        "topic": link("topics", "/topics/"),
        "search": search,
        "briefing": "briefing",
        "health": "health",
        "timeline, years ago": f"?at={years}",
        "long-term, years ago": f"memory?at={years}",
        "briefing, years ago": f"briefing?at={years}",
        "search, years ago": f"{search}&at={years}",
    }


def measure(home, root):
    gitmem = [harness.GITMEM, "-C", root]
    command = partial(harness.once, [*gitmem, "search", QUERY], home)
    options = {"env": harness.environment(home), "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*gitmem, "browse", "--no-open"], **options) as server:
        try:
            base = server.stdout.readline().strip()
            trials = {name: partial(served, urljoin(base, v)) for name, v in views(base).items()}
            command()
            first = {name: trial().seconds for name, trial in trials.items()}
            costs = harness.compare({"command": command, **trials}, runs=7)
        finally:
            server.terminate()
    whole = costs.pop("command").seconds
    print(f"gitmem search takes {1000 * whole:.0f} ms.\n{'':22}{'median':>16}{'first':>10}")
    for name, cost in costs.items():
        share = cost.seconds / whole
        print(
            f"{name:22}{1000 * cost.seconds:6.0f} ms{share:7.2f}{first[name] / whole:10.2f}", end=""
        )
        print("" if share <= TARGET else f"  over {TARGET}")


def main():
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        measure(
            home,
            Path(sys.argv[1]).resolve()
            if sys.argv[1:]
            else harness.history(home / "five", 1826, home),
        )


if __name__ == "__main__":
    main()
