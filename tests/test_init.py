import re
import shlex
import shutil

import pytest

from tests.machine import SHARED, fake_token

needs_samples = pytest.mark.skipif(not SHARED.is_dir(), reason="no ../shared folder")


def snapshot(folder):
    files = (p for p in folder.rglob("*") if p.is_file() and ".git" not in p.parts)
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def copy_sample(name, target):
    shutil.copytree(SHARED / "samples" / name, target, copy_function=shutil.copyfile)
    for folder in (target, *target.rglob("*/")):
        folder.chmod(0o755)


def test_a_new_memory_reads_the_coding_agents_that_it_finds(machine):
    (machine.home / ".claude/projects").mkdir(parents=True)
    said = machine.out("init")
    assert f"Reads claude-code:{machine.home}/.claude" in said
    assert "codex" not in said
    assert machine.read("MEMORY.md").startswith("# ")
    machine.write(".env", "GITMEM_WINDOW=15\n")
    machine.assert_clean()


def test_init_can_be_repeated(memory):
    head = memory.head()
    assert "chat.jsonl" in memory.out("init", memory.root)
    assert memory.head() == head


@needs_samples
def test_adoption_changes_no_file_and_commits_only_memory(machine):
    copy_sample("memory-files/workspace", machine.root)
    before = snapshot(machine.root)
    machine.init()
    machine.run("capture")
    machine.run("bootstrap")
    assert snapshot(machine.root).items() >= before.items()
    committed = machine.git("ls-files").splitlines()
    assert {"memory/2026-12-26.md", "topics/Seed Swap.md", "MEMORY.md"} <= set(committed)
    for foreign in ("AGENTS.md", "projects/", ".dreams", "main.sqlite", "distillation-state"):
        assert not any(foreign in path for path in committed)
    assert machine.git("diff", "HEAD") == ""


def test_adoption_keeps_env_out_without_editing_the_ignore_file(machine):
    machine.write(".gitignore", "*.log")
    machine.write("MEMORY.md", "- A fact.\n")
    machine.write(".env", "A=b\n")
    machine.init()
    assert machine.read(".gitignore") == "*.log"
    assert machine.git("check-ignore", ".env") == ".env"


def test_a_remote_needs_consent(machine):
    machine.root.mkdir()
    machine.git("init")
    machine.git("remote", "add", "origin", "https://example.com/public.git")
    assert "remote" in machine.run("init", machine.root, status=1).stderr
    assert not (machine.root / ".gitmem").exists()
    machine.run("init", machine.root, "--yes")


def test_a_folder_inside_another_repository_needs_consent(machine):
    machine.git("init", cwd=machine.home)
    assert str(machine.home) in machine.run("init", machine.root, status=1).stderr
    assert not machine.root.exists()
    machine.run("init", machine.root, "--yes")
    assert machine.git("rev-parse", "--show-toplevel") == str(machine.root)


def test_a_nested_repository_without_commits_is_left_alone(machine):
    machine.write("memory/2026-03-01.md", "- Kiln fired.\n")
    machine.git("init", "sidecar")
    machine.init()
    assert "memory/2026-03-01.md" in machine.git("ls-files")
    assert "sidecar" not in machine.git("ls-files")


def test_a_credential_from_before_adoption_stays_out_of_git(machine):
    text = f"# Memory\n- The token is {fake_token()}\n"
    machine.write("MEMORY.md", text)
    warning = machine.init().stderr
    assert "MEMORY.md:2" in warning and fake_token() not in warning
    assert machine.read("MEMORY.md") == text
    assert fake_token().encode() not in machine.everything_in_git()


def test_status_names_memory_that_is_ignored(machine):
    machine.write(".gitignore", "memory/20*.md\n*.json\n")
    machine.write("memory/2026-03-02.md", "Mine.\n")
    machine.init()
    machine.say("The kiln reached 1200 degrees.")
    machine.run("capture")
    assert machine.read("memory/2026-03-02.md").startswith("Mine.\n")
    assert "1200 degrees" in machine.read("memory/2026-03-02.md")
    assert "memory/2026-03-02.md" not in machine.git("ls-files")
    assert "memory/2026-03-02.md" in machine.out("status")


