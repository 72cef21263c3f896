"""Three clones do random things, in and out of reach of their remote, and must end up the same.

Run a long one with: python -m tests.simulation OPERATIONS SEED
"""

import io
import json
import os
import random
import re
import sys
import tempfile
from collections import Counter
from contextlib import nullcontext, redirect_stderr, redirect_stdout
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

from gitmem import cli
from gitmem.files import daily, ledger
from tests.fleet import all_bytes, bare_repository, clone_of, offline
from tests.machine import Machine

START = datetime(2026, 3, 2, 9, tzinfo=UTC)
WEIGHTS = {
    "say": 20,
    "capture": 14,
    "note": 9,
    "remember": 6,
    "task": 5,
    "finish": 2,
    "topic": 6,
    "context": 3,
    "write": 5,
    "erase": 2,
    "distill": 1,
    "undo": 4,
    "forget": 2,
    "unname": 1,
    "sync": 14,
    "partition": 7,
}


def text_of(root, pattern):
    paths = (path for path in sorted(root.glob(pattern)) if ".git" not in path.parts)
    return "".join(path.read_text() for path in paths if path.is_file())


class Simulation:
    """Each thing written has a word of its own, by which it is counted in the end."""

    def __init__(self, folder, seed):
        self.random = random.Random(seed)
        first = Machine(folder / "a")
        first.init()
        self.remote = bare_repository(first, folder / "remote.git")
        first.run("remote", "set", self.remote)
        first.run("push")
        self.machines = [first, *(clone_of(self.remote, folder / name) for name in "bc")]
        self.cut_off = set()
        self.homes = {}  # by word: a pattern for the files that must hold it once
        self.removed, self.forgotten = set(), set()
        self.counts = Counter()

    def run(self, operations):
        for name in self.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=operations):
            self.counts[name] += 1
            getattr(self, name)(self.random.choice(self.machines))
        self.cut_off.clear()
        for command in ("capture", "capture", "sync"):  # a forget that comes in leaves work
            for machine in self.machines:
                self.gitmem(machine, command)
        self.check()

    def gitmem(self, machine, *args, may_fail=False):
        """The real command line, without the cost of starting Python."""
        output, is_cut_off = io.StringIO(), machine in self.cut_off
        with (
            mock.patch.dict(os.environ, machine.env, clear=True),
            mock.patch.object(sys, "argv", ["gitmem", "-C", str(machine.root), *args]),
            offline(self.remote) if is_cut_off else nullcontext(),
            redirect_stdout(output),
            redirect_stderr(output),
        ):
            status = cli.main()
        text = output.getvalue()
        if is_cut_off and "Cannot read" in text:
            return True
        assert status == 0 or (may_fail and status == 1), (args, text)
        assert "backup failed" not in text, text
        return status == 0

    def word(self, home):
        word = f"zq{len(self.homes)}qz"
        self.homes[word] = home
        return word

    def words_on(self, machine, pattern="**/*"):
        return re.findall(r"zq\d+qz", text_of(machine.root, pattern))

    def say(self, _):
        word = self.word("memory/transcripts/*")
        time = START + timedelta(minutes=4 * len(self.homes))
        fields = {"id": word[2:-2], "channel": f"room{len(self.homes) // 40}m"}
        for machine in self.random.sample(self.machines, self.random.randint(1, 3)):
            machine.say(f"We decided to use {word} for the kiln.", time.isoformat(), **fields)

    def capture(self, machine):
        self.gitmem(machine, "capture")

    def note(self, machine):
        self.gitmem(machine, "note", f"Noted {self.word('memory/2*.md')}")

    def remember(self, machine):
        self.gitmem(machine, "remember", f"Known {self.word('MEMORY.md')}")

    def task(self, machine):
        self.gitmem(machine, "task", "add", f"Do {self.word('memory/pending_tasks.json')}")

    def finish(self, machine):
        if words := self.words_on(machine, "memory/pending_tasks.json"):
            self.gitmem(machine, "task", "done", self.random.choice(words), may_fail=True)

    def topic(self, machine):
        name = self.random.choice(["kiln", "glaze"])
        self.gitmem(machine, "topic", "add", name, f"On {self.word('memory/topics/*')}")

    def context(self, machine):
        self.gitmem(machine, "context", "blocked", f"For {self.word('memory/active_context.md')}")

    def write(self, machine):
        with (machine.root / "memory/page.md").open("a") as file:
            file.write(f"- {self.word('memory/page.md')}\n")

    def erase(self, machine):
        if words := self.words_on(machine, "memory/page.md"):
            self.removed.add(word := self.random.choice(words))
            machine.write(
                "memory/page.md", machine.read("memory/page.md").replace(f"- {word}\n", "")
            )

    def distill(self, machine):
        self.gitmem(machine, "distill")

    def undo(self, machine):
        log = machine.git(
            "log", "-12", "--format=%H %s", "-E", "--grep=Kind: (note|remember|topic)"
        )
        if found := re.findall(r"(?m)^(\w+) .*(zq\d+qz)", log):
            commit, word = self.random.choice(found)
            if self.gitmem(machine, "undo", commit, may_fail=True):
                self.removed.add(word)

    def forget(self, machine):
        if words := self.words_on(machine):
            self.forgotten.add(word := self.random.choice(words))
            self.gitmem(machine, "forget", word, "--yes")

    def unname(self, machine):
        """The channel may speak again, so its name can return. Nothing else may change."""
        if names := re.findall(r"room\d+m", machine.transcripts()):
            self.gitmem(machine, "forget", self.random.choice(names), "--yes")

    def sync(self, machine):
        self.gitmem(machine, "sync")

    def partition(self, machine):
        self.cut_off ^= {machine}

    def check(self):
        first = self.machines[0]
        assert len({machine.git("rev-parse", "HEAD^{tree}") for machine in self.machines}) == 1
        for machine in self.machines:
            machine.assert_clean()
        found = {home: Counter(self.words_on(first, home)) for home in set(self.homes.values())}
        gone = self.removed | self.forgotten
        counts = {word: found[home][word] for word, home in self.homes.items()}
        wrong = {word: count for word, count in counts.items() if count != (word not in gone)}
        assert not wrong, wrong
        for folder in (self.remote, *(machine.root for machine in self.machines)):
            stored = set(map(bytes.decode, re.findall(rb"zq\d+qz", all_bytes(folder))))
            assert not stored & self.forgotten, (folder, stored & self.forgotten)
        json.loads(first.read("memory/pending_tasks.json"))
        self.check_entries(first.root)

    def check_entries(self, root):
        """Each message that is not forgotten is in an entry, and no entry is superfluous."""
        records = list(ledger.records(text_of(root, ".gitmem/ledger/*")))
        ids = Counter(placed.entry.id for placed in daily.entries(text_of(root, "memory/2*.md")))
        assert set(ids.values()) == {1}
        forgotten = {id_ for record in records if record.type == "forgotten" for id_ in record.ids}
        summaries = [record for record in records if record.type == "summarised"]
        entries = {record.of: record.ids for record in summaries if record.of in ids}
        uses = Counter(id_ for messages in entries.values() for id_ in messages)
        assert all(any(uses[id_] == 1 for id_ in messages) for messages in entries.values())
        excused = forgotten | {id_ for record in summaries if not record.of for id_ in record.ids}
        orphans = {id_ for record in summaries for id_ in record.ids} - excused - set(uses)
        assert not orphans, orphans


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        simulation = Simulation(Path(scratch), seed=int(sys.argv[2]))
        simulation.run(int(sys.argv[1]))
        print("All three agree after", dict(simulation.counts))
