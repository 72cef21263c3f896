"""A backfill at a usual size and at ten times that, for each way in which a history can be large.

    python benchmarks/backfill.py [SHAPE…]

No ratio should be above ten. The capture that follows a backfill distils what it brought.
"""

import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from agent_files import generate
from harness import GITMEM, once

MB = 10**6
SHAPES = {
    "months": lambda n: {"size": 50 * MB * n, "files": 180 * n, "windows": 720 * n, "days": 60 * n},
    "one-session": lambda n: {"size": 20 * MB * n, "files": 1, "windows": 240 * n},
    "one-day": lambda n: {"size": 20 * MB * n, "files": 48, "windows": 48},
    "channels": lambda n: {"size": 5 * MB * n, "files": 96 * n, "windows": 48, "projects": 96 * n},
}


def costs(shape):
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        once([GITMEM, "init", home / "memory", "--source", "none"], home)
        with ProcessPoolExecutor(1) as apart:  # a child's peak memory starts from its parent's
            sources = apart.submit(generate, Path(scratch, "agents"), **shape).result()
        for source in sources:
            if Path(source.path).exists():
                once([GITMEM, "source", "add", f"{source.kind}:{source.path}"], home)
        found = {}
        for command in (["backfill", "2020-01-01", "2027-01-01"], ["capture"]):
            found[command[0]] = once([GITMEM, *command], home)
            wait_for_packing(home / "memory")
        return found


def wait_for_packing(memory):
    """A capture leaves `git gc` running, which would disturb the next measure."""
    time.sleep(0.3)
    while (memory / ".git" / "gc.pid").exists():
        time.sleep(0.1)


def measure(name):
    usual, large = costs(SHAPES[name](1)), costs(SHAPES[name](10))
    for command, small in usual.items():
        big = large[command]
        print(
            f"{name:12} {command:9}"
            f" CPU {small.cpu:5.2f} → {big.cpu:5.2f} s ({big.cpu / small.cpu:4.1f}),"
            f" wall {small.seconds:5.2f} → {big.seconds:5.2f} s"
            f" ({big.seconds / small.seconds:4.1f}),"
            f" peak {small.megabytes:3.0f} → {big.megabytes:3.0f} MB"
            f" ({big.megabytes / small.megabytes:3.1f})",
            flush=True,
        )


if __name__ == "__main__":
    for name in sys.argv[1:] or SHAPES:
        measure(name)
