"""The start hook and an MCP search, each as a share of `gitmem search`, on years of history.

Usage: agents.py [DAYS]
"""

import asyncio
import json
import statistics
import sys
import tempfile
import time
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import harness
from mcp import Client, StdioServerParameters

QUERY = "Which database did we choose?"
RUNS = 9


def make_memory(home, days):
    """With one captured conversation in a project, as after a day's work."""
    root = harness.history(home / "memory", days, home)
    record = {"type": "user", "uuid": "u1", "cwd": str(home), "sessionId": "s"}
    record["timestamp"] = datetime.now(UTC).isoformat()
    record["message"] = {"role": "user", "content": "We decided to keep SQLite as the database."}
    (folder := home / ".claude/projects/p").mkdir(parents=True)
    (folder / "s.jsonl").write_text(json.dumps(record) + "\n")
    harness.once([harness.GITMEM, "init", root, "--source", "claude-code", "--yes"], home)
    harness.once([harness.GITMEM, "capture"], home)
    return root


async def through_mcp(home, command):
    """Median seconds of a call and of the command, which take turns."""
    server = StdioServerParameters(
        command=harness.GITMEM,
        args=["mcp", "--project", "."],
        env=harness.environment(home),
        cwd=home,
    )
    calls, commands = [], []
    async with Client(server) as client:
        for _ in range(RUNS + 1):
            started = time.perf_counter()
            result = await client.call_tool("search", {"query": QUERY})
            calls.append(time.perf_counter() - started)
            assert "database" in result.content[0].text and not result.is_error
            commands.append(command().seconds)
    return statistics.median(calls[1:]), statistics.median(commands[1:])


def main(home, days):
    root = make_memory(home, days)
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(home)}).encode()
    search = partial(harness.once, [harness.GITMEM, "search", QUERY], home)
    hook = partial(harness.once, [harness.GITMEM, "hook", "claude-code"], home, stdin=event)
    start, found = harness.compare({"hook": hook, "search": search}, RUNS).values()
    history = "".join(path.read_text() for path in root.glob(".git/gitmem/runs/*"))
    assert history.count('"SessionStart", "errors": []') == RUNS + 1  # a hook always exits 0
    print(f"start hook / search: {start.seconds / found.seconds:.2f} by the clock", end=", ")
    print(f"{start.cpu / found.cpu:.2f} by CPU ({start.cpu:.3f} s and {found.cpu:.3f} s)")
    call, command = asyncio.run(through_mcp(home, search))
    print(f"MCP search / search: {call / command:.2f} ({call:.3f} s and {command:.3f} s)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 1826)
