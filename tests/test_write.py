"""The door for writing, beside people and programs that honour no lock."""

import os
import random
import signal
import time

import pytest

DAY = "memory/2026-03-02.md"


def test_outside_edits_are_committed_first_and_apart(memory):
    memory.write(DAY, "Written by hand")
    memory.write("memory/scratch.py", "print()\n")
    memory.say("We fired the kiln to 1200 degrees.")
    memory.run("capture")
    assert memory.subjects()[1] == f"Edit {DAY}"
    assert memory.git("show", f"HEAD~:{DAY}") == "Written by hand"
    assert memory.read(DAY).startswith("Written by hand\n\n## 09:00")
    assert memory.git("status", "--porcelain") == "?? memory/scratch.py"


def test_what_the_user_staged_stays_and_their_hook_does_not_run(memory):
    memory.write("app.py", "print()\n")
    memory.git("add", "app.py")
    for hook in ("pre-commit", "reference-transaction"):
        memory.write(f".git/hooks/{hook}", "#!/bin/sh\nexit 1\n")
        (memory.root / ".git/hooks" / hook).chmod(0o755)
    memory.say("We fired the kiln to 1200 degrees.")
    memory.run("capture")
    assert memory.git("status", "--porcelain") == "A  app.py"


def test_a_detached_head_and_a_merge_are_refused(memory):
    memory.say("We fired the kiln to 1200 degrees.")
    memory.git("switch", "--detach")
    assert "detached" in memory.run("capture", status=1).stderr
    memory.git("switch", "main")
    memory.write(".git/MERGE_HEAD", memory.head())
    assert "merge --abort" in memory.run("capture", status=1).stderr
    (memory.root / ".git/MERGE_HEAD").unlink()
    memory.run("capture")
    assert memory.transcripts().count("1200 degrees") == 1


def test_overlapping_captures_take_turns(memory):
    for hour in range(10):
        memory.say(f"Batch {hour} is glazed.", f"2026-03-02T{hour:02}:00:00Z")
    runs = [memory.start("capture") for _ in range(4)]
    assert [(run.communicate()[1], run.returncode) for run in runs] == [("", 0)] * 4
    assert memory.transcripts().count("is glazed") == memory.read(DAY).count("is glazed") == 10
    memory.assert_clean()


def test_somebody_elses_index_lock_delays_only_the_index(memory):
    memory.write(".git/index.lock", "")
    memory.say("We fired the kiln to 1200 degrees.")
    memory.run("capture")
    assert "1200 degrees" in memory.git("show", f"HEAD:{DAY}")
    (memory.root / ".git/index.lock").unlink()
    memory.run("capture")
    memory.assert_clean()


def test_a_stale_lock_on_the_branch_is_cleared(memory):
    memory.write(".git/refs/heads/main.lock", "")
    os.utime(memory.root / ".git/refs/heads/main.lock", (0, 0))
    memory.say("We fired the kiln to 1200 degrees.")
    memory.run("capture")
    memory.assert_clean()


@pytest.mark.parametrize("link", [DAY, "memory/transcripts"])
def test_nothing_is_read_or_written_through_a_link(memory, link):
    outside = memory.home / "outside"
    outside.write_text("diary\n") if link == DAY else outside.mkdir()
    (memory.root / link).symlink_to(outside)
    memory.say("We fired the kiln to 1200 degrees.")
    assert "symbolic link" in memory.run("capture", status=1).stderr
    assert outside.read_text() == "diary\n" if link == DAY else not any(outside.iterdir())
    assert b"diary" not in memory.everything_in_git()
    assert "diary" not in memory.out("bootstrap")


def test_killing_capture_at_any_moment_loses_and_repeats_nothing(memory):
    chance = random.Random(1)
    memory.say("Batch 0 is glazed.")
    started = time.monotonic()
    memory.run("capture")
    duration = time.monotonic() - started
    for batch in range(1, 25):
        memory.say(f"Batch {batch} is glazed.", f"2026-03-02T{batch - 1:02}:40:00Z")
        run = memory.start("capture")
        time.sleep(chance.uniform(0.4, 1.1) * duration)
        run.send_signal(signal.SIGKILL)
        run.communicate()
    memory.run("capture")
    for text in (memory.transcripts(), memory.read(DAY)):
        assert [text.count(f"Batch {batch} is") for batch in range(25)] == [1] * 25
    assert not any(subject.startswith("Edit") for subject in memory.subjects())
    assert list(memory.root.rglob("*.lock")) == []
    memory.assert_clean()
