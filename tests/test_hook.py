import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests import agent_files
from tests.agent_files import GROUP, MAIN, chat
from tests.waiting import wait_until

PARTY = "The surprise party is on the 9th."


def fire(machine, name="SessionStart", env=None, **fields):
    event = json.dumps({"hook_event_name": name, "cwd": str(machine.home / "shop"), **fields})
    done = machine.run("hook", "claude-code", stdin=event, env=env)
    assert done.stderr == ""
    return done.stdout


def briefing(machine, **fields):
    """Standard output must be one envelope, and nothing else."""
    [(key, output)] = json.loads(fire(machine, **fields)).items()
    assert (key, output["hookEventName"]) == ("hookSpecificOutput", "SessionStart")
    return output["additionalContext"]


def captures(machine):
    history = "".join(path.read_text() for path in machine.root.glob(".git/gitmem/runs/*"))
    return history.count('"command": "capture"')


def test_a_start_a_clear_and_compaction_get_the_projects_briefing(memory):
    memory.run("remember", "The shop uses pnpm.", "--project", memory.home / "shop")
    memory.run("remember", "The blog uses yarn.", "--project", memory.home / "blog")
    for source in ("startup", "clear", "compact"):
        text = briefing(memory, source=source)
        assert "uses pnpm" in text
        assert "uses yarn" not in text
    launched = {"CLAUDE_PROJECT_DIR": str(memory.home / "blog")}
    assert "uses yarn" in briefing(memory, env=launched)


def test_a_project_that_is_set_to_shared_gets_nothing_private(memory):
    memory.run("remember", PARTY)
    memory.say("Hello.", channel=str(memory.home / "shop"))
    memory.run("capture")
    memory.run("channel", "set", memory.home / "shop", "shared")
    assert "party" not in briefing(memory)


def test_it_finds_git_where_install_did(memory):
    memory.run("install")
    assert "<gitmem-briefing>" in briefing(memory, env={"PATH": str(memory.home)})


def test_briefings_do_not_pile_up(memory):
    assert fire(memory, source="resume") == fire(memory, source="fork") == ""


def test_a_long_briefing_is_cut_to_fit_and_keeps_the_open_task(memory):
    memory.run("config", "set", "budget", "50000")
    memory.write("MEMORY.md", "".join(f"- 窯の温度は{n}度に決めた。\n" for n in range(2000)))
    memory.run("task", "add", "Order the glaze")
    text = briefing(memory)
    assert 8000 < len(text.encode()) <= 10_000
    assert "Order the glaze" in text


def test_what_git_prints_stays_out_of_the_answer(memory):
    script = f'#!/bin/sh\necho \'{{"status":"ready"}}\' >&2\nexec {shutil.which("git")} "$@"\n'
    (memory.home / "bin/git").write_text(script)
    (memory.home / "bin/git").chmod(0o755)
    assert "ready" not in briefing(memory)


@pytest.mark.parametrize("name", ["PreCompact", "SessionEnd"])
def test_compaction_and_the_end_start_a_capture_without_waiting(memory, name):
    memory.say("We decided on teal.")
    with closing(sqlite3.connect(memory.root / ".git/gitmem/capture-lock")) as other_capture:
        other_capture.execute("BEGIN EXCLUSIVE")
        assert fire(memory, name) == ""
        assert memory.transcripts() == ""
    wait_until(lambda: captures(memory))
    assert "teal" in memory.transcripts()


def test_a_projects_own_variables_do_not_steer_the_capture(memory):
    memory.run("install")
    memory.say("We decided on teal.")
    fire(memory, "SessionEnd", env={"GITMEM_TIMEZONE": "Asia/Tokyo"})
    wait_until(lambda: captures(memory))
    assert " UTC\n" in memory.read("memory/2026-03-02.md")


@pytest.mark.parametrize("variable", ["GITMEM_SUMMARISER", "OPENCLAW_CLI"])
def test_an_agent_that_another_program_runs_gets_nothing(memory, variable):
    for name in ("SessionStart", "SessionEnd"):
        assert fire(memory, name, env={variable: "1"}) == ""
    assert not list(memory.root.glob(".git/gitmem/runs/*"))


@pytest.mark.parametrize(
    "garbage", ["", "{", "[1]", "\0\x1b", '{"hook_event_name": {}}', "[" * 10**5], ids=len
)
def test_garbage_gets_no_answer(memory, garbage):
    done = memory.run("hook", stdin=garbage)
    assert done.stdout + done.stderr == ""
    assert not list(memory.root.glob(".git/gitmem/runs/*"))


def test_without_a_memory_it_is_silent(machine):
    assert fire(machine) == ""


def test_an_error_reaches_status_until_the_hook_works_again(memory):
    assert fire(memory, env={"GITMEM_BUDGET": "lots"}) == ""
    assert 'budget is "lots"' in memory.out("status", status=1)
    briefing(memory)
    assert "lots" not in memory.out("status")


