"""The crontab lines: a capture every half hour and, if wanted, a daily delivery of what is due."""

import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Mapping

from gitmem.agents.pieces import Piece, command, with_lines
from gitmem.errors import GitmemError
from gitmem.memory.memory import Memory

_LONGEST_LINE = 998  # bytes; cron refuses or cuts a longer one


class Crontab:
    def __str__(self) -> str:
        return "the crontab"

    def read(self) -> str:
        done = _crontab("-l")
        complaint = os.fsdecode(done.stderr).strip()
        # Taking any other failure for an empty crontab would wipe the user's jobs.
        if done.returncode and not re.search("no crontab|No such file", complaint):
            raise GitmemError(f"`crontab -l` failed: {complaint}")
        return os.fsdecode(done.stdout)

    def write(self, text: str) -> None:
        if (done := _crontab("-", text)).returncode:
            raise GitmemError(f"`crontab` refused the lines: {os.fsdecode(done.stderr).strip()}")


def exists() -> bool:
    return shutil.which("crontab") is not None


def piece(memory: Memory, variables: Mapping[str, str], deliver: str) -> Piece:
    """`deliver` is a shell command that is given what is due on its standard input."""
    assignments = " ".join(f"{name}={_quote(value)}" for name, value in sorted(variables.items()))
    capture = " ".join(map(_quote, command(memory, "capture", "--quiet")))
    lines = [f"*/30 * * * * {assignments} {capture}"]
    if deliver:
        start = " ".join(map(_quote, command(memory)))
        lines.append(
            f"0 9 * * * export {assignments}; due=$({start} topic due; {start} task list --due); "
            f'[ -z "$due" ] || printf {_quote("%s")}\'\\n\' "$due" | sh -c {_quote(deliver)}'
        )
    signed = [with_lines(memory, "", [line]).removesuffix("\n") for line in lines]
    fits = all("\n" not in line and len(os.fsencode(line)) <= _LONGEST_LINE for line in signed)

    def add(text: str) -> str:
        if not fits:
            raise GitmemError(
                f"cron takes no line break, and no line over {_LONGEST_LINE} bytes. "
                "Put a long command into a script"
            )
        return with_lines(memory, text, lines)

    def remove(text: str) -> str:
        return with_lines(memory, text, [])

    return Piece("schedule", Crontab(), add, remove, "\n".join(signed) if fits else "")


def in_openclaw(memory: Memory) -> str:
    """The command that gives the job to OpenClaw's own scheduler, which needs no model for it."""
    job = json.dumps(command(memory, "capture", "--quiet"))
    options = ["--name", "gitmem", "--every", "30m", "--no-deliver", "--command-argv", job]
    return shlex.join(["openclaw", "cron", "add", *options])


def jobs() -> Iterator[str]:
    lines = Crontab().read().split("\n") if exists() else []
    return (line for line in lines if not line.lstrip().startswith("#"))


def _quote(word: str) -> str:
    """To cron a bare % ends the line, and some crons fold two backslashes into one.

    Outside quotes, \\% means % whether or not this cron removes the backslash.
    """
    parts = re.split(r"(%)|(?<=\\)", word)
    return "".join("\\%" if part == "%" else shlex.quote(part) for part in parts if part)


def _crontab(argument: str, text: str = "") -> "subprocess.CompletedProcess[bytes]":
    if not exists():
        raise GitmemError("there is no `crontab` program")
    return subprocess.run(
        ["crontab", argument],
        input=os.fsencode(text),
        capture_output=True,
        env={**os.environ, "LC_ALL": "C"},
    )
