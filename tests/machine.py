"""A scratch home in which tests run the real command on real repositories."""

import json
import os
import random
import shutil
import string
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
GITMEM = str(Path(sys.executable).with_name("gitmem"))
_GIT_FOLDER = os.path.dirname(shutil.which("git"))
_CRONTAB = """#!/bin/sh
case "$1" in
  -l) cat "$HOME/crontab" 2>/dev/null || { echo "no crontab for user" >&2; exit 1; } ;;
  -r) rm "$HOME/crontab" ;;
  *) cat "${1:--}" > "$HOME/crontab" ;;
esac
"""


def environment(home):
    return {
        "HOME": str(home),
        "PATH": os.pathsep.join([str(home / "bin"), _GIT_FOLDER, os.defpath]),
        "TZ": "UTC",
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
    }


def fake_token(seed=0):
    """Built at run time, so that no scanner finds one in this repository."""
    return "ghp_" + "".join(random.Random(seed).choices(string.ascii_letters, k=36))


def minutes_ago(minutes):
    return (datetime.now(UTC) - timedelta(minutes=minutes)).isoformat()


class Machine:
    def __init__(self, folder):
        self.home = Path(folder) / "home"
        self.root = self.home / "gitmem"
        self.chat = self.home / "chat.jsonl"
        self.env = environment(self.home)
        self.said = 0
        (self.home / "bin").mkdir(parents=True)
        (self.home / "bin/crontab").write_text(_CRONTAB)
        (self.home / "bin/crontab").chmod(0o755)
        (self.home / ".gitconfig").write_text(
            "[user]\nname = Owner\nemail = owner@example.com\n[init]\ndefaultBranch = main\n"
            "[maintenance]\nauto = false\n[gc]\nautoDetach = false\n"
        )

    def init(self, *args):
        self.chat.touch()
        return self.run("init", self.root, "--source", f"jsonl:{self.chat}", *args)

    def start(self, *args, cwd=None, env=None):
        return subprocess.Popen(
            [GITMEM, *map(str, args)],
            cwd=cwd or self.home,
            env=self.env | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def run(self, *args, status=0, stdin="", cwd=None, env=None):
        """Run gitmem and check its exit status; None accepts any."""
        process = self.start(*args, cwd=cwd, env=env)
        stdout, stderr = process.communicate(stdin, timeout=300)
        assert status in (None, process.returncode), f"{process.returncode}: {stdout}{stderr}"
        return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)

    def out(self, *args, **options):
        return self.run(*args, **options).stdout

    def json(self, *args, **options):
        return json.loads(self.out(*args, "--json", **options))

    def git(self, *args, cwd=None, check=True, env=None):
        done = subprocess.run(
            ["git", *map(str, args)],
            cwd=cwd or self.root,
            env=self.env | (env or {}),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout.strip()

    def say(self, text, time="2026-03-02T09:00:00Z", role="user", **fields):
        """Add a message to the source. `fields` are id, speaker, channel and shared."""
        self.said += 1
        message = {"id": f"m{self.said}", "time": time, "role": role, "text": text, **fields}
        with self.chat.open("a") as file:
            file.write(json.dumps(message) + "\n")

    def read(self, path):
        return (self.root / path).read_text(encoding="utf-8")

    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content.encode() if isinstance(content, str) else content)

    def head(self):
        return self.git("rev-parse", "HEAD")

    def subjects(self):
        return self.git("log", "--format=%s").splitlines()

    def transcripts(self):
        paths = sorted(self.root.glob("memory/transcripts/*"))
        return "".join(path.read_text(encoding="utf-8") for path in paths)

    def everything_in_git(self):
        """Every object, reachable or not, and every file under .git."""
        command = ["git", "cat-file", "--batch-all-objects", "--batch"]
        objects = subprocess.run(command, cwd=self.root, env=self.env, capture_output=True).stdout
        files = (path for path in (self.root / ".git").rglob("*") if path.is_file())
        return objects + b"".join(path.read_bytes() for path in files)

    def assert_clean(self):
        assert self.git("status", "--porcelain") == ""
        self.git("fsck", "--no-dangling")
