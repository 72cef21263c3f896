"""Each command as a whole process, at three ages of history, beside qmd, git and bare Python."""

import json
import tempfile
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path

from harness import GITMEM, QMD, compare, history, once

AGES = {"week": 7, "year": 365, "5 years": 1826}
QUESTION = "Why was the billing service timing out?"
START = json.dumps({"hook_event_name": "SessionStart", "cwd": "."}).encode()
NUMBERS = count()

READS = {
    "search": ["search", QUESTION],
    "log": ["log"],
    "blame": ["blame", "MEMORY.md"],
    "bootstrap": ["bootstrap"],
    "hook": ["hook", "claude-code"],
    "why": ["why", "MEMORY.md:10"],
    "diff": ["diff"],
    "show": ["show", "yesterday"],
    "status": ["status"],
    "task list": ["task", "list"],
    "topic list": ["topic", "list"],
    "capture, idle": ["capture", "--quiet"],
}
WRITES = {
    "note": ["note"],
    "topic add": ["topic", "add", "people"],
    "remember": ["remember"],
    "task add": ["task", "add"],
}


def sentence():
    return f"Kiln {next(NUMBERS)} was fired today."


def read(root, words):
    return once([GITMEM, "-C", root, *words], root.parent, stdin=START if "hook" in words else b"")


def write(root, words):
    return read(root, [*words, sentence()])


def capture(root):
    message = {"id": 1, "time": datetime.now(UTC).isoformat(), "role": "user", "text": sentence()}
    with (root.parent / "chat.jsonl").open("a") as file:
        file.write(json.dumps(message) + "\n")
    return read(root, ["capture"])


def undo(root):
    write(root, ["note"])
    return read(root, ["undo"])


def qmd_write(root):
    with (root / "memory" / "qmd.md").open("a") as file:
        file.write(f"- {sentence()}\n")
    return once([QMD, "update"], root.parent)


def prepare(folder, age):
    root = history(folder / age / "memory", AGES[age], folder / age)
    (root.parent / "chat.jsonl").touch()
    read(root, ["config", "set", "long_term_budget", "20000"])
    read(root, ["source", "add", f"jsonl:{root.parent}/chat.jsonl"])
    capture(root)
    return root


def row(name, trial, roots, peer):
    trials = {age: partial(trial, root) for age, root in roots.items()}
    costs = compare(trials | ({"peer": peer} if peer else {}))
    week, year, five = (costs[age] for age in AGES)
    times = "".join(f"{cost.seconds * 1000:6.0f} ms" for cost in (week, year, five))
    share = f"{year.seconds / costs['peer'].seconds:10.2f}" if peer else ""
    print(f"{name:16}{times}{five.seconds / week.seconds:8.2f}{five.megabytes:6.0f}{share}")


def main(folder):
    roots = {age: prepare(folder, age) for age in AGES}
    year, home = roots["year"], roots["year"].parent
    peers = {
        "python -c pass": partial(once, [Path(GITMEM).with_name("python"), "-c", "pass"], home),
        "gitmem --version": partial(once, [GITMEM, "--version"], home),
        "git log -20": partial(once, ["git", "log", "-20"], home, year),
        "git blame": partial(once, ["git", "blame", "MEMORY.md"], home, year),
    }
    if QMD:
        once([QMD, "collection", "add", year / "memory", "--name", "memory"], home)
        peers["qmd search"] = partial(once, [QMD, "search", QUESTION], home)
        peers["qmd update"] = partial(qmd_write, year)
    else:
        print("qmd is not on PATH, nor named by QMD, so nothing is compared with it.")
    for name, cost in compare(peers).items():
        print(f"{name:25}{cost.seconds * 1000:6.0f} ms")
    print(f"\n{'':16}{''.join(f'{age:>9}' for age in AGES)}  growth    MB  year/qmd")
    for name, words in READS.items():
        row(name, partial(read, words=words), roots, peers.get("qmd search"))
    for name, words in WRITES.items():
        row(name, partial(write, words=words), roots, peers.get("qmd update"))
    row("capture, 1 new", capture, roots, None)
    row("undo", undo, roots, None)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
