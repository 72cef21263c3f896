"""Run whole processes in a scratch home, and compare their times within one run."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from datetime import date
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).resolve().parents[2] / "shared"
GITMEM = os.environ.get("GITMEM") or str(Path(sys.executable).with_name("gitmem"))
QMD = os.environ.get("QMD") or shutil.which("qmd")


class Cost(NamedTuple):
    seconds: float
    cpu: float  # seconds, with the children that were waited for
    megabytes: float  # peak, of the largest process


def environment(home):
    home.mkdir(parents=True, exist_ok=True)
    folders = {os.path.dirname(path) for path in map(shutil.which, ("git", "jq", "node")) if path}
    return {"HOME": str(home), "PATH": os.pathsep.join([*folders, os.defpath]), "TZ": "UTC"}


def once(command, home, cwd=None, stdin=b""):
    """Any failure stops the benchmark: a quick error is no result."""
    started = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)),
        cwd=cwd or home,
        env=environment(home),
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
    )
    process.stdin.write(stdin)
    process.stdin.close()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{command} exited with {process.returncode}")
    scale = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / scale)


def compare(trials, runs=9):
    """The median Cost of each of `trials`, a dict of functions that call `once`.

    They take turns, after one warm-up each, so that a busy moment hits them alike.
    """
    rounds = [[trial() for trial in trials.values()] for _ in range(runs + 1)][1:]
    return {
        name: Cost(*map(statistics.median, zip(*costs, strict=True)))
        for name, costs in zip(trials, zip(*rounds, strict=True), strict=True)
    }


def history(root, days, home):
    """A memory with a commit for each half hour of `days`, transcripts included."""
    kept = Path(__file__).resolve().parents[1] / "build" / f"history-{date.today()}-{days}"
    if not kept.exists():  # five years take minutes, so the benchmarks of one day share them
        tool = SHARED / "tools" / "make_history.py"
        once([sys.executable, tool, home / "new", "--days", days, "--transcripts"], home)
        once(["git", "gc", "--quiet"], home, home / "new")
        shutil.move(home / "new", kept)
    shutil.copytree(kept, root)
    once([GITMEM, "init", root, "--source", "none"], home)
    return root
