import json
import re
import shutil
import subprocess
import sys
import tomllib

import pytest

from gitmem.files.marker import new_id
from tests import agent_files
from tests.machine import Machine, fake_token, minutes_ago
from tests.model_server import ModelServer

THEIR_HOOK = {"hooks": [{"type": "command", "command": "say hello"}]}
THEIRS = {
    "crontab": "MAILTO=me\n5 4 * * * backup\n",
    ".claude/settings.json": json.dumps({"hooks": {"SessionStart": [THEIR_HOOK]}}, indent=4),
    ".claude.json": '{"numStartups":3,"mcpServers":{"other":{"command":"x"}}}',
    ".codex/config.toml": '# Mine.\nmodel = "m"\n',
    ".openclaw/openclaw.json": "// Mine.\n{\n  gateway: {port: 1}, // why\n}\n",
}


def outside(machine):
    """Every file that is not in a memory."""
    paths = (path for path in machine.home.rglob("*") if path.is_file())
    return {
        str(path.relative_to(machine.home)): path.read_bytes()
        for path in paths
        if machine.root not in path.parents and ".git" not in path.parts
    }


def put(machine, name, text):
    (machine.home / name).parent.mkdir(parents=True, exist_ok=True)
    (machine.home / name).write_bytes(text.encode() if isinstance(text, str) else text)


def get(machine, name):
    return (machine.home / name).read_text()


