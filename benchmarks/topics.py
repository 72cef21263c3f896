"""Topics: adding to a long one against a new one, and many writers beside plain git commits.

Usage: python benchmarks/topics.py [speed] [writers]
"""

import itertools
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

from harness import GITMEM, compare, environment, once

from gitmem.files import topic
from gitmem.secrets import redact

ENTRIES, WRITERS, EACH = 10_000, 20, 25
ENTRY = re.compile(
    r"- \*\*[-\d]{10} \d\d:\d\d UTC\*\* \[log\] (\S+) <!-- gitmem id=\w+ actor=\S+ -->"
)


def new_memory(home):
    once([GITMEM, "init", home / "memory", "--source", "none"], home)
    return home / "memory"


def long_topic(name):
    """Entries of a dozen words drawn from this project's docs, a few hours apart."""
    docs = Path(__file__).parents[1].glob("docs/*.md")
    words = re.findall(r"\b[a-z]{2,}\b", " ".join(p.read_text("utf-8") for p in sorted(docs)))
    rng, start = random.Random(0), datetime(2022, 1, 1, tzinfo=UTC)
    lines = (
        topic.render(
            *(start + timedelta(hours=4 * number), "log", " ".join(rng.choices(words, k=12))),
            id=rng.randbytes(6).hex(),
            actor="codex",
        )
        for number in range(ENTRIES)
    )
    return topic.from_template("\n## Timeline\n", name, start) + "\n".join(lines) + "\n"


def speed(home):
    """Each has a memory of its own, so that none pays for what another left to do."""
    homes = {name: home / name for name in ("new", "short", "long")}
    roots = {name: new_memory(folder) for name, folder in homes.items()}
    (roots["long"] / "memory/topics").mkdir()
    (roots["long"] / "memory/topics/long.md").write_text(redact(long_topic("long")), "utf-8")
    numbers = itertools.count()

    def add(which, name):
        return once([GITMEM, "topic", "add", name, "Sowed the beans"], homes[which])

    costs = compare(
        {
            "a new topic": lambda: add("new", f"{next(numbers):x}" * 3),
            "a short topic": lambda: add("short", "short"),
            f"{ENTRIES:,} entries": lambda: add("long", "long"),
        },
        runs=15,
    )
    base = costs["a new topic"]
    for name, cost in costs.items():
        print(
            f"{name:16}{cost.seconds * 1000:5.0f} ms ({cost.seconds / base.seconds:.2f}x), "
            f"CPU {cost.cpu * 1000:4.0f} ms ({cost.cpu / base.cpu:.2f}x)"
        )


def writers(home):
    root = new_memory(home)

    def git(*args):
        command = ["git", "-c", "user.name=Owner", "-c", "user.email=owner@example.com", *args]
        return subprocess.run(
            command, cwd=root, env=environment(home), capture_output=True, text=True
        )

    def add_all(writer):
        for number in range(EACH):
            once([GITMEM, "topic", "add", "race", f"{writer}-{number}"], home)

    outcomes = Counter()
    with ThreadPoolExecutor(WRITERS) as pool:
        jobs = [pool.submit(add_all, writer) for writer in range(WRITERS)]
        while not all(job.done() for job in jobs):
            (root / "counter.txt").write_text(f"{outcomes.total()}\n")
            git("add", "counter.txt")
            # With a path, git holds its index's lock throughout; without one it does not.
            done = git("commit", "-m", "Plain", *["counter.txt"][: outcomes.total() % 2])
            refusal = (done.stderr or done.stdout).strip().partition("\n")[0]
            outcomes[re.sub(r"'.*/|[0-9a-f]{40}", "", refusal) if done.returncode else "done"] += 1
    plain = outcomes.pop("done", 0)
    for job in jobs:
        job.result()
    wanted = Counter(f"{writer}-{number}" for writer in range(WRITERS) for number in range(EACH))
    path = "memory/topics/race.md"
    found = Counter(ENTRY.findall(git("show", f"HEAD:{path}").stdout))
    subjects = Counter(git("log", "--format=%s").stdout.splitlines())
    others = [s for s in subjects if not s.startswith(("race: ", "Plain", "Start"))]
    print(f"{found.total()} entries: {len(wanted - found)} missing, {len(found - wanted)} repeated")
    print(f"{subjects['Plain']} of {plain} plain commits kept; other commits: {others}")
    print(f"Git refused the plain loop: {dict(outcomes)}")
    dirty = git("status", "--porcelain", "memory").stdout
    touched = git("log", "--format=%h", "--grep=^Plain", "--", path).stdout
    # A commit that runs a hook reads the index again, and may find gitmem's entry there first.
    print(f"Plain commits that took an entry along: {len(touched.split())}")
    if found != wanted or subjects["Plain"] != plain or dirty:
        raise SystemExit(f"Failed. Uncommitted: {dirty!r}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("speed", "writers"):
        with tempfile.TemporaryDirectory() as scratch:
            {"speed": speed, "writers": writers}[part](Path(scratch))
