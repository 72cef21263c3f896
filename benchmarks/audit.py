"""Time log and blame at one week and at five years of history, against git itself."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

from harness import GITMEM, compare, history, once

AGES = {"week": 7, "five": 1826}
COMMANDS = (("log",), ("log", "MEMORY.md"), ("blame", "MEMORY.md"))
SLOW = (("blame", "memory/topics/people.md"), ("log", "--grep", "in no line or message"))
GIT = ("git", "-c", "user.name=Owner", "-c", "user.email=owner@example.com")


def gitmem(root, home, command):
    return once([GITMEM, "-C", root, *command], home)


def after_a_commit(root, home, command):
    """The commit changes the very file that is asked about."""
    with (root / "MEMORY.md").open("a") as file:
        file.write("- One more line.\n")
    once([*GIT, "commit", "--no-verify", "-qm", "Edit", "MEMORY.md"], home, root)
    return gitmem(root, home, command)


def cold(root, home, command):
    shutil.rmtree(root / ".git/gitmem/cache", ignore_errors=True)
    return gitmem(root, home, command)


def main(folder):
    home = folder / "home"
    for age, days in AGES.items():
        history(folder / age, days, home)
    print(f"{'':40}{'week':>9}{'5 years':>9}{'ratio':>7}")
    for state, runs in ((cold, 1), (gitmem, 9), (after_a_commit, 9)):
        for command in COMMANDS[-1:] if state is cold else COMMANDS:
            trials = {age: partial(state, folder / age, home, command) for age in AGES}
            week, five = (cost.seconds * 1000 for cost in compare(trials, runs).values())
            label = "warm" if state is gitmem else state.__name__.replace("_", " ")
            print(f"{' '.join(command):18}{label:22}{week:6.0f} ms{five:6.0f} ms{five / week:7.2f}")
    for command in SLOW:
        first, again = (gitmem(folder / "five", home, command).seconds for _ in range(2))
        print(f"{' '.join(command[:2])} at five years: {first:.1f} s at first, then {again:.1f} s")
    trials = {
        "gitmem": partial(gitmem, folder / "five", home, ("blame", "MEMORY.md")),
        "git": partial(once, ["git", "blame", "MEMORY.md"], home, folder / "five"),
    }
    ours, theirs = (cost.seconds for cost in compare(trials, 5).values())
    print(f"blame at five years: {ours / theirs:.2f} of git blame's {theirs * 1000:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
