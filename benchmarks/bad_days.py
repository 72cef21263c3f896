"""Kills, full and read-only disks, damaged files, a jumping clock, and a month of all at once.

    python -m benchmarks.bad_days [--seed N] [--size 1.0] [TRIAL…]

After each mishap the next run must succeed unaided, `git fsck` must pass and the folder must be
clean. After each round, three clones must hold every line once. The seed fixes what is done; where
a kill lands also depends on the machine. The disks need Linux's `unshare`, the clock `faketime`.
"""

import argparse
import gc
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import contextmanager, nullcontext, suppress
from datetime import UTC, datetime, timedelta
from functools import partialmethod
from importlib import import_module
from pathlib import Path

from gitmem import cli
from tests.fleet import offline
from tests.machine import GITMEM
from tests.model_server import ModelServer, error
from tests.simulation import Simulation

VICTIMS = ("capture", "distill", "undo", "sync", "forget")
COMMANDS = (
    *("bootstrap", "search kiln", "search --history kiln", "log", "blame {path}", "why {path}:3"),
    *("why kiln", "diff", "topic list", "task list", "status", "capture", "distill"),
)
ODDITIES = b'|0000|0001|9999|99|\0|\r|\n|\xff|\xe2\x80\xa8|\xc2\xb2|null|[]|{}|7|"\\udc00"'.split(
    b"|"
)
ROUND = 50  # mishaps, after which all is counted and new memories begin


class Mishaps(Simulation):
    """`strike` runs a command under some trouble, and returns a name for what happened."""

    def __init__(self, folder, seed):
        super().__init__(folder, seed)
        self.folder, self.is_armed, self.struck, self.seconds = folder, False, Counter(), {}
        self.task(self.machines[0])

    def endure(self, count):
        while self.struck.total() < count:
            machine, victim = self.random.choice(self.machines), self.random.choice(VICTIMS)
            self.say(machine)
            if victim != "capture":
                self.random.choice([self.note, self.remember, self.topic])(machine)
            self.is_armed = True
            getattr(self, victim)(machine)
            self.is_armed = False
        self.run(0)
        edits = [subject for subject in self.machines[0].subjects() if subject.startswith("Edit")]
        assert not edits, f"gitmem took its own half-written work for an outside edit: {edits}"

    def gitmem(self, machine, *args, may_fail=False):
        if not self.is_armed:
            return super().gitmem(machine, *args, may_fail=may_fail)
        self.is_armed, command = False, args[0]
        if command == "undo":
            word = re.search(r"zq\d+qz", machine.git("log", "-1", "--format=%s", args[1]))[0]
        if happened := self.strike(machine, args):
            self.struck[happened] += 1
        # The next run is cron's or the person's. A forget that never began must be asked again.
        by_cron = self.random.random() < 0.5
        if by_cron:
            super().gitmem(machine, "capture")
        if not by_cron or command == "forget":
            super().gitmem(machine, *args, may_fail=command in ("undo", "forget"))
        settled(machine)
        return command == "undo" and word not in self.words_on(machine, self.homes[word])

    def fork(self, machine, args, with_git=False):
        """A warmed-up process, so that no kill is wasted on starting Python."""
        self.heard, output = os.pipe()
        if child := os.fork():
            os.close(output)
            return child
        try:
            gc.freeze()  # collecting the parent's garbage would wait for the parent's gits
            os.setsid()
            if with_git:  # keeps every git in this process group
                start = subprocess.Popen.__init__
                subprocess.Popen.__init__ = partialmethod(_in_same_session, start)
            sys.stdout = sys.stderr = os.fdopen(output, "w", buffering=1)
            os.environ.clear(), os.environ.update(machine.env)
            sys.argv = ["gitmem", "-C", str(machine.root), *args]
            os._exit(cli.main())
        finally:
            os._exit(3)

    def outcome(self, child):
        with open(self.heard) as output:
            text = output.read()
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, 1, -signal.SIGKILL), text
        return status


def _in_same_session(process, start, *args, **options):
    start(process, *args, **options | {"start_new_session": False})


def settled(machine):
    """Git may still be packing in the background, which fsck can trip over."""
    for _ in range(3):
        with suppress(AssertionError):
            return machine.assert_clean()
        time.sleep(1)
    assert not (status := machine.git("status", "--porcelain")), status
    return machine.assert_clean()