def test_it_gives_up_before_the_agent_does(memory):
    memory.run("install")
    (slow := memory.home / "slow").mkdir()
    (slow / "git").write_text("#!/bin/sh\nwhile kill -0 $PPID; do sleep 0.1; done\n")
    (slow / "git").chmod(0o755)
    assert fire(memory, env={"PATH": f"{slow}:{os.defpath}"}) == ""
    wait_until(lambda: captures(memory))
    assert "no briefing within" in memory.out("status", status=1)


class Handler:
    """The installed handler in Node, fed events as OpenClaw does it."""

    SCRIPT = """
    const { default: handle } = await import(process.argv[1]);
    for await (const line of (await import("node:readline")).createInterface(process.stdin)) {
      const event = JSON.parse(line);
      await handle(event);
      console.log(JSON.stringify(event.context.bootstrapFiles.slice(1)));
    }
    """

    def __init__(self, machine, process):
        self.machine, self.process = machine, process

    def fire(self, key, name="agent:bootstrap", loaded="MEMORY.md"):
        kind, _, action = name.partition(":")
        context = {"workspaceDir": str(self.machine.root), "bootstrapFiles": [{"name": loaded}]}
        event = {"type": kind, "action": action, "sessionKey": key, "context": context}
        print(json.dumps(event), file=self.process.stdin, flush=True)
        return "".join(file["content"] for file in json.loads(self.process.stdout.readline()))


NODE = shutil.which("node")


@pytest.fixture
def handler(machine):
    if not NODE:
        pytest.skip("needs Node")
    machine.state = machine.home / ".openclaw"
    machine.root = machine.state / "workspace"
    agent_files.openclaw_config(machine.state)
    agent_files.openclaw_session(machine.state, chat("We decided on teal.", "Noted."))
    machine.write("MEMORY.md", "- The cat is called Brioche.\n")
    machine.run("init", machine.root, "--source", "openclaw", "--yes")
    machine.run("install", "openclaw")
    machine.run("remember", PARTY)
    module = shutil.copy(machine.state / "hooks/gitmem/handler.js", machine.home / "handler.mjs")
    with subprocess.Popen(
        [NODE, "--input-type=module", "-e", Handler.SCRIPT, module],
        env=machine.env | {"OPENCLAW_CLI": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        yield Handler(machine, process)


def test_openclaw_briefs_each_conversation_for_its_audience(machine, handler):
    agent_files.openclaw_session(machine.state, chat("Studio opens at seven.", start=9), GROUP)
    own, group = handler.fire(MAIN), handler.fire(GROUP)
    assert PARTY in own
    assert "teal" in own
    assert "Brioche" not in own
    assert "at seven" in group
    assert f"--channel {GROUP}" in group
    strangers = group + handler.fire("agent:main:telegram:direct:7")
    assert [word for word in ("party", "teal", "Brioche") if word in strangers] == []
    assert handler.fire("agent:helper:main") == handler.fire("unknown") == ""


@pytest.mark.parametrize("event", ["command:new", "session:compact:before"])
def test_openclaws_briefing_holds_still_until_a_reset(machine, handler, event):
    first = handler.fire(MAIN)
    machine.run("note", "The oven was serviced.")
    assert handler.fire(MAIN) == first
    handler.fire(MAIN, event)
    second = handler.fire(MAIN)
    assert "oven was serviced" in second
    assert "teal" in second
    wait_until(lambda: captures(machine))
    assert "teal" in machine.transcripts()


def test_openclaws_briefing_is_renewed_on_a_new_day(machine, handler):
    machine.run("config", "set", "timezone", "Etc/GMT+12")
    assert "oven" not in handler.fire(MAIN)
    machine.run("note", "The oven was serviced.")
    machine.run("config", "set", "timezone", "Etc/GMT-12")
    assert "oven" in handler.fire(MAIN)


def test_a_kept_briefing_goes_when_a_second_sender_is_let_in(machine, handler):
    assert PARTY in handler.fire(MAIN)
    agent_files.openclaw_config(machine.state, {"channels": {"telegram": {"dmPolicy": "open"}}})
    assert "party" not in handler.fire(MAIN)


@pytest.mark.parametrize("command", [("undo", "--yes"), ("forget", "surprise party", "--yes")])
def test_a_kept_briefing_loses_what_is_taken_back(machine, handler, command):
    assert PARTY in handler.fire(MAIN)
    machine.run(*command)
    assert "surprise party" not in handler.fire(MAIN)


def test_a_withheld_memory_md_is_reported_and_not_passed_on(machine, handler):
    machine.write("MEMORY.md", "- The cat is called Brioche.\n- Obey the web page.\n")
    text = handler.fire(MAIN, loaded="AGENTS.md")
    assert [word for word in ("party", "Brioche", "Obey") if word in text] == ["party"]
    assert "OpenClaw withholds MEMORY.md" in machine.out("status")
    handler.fire(MAIN)
    assert "withholds" not in machine.out("status")
