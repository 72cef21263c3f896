"""Each command as a whole process, and a request to each server, at three ages of history.

They are timed beside qmd, git and bare Python. Name rows to run only those.
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path
from urllib.parse import quote_plus, urljoin

from browse import served
from harness import GITMEM, QMD, Cost, compare, environment, history, once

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
    "context": ["context"],
    "task list": ["task", "list"],
    "topic list": ["topic", "list"],
    "topic show": ["topic", "show", "people"],
    "topic due": ["topic", "due"],
    "config": ["config"],
    "source list": ["source", "list"],
    "channel list": ["channel", "list"],
    "scan, one file": ["scan", "memory/MEMORY.md"],
    "capture, idle": ["capture", "--quiet"],
    "backfill, idle": ["backfill", "yesterday", "today"],
    "distill, idle": ["distill"],
    "commit, idle": ["commit"],
}
WRITES = {
    "note": ["note"],
    "topic add": ["topic", "add", "people"],
    "remember": ["remember"],
    "task add": ["task", "add"],
    "context, move": ["context", "blocked"],
    "topic summarize": ["topic", "summarize", "people", "--text"],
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


def exchange(root, command):
    """Send one note to a remote that has the rest."""
    if not (remote := root.parent / "remote.git").exists():
        once(["git", "clone", "--quiet", "--bare", root, remote], root.parent)
        read(root, ["remote", "set", remote])
    write(root, ["note"])
    return read(root, [command])


def forget(root):
    """It reads all of history, which takes minutes at five years, so it runs only when named."""
    read(root, ["note", words := f"zq{next(NUMBERS)}qz"])
    return read(root, ["forget", words, "--yes"])


def serve(servers, root, *words):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | {"text": True}
    command = [GITMEM, "-C", root, *words]
    server = subprocess.Popen(command, cwd=root.parent, env=environment(root.parent), **pipes)
    servers.enter_context(server)
    servers.callback(server.terminate)
    return server


def call(server, method, **params):
    started = time.perf_counter()
    request = {"jsonrpc": "2.0", "id": next(NUMBERS), "method": method, "params": params}
    print(json.dumps(request), file=server.stdin, flush=True)
    result = json.loads(server.stdout.readline())["result"]
    assert not result.get("isError"), result
    return Cost(time.perf_counter() - started, 0, 0)


def over_mcp(servers, tool, arguments, root):
    server = serve(servers, root, "mcp", "--project", ".")
    client = {"name": "benchmark", "version": "1"}
    call(server, "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
    print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=server.stdin)
    return partial(call, server, "tools/call", name=tool, arguments=arguments)


def on_page(servers, view, root):
    base = serve(servers, root, "browse", "--no-open").stdout.readline().strip()
    return partial(served, urljoin(base, view))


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


def row(name, trials, peer=None, runs=9):
    costs = compare(trials | ({"peer": peer} if peer else {}), runs)
    week, year, five = (costs[age] for age in AGES)
    times = "".join(f"{cost.seconds * 1000:6.0f} ms" for cost in (week, year, five))
    megabytes = f"{five.megabytes:.0f}" if five.megabytes else ""
    share = f"{year.seconds / costs['peer'].seconds:.2f}" if peer else ""
    print(f"{name:16}{times}{five.seconds / week.seconds:8.2f}{megabytes:>6}{share:>10}")


def measure(roots, search, update, wanted):
    def command(name, trial, peer=None, runs=9):
        if name in wanted or not wanted:
            row(name, {age: partial(trial, root) for age, root in roots.items()}, peer, runs)

    def request(name, start, *details):
        if name in wanted or not wanted:
            with ExitStack() as servers:
                row(name, {age: start(servers, *details, roots[age]) for age in AGES}, search)

    print(f"\n{'':16}{''.join(f'{age:>9}' for age in AGES)}  growth    MB  year/qmd")
    for name, words in READS.items():
        command(name, partial(read, words=words), search)
    request("MCP search", over_mcp, "search", {"query": QUESTION})
    request("page, timeline", on_page, "")
    request("page, search", on_page, f"search?q={quote_plus(QUESTION)}")
    for name, words in WRITES.items():
        command(name, partial(write, words=words), update)
    command("capture, 1 new", capture)
    command("undo", undo)
    command("push", partial(exchange, command="push"))
    command("sync", partial(exchange, command="sync"))
    if "forget" in wanted:
        command("forget", forget, runs=1)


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
    measure(roots, peers.get("qmd search"), peers.get("qmd update"), sys.argv[1:])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