def run_cron(machine, line=0):
    """As Debian's cron does it: a bare % ends the command, and \\% and \\\\ lose a backslash."""
    jobs = [job for job in get(machine, "crontab").splitlines() if "gitmem" in job]
    command = re.match(r"(\\.|[^%])*", jobs[line].split(" ", 5)[5])[0]
    command = re.sub(r"\\([%\\])", r"\1", command)
    done = subprocess.run(["/bin/sh", "-c", command], env={}, cwd="/", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def findings(machine, name):
    checks = machine.json("status", status=None)
    return "\n".join(f"{c['level']}: {c['text']}" for c in checks if c["name"] == name)


@pytest.fixture
def agents(machine):
    for name, text in THEIRS.items():
        put(machine, name, text)
    machine.init("--source", "claude-code", "--source", "codex", "--source", "openclaw")
    return machine


def test_install_can_be_rehearsed_repeated_and_taken_back(agents):
    before, own = outside(agents), agents.read(".git/gitmem/settings.json")
    assert "would add the schedule" in agents.out("install", "--dry-run")
    assert (outside(agents), agents.read(".git/gitmem/settings.json")) == (before, own)

    assert "updated" not in agents.out("install")
    after = outside(agents)
    assert get(agents, "crontab").startswith(THEIRS["crontab"] + "*/30 * * * * ")
    hooks = json.loads(get(agents, ".claude/settings.json"))["hooks"]
    assert hooks["SessionStart"][0] == THEIR_HOOK
    assert hooks.keys() == {"SessionStart", "PreCompact", "SessionEnd"}
    assert json.loads(get(agents, ".claude.json"))["mcpServers"].keys() == {"other", "gitmem"}
    assert (
        "mcp" in tomllib.loads(get(agents, ".codex/config.toml"))["mcp_servers"]["gitmem"]["args"]
    )
    assert "// why" in get(agents, ".openclaw/openclaw.json")
    assert "mcp" not in get(agents, ".openclaw/openclaw.json")
    for target in ("cron", "claude-code", "codex", "openclaw"):
        assert "in place; has not run yet" in findings(agents, target)

    assert agents.out("install").count("already in place") == 4
    assert "would remove" in agents.out("uninstall", "--dry-run")
    assert outside(agents) == after
    agents.run("uninstall")
    assert (outside(agents), agents.read(".git/gitmem/settings.json")) == (before, own)
    assert agents.out("uninstall") == "Nothing is installed.\n"


def test_what_the_first_release_installed_is_known_and_taken_back(agents):
    before, own = outside(agents), json.loads(agents.read(".git/gitmem/settings.json"))
    sign, home = f"gitmem-{new_id(str(agents.root))}", agents.home
    start = [sys.executable, "-P", "-m", "gitmem", "-C", str(agents.root)]
    line = f"*/30 * * * * HOME={home} PATH=/usr/bin:/bin {' '.join(start)} capture --quiet # {sign}"
    hook = {"hooks": [{"type": "command", "command": f"{' '.join(start)} hook claude-code"}]}
    hooks = {"SessionStart": [THEIR_HOOK, hook], "PreCompact": [hook], "SessionEnd": [hook]}
    server = {"command": start[0], "args": [*start[1:], "mcp", "--project", ".", "--actor"]}
    server["args"].append("claude-code")
    claude = json.loads(THEIRS[".claude.json"])
    claude["mcpServers"]["gitmem"] = server
    put(agents, "crontab", f"{THEIRS['crontab']}{line}\n")
    put(agents, ".claude/settings.json", json.dumps({"hooks": hooks}, indent=4))
    put(agents, ".claude.json", json.dumps(claude, separators=",:"))
    put(agents, ".claude/skills/gitmem/SKILL.md", f"<!-- {sign}: rewritten by install. -->\n")
    agents.write(".env", f'GITMEM_API_KEY="stand-in" # {sign}\n')
    record = {
        "changed_by_install": {"timezone": [None, "UTC"]},
        "installed": dict.fromkeys(["claude-code", "cron"], minutes_ago(5)),
        "installed_in": [["claude-code", f"{home}/.claude", ""]],
        "timezone": "UTC",
        "variables": {"HOME": str(home), "PATH": "/usr/bin:/bin"},
    }
    agents.write(".git/gitmem/settings.json", json.dumps(own | record))

    assert "ok: schedule in place" in findings(agents, "cron")
    assert re.findall(r"the (.+?) in /", findings(agents, "claude-code")) == ["skill"]
    agents.run("uninstall")
    assert outside(agents) == before
    assert json.loads(agents.read(".git/gitmem/settings.json")) == own
    assert not (agents.root / ".env").exists()


def test_two_memories_coexist(agents):
    other = agents.home / "other"
    agents.run(
        "init", other, *(f"--source={kind}" for kind in ("claude-code", "codex", "openclaw"))
    )
    agents.run("-C", agents.root, "install")
    first = outside(agents)
    agents.run("-C", other, "install")
    assert get(agents, "crontab").count("capture --quiet") == 2
    assert len(list(agents.home.rglob("SKILL.md"))) == 6
    agents.run("-C", other, "uninstall")
    assert outside(agents) == first

    agents.run("-C", other, "install")
    agents.run("-C", agents.root, "uninstall")
    assert agents.out("-C", other, "install").count("already in place") == 4
    assert not [name for name, data in outside(agents).items() if b"home/gitmem " in data]


def test_uninstall_reaches_an_agent_that_is_no_longer_read(agents):
    before = outside(agents)
    agents.run("install")
    agents.run("source", "remove", "codex")
    agents.run("uninstall")
    assert outside(agents) == before


def test_what_codex_adds_below_the_server_stays(agents):
    agents.run("install", "codex")
    assert "until you trust it" in findings(agents, "codex")
    trust = f'\n# Trusted.\n[hooks.state."{agents.home}/.codex/hooks.json:session_start:0:0"]\n'
    put(agents, ".codex/config.toml", get(agents, ".codex/config.toml") + trust)
    assert "trust" not in findings(agents, "codex")
    agents.run("uninstall")
    assert get(agents, ".codex/config.toml") == THEIRS[".codex/config.toml"] + trust


def test_a_gitmem_that_has_moved_is_replaced_in_place(agents):
    agents.run("install")
    after = outside(agents)
    for name, data in after.items():
        put(agents, name, re.sub(rb"/bin/python", b"/old/python", data))
    assert "out of date. Run: gitmem install codex" in findings(agents, "codex")
    said = agents.out("install")
    assert "cron: updated the schedule in the crontab" in said
    assert "added" not in said
    assert outside(agents) == after


def test_a_store_that_is_read_twice_is_advised_on_once(agents):
    (agents.home / ".openclaw/agents/main").mkdir(parents=True, exist_ok=True)
    agents.run("source", "add", "openclaw", "--agent", "main")
    agents.run("channel", "set", "agent:main:main", "shared")
    assert agents.run("install").stderr.count("the main chat counts as shared") == 1


@pytest.mark.parametrize(
    ("name", "text", "by_hand"),
    [
        (".claude/settings.json", '{"hooks": {', "SessionStart"),
        (".claude/settings.json", '{"hooks": {"PreCompact": {}}}', "SessionStart"),
        (".claude/settings.json", "{}".encode("utf-16"), "SessionStart"),
        (".codex/config.toml", "model = ", "[mcp_servers.gitmem]"),
        (".codex/config.toml", 'mcp_servers = {a = {command = "x"}}', "[mcp_servers.gitmem]"),
        (".openclaw/openclaw.json", "{gateway: ", '"entries"'),
        (".openclaw/openclaw.json", "{hooks: {internal: {enabled: false}}}", '"entries"'),
    ],
)
def test_a_file_that_cannot_be_edited_is_left_alone(agents, name, text, by_hand):
    put(agents, name, text)
    before = outside(agents)[name]
    complaint = agents.run("install", status=1).stderr
    assert f"Left {agents.home / name} alone" in complaint
    assert by_hand in complaint
    assert outside(agents)[name] == before
    assert "capture --quiet" in get(agents, "crontab")
    assert "in place" in findings(agents, "cron")


def test_a_linked_file_with_a_bom_and_crlf_keeps_all_three(agents):
    original = b'\xef\xbb\xbf{\r\n  "model": "m"\r\n}\r\n'
    put(agents, "dotfiles/claude.json", original)
    link = agents.home / ".claude/settings.json"
    link.unlink()
    link.symlink_to(agents.home / "dotfiles/claude.json")
    agents.run("install", "claude-code")
    assert b"SessionStart" in link.read_bytes()
    assert link.read_bytes().count(b"\n") == link.read_bytes().count(b"\r\n")
    agents.run("uninstall")
    assert (link.is_symlink(), link.read_bytes()) == (True, original)


def test_a_skill_of_the_users_own_is_kept(agents):
    put(agents, ".claude/skills/gitmem/SKILL.md", "Mine.")
    agents.run("install", "claude-code")
    assert len(list(agents.home.glob(".claude/skills/*/SKILL.md"))) == 2
    agents.run("uninstall")
    assert get(agents, ".claude/skills/gitmem/SKILL.md") == "Mine."


def test_open_discovery_of_openclaws_hooks_is_not_narrowed(agents):
    put(agents, ".openclaw/openclaw.json", config := "{hooks: {internal: {enabled: true}}}")
    agents.run("install", "openclaw")
    assert get(agents, ".openclaw/openclaw.json") == config


def test_a_crontab_that_cannot_be_read_is_not_replaced(memory):
    put(memory, "bin/crontab", '#!/bin/sh\n[ $1 = -l ] || touch "$HOME/wiped"; echo no >&2; exit 1')
    assert "`crontab -l` failed" in memory.run("install", status=1).stderr
    assert not (memory.home / "wiped").exists()


def test_without_cron_the_agents_are_still_installed(agents):
    (folder := agents.home / "only-git").mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    assert "openclaw cron add" in agents.run("install", status=1, env={"PATH": str(folder)}).stderr
    assert "SessionStart" in get(agents, ".codex/hooks.json")


@pytest.mark.parametrize("folder", ["plain", """it's 100% "my" $HOME \\%s \\\\ #é"""])
def test_the_crontab_line_and_the_hook_work_whatever_the_path(tmp_path_factory, folder):
    machine = Machine(tmp_path_factory.mktemp("t") / folder)
    (machine.home / ".claude").mkdir()
    machine.init("--source", "claude-code")
    machine.run("install")
    machine.say("We decided on teal.", minutes_ago(1))
    run_cron(machine)
    assert "teal" in machine.transcripts()
    assert "last capture" in findings(machine, "cron")

    [group] = json.loads(get(machine, ".claude/settings.json"))["hooks"]["SessionStart"]
    command, event = group["hooks"][0]["command"], b'{"hook_event_name": "SessionStart"}'
    done = subprocess.run(command, shell=True, env=machine.env, input=event, capture_output=True)
    assert b"teal" in done.stdout


def test_cron_behaves_as_the_shell_did(memory):
    key = fake_token()
    memory.write(".env", mine := "GITMEM_MODEL=overridden\nOTHER=1\n")
    with ModelServer({"entry": "- The model's summary of teal."}) as server:
        shell = {"CAPTAINS_LOG_MODEL": "m", "GITMEM_BASE_URL": server.url, "GITMEM_API_KEY": key}
        shell |= {"TZ": "Asia/Tokyo", "OPENAI_API_KEY": "unused", "GITMEM_ACTOR": "an agent"}
        shown = memory.out("install", env=shell)
        memory.say("We decided on teal.", minutes_ago(1))
        run_cron(memory)
    assert server.requests[0].body["model"] == "m"
    assert server.requests[0].headers["authorization"] == f"Bearer {key}"
    assert "JST" in "".join(path.read_text() for path in memory.root.glob("memory/20*.md"))
    assert key not in shown + get(memory, "crontab")
    assert key.encode() not in memory.everything_in_git()
    assert "unused" not in memory.read(".env")
    assert "an agent" not in memory.out("config")
    assert (memory.root / ".env").stat().st_mode & 0o777 == 0o600
    memory.assert_clean()

    assert memory.out("install") == "cron: already in place\n"
    memory.run("uninstall")
    assert memory.read(".env") == mine
    assert "Tokyo" not in memory.out("config")


def test_a_key_never_goes_into_a_tracked_env_file(memory):
    memory.write(".env", "OTHER=1\n")
    memory.git("add", "--force", ".env")
    shell = {"GITMEM_MODEL": "m", "GITMEM_API_KEY": fake_token()}
    assert "git rm --cached .env" in memory.run("install", env=shell, status=1).stderr
    assert memory.read(".env") == "OTHER=1\n"


def test_what_is_due_is_delivered_and_otherwise_nothing(memory):
    memory.run("install", "--deliver", "cat > ~/'100% due'")
    memory.run("task", "add", "Order glaze", "--due", "2099-01-01")
    run_cron(memory, 1)
    assert not (memory.home / "100% due").exists()
    memory.run("task", "add", "Order $(clay) 5%", "--due", "yesterday")
    run_cron(memory, 1)
    assert "Order $(clay) 5%" in get(memory, "100% due")
    assert "glaze" not in get(memory, "100% due")
    assert "already in place" in memory.out("install")
    memory.run("install", "--deliver", "")
    assert "due" not in get(memory, "crontab").replace(str(memory.home), "")


def test_every_program_of_a_delivery_is_found_from_cron(memory):
    put(memory, "bin/notify", '#!/bin/sh\ncat > "$HOME/notified"\n')
    (memory.home / "bin/notify").chmod(0o755)
    memory.run("install", "--deliver", "sort | notify")
    memory.run("task", "add", "Order clay", "--due", "yesterday")
    run_cron(memory, 1)
    assert "Order clay" in get(memory, "notified")


@pytest.mark.parametrize("deliver", ["a\nb", "x" * 999], ids=len)
def test_a_line_that_cron_would_misread_is_refused_and_not_kept(memory, deliver):
    memory.run("install")
    before = get(memory, "crontab")
    complaint = memory.run("install", "--deliver", deliver, status=1).stderr
    assert complaint.endswith("998 bytes. Put a long command into a script.\n")
    assert get(memory, "crontab") == before
    assert memory.out("install") == "cron: already in place\n"


def test_a_summariser_in_a_folder_with_a_space_is_not_missed(memory):
    put(memory, "my tools/model", "#!/bin/sh\n")
    (memory.home / "my tools/model").chmod(0o755)
    memory.run("config", "set", "model_command", f"'{memory.home}/my tools/model' --brief")
    memory.run("install")
    assert "not on the PATH" not in findings(memory, "Summariser")
    (memory.home / "my tools/model").unlink()
    assert "my tools/model is not on the PATH" in findings(memory, "Summariser")


def test_status_finds_what_went_missing_and_old_jobs(agents):
    assert "ok: not installed" in findings(agents, "cron")
    agents.run("install")
    put(agents, "crontab", "*/30 * * * * ~/captains-log/run.sh\n# 0 * * * * extract_transcripts.sh")
    found = findings(agents, "cron")
    assert "warning: the schedule in the crontab: missing" in found
    assert "Captain's Logs still runs" in found
    assert "extract_transcripts" not in found
    job = {"enabled": True, "payload": {"message": "Run extract_transcripts.sh"}}
    put(agents, ".openclaw/cron/jobs.json", json.dumps({"jobs": [job]}))
    assert "extract_transcripts.sh still runs" in findings(agents, "cron")


def test_a_schedule_that_never_fires_is_reported(memory):
    memory.run("install")
    stored = json.loads(memory.read(".git/gitmem/settings.json"))
    stored["installed"]["cron"] = minutes_ago(200)
    memory.write(".git/gitmem/settings.json", json.dumps(stored))
    assert "Is the cron service running?" in findings(memory, "cron")


def test_install_says_when_the_main_chat_is_shared_or_a_group_has_tools(agents):
    def advice(**telegram):
        agent_files.openclaw_config(agents.home / ".openclaw", {"channels": {"telegram": telegram}})
        return agents.run("install", "openclaw").stderr

    assert advice(allowFrom=["1"]) == ""
    assert "gitmem channel set agent:main:main private" in advice(allowFrom=["1", "2"])
    assert "counts as shared" in findings(agents, "openclaw")
    warning = advice(groups={"*": {}})
    assert "groups on telegram have tools" in warning
    safe = json.loads("{" + warning[warning.index('"tools"') :] + "}")
    assert advice(groups={"*": safe, "-100": {}}) == ""
    assert "have tools" in advice(groups={"*": safe, "-100": {"tools": {"deny": ["exec"]}}})


def test_wrong_targets_name_the_way_out(memory):
    assert "claude-code" in memory.run("install", "claude", status=2).stderr
    assert "gitmem source add codex" in memory.run("install", "codex", status=1).stderr


def test_ci_is_installed_alone_and_names_the_variable_that_it_needs(memory):
    done = memory.run("install", "ci")
    assert ".pre-commit-config.yaml" in done.stdout
    is_needed = 'GITMEM_SOURCE: ""' in memory.read(".github/workflows/gitmem.yml")
    assert ("GITMEM_SOURCE" in done.stderr) == is_needed
    assert not (memory.home / "crontab").exists()


def test_the_skill_names_only_commands_and_options_that_exist(agents):
    agents.run("install", "codex")
    skill = get(agents, ".codex/skills/gitmem/SKILL.md").partition('## "bootstrap"')[2]
    assert not re.search("@[A-Z]+@", skill)
    for line in set(re.findall(r"`gitmem ([^`]+)`", skill)):
        words = line.split()
        name = words[: 2 if words[0] in ("topic", "task", "config") else 1]
        usage = agents.out(*name, "--help")
        assert all(word in usage for word in words if word.startswith("--")), line
        if name == ["config", "set"]:
            agents.run(*words)
