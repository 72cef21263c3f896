import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.machine import GITMEM, fake_token, minutes_ago
from tests.model_server import ModelServer, error

TOKEN = fake_token()


def try_to_commit(memory, *options):
    head = memory.head()
    memory.git("commit", "-m", "Mine", *options, check=False)
    return memory.head() != head


def test_scan_needs_no_memory_and_never_prints_the_value(machine):
    (machine.home / "notes").mkdir()
    (machine.home / "notes/a.md").write_bytes(
        b"caf\xe9\n# pragma: allowlist secret\n" + TOKEN.encode()
    )
    (machine.home / "notes/b.md").write_text(f"key {TOKEN}", encoding="utf-16")
    found = machine.json("scan", "notes", status=1)
    assert [(leak["path"], leak["line"]) for leak in found] == [
        ("notes/a.md", 3),
        ("notes/b.md", 1),
    ]
    assert TOKEN not in str(found) + str(machine.run("scan", "notes", status=1))
    assert "missing.md" in machine.run("scan", "missing.md", status=1).stderr


def test_a_secret_in_somebodys_file_is_reported_until_it_is_fixed(memory):
    memory.write("MEMORY.md", f"# Memory\r\n- Token: {TOKEN}\r\n- Kiln: blue\r\n")
    memory.run("commit")
    head = memory.head()
    assert "MEMORY.md:2" in memory.run("commit").stderr and "MEMORY.md:2" in memory.out("status")
    memory.run("remember", "The glaze is green.")
    assert TOKEN in memory.read("MEMORY.md") and "green" in memory.read("MEMORY.md")
    assert memory.git("rev-parse", "HEAD~") == head
    assert TOKEN.encode() not in memory.everything_in_git()
    memory.run("scan", status=1)
    memory.run("scan", "--fix")
    memory.run("scan")
    memory.assert_clean()


def test_a_person_can_allow_a_false_alarm(memory):
    memory.write("MEMORY.md", f"- The example in the manual is {TOKEN}\n")
    (leak,) = memory.json("scan", status=1)
    memory.write(".gitmem/allowed-secrets", f"{leak['fingerprint']}  # an example\r\n")
    memory.run("scan")
    memory.run("commit")
    assert TOKEN in memory.git("show", "HEAD:MEMORY.md")


def test_the_hook_blocks_a_plain_commit_even_with_a_bare_path(memory):
    memory.env["PATH"] = os.defpath
    memory.write("MEMORY.md", f"- {TOKEN}\n")
    assert not try_to_commit(memory, "-a")
    memory.git("add", "MEMORY.md")
    memory.write("MEMORY.md", "- Clean on disk, but not as staged.\n")
    assert not try_to_commit(memory)
    assert try_to_commit(memory, "-a")


@pytest.mark.parametrize("shared_folder", [False, True], ids=["own hook", "core.hooksPath"])
def test_an_existing_hook_keeps_running(machine, shared_folder):
    machine.root.mkdir()
    machine.git("init")
    folder = machine.home / "hooks" if shared_folder else machine.root / ".git/hooks"
    folder.mkdir(exist_ok=True)
    for name in ("pre-commit", "post-commit"):
        (folder / name).write_text(f'#!/bin/sh\necho {name} >> "$HOME/ran"\n')
        (folder / name).chmod(0o755)
    if shared_folder:
        machine.git("config", "--global", "core.hooksPath", "~/hooks")
    machine.init()
    machine.init()
    machine.write("MEMORY.md", f"- {TOKEN}\n")
    assert not try_to_commit(machine, "-a")
    machine.write("MEMORY.md", "- Harmless.\n")
    assert try_to_commit(machine, "-a")
    assert (machine.home / "ran").read_text() == "pre-commit\npost-commit\n"
    assert "Git hook" not in machine.out("status")
    if shared_folder:
        assert sorted(os.listdir(folder)) == ["post-commit", "pre-commit"]


def test_history_includes_removed_files_and_messages(memory):
    memory.write("notes.md", f"one\n{TOKEN}\n")
    memory.git("add", "notes.md")
    memory.git("commit", "--no-verify", "-m", "Add")
    memory.git("commit", "--allow-empty", "--allow-empty-message", "-m", "")
    memory.git("rm", "notes.md")
    memory.git("commit", "-m", f"Remove {fake_token(1)}")
    found = memory.json("scan", "--history", status=1)
    assert [(leak["path"], leak["line"]) for leak in found] == [
        ("notes.md", 2),
        ("(commit message)", 1),
    ]


def test_history_finds_a_row_added_far_below_its_header(memory):
    table = "| site | user | password |\n|---|---|---|\n" + "| nas | ana | none |\n" * 60
    for text in (table, f"{table}| tv | bo | marma" + "lade |\n"):
        memory.write("logins.md", text)
        memory.git("add", "logins.md")
        memory.git("commit", "--no-verify", "-m", "Add")
    found = memory.json("scan", "--history", status=1)
    assert [(leak["path"], leak["line"]) for leak in found] == [("logins.md", 63)]


def test_the_installed_ci_files_catch_what_skipped_the_hook(memory):
    memory.run("install", "ci")
    memory.assert_clean()
    assert "run: gitmem scan --history" in memory.read(".github/workflows/gitmem.yml")
    env = memory.env | {"PATH": f"{Path(GITMEM).parent}:{memory.env['PATH']}"}
    command = [sys.executable, "-m", "pre_commit", "run", "--all-files"]
    assert subprocess.run(command, cwd=memory.root, env=env).returncode == 0
    memory.write("MEMORY.md", f"- {TOKEN}\n")
    assert try_to_commit(memory, "-a", "--no-verify")
    assert subprocess.run(command, cwd=memory.root, env=env).returncode == 1
    memory.run("scan", "--history", status=1)


def test_no_way_in_lets_a_secret_reach_git_or_the_model(memory):
    planted = iter(map(fake_token, range(100)))
    printed = []

    def run(*words, status=0):
        printed.append(memory.run(*(word.format(next(planted)) for word in words), status=status))

    def leaky(request):
        return {"entry": f"- They used {next(planted)} today.", "in_progress": [next(planted)]}

    with ModelServer(error(400, f"Bad {next(planted)}"), leaky) as server:
        memory.env |= {"GITMEM_MODEL": "m", "GITMEM_BASE_URL": server.url}
        memory.say(f"Remind me to use {next(planted)}", minutes_ago(9), speaker=next(planted))
        memory.say("Hello to you all.", minutes_ago(8), channel=next(planted), shared=True)
        memory.write(f"memory/{next(planted)}.md", "A name.\n")
        memory.write("memory/2026-03-02.md", f"- We decided on {next(planted)}\n")
        memory.write("memory/utf16.md", f"- {next(planted)}\n".encode("utf-16"))
        run("capture", status=None)
        run("capture")
        run("--actor", "{}", "note", "Use {} now")
        run("remember", "The key is {}", "--section", "{}")
        run("task", "add", "Rotate {}")
        run("topic", "add", "keys {}", "Got it", status=2)
        run("topic", "add", "keys", "Got {}")
        run("channel", "set", "{}", "shared")
        run("distill", status=None)
        run("--{}", status=2)
        run("bootstrap", "--at", "{}", status=2)
        for reader in (("search", "key"), ("log", "-p"), ("bootstrap", "--transcripts")):
            run(*reader)
        run("status", status=None)
    seen = memory.everything_in_git().decode(errors="replace").replace("\0", "")
    seen += str(server.requests) + "".join(done.stdout + done.stderr for done in printed)
    assert [seed for seed in range(100) if fake_token(seed)[4:].lower() in seen.lower()] == []
