"""gitmem inside the real Claude Code and Codex."""

import json
import shlex

import pytest

from tests.agents.stand_in import briefings
from tests.machine import GITMEM
from tests.waiting import wait_until

FACT = "We decided that the shop's colour is teal, because of the old sign."


def provider(machine):
    table = f'{{name="stand-in",base_url="{machine.model.url}",wire_api="responses"}}'
    return ["-c", "model_provider=own", "-c", f"model_providers.own={table}"]


def codex(machine, *args, trusted=True):
    trust = ["--dangerously-bypass-hook-trust"] if trusted else []
    return machine.agent("codex", "exec", *trust, *provider(machine), *args)


def set_up(machine, kind):
    (machine.home / {"codex": ".codex", "claude-code": ".claude"}[kind]).mkdir()
    machine.run("init", machine.root, "--source", kind)
    machine.run("install", kind)


def assert_briefed_once(machine, prompt):
    [briefing] = briefings(machine.model.asked(prompt))
    assert "colour is teal" in briefing


def assert_captured_once(machine, last_prompt):
    wait_until(lambda: last_prompt in machine.transcripts())
    assert machine.transcripts().count("colour is teal") == 1
    assert "gitmem-briefing" not in machine.transcripts()


def test_claude_code_knows_after_a_new_start_a_resume_and_compaction(machine):
    set_up(machine, "claude-code")
    machine.agent("claude", "-p", FACT)
    machine.agent("claude", "-p", "First question")
    assert_briefed_once(machine, "First question")
    assert "Long-term memory in git" in machine.model.asked("First question")
    machine.agent("claude", "-p", "--continue", "Second question")
    assert_briefed_once(machine, "Second question")
    machine.agent("claude", "-p", "--continue", "/compact")
    machine.model.requests.clear()
    machine.agent("claude", "-p", "--continue", "Third question")
    assert "continued from a previous conversation" in machine.model.asked("Third question")
    assert_briefed_once(machine, "Third question")
    assert_captured_once(machine, "Third question")
    assert "hooks, MCP server, skill in place; last ran" in machine.out("status")


def test_claude_code_knows_after_a_clear(machine):
    set_up(machine, "claude-code")
    turns = (
        json.dumps({"type": "user", "message": {"role": "user", "content": text}})
        for text in (FACT, "/clear", "First question")
    )
    formats = ("--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
    machine.agent("claude", "-p", *formats, stdin="\n".join(turns) + "\n")
    assert_briefed_once(machine, "First question")


def test_claude_code_runs_the_skill_and_remembers_through_mcp(machine):
    set_up(machine, "claude-code")
    machine.model.tool_call = ("mcp__gitmem__remember", {"fact": "The shop uses pnpm."})
    machine.agent("claude", "-p", "/gitmem list", "--allowedTools", "mcp__gitmem__remember")
    assert machine.model.asked("topic summarize")
    [fact] = [hit for hit in machine.json("search", "pnpm") if hit["path"] == "MEMORY.md"]
    assert fact["project"] == str(machine.project)


def test_codex_knows_after_a_new_start_a_resume_and_compaction(machine):
    set_up(machine, "codex")
    codex(machine, FACT)
    codex(machine, "First question")
    assert_briefed_once(machine, "First question")
    machine.model.input_tokens = 10**6
    codex(machine, "resume", "--last", "Second question")
    assert_briefed_once(machine, "Second question")
    machine.model.input_tokens = 10
    machine.model.requests.clear()
    codex(machine, "resume", "--last", "Third question")
    assert any('"type":"compacted"' in path.read_text() for path in machine.home.rglob("rollout*"))
    assert_briefed_once(machine, "Third question")
    assert_captured_once(machine, "Third question")


def test_codex_lists_the_skill_and_server_and_waits_for_trust(machine):
    set_up(machine, "codex")
    codex(machine, "$gitmem list", trusted=False)
    assert not briefings(machine.model.asked("topic summarize"))
    assert "until you trust it" in machine.out("status")
    [server] = json.loads(machine.agent("codex", "mcp", "list", "--json"))
    assert (server["name"], server["enabled"]) == ("gitmem", True)


@pytest.mark.parametrize("kind", ["claude-code", "codex"])
def test_an_agent_as_the_summariser_fires_no_hook_and_is_not_captured(machine, kind):
    set_up(machine, kind)
    machine.chat.touch()
    machine.run("source", "add", f"jsonl:{machine.chat}")
    preset = "claude" if kind == "claude-code" else shlex.join(["codex", *provider(machine)])
    machine.run("config", "set", "model_command", preset)
    machine.run("install", "cron")
    machine.model.reply = json.dumps({"entry": "- The shop is to be teal."})
    machine.say(FACT, time=machine.agent("date", "-u", "+%FT%TZ").strip())

    line = (machine.home / "crontab").read_text().split(" ", 5)[5]
    scratch = [f"{name}={machine.env[name]}" for name in ("TMPDIR", "CLAUDE_CODE_TMPDIR")]
    assert machine.agent("env", "-i", *scratch, "/bin/sh", "-c", line) == ""

    assert "The shop is to be teal." in machine.out("bootstrap")
    assert not any(request.body.get("tools") for request in machine.model.requests)
    assert not briefings(machine.model.asked("colour is teal"))
    assert "has not run yet" in machine.out("status")
    assert machine.agent(GITMEM, "capture") == "Nothing new.\n"
