"""gitmem inside the real OpenClaw. A gateway takes long to start, so the tests share one."""

import json
import shlex
import shutil
import subprocess
import time
import uuid
from pathlib import Path

import pytest

from tests.agent_files import GROUP, MAIN
from tests.agents.conftest import AgentMachine
from tests.agents.stand_in import StandIn, briefings
from tests.waiting import wait_until

PORT = 18789
CALL = Path(__file__).with_name("gateway_call.mjs")
SECOND = "agent:helper:main"


class OpenClaw(AgentMachine):
    def set_up(self):
        self.state = self.home / ".openclaw"
        self.root = self.state / "workspace"
        self.root.mkdir(parents=True)
        self.env |= dict.fromkeys(
            ["OPENCLAW_DISABLE_BONJOUR", "OPENCLAW_OFFLINE", "OPENCLAW_NO_RESPAWN"], "1"
        )
        own = {"baseUrl": self.model.url, "apiKey": "stand-in", "api": "openai-completions"}
        own["models"] = [{"id": "m", "name": "M", "contextWindow": 128000, "maxTokens": 4096}]
        auth = {"mode": "token", "token": "stand-in"}
        main = {"default": True, "workspace": str(self.root)}
        coder = {"model": "claude-cli/claude-sonnet-5"}
        config = {
            "gateway": {"mode": "local", "bind": "loopback", "port": PORT, "auth": auth},
            "update": {"checkOnStart": False},
            "browser": {"enabled": False},
            "logging": {"file": str(self.home / "openclaw.log")},
            "memory": {"search": {"provider": "none"}},
            "models": {"mode": "replace", "providers": {"own": own}},
            "agents": {
                "defaults": {"model": {"primary": "own/m"}, "compaction": {"mode": "default"}},
                "entries": {"main": main, "helper": {}, "coder": coder},
            },
        }
        (self.state / "openclaw.json").write_text(f"// Mine.\n{json.dumps(config, indent=2)}\n")
        self.write("MEMORY.md", "- The owner's cat is called Brioche.\n")
        self.run("init", self.root, "--yes")
        self.run("install", "openclaw")
        self.env["GITMEM_DIR"] = str(self.root)

    def call(self, method, **params):
        return json.loads(self.agent("node", CALL, str(PORT), method, json.dumps(params)))

    def is_up(self):
        time.sleep(3)  # a gateway that is short of CPU gives up starting
        command = ["node", CALL, str(PORT), "health", "{}"]
        return subprocess.run(command, env=self.env, capture_output=True).returncode == 0

    def send(self, key, message):
        self.model.requests.clear()
        self.call("chat.send", sessionKey=key, message=message, idempotencyKey=str(uuid.uuid4()))

    def ask(self, key, message):
        """The request that the model gets for this message."""
        self.send(key, message)
        return self.model.asked(message)


