"""Generate realistic Claude Code and Codex files, and time reading them against `jq empty`.

    python benchmarks/agent_files.py FOLDER [--megabytes 1000] [--files 2000] [--windows 2000]

FOLDER/claude is a Claude Code config directory and FOLDER/codex a Codex home. As in real files,
nearly all bytes are prompt snapshots and tool output, and under 1% are what was said.
"""

import argparse
import json
import random
import resource
import shutil
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from gitmem import sources
from gitmem.sources.base import Cursor, Source

WINDOW = timedelta(minutes=30)
END = datetime(2027, 1, 1, tzinfo=UTC)
PROJECTS = ("shop", "tidepool", "ledger-api", "garden", "infra", "mobile", "docs-site")
WORDS = {
    "part": "importer|scheduler|checkout page|retry logic|session cache|billing job|search index|"
    "login form|migration|CSV export|webhook handler|rate limiter|image resizer|audit log",
    "fault": "times out|drops rows|leaks memory|returns a 500|fails on empty input|deadlocks|"
    "sends duplicates|ignores the time zone|breaks on accents like é|is flaky in CI",
    "tool": "Postgres|Redis|SQLite|pnpm|Terraform|Playwright|nginx|Kafka|Celery|Vite|S3",
    "person": "Priya|Tomas|Mara|Jonas|Aiko|Femi|Lucía|Chen",
    "day": "Monday|Tuesday|Thursday|Friday|next week|the end of the month",
    "verb": "load|parse|sync|render|flush|check|merge|fetch|build|queue",
    "noun": "order|gauge|invoice|user|batch|token|report|price|shipment|page",
}
CHOICES = {name: words.split("|") for name, words in WORDS.items()}
REQUESTS = (
    "The {part} {fault} when there are more than {number} {noun}s.",
    "Can you find out why `{verb}_{noun}` in {file} {fault}?",
    "Let's use {tool} for the {part}, and keep the old path behind a flag until {day}.",
    "{person} wants the {part} ready by {day}.",
    "No, don't touch {file}; only the {part} should change.",
    "Add a test for a {noun} with {number} entries, then commit.",
    "Looks good, thanks.",
    "What would it take to move the {part} to {tool}?",
)
STEPS = (
    "I'll look at {file} first.",
    "Let me run the tests for the {part}.",
    "That points to `{verb}_{noun}`, so I'm checking its callers.",
    "Now I'll update {file} and its test.",
)
RESULTS = (
    "The cause is in {file}: `{verb}_{noun}` opens a new {tool} connection for every {noun}.",
    "I changed the {part} to {verb} {noun}s in batches of {number}, which takes {small} seconds.",
    "All {number} tests pass, and {small} are new.",
    "We decided to keep {tool} for now, because the {part} depends on its ordering.",
    "Still open: whether {person} needs the old {noun} format after {day}.",
    "\n\n- `{file}`: added `{verb}_{noun}`\n- Removed the unused {noun} helper\n\n",
    "\n\n```python\ndef {verb}_{noun}(limit={number}):\n    return store.{verb}(limit)\n```\n\n",
    "One risk is that the {part} {fault} if {tool} restarts in the middle of a {noun}.",
    "Do you want me to apply the same change to the {part}?",
)
OUTPUT = (
    '{number}\t    {noun} = {verb}_{noun}(config["{noun}_id"], retries={small})\n',
    "{number}\tdef {verb}_{noun}(self, {noun}s: list[str]) -> None:\n",
    "tests/test_{noun}.py::test_{verb}_{noun} PASSED [{small}%]\n",
    '{file}:{number}:    raise ValueError("cannot {verb} the {noun}")\n',
    "Before you {verb} a {noun}, read the instructions for the {part} — all of them.\n",
)

Json = dict[str, Any]


