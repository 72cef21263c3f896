"""How sync compares with plain git, and how large a year of captures stays.

python benchmarks/sync.py [DAYS]
"""

import json
import os
import random
import shutil
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from harness import GITMEM, compare, environment, once

from gitmem.store import commits, graph, packing
from gitmem.store.git import Git

START = datetime(2025, 1, 1, tzinfo=UTC)
ROUND = 64  # captures, which leave about as many loose objects as start a packing
REFLOG_ENTRIES = 90 * 48  # git keeps 90 days
SYLLABLES = [start + end for start in "bdfgklmnprstv" for end in ("a", "e", "i", "on", "ur")]


def converse(chat, days):
    """A question and an answer in every half hour, from a vocabulary of 3,000 words."""
    chance = random.Random(0)
    words = ["".join(chance.choices(SYLLABLES, k=chance.randint(1, 3))) for _ in range(3000)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    with chat.open("w") as file:
        for number in range(days * 96):
            sentences = (" ".join(chance.choices(words, weights, k=12)) for _ in range(3))
            message = {
                "id": number,
                "time": (START + timedelta(minutes=15 * number)).isoformat(),
                "role": ("user", "assistant")[number % 2],
                "text": " ".join(f"{sentence.capitalize()}." for sentence in sentences),
            }
            file.write(json.dumps(message) + "\n")


def git(folder, *args):
    return Git(folder).text(*map(str, args))


def speed(home, root):
    """The last day's 48 commits go out, or come in; with `merge`, one of ours is waiting too."""
    remote, copy = home / "remote.git", home / "copy"
    new, old = git(root, "rev-parse", "HEAD", "HEAD~48").split()
    for name, tip in (("behind.git", old), ("ahead.git", new)):
        git(home, "init", "--bare", "--initial-branch=main", name)
        git(root, "push", home / name, f"{tip}:refs/heads/main")
    shutil.copytree(home / "behind.git", remote)
    once([GITMEM, "clone", remote, home / "behind", "--source", "none"], home)
    for name, command in (
        ("ahead", ["git", "pull", "-q", root]),
        ("apart", [GITMEM, "note", "Hi"]),
    ):
        shutil.copytree(home / "behind", home / name)
        once(command, home, home / name)

    def trial(local, served, command):
        for source, target in ((local, copy), (served, remote)):
            shutil.rmtree(target, ignore_errors=True)
            shutil.copytree(home / source, target)
        git(copy, "status")
        return once(command, home, copy)

    fetch = f"{GITMEM} --version && git fetch -q {remote} main"
    for name, local, served, ref in (
        ("send", "ahead", "behind.git", "main"),
        ("receive", "behind", "ahead.git", "FETCH_HEAD:main"),
        ("merge", "apart", "ahead.git", "HEAD:refs/heads/side"),
    ):
        commands = {
            "sync": [GITMEM, "sync"],
            "git": ["sh", "-c", f"{fetch} && git push -q {remote} {ref}"],
        }
        costs = compare(
            {key: partial(trial, local, served, each) for key, each in commands.items()}, 5
        )
        ours, plain = costs["sync"], costs["git"]
        print(
            f"{name} 48 commits: {ours.seconds / plain.seconds:.2f} times fetch, push and start-up "
            f"({ours.cpu / plain.cpu:.2f} in CPU time, of {plain.cpu * 1000:.0f} ms)"
        )


def size(home, root):
    """Write the same commits again as cron would: the last tenth one by one, packed when due."""
    source, folder = Git(root), home / "by-the-half-hour"
    git(home, "init", "--initial-branch=main", folder)
    target, peak = Git(folder), 0
    history = graph.steps(source, "HEAD")
    split = len(history) * 9 // 10
    pack_in_rounds(source, target, [step.id for step in history[:split]])
    tip = history[split - 1].id
    for step in history[split:]:
        files = {path: source.content(edit.new) for path, edit in step.edits.items()}
        draft = commits.Draft(graph.commit(source, step.id).message, "gitmem", files)
        old, tip = tip, commits.build(target, tip, [draft])
        commits.move_branch(target, old, tip)
        if packing.is_due(target):
            peak = max(peak, megabytes(folder))
            packing.pack_if_due(target).wait()
    last = megabytes(folder)
    git(home, "clone", "--bare", "--no-local", folder, "repacked/.git")
    git(home / "repacked/.git", "repack", "-adf")
    least = megabytes(home / "repacked")
    print(
        f"{len(history):,} captures: {last / least:.2f} times a repacked copy of {least:.1f} MB, "
        f"and at most {max(peak, last) / least:.2f} in the last tenth"
    )


def pack_in_rounds(source, target, history):
    """Leave the packs and the reflog that upkeep would, without its walks through all history.

    A round's objects find deltas only among themselves, and merging packs keeps those deltas.
    """
    packs, done = target.folder / "objects" / "pack", []
    for start in range(0, len(history), ROUND):
        tip = history[start : start + ROUND][-1]
        command = ("pack-objects", "--revs", "--no-reuse-object", "--delta-base-offset")
        source.run(*command, str(packs / "pack"), stdin="\n".join([tip, *done, ""]).encode())
        done = [f"^{tip}"]
        target.run("update-ref", "HEAD", tip)
        if packing.is_due(target):
            target.run("repack", "-ad")
    moves = "".join(f"start\nupdate HEAD {id_}\ncommit\n" for id_ in history[-REFLOG_ENTRIES:])
    target.run("update-ref", "-m", "gitmem", "--stdin", stdin=moves.encode())


def megabytes(folder):
    return sum(path.stat().st_blocks for path in (folder / ".git").rglob("*")) / 2048


def main():
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        clean = environment(home)
        os.environ.clear()
        os.environ.update(clean)
        # Waiting for the disk changes no size. The timed commands get an environment without this.
        os.environ["GIT_TEST_FSYNC"] = "false"
        root, chat = home / "memory", home / "chat.jsonl"
        converse(chat, int(sys.argv[1]) if sys.argv[1:] else 365)
        once([GITMEM, "init", root, "--source", f"jsonl:{chat}"], home)
        once([GITMEM, "capture"], home)
        speed(home, root)
        size(home, root)


if __name__ == "__main__":
    main()
