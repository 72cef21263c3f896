"""An invented week, played through the real commands in a scratch home."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from datetime import date, datetime, time, timedelta
from itertools import groupby
from pathlib import Path

import typer

from gitmem.errors import GitmemError
from gitmem.memory.create import template
from gitmem.memory.git_hook import command

_AGENT, _GROUP = "Pip", "market-crew"
_INHERITED = ("PATH", "TZ", "SYSTEMROOT")


def run(keep: Path | None) -> None:
    if keep and keep.exists() and any(keep.iterdir()):
        raise GitmemError(f"{keep} is not empty. Name a new folder.")
    with tempfile.TemporaryDirectory(prefix="gitmem-demo-") as scratch:
        home = Path(scratch).resolve()
        root = (keep or home / "memory").resolve()
        chat = home / "chat.jsonl"
        env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        env |= {"HOME": str(home), "USERPROFILE": str(home), "GITMEM_DIR": str(root)}

        def gitmem(*words: str, shown: bool = False) -> None:
            if shown:
                typer.secho(f"\n$ gitmem {' '.join(words)}", bold=True)
            done = subprocess.run([*command(), *words], env=env, cwd=home, capture_output=True)
            if done.returncode:
                raise GitmemError(done.stderr.decode().strip())
            if shown:
                sys.stdout.write(done.stdout.decode())

        chat.touch()
        gitmem("--actor", "Mara", "init", str(root), "--source", f"jsonl:{chat}", "--yes")
        for _, said in groupby(_week(), key=lambda message: str(message["time"])[:10]):
            with chat.open("a", encoding="utf-8") as file:
                file.writelines(json.dumps(message) + "\n" for message in said)
            gitmem("capture")
            gitmem("distill")
        gitmem("--actor", "Mara", "topic", "add", "cutover", "Rehearsed twice; Monday is proposed.")
        gitmem("log", shown=True)
        gitmem("why", "Molino Rossi", shown=True)
        gitmem("bootstrap", shown=True)
        gitmem("source", "remove", "jsonl")
    print(f"\nLook around: gitmem -C {root} browse" if keep else "\nTo start your own: gitmem init")


def _week() -> list[dict[str, object]]:
    script = template("demo.txt").replace("@PASSWORD@", secrets.token_urlsafe(12))
    messages: list[dict[str, object]] = []
    for number, line in enumerate(script.splitlines()[1:]):
        days_ago, clock, channel, speaker, text = line.split(" | ")
        day = date.today() - timedelta(days=int(days_ago))
        messages.append(
            {
                "id": number,
                "time": datetime.combine(day, time.fromisoformat(clock)).astimezone().isoformat(),
                "role": "assistant" if speaker == _AGENT else "user",
                "speaker": speaker,
                "text": text,
                "channel": channel,
                "shared": channel == _GROUP,
            }
        )
    return messages