class Kills(Mishaps):
    def strike(self, machine, args):
        command, with_git = args[0], self.random.random() < 0.5
        share, started = self.random.random(), time.monotonic()
        child = self.fork(machine, args, with_git)
        # Unkilled runs measure the duration: the first, and one in ten.
        if command in self.seconds and share > 0.1:
            time.sleep((share - 0.1) / 0.9 * self.seconds[command])
            (os.killpg if with_git and os.getpgid(child) == child else os.kill)(child, 9)
        if self.outcome(child) < 0:
            return command + " and git" * with_git
        elapsed = time.monotonic() - started
        self.seconds[command] = (self.seconds.get(command, elapsed) + elapsed) / 2
        return None


class FullDisk(Mishaps):
    def strike(self, machine, args):
        """The disk fills at a random point of the command's writing."""
        ballast, room = self.folder / "ballast", self.random.randrange(24) * 4096
        with ballast.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(self.folder).free - room)
        status = self.outcome(self.fork(machine, args))
        ballast.unlink()
        return args[0] if status else None


class ReadOnly(Mishaps):
    def strike(self, machine, args):
        part = self.random.choice(["", "", ".git", ".git/objects", "memory", ".gitmem"])
        with mounted(machine.root / part, "--bind", "-o", "ro", machine.root / part):
            status = self.outcome(self.fork(machine, args))
            for reader in (["bootstrap"], ["search", "kiln"], ["log"]):
                assert self.outcome(self.fork(machine, reader)) == 0 or reader[0] == "search"
        return part or "everything" if status else None


