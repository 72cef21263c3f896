import json
import signal
import subprocess
import time

import pytest

from tests.fleet import bare_repository, clone_of, offline, sync_all
from tests.machine import Machine, fake_token

pytest_plugins = ["tests.fleet"]
DAY = "memory/2026-03-02.md"


def notes(machine):
    return "".join(path.read_text() for path in sorted(machine.root.glob("memory/2*.md")))


def commit_with_git(machine, path, content):
    machine.write(path, content)
    machine.git("add", "-f", path)
    machine.git("commit", "--no-verify", "-m", "By hand")


def backup_check(machine):
    return next(c for c in machine.json("status", status=None) if c["name"] == "Backup")


def test_two_machines_write_the_same_day_and_then_the_same_fact(memory, other):
    memory.write("MEMORY.md", "# Memory\n\n- Firing day is Monday\n- The kiln is gas\n")
    sync_all(memory, other)
    for machine, name in ((memory, "glaze"), (other, "clay")):
        machine.run("note", f"Ordered {name}")
        machine.run("task", "add", f"Pay for {name}")
        machine.run("topic", "add", "supplies", f"More {name}")
    sync_all(memory, other)
    assert [notes(memory).count(text) for text in ("glaze", "clay", "# Captain")] == [1, 1, 1]
    tasks = json.loads(memory.read("memory/pending_tasks.json"))["tasks"]
    assert [task["title"] for task in tasks] == ["Pay for glaze", "Pay for clay"]
    topic = memory.read("memory/topics/supplies.md")
    assert [topic.count(t) for t in ("More", "Timeline", "Last updated", "# Topic")] == [2, 1, 1, 1]

    for machine, day in ((memory, "Tuesday"), (other, "Thursday")):
        machine.write("MEMORY.md", machine.read("MEMORY.md").replace("Monday", day))
    memory.run("sync")
    assert "MEMORY.md (lines 3 and 4)" in other.run("sync").stderr
    memory.run("sync")
    assert memory.read("MEMORY.md") == (
        "# Memory\n\n- Firing day is Tuesday [two versions #1]\n"
        "- Firing day is Thursday [two versions #1]\n- The kiln is gas\n"
    )
    assert "Both versions" in memory.out("status", status=None)
    memory.write("MEMORY.md", "# Memory\n\n- Firing day is Thursday [two versions #1]\n")
    assert "Both versions" not in memory.out("status", status=None)


def test_capture_syncs_and_a_clone_captures_nothing_twice(memory, remote, tmp_path):
    memory.say("We decided to fire the kiln on Monday.")
    memory.run("capture")
    assert memory.git("rev-parse", "HEAD", cwd=remote) == memory.head()
    second = clone_of(remote, tmp_path / "second")
    second.chat.write_text(memory.chat.read_text())
    second.run("capture")
    assert second.head() == memory.head()
    second.write("MEMORY.md", fake_token())
    second.git("commit", "-am", "Leak", check=False)
    assert second.head() == memory.head()


def test_messages_captured_on_both_end_up_once(memory, other, remote):
    with offline(remote):
        memory.say("We decided to buy a gas kiln.", id="a")
        memory.run("capture")
        for machine in (memory, other):
            machine.say("Remind me to order the shelves tomorrow.", "2026-03-02T09:05:00Z", id="b")
        other.say("We decided to buy a gas kiln.", id="a")
        memory.run("capture")
        other.run("capture")
    sync_all(memory, other)
    assert [memory.transcripts().count(word) for word in ("gas kiln", "shelves")] == [1, 1]
    assert memory.read(DAY).count("<!-- gitmem") == 1
    assert len(memory.json("task", "list")) == 1


@pytest.mark.parametrize("shared", [False, True])
def test_an_entry_that_two_later_merges_cover_half_each_goes(
    memory, other, remote, tmp_path, shared
):
    third = clone_of(remote, tmp_path / "third")
    with offline(remote):
        for machine, heard in ((memory, "bc"), (other, "ab"), (third, "cd")):
            for id_ in heard:
                machine.say(f"We decided on plan {id_ * 3}.", id=id_, channel="x", shared=shared)
            machine.run("capture")
    memory.run("sync")
    hook = remote / "hooks/pre-receive"
    hook.write_text("#!/bin/sh\nrm hooks/pre-receive\nexit 1\n")
    hook.chmod(0o755)
    other.run("sync", status=1)  # it has merged, but not pushed
    sync_all(third, other, memory)
    logs = "".join(path.read_text() for path in memory.root.glob("memory/**/2026-03*.md"))
    assert [logs.count(f"plan {id_ * 3}") for id_ in "abcd"] == [1] * 4
    assert memory.read(DAY).count("<!-- gitmem") == 2