class Author(dict[str, object]):
    """Fills the templates above from a seeded generator."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self._bulk = "".join(self.say(OUTPUT, 1) + "\n" for _ in range(20_000))

    def __missing__(self, name: str) -> object:
        if name == "file":
            return "src/{noun}s/{verb}.py".format_map(self)
        if name in ("number", "small"):
            return self.random.randint(2, 5000 if name == "number" else 40)
        return self.random.choice(CHOICES[name])

    def say(self, templates: tuple[str, ...], most: int) -> str:
        chosen = self.random.sample(templates, self.random.randint(1, most))
        return " ".join(template.format_map(self) for template in chosen).strip()

    def bulk(self, size: int) -> str:
        start = self.random.randrange(len(self._bulk) - size)
        return self._bulk[start : start + size]

    def output(self) -> str:
        return self.bulk(min(30_000, int(self.random.lognormvariate(7.3, 1.2))))

    def id(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))


def claude_turns(author: Author, cwd: str, snapshot: int) -> Iterator[list[Json]]:
    common = {"isSidechain": False, "cwd": cwd, "sessionId": author.id(), "version": "2.1.358"}

    def record(kind: str, content: object, **fields: object) -> Json:
        message: Json = {"role": kind, "content": content}
        if kind == "assistant":
            message |= {"id": author.id(), "usage": {"input_tokens": 9000, "output_tokens": 240}}
        ids = {"parentUuid": author.id(), "uuid": author.id()}
        return {**ids, "type": kind, "message": message, **common, **fields}

    while True:
        prompt = author.say(REQUESTS, 3)
        turn = [record("user", prompt, origin={"kind": "human"})]
        if snapshot:
            attachment = {"type": "prompt_snapshot", "systemPrompt": author.bulk(snapshot)}
            turn.append({"type": "attachment", "attachment": attachment, **common})
            snapshot = 0
        turn.append({"type": "api-request-blob", "message": {"role": "user", "content": prompt}})
        for _ in range(author.random.randint(1, 12)):
            call, output = author.id(), author.output()
            if author.random.random() < 0.3:
                turn.append(record("assistant", [{"type": "text", "text": author.say(STEPS, 1)}]))
            use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": "pytest"}}
            result = {"type": "tool_result", "tool_use_id": call, "content": output}
            turn += [
                record("assistant", [{"type": "thinking", "thinking": author.bulk(400)}]),
                record("assistant", [use]),
                record("user", [result], toolUseResult={"stdout": output, "stderr": ""}),
            ]
        yield [*turn, record("assistant", [{"type": "text", "text": author.say(RESULTS, 8)}])]


def codex_turns(author: Author, cwd: str, snapshot: int) -> Iterator[list[Json]]:
    def record(kind: str, **payload: object) -> Json:
        return {"type": kind, "payload": payload}

    def item(kind: str, **fields: object) -> Json:
        body = {"type": kind, "id": author.id(), **fields}
        return record("event_msg", type="item_completed", turn_id=turn_id, item=body)

    def said(role: str, text: str) -> list[Json]:
        kind, part = ("UserMessage", "text") if role == "user" else ("AgentMessage", "Text")
        seen = record("response_item", type="message", role=role, content=[{"text": text}])
        return [seen, item(kind, content=[{"type": part, "text": text}])]

    instructions = {"text": author.bulk(snapshot // 4)}
    turn = [record("session_meta", id=author.id(), cwd=cwd, base_instructions=instructions)]
    while True:
        turn_id = author.id()
        turn.append(record("event_msg", type="task_started", turn_id=turn_id))
        turn.append(record("turn_context", cwd=cwd, instructions=author.bulk(4000)))
        turn += said("user", author.say(REQUESTS, 3))
        for _ in range(author.random.randint(1, 12)):
            output = author.output()
            if author.random.random() < 0.3:
                turn += said("assistant", author.say(STEPS, 1))
            turn += [
                record("response_item", type="reasoning", encrypted_content=author.bulk(1200)),
                record("response_item", type="custom_tool_call_output", output=output),
                item("CommandExecution", command=["bash", "pytest"], aggregated_output=output),
                record("event_msg", type="token_count", info={"total_tokens": 9240}),
            ]
        reply = author.say(RESULTS, 8)
        done = record("event_msg", type="task_complete", last_agent_message=reply)
        yield [*turn, *said("assistant", reply), done]
        turn = []


def generate(
    folder: Path, size: int, files: int, windows: int, days: int = 0, projects: int = len(PROJECTS)
) -> list[Source]:
    """Write about `size` bytes, with at least one message in each of `windows` half hours.

    Sessions follow each other without a pause, unless they are spread over `days`.
    """
    author = Author(1)
    period = timedelta(days) or WINDOW * windows
    span = WINDOW * windows / files
    written = 0
    for number in range(files):
        start = END - period + period * number / files
        repeat, index = divmod(number % projects, len(PROJECTS))
        project = f"{PROJECTS[index]}{repeat or ''}"
        name = author.id()
        if number % 3 == 2:
            turns = codex_turns
            path = (
                folder / f"codex/sessions/{start:%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S}-{name}.jsonl"
            )
        else:
            turns = claude_turns
            path = folder / f"claude/projects/-home-user-{project}/{name}.jsonl"
        share = size * (number + 1) // files - written
        session = turns(author, f"/home/user/{project}", min(140_000, size // files // 3))
        written += _write(path, session, share, start, span)
    return [Source("claude-code", str(folder / "claude")), Source("codex", str(folder / "codex"))]


def _write(
    path: Path, session: Iterator[list[Json]], size: int, start: datetime, span: timedelta
) -> int:
    turns: list[list[str]] = []
    while size > 0 or len(turns) < span / WINDOW:
        records = next(session)
        turns.append([json.dumps(r, ensure_ascii=False, separators=(",", ":")) for r in records])
        size -= sum(map(len, turns[-1]))
    step = span / len(turns)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for number, turn in enumerate(turns):
            for place, line in enumerate(turn):
                moment = start + step * (number + (place + 1) / (len(turn) + 1) / 2)
                stamp = moment.astimezone(UTC).isoformat(timespec="milliseconds")[:-6]
                file.write(f'{{"timestamp":"{stamp}Z",{line[1:]}\n')
    return path.stat().st_size


def measure(folder: Path, found: list[Source]) -> None:
    """CPU seconds, so that other load on the machine matters less."""
    cursors: dict[str, Cursor] = {}
    messages = said = 0
    started = time.process_time()
    for source in found:
        for reading in sources.read(source, {}, {}):
            cursors[reading.key] = reading.cursor
            messages += len(reading.messages)
            said += sum(len(message.text) for message in reading.messages)
    reading_time = time.process_time() - started
    quiet = []
    for _ in range(9):
        started = time.process_time()
        assert not [reading for source in found for reading in sources.read(source, cursors, {})]
        quiet.append(time.process_time() - started)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (
        20 if sys.platform == "darwin" else 10
    )
    paths = sorted(folder.rglob("*.jsonl"))
    size = sum(path.stat().st_size for path in paths)
    print(f"{size / 1e6:.0f} MB in {len(paths)} files; {messages} messages, {said / 1e6:.1f} MB")
    print(f"read: {reading_time:.2f} s, {peak} MB; nothing new: {sorted(quiet)[4] * 1000:.0f} ms")
    if shutil.which("jq"):
        subprocess.run(["jq", "empty", *paths], check=True)
        jq_time = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        print(f"jq empty: {jq_time:.2f} s; reading takes {reading_time / jq_time:.2f} of that")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--windows", type=int, default=2000)
    options = parser.parse_args()
    found = generate(options.folder, options.megabytes * 10**6, options.files, options.windows)
    measure(options.folder, found)


if __name__ == "__main__":
    main()
