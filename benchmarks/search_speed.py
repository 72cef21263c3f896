"""Search and the first index beside qmd, as whole processes, and at ten times the notes."""

import shutil
import statistics
import sys
import tempfile
import time
from datetime import date
from functools import partial
from pathlib import Path

import harness

from gitmem.memory.memory import Memory
from gitmem.memory.read import View
from gitmem.recall.search import search

MAKE_NOTES = harness.SHARED / "tools" / "make_notes.py"
KEYWORD = "quokka"
QUESTIONS = (
    "Which database did we choose for the ledger?",
    "Who reviewed the billing work because the nightly job timed out?",
    "What did Dara deploy in March after latency rose?",
)


def make_memory(home, years):
    """The year of notes, and copies of it as the years before."""
    root = home / f"{years}-years"
    harness.once([sys.executable, MAKE_NOTES, root / "memory"], home)
    for note in list(root.glob("memory/*.md")):
        day = date.fromisoformat(note.stem)
        for back in range(1, years):
            shutil.copy(note, note.with_stem(str(day.replace(year=day.year - back))))
    harness.once([harness.GITMEM, "init", root, "--source", "none"], home)
    return root


def gitmem(home, root, query):
    return harness.once([harness.GITMEM, "-C", root, "search", query], home)


def first_search(home, root):
    for shelf in Memory(root).cache.glob("search-*"):
        shelf.unlink()
    return gitmem(home, root, KEYWORD)


def first_qmd(home, root):
    for folder in (".cache/qmd", ".config/qmd"):
        shutil.rmtree(home / folder, ignore_errors=True)
    return harness.once([harness.QMD, "collection", "add", root / "memory", "--name", "m"], home)


def report(title, trials, runs):
    """The first trial as a share of the second."""
    costs = harness.compare(trials, runs)
    print(title)
    for name, cost in costs.items():
        print(f"  {name:12}{cost.seconds:7.3f} s{cost.cpu:7.3f} s CPU{cost.megabytes:6.0f} MB")
    if len(costs) == 2:
        one, other = costs.values()
        print(f"  {'ratio':12}{one.seconds / other.seconds:7.2f}  {one.cpu / other.cpu:7.2f}")


def in_process(root, query):
    """Milliseconds of CPU in a process that stays, as the MCP server does."""
    times = []
    for _ in range(15):
        started = time.process_time()
        search(View(Memory(root)), query)
        times.append(time.process_time() - started)
    return 1000 * statistics.median(times)


def main():
    if not MAKE_NOTES.exists():
        raise SystemExit(f"{MAKE_NOTES} is missing.")
    if not harness.QMD:
        print("qmd is not on PATH, nor named by QMD, so nothing is compared with it.")
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        year, decade = make_memory(home, 1), make_memory(home, 10)
        peer = {"qmd": partial(first_qmd, home, year)} if harness.QMD else {}
        report("First index", {"gitmem": partial(first_search, home, year)} | peer, 5)
        for query in (KEYWORD, *QUESTIONS):
            ours = partial(gitmem, home, year, query)
            theirs = partial(harness.once, [harness.QMD, "search", query], home)
            report(query, {"gitmem": ours} | ({"qmd": theirs} if peer else {}), 7)
            report("  and", {"ten years": partial(gitmem, home, decade, query), "one": ours}, 7)
            print(f"  in process: {in_process(year, query):.0f} ms at one year", end=", ")
            print(f"{in_process(decade, query):.0f} ms at ten")


if __name__ == "__main__":
    main()