@pytest.mark.parametrize("others_heard", ["a", "ab"])
@pytest.mark.parametrize("editor_syncs_first", [True, False])
def test_a_line_added_to_an_entry_outlives_another_capture_of_its_messages(
    memory, other, remote, others_heard, editor_syncs_first
):
    with offline(remote):
        for machine, heard in ((memory, "a"), (other, others_heard)):
            for id_ in heard:
                machine.say(f"We decided on plan {id_ * 3}.", id=id_)
            machine.run("capture")
    memory.write(DAY, memory.read(DAY).replace("aaa.\n", "aaa.\n- By hand: RAL 5021\n"))
    sync_all(*((memory, other) if editor_syncs_first else (other, memory)))
    log = memory.read(DAY)
    assert (log.count("RAL 5021"), log.count("<!-- gitmem")) == (1, len(others_heard))
    assert log.startswith("# Captain's Log") and "two versions" not in log


@pytest.mark.parametrize("overwriter_syncs_first", [True, False])
def test_an_overwrite_is_merged_below_the_title(memory, other, overwriter_syncs_first):
    memory.write(DAY, "# Monday\n\n- Fired the kiln\n")
    sync_all(memory, other)
    memory.write(DAY, "Overwritten\n")
    other.write(DAY, other.read(DAY) + "- Swept up\n")
    sync_all(*((memory, other) if overwriter_syncs_first else (other, memory)))
    title, *lines = memory.read(DAY).splitlines()
    assert (title, set(lines) - {""}) == ("# Monday", {"Overwritten", "- Swept up"})


def test_machines_in_different_zones_keep_a_message_once(memory, other, remote):
    with offline(remote):
        for machine, zone in ((memory, "UTC"), (other, "Pacific/Honolulu")):
            machine.say("We decided to buy a gas kiln.", id="a")
            machine.run("capture", env={"TZ": zone})
    sync_all(memory, other)
    assert (memory.transcripts().count("gas kiln"), notes(memory).count("gas kiln")) == (1, 1)


def test_an_undo_holds_against_the_other_machines_own_copy(memory, other, remote):
    with offline(remote):
        for machine in (memory, other):
            machine.say("We decided to buy a gas kiln.", id="a")
            machine.run("capture")
        memory.run("undo", memory.git("log", "-1", "--format=%H", "--grep=^Capture"))
        other.run("note", "Shelves washed")
    sync_all(other, memory)
    assert "gas kiln" not in notes(other)
    assert "Shelves washed" in notes(other) and "gas kiln" in other.transcripts()


def test_half_an_emoji_in_a_task_survives_a_merge_and_a_forget(memory, other):
    for machine, title in ((memory, "Glaze \ud83d"), (other, "Ring Zorblax")):
        machine.write("memory/pending_tasks.json", json.dumps({"tasks": [{"title": title}]}))
    sync_all(memory, other)
    memory.run("forget", "zorblax", "--yes")
    assert json.loads(memory.read("memory/pending_tasks.json"))["tasks"] == [
        {"title": "Glaze \ud83d"}
    ]


def test_two_memories_made_apart_are_joined(memory, remote, tmp_path):
    second = Machine(tmp_path / "second")
    second.init()
    second.git("branch", "-m", "master")
    for machine, fact in ((memory, "The kiln is gas"), (second, "The wheel is electric")):
        machine.run("remember", fact)
        machine.run("remember", "Deliveries are on Tuesdays")
    second.run("remote", "set", remote)
    sync_all(memory, second)
    text = memory.read("MEMORY.md")
    assert {text.count(part) for part in ("kiln", "wheel", "Deliveries", "# Long", "## ")} == {1}