def test_an_openclaw_workspace_reads_its_own_agent_and_spares_memory_md(machine):
    state = machine.home / ".openclaw"
    for folder in ("agents/main/sessions", "agents/ops/sessions", "workspace"):
        (state / folder).mkdir(parents=True)
    (state / "openclaw.json").write_text("{agents: {list: [{id: 'main'}, {id: 'ops'}]}}")
    said = machine.out("init")
    assert f"memory in {state}/workspace" in said
    assert [source["agent"] for source in machine.json("source", "list")] == ["main"]
    assert "--agent ops" in said
    assert machine.out("config", "get", "long_term_file") == "memory/long_term.md\n"
    assert not (state / "workspace/MEMORY.md").exists()


@pytest.mark.parametrize("command", ["init", "clone"])
def test_a_new_memory_names_next_steps_that_work(memory, command):
    (memory.home / "my claw/agents/main/sessions").mkdir(parents=True)
    (memory.home / "my claw/openclaw.json").write_text("{}")
    env = {"OPENCLAW_STATE_DIR": str(memory.home / "my claw")}
    origin = [memory.root] if command == "clone" else []
    said = memory.out(command, *origin, memory.home / "my other", env=env)
    assert "Next: add a source as above" in said
    start = shlex.split(re.search("start each command with: gitmem (.*)", said)[1])
    add = shlex.split(re.search("To add it: gitmem (.*)", said)[1])
    assert "my claw (agent main)" in memory.out(*start, *add)


def test_a_dia_log_folder_reads_nothing(machine):
    (machine.home / ".claude/projects").mkdir(parents=True)
    machine.write("topics/bees.md", "# Topic: bees\n")
    machine.run("init", machine.root)
    assert machine.json("source", "list") == []


def test_several_memories_must_be_chosen_between(memory):
    other = memory.home / "other"
    memory.run("init", other, "--source", "none")
    assert str(other) in memory.run("status", status=2).stderr
    assert str(other) in memory.out("status", cwd=other / "memory")
    assert str(other) in memory.out("status", env={"GITMEM_DIR": str(other)}, cwd=memory.root)
    assert str(other) in memory.out("-C", other, "status", env={"GITMEM_DIR": str(memory.root)})


def test_without_a_memory_the_error_names_the_next_command(machine):
    assert "gitmem init" in machine.run("capture", status=1).stderr


def test_a_newer_format_is_refused(memory):
    memory.write(".gitmem/format", "3\n")
    assert "Upgrade gitmem" in memory.run("bootstrap", status=1).stderr


@pytest.mark.parametrize(
    ("path", "pattern"),
    [
        (".gitattributes", "memory/**"),
        ("memory/.gitattributes", "*"),
        ("memory/transcripts/.gitattributes", "*.txt"),
        (".git/info/attributes", "memory/**"),
        ("../.config/git/attributes", "*.txt"),
    ],
)
def test_a_content_filter_is_never_bypassed(memory, path, pattern):
    memory.write(path, f"{pattern} filter=git-crypt\n")
    memory.say("The vault opens at nine.")
    assert "git-crypt" in memory.run("capture", status=1).stderr
    assert b"vault" not in memory.everything_in_git()


def test_a_sha256_repository_works(machine):
    machine.root.mkdir()
    machine.git("init", "--object-format=sha256")
    machine.init()
    machine.say("The kiln reached 1200 degrees.")
    machine.run("capture")
    assert "1200 degrees" in machine.git("show", "HEAD:memory/2026-03-02.md")
    machine.assert_clean()


def test_with_nothing_to_read_the_next_step_is_not_capture(machine):
    assert "Next: gitmem bootstrap" in machine.out("init", machine.root, "--source", "none")