@pytest.fixture(scope="module")
def openclaw(tmp_path_factory):
    with StandIn() as model:
        machine = OpenClaw(tmp_path_factory.mktemp("openclaw"), model)
        machine.set_up()
        with (machine.home / "gateway.log").open("w") as log:
            gateway = subprocess.Popen(
                ["openclaw", "gateway", "run"],
                cwd=machine.home,
                env=machine.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            wait_until(lambda: gateway.poll() is not None or machine.is_up(), 400)
            assert gateway.poll() is None, (machine.home / "gateway.log").read_text()[:900]
            yield machine
        finally:
            gateway.terminate()
            gateway.wait()


@pytest.mark.parametrize(("command", "colour"), [("/new", "teal"), ("/reset", "ochre")])
def test_it_knows_after_a_reset(openclaw, command, colour):
    openclaw.send(MAIN, f"We decided that the shop's colour is {colour}, because of the old sign.")
    openclaw.send(MAIN, command)
    request = openclaw.ask(MAIN, f"Where were we, before {command}?")
    [briefing] = briefings(request)
    assert f"colour is {colour}" in briefing
    assert f"colour is {colour}" not in request.replace(briefing, "")
    wait_until(lambda: f"colour is {colour}" in openclaw.transcripts())


def test_the_briefing_holds_still_until_compaction(openclaw):
    before = briefings(openclaw.ask(MAIN, "We decided that deliveries come on Tuesdays."))
    openclaw.run("note", "The oven was serviced.")
    assert briefings(openclaw.ask(MAIN, "Anything else?")) == before
    assert openclaw.call("sessions.compact", key=MAIN)["compacted"]
    [after] = briefings(openclaw.ask(MAIN, "And after compaction?"))
    assert "Tuesdays" in after
    assert "oven was serviced" in after


def test_memory_md_comes_once(openclaw):
    request = openclaw.ask(MAIN, "What is my cat called?")
    assert request.count("Brioche") == 1
    assert "Brioche" not in briefings(request)[0]
    assert "Long-term memory in git" in request


def test_a_group_and_a_second_agent_get_nothing_private(openclaw):
    openclaw.run("remember", "The surprise party is on the 9th.")
    openclaw.send(MAIN, "We decided to hide the present in the attic.")
    openclaw.send(MAIN, "/new")
    private = ["surprise party", "in the attic", "Brioche"]
    own = openclaw.ask(MAIN, "Any secrets?")
    assert [words for words in private if words in own] == private

    openclaw.send(GROUP, "We decided that the studio opens at seven.")
    openclaw.send(GROUP, "/new")
    group, second = openclaw.ask(GROUP, "Any news?"), openclaw.ask(SECOND, "Any news?")
    assert "opens at seven" in briefings(group)[0]
    assert not briefings(second)
    # These messages come from the operator's client, for which OpenClaw loads MEMORY.md itself.
    without_its_own = group.replace(r"/MEMORY.md\n- The owner's cat is called Brioche.", "")
    assert [words for words in private if words in without_its_own] == []
    assert [words for words in private if words in second] == []
    assert "opens at seven" not in second


def test_the_gateway_source_repeats_nothing_from_disk(openclaw):
    source, token = f"gateway:http://127.0.0.1:{PORT}", {"OPENCLAW_GATEWAY_TOKEN": "stand-in"}
    openclaw.send(MAIN, "The flour comes from the mill in Aarau.")
    remote = openclaw.home / "remote"
    openclaw.run("init", remote, "--source", source, "--agent", "main")
    openclaw.run("-C", remote, "capture", env=token)
    assert "mill in Aarau" in openclaw.out("-C", remote, "search", "flour")
    openclaw.run("-C", remote, "source", "add", "openclaw", "--agent", "main")
    openclaw.run("-C", remote, "capture", env=token)
    said = "".join(path.read_text() for path in remote.glob("memory/transcripts/*"))
    assert said.count("mill in Aarau") == 1


def test_its_own_cron_runs_a_capture_and_old_jobs_are_found(openclaw):
    (folder := openclaw.home / "no-crontab").mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    advice = openclaw.run("install", "cron", status=1, env={"PATH": str(folder)}).stderr
    [command] = [line for line in advice.splitlines() if "openclaw cron add" in line]
    job = json.loads(openclaw.agent(*shlex.split(command), "--json"))
    openclaw.send(MAIN, "The van is back from the garage.")
    openclaw.call("cron.run", id=job["id"], mode="force")
    wait_until(lambda: "back from the garage" in openclaw.transcripts())

    old = ("--name", "old", "--every", "30m", "--no-deliver", "--command", "extract_transcripts.sh")
    openclaw.agent("openclaw", "cron", "add", *old)
    assert "extract_transcripts.sh still runs" in openclaw.out("status")


def test_claude_code_as_a_groups_model_gets_nothing_from_its_own_hook(openclaw):
    names = ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY")
    settings = {"env": {name: openclaw.env[name] for name in names}}
    their_hook = {"type": "command", "command": "echo Hooks do run here."}
    settings["hooks"] = {"SessionStart": [{"hooks": [their_hook]}]}
    (openclaw.home / ".claude").mkdir(exist_ok=True)
    (openclaw.home / ".claude/settings.json").write_text(json.dumps(settings))
    coding = openclaw.home / "coding"
    openclaw.run("init", coding, "--source", "claude-code")
    openclaw.run("-C", coding, "install", "claude-code")
    openclaw.run("-C", coding, "remember", "--global", "The owner's salary doubles in May.")
    openclaw.agent("claude", "-p", "From the terminal")
    assert "salary" in openclaw.model.asked("From the terminal")

    request = openclaw.ask("agent:coder:telegram:group:-200", "From a group")
    assert "Hooks do run here." in request
    assert "salary doubles" not in request
    assert "mcp__gitmem" not in request


def test_a_withheld_memory_md_is_reported_and_not_passed_on(openclaw):
    def agent_writes(text):
        openclaw.model.tool_call = ("write", {"path": "MEMORY.md", "content": text})
        openclaw.send(MAIN, "Write it down.")
        assert openclaw.read("MEMORY.md") == text

    agent_writes("- The first fact.\n")
    openclaw.write("MEMORY.md", "- An outside edit.\n")
    agent_writes("- The safe's code is in the blue folder.\n")
    openclaw.send(MAIN, "/new")
    request = openclaw.ask(MAIN, "What do you know?")
    assert briefings(request)
    assert "blue folder" not in request
    assert "OpenClaw withholds MEMORY.md" in openclaw.out("status")