def test_other_files_follow_and_what_is_staged_stays(memory, other):
    memory.write("tool.sh", "echo\n")
    (memory.root / "tool.sh").chmod(0o755)
    commit_with_git(memory, "tool.sh", "echo\n")
    commit_with_git(memory, 'odd "name"\n.txt', "x")
    memory.run("sync")
    other.run("note", "Shelves washed")
    other.write("app.py", "pass\n")
    other.git("add", "app.py")
    other.run("sync")
    assert other.git("status", "--porcelain") == "A  app.py"
    assert other.read("tool.sh") == "echo\n" and "app.py" not in other.git("ls-tree", "HEAD")


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_conflict_outside_memory_stops_with_nothing_changed(memory, other, is_committed):
    commit_with_git(memory, "app.py", "one\n")
    memory.run("note", "Shelves washed")
    memory.run("sync")
    (commit_with_git if is_committed else Machine.write)(other, "app.py", "two\n")
    head = other.head()
    assert "app.py, which is not memory" in other.run("sync", status=1).stderr
    assert (other.head(), other.read("app.py"), notes(other)) == (head, "two\n", "")


def test_a_failure_never_undoes_the_capture_and_is_retried(memory, remote):
    memory.say("We decided to fire the kiln on Monday.")
    with offline(remote):
        assert "backup failed" in memory.run("capture").stderr
    check = backup_check(memory)
    assert check["level"] == "error" and "last good backup: just now" in check["text"]
    assert "Monday" in memory.read(DAY)
    memory.run("capture")
    assert backup_check(memory)["level"] == "ok"
    assert memory.git("rev-parse", "HEAD", cwd=remote) == memory.head()


def test_a_rejected_push_is_a_failure(memory, remote):
    (remote / "hooks/pre-receive").write_text("#!/bin/sh\necho disk quota exceeded\nexit 1\n")
    (remote / "hooks/pre-receive").chmod(0o755)
    memory.run("note", "Shelves washed")
    done = memory.run("push", status=1)
    assert "disk quota exceeded" in done.stderr and not done.stdout


def test_push_does_not_merge_and_origin_is_never_used(memory, other, remote):
    other.run("note", "Shelves washed")
    other.run("push")
    assert "gitmem sync" in memory.run("push", status=1).stderr
    memory.run("remote", "remove")
    memory.git("remote", "add", "origin", remote)
    assert "gitmem remote set" in memory.run("push", status=1).stderr


def test_a_credential_committed_past_the_hook_is_not_pushed(memory, remote):
    before = memory.head()
    commit_with_git(memory, "MEMORY.md", f"- The token is {fake_token()}\n")
    commit_with_git(memory, "MEMORY.md", "- Gone again\n")
    error = memory.run("push", status=1).stderr
    assert "MEMORY.md:1" in error and fake_token() not in error
    assert memory.git("rev-parse", "HEAD", cwd=remote) == before


@pytest.mark.parametrize("how", ["rewritten", "emptied"])
def test_a_remote_replaced_by_something_else_is_refused(memory, remote, how):
    memory.run("note", "Shelves washed")
    memory.run("push")
    change = ("refs/heads/main", "main^") if how == "rewritten" else ("-d", "refs/heads/main")
    memory.git("update-ref", *change, cwd=remote)
    head = memory.head()
    assert how in memory.run("sync", status=1).stderr
    memory.run("remote", "set", remote)
    memory.run("sync")
    assert memory.head() == head == memory.git("rev-parse", "main", cwd=remote)


def test_fetched_links_and_settings_are_only_data(memory, other, remote, tmp_path):
    outside = tmp_path / "outside"
    outside.write_text("Kept outside")
    commit_with_git(memory, ".env", "GITMEM_MODEL=theirs\n")
    (memory.root / "link").symlink_to(outside)
    memory.git("add", "link")
    memory.git("commit", "-m", "Link")
    memory.git("push", remote, "main")
    other.run("sync")
    (memory.root / "MEMORY.md").unlink()
    (memory.root / "MEMORY.md").symlink_to(outside)
    memory.git("commit", "-am", "Link")
    memory.git("push", remote, "main")
    assert "MEMORY.md is a link" in other.run("sync", status=1).stderr
    for machine in (other, clone_of(remote, tmp_path / "third")):
        assert not any(path.is_symlink() for path in machine.root.iterdir())
        assert not (machine.root / ".env").exists()
        machine.run("remember", "The kiln is gas")
    assert outside.read_text() == "Kept outside"