class Damage(Mishaps):
    def strike(self, machine, _):
        caches = sorted(path for path in machine.root.glob(".git/gitmem/cache/*") if path.is_file())
        path = self.random.choice([machine.root / ".git/index"] * (len(caches) // 2 + 1) + caches)
        data = path.read_bytes()
        at = self.random.randrange(len(data) + 1)
        block = at - at % 512
        path.unlink()
        zeroed = (data[:block] + bytes(512) + data[block + 512 :])[: len(data)]
        noise = self.random.randbytes(len(data))
        if (left := self.random.choice([None, b"", data[:at], zeroed, noise])) is not None:
            path.write_bytes(left)
        for reader in (["bootstrap"], ["search", "kiln"], ["log"], ["blame", "MEMORY.md"]):
            self.outcome(self.fork(machine, reader))
        Simulation.gitmem(self, machine, "capture")
        return path.name


class Clock(Mishaps):
    def strike(self, machine, args):
        jump = self.random.choice("+-") + self.random.choice(["90m", "2d", "40d", "9y"])
        process = start_at(jump, machine, *args)
        text = process.communicate()[0]
        assert process.returncode == 0 or (args[0], process.returncode) == ("undo", 1), text
        return jump


class Month(Mishaps):
    """Cron captures while three agents append by shell and a person uses plain git."""

    def endure(self, days):
        first = datetime.now(UTC).replace(hour=8, minute=0) - timedelta(days=days)
        with ModelServer(self.reply) as server:
            model = {"GITMEM_MODEL": "m", "GITMEM_BASE_URL": server.url}
            for day in range(days):
                for hours in (0, 5, 10):
                    self.cron(first + timedelta(days=day, hours=hours), model)
        self.run(0)
        self.struck["lines"] = len(self.homes)

    def reply(self, _):
        self.struck["model calls"] += 1
        if self.random.random() < 0.2:
            self.struck["model failures"] += 1
            return self.random.choice([error(500), error(401), "I would rather not."])
        return {"entry": f"- Firing {self.struck['model calls']} went well.", "operations": []}

    def cron(self, now, model):
        machine, is_down = self.random.choice(self.machines), self.random.random() < 0.2
        word = self.word("memory/transcripts/*")
        machine.say(f"We fired {word}.", (now - timedelta(minutes=9)).isoformat(), id=word[2:-2])
        self.struck.update({"captures": 1, "remote failures": is_down})
        with offline(self.remote) if is_down else nullcontext():
            capture = start_at(f"@{now:%F %T}", machine, "capture", **model)
            (machine.root / "memory").mkdir(exist_ok=True)
            while capture.poll() is None:
                agents = [self.append(machine, f"memory/{now:%F}.md") for _ in range(3)]
                if self.random.random() < 0.3:
                    self.write(machine)
                    machine.git("add", "memory", check=False)  # gitmem may hold the index
                    self.struck["plain commits"] += bool(machine.git("commit", "-m.", check=False))
                assert not any(agent.wait() for agent in agents)
                time.sleep(self.random.uniform(0, 0.4))
        assert capture.returncode in (0, 1), capture.stdout.read()

    def append(self, machine, path):
        command = ["sh", "-c", 'echo "- $0" >> "$1"', self.word("memory/2*.md"), path]
        return subprocess.Popen(command, cwd=machine.root, env=machine.env)


class Garbage(Mishaps):
    """Memory files are spoilt at random. A command may refuse one, but never crash on it."""

    def endure(self, count):
        machine = self.machines[0]
        for step in (self.say, self.capture, self.note, self.remember, self.topic, self.context):
            step(machine)
        self.distill(machine)
        paths = machine.git("ls-files", "*.md", "memory", ".gitmem/ledger").splitlines()
        sound = {path: (machine.root / path).read_bytes() for path in paths}
        for _ in range(count):
            path = self.random.choice(paths)
            for other, data in sound.items():
                is_spoilt = other == path or self.random.random() < 0.5
                machine.write(other, self.spoil(data) if is_spoilt else data)
            if self.random.random() < 0.5:
                machine.git("commit", "-am.")
            self.say(machine)
            for command in COMMANDS:
                self.outcome(self.fork(machine, command.format(path=path).split()))
            self.struck.update({"memories": 1, "commands": len(COMMANDS)})

    def spoil(self, data):
        if self.random.random() < 0.1:
            return self.random.randbytes(self.random.randrange(3000))
        pieces = re.findall(rb'"[^"]*"|\d+|\w+|\W', data) or [b""]
        for _ in range(self.random.randint(1, 6)):
            choices = [*ODDITIES, self.random.randbytes(3), self.random.choice(pieces)]
            pieces[self.random.randrange(len(pieces))] = self.random.choice(choices)
        return b"".join(pieces)


def start_at(clock, machine, *args, **env):
    return subprocess.Popen(
        [shutil.which("faketime"), "-f", clock, GITMEM, "-C", machine.root, *args],
        env=machine.env | {"NO_FAKE_STAT": "1"} | env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


@contextmanager
def mounted(folder, *how):
    subprocess.run(["mount", *how, folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


TRIALS = {
    "kills": (Kills, 500),
    "full-disk": (FullDisk, 40),
    "read-only": (ReadOnly, 20),
    "damage": (Damage, 40),
    "clock": (Clock, 20),
    "month": (Month, 30),
    "garbage": (Garbage, 50),
}


def trial(name, size, seed):
    """Returns the number of rounds that failed. Their folders stay."""
    kind, usual = TRIALS[name]
    count, struck, failed = max(1, round(usual * size)), Counter(), 0
    for done in range(0, count, ROUND):
        folder = Path(tempfile.mkdtemp(prefix=f"{name}-"))
        small = mounted(folder, "-t", "tmpfs", "-o", "size=32m", "disk")
        try:
            with small if kind is FullDisk else nullcontext():
                simulation = kind(folder, seed * 1000 + done)
                simulation.endure(min(ROUND, count - done))
        except AssertionError:
            failed += 1
            print(f"{name}: failed in {folder}\n{traceback.format_exc()}", flush=True)
        else:
            shutil.rmtree(folder, ignore_errors=True)
            struck += simulation.struck
            print(f"{name}: survived", dict(sorted(struck.items())), flush=True)
    return failed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", default=list(TRIALS), help=", ".join(TRIALS))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--size", type=float, default=1, help="a share of the usual counts")
    parser.add_argument("--unshared", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if {"full-disk", "read-only"} & set(options.trials) and not options.unshared:
        os.execvp("unshare", ["unshare", "-rm", *sys.orig_argv, "--unshared"])
    for module in cli.MODULES:
        import_module(f"gitmem.cli.{module}")
    return sum(trial(name, options.size, options.seed) for name in options.trials)


if __name__ == "__main__":
    sys.exit(main())