def test_sync_warns_when_it_changes_openclaws_own_file(memory, other):
    memory.run("config", "set", "long_term_file", "memory/long_term.md")
    sync_all(memory, other)
    memory.write("MEMORY.md", "- The kiln is gas\n")
    memory.run("sync")
    assert "OpenClaw's own MEMORY.md" in other.run("sync").stderr


def test_clone_leaves_nothing_behind_when_it_fails(machine, tmp_path):
    empty = bare_repository(machine, tmp_path / "empty.git")
    assert "holds no memory" in machine.run("clone", empty, machine.root, status=1).stderr
    assert not machine.root.exists()
    assert "not empty" in machine.run("clone", empty, machine.home, status=1).stderr


def test_a_sync_killed_at_any_time_is_finished_by_the_next(memory, other):
    for number in range(8):
        memory.run("note", f"From one, number {number}.")
        memory.run("sync")
        other.run("note", f"From two, number {number}.")
        with other.start("sync") as process:
            time.sleep(0.08 + 0.04 * number)
            process.send_signal(signal.SIGKILL)
    sync_all(other, memory)
    assert notes(memory).count("From ") == len(set(notes(memory).split("From ")[1:])) == 16


def test_fetched_attributes_run_no_filter(memory, other, remote, tmp_path):
    commit_with_git(memory, ".gitattributes", ".gitignore filter=mark\n")
    memory.git("push", remote, "main")
    assert "filter program" in other.run("sync", status=1).stderr
    other.git("config", "--global", "filter.mark.smudge", f"touch {tmp_path}/ran; cat")
    assert "filters are off" in other.run("clone", remote, tmp_path / "again").stderr
    assert not (tmp_path / "ran").exists()


def test_packing_starts_by_itself_without_a_remote(memory):
    blobs = "".join(f"blob\ndata {len(str(number))}\n{number}\n" for number in range(50))
    for size in range(14):
        command = ["git", "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet"]
        stream = f"{blobs}blob\ndata {size}\n{'x' * size}\n".encode()
        subprocess.run(command, input=stream, cwd=memory.root, env=memory.env, check=True)
    memory.run("capture")
    deadline = time.monotonic() + 60
    while len(list(memory.root.glob(".git/objects/pack/*.idx"))) > 2:
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_undo_after_a_merge_takes_back_the_last_change(memory, other):
    other.run("note", "Ordered clay")
    other.run("sync")
    memory.run("remember", "The kiln is gas")
    memory.run("sync")
    assert memory.subjects()[0].startswith("Merge")
    assert "Remember: The kiln is gas" in memory.out("undo")
    assert "kiln" not in memory.read("MEMORY.md") and "clay" in notes(memory)


def test_history_search_finds_what_came_and_went_on_another_machine(memory, other):
    other.run("remember", "The kiln is gas")
    other.run("undo")
    other.run("sync")
    memory.run("note", "Ordered clay")
    memory.run("sync")
    assert "[undone" in memory.out("search", "kiln", "--history")


def distil_apart(memory, other, remote):
    """Both hear one message, in entries that differ."""
    with offline(remote):
        other.say("It arrives in May.", "2026-03-02T09:01:00Z")
        for machine in (memory, other):
            machine.say("We decided to buy a gas kiln.", id="a")
            machine.run("capture")
            machine.run("distill")
    sync_all(memory, other)


def test_why_quotes_a_message_once_that_two_machines_captured(memory, other, remote):
    distil_apart(memory, other, remote)
    why = memory.out("why", "gas kiln")
    assert why.count("> We decided") == 1 and "no longer" not in why


def test_status_finds_two_versions_in_a_dated_note_and_without_the_remote(memory, other):
    paths = (DAY, "MEMORY.md")
    for texts in (
        ["- Firing day is Monday\n"],
        ["- Firing day is Friday\n", "- Firing day is Sunday\n"],
    ):
        for machine, text in zip((memory, other), texts, strict=False):
            for path in paths:
                machine.write(path, text)
        sync_all(memory, other)
    assert all(f"same thing in {path}" in memory.out("status", status=None) for path in paths)
    memory.run("remote", "remove")
    assert "same thing in MEMORY.md" in memory.out("status", status=None)
