"""A little of each bad day in benchmarks/bad_days.py, and the faults that longer runs found."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from gitmem.memory import notes, runs
from gitmem.memory.audience import OWNER
from gitmem.memory.journal import Journal
from gitmem.memory.memory import Memory
from tests.fleet import all_bytes

pytest_plugins = ["tests.fleet"]
DAY = "memory/2026-03-02.md"


def can_mount():
    return shutil.which("unshare") and not subprocess.run(["unshare", "-rm", "true"]).returncode


@pytest.mark.parametrize(
    ("trials", "size", "is_possible"),
    [
        (["kills", "garbage"], 0.02, lambda: hasattr(os, "fork")),
        (["full-disk", "read-only"], 0.1, can_mount),
        (["clock", "month"], 0.04, lambda: shutil.which("faketime")),
    ],
    ids=["kills", "disks", "clocks"],
)
def test_bad_days(tmp_path, trials, size, is_possible):
    if not is_possible():
        pytest.skip("This system lacks a tool for it.")
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.bad_days", *trials, "--size", str(size)],
        cwd=Path(__file__).parents[1],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.stdout.count(": survived") == len(trials), done.stdout + done.stderr


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: None,
        lambda _: b"",
        lambda index: index[:100],
        lambda index: index.replace(b"2026-03-02", b"2026-03-03"),  # which git would not notice
        lambda index: index[:-90] + bytes(90),
    ],
    ids=["lost", "empty", "cut", "altered", "zeroed"],
)
def test_a_damaged_index_is_rebuilt(memory, damage):
    memory.write(DAY, "kiln fired\n")
    memory.run("commit")
    index = memory.root / ".git/index"
    left = damage(index.read_bytes())
    index.unlink() if left is None else index.write_bytes(left)
    assert "kiln fired" in memory.out("bootstrap")
    memory.run("note", "kiln cooled")
    memory.assert_clean()


def leave_locks(folder, *names):
    for name in names:
        (folder / name).touch()
        os.utime(folder / name, (0, 0))


def test_the_locks_of_a_killed_git_stop_neither_sync_nor_forget(memory, remote):
    memory.run("note", "The code word is zorblax.")
    leave_locks(memory.root / ".git", "refs/gitmem/fetched.lock", "refs/gitmem/synced.lock")
    leave_locks(remote, "refs/heads/main.lock", "HEAD.lock")
    memory.run("sync")
    leave_locks(memory.root / ".git", "packed-refs.lock", "packed-refs.new", "HEAD.lock")
    memory.run("forget", "zorblax", "--yes")
    assert b"zorblax" not in all_bytes(memory.root) + all_bytes(remote)


def test_forget_destroys_the_packs_that_a_killed_git_left(memory):
    memory.run("note", "The code word is zorblax.")
    memory.git("repack", "-ad")
    [pack] = memory.root.glob(".git/objects/pack/*.pack")
    pack.with_suffix(".keep").touch()
    half_made = shutil.copy(pack, pack.with_name(f".tmp-4711-{pack.name}"))
    memory.run("forget", "zorblax", "--yes")
    assert b"zorblax" not in all_bytes(memory.root) and not half_made.exists()


def test_a_commit_that_lands_after_its_killed_writer_is_not_taken_back(memory):
    """On a slow disk, git can still be moving the branch when the next run starts."""
    git = shutil.which("git")
    (memory.home / "bin/git").write_text(f"""#!/bin/sh
case "$*" in *update-ref*) ;; *) exec {git} "$@" ;; esac
rm "$0"; folder=$2; shift $(($# - 2))
(printf 'start\\nupdate HEAD %s %s\\nprepare\\n' "$@"
 until [ -e "$folder/.git/HEAD.lock" ]; do sleep 0.01; done; kill -9 $PPID; sleep 3; echo commit) |
 {git} -C "$folder" update-ref --stdin >/dev/null
""")
    (memory.home / "bin/git").chmod(0o755)
    memory.say("We fired the kiln to 1200 degrees.")
    memory.run("capture", status=-signal.SIGKILL)
    memory.run("capture")
    assert memory.transcripts().count("1200 degrees") == 1
    assert not any(subject.startswith("Edit") for subject in memory.subjects())
    memory.assert_clean()


def test_an_append_that_the_disk_cuts_short_is_not_doubled_after_somebody_elses(memory):
    resource = pytest.importorskip("resource")
    memory.write(DAY, "- old\n")
    journal = Journal(None, {DAY: (b"- old\n", b"- old\n- one\n- two\n")}, [])
    opened, usual = Memory(memory.root), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (14, usual[1]))
    try:
        with pytest.raises(OSError):
            journal.apply(opened)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    memory.write(DAY, memory.read(DAY) + "- theirs\n")
    journal.apply(opened)
    assert memory.read(DAY) == "- old\n- theirs\n- one\n- two\n"


def test_runs_under_a_clock_that_was_ahead_neither_use_up_nor_lift_the_daily_cap(memory):
    for month in ("2099-01", "2099-02"):
        run = {"time": f"{month}-01T00:00:00+00:00", "command": "capture", "tokens": 900}
        memory.write(f".git/gitmem/runs/{month}.jsonl", json.dumps(run) + "\n")
    opened = Memory(memory.root)
    runs.record(opened, "capture", [], tokens=7)
    assert runs.tokens_spent(opened) == runs.last(opened, "capture")["tokens"] == 7


@pytest.mark.parametrize("command", [["capture"], ["note", "Fired to 1200 degrees."]])
def test_a_plain_commit_that_sweeps_up_a_change_neither_loses_nor_doubles_it(memory, command):
    """`git commit` reads the index again after it has let go of the lock."""
    git = shutil.which("git")
    (memory.home / "bin/git").write_text(f"""#!/bin/sh
case "$*" in *update-ref*) (
  rm "$0"; cd "$2"; cp .git/index .git/copy; tree=$(GIT_INDEX_FILE=.git/copy {git} write-tree)
  {git} update-ref HEAD $({git} commit-tree -p HEAD -m Mine $tree)) ;;
esac
exec {git} "$@"
""")
    (memory.home / "bin/git").chmod(0o755)
    memory.say("We fired the kiln to 1200 degrees.")
    memory.run(*command)
    notes = "".join(path.read_text() for path in memory.root.glob("memory/2*.md"))
    assert notes.count("1200 degrees") == 1 and memory.subjects()[0] == "Mine"
    assert memory.transcripts().count("1200 degrees") == (command == ["capture"])
    memory.assert_clean()


def test_a_write_outlasts_git_replacing_the_index(memory, monkeypatch):
    """Linux reports a missing file if the source of a link is renamed over during the call."""
    link, failures = os.link, [FileNotFoundError()]

    def racing(source, target):
        if Path(source).name == "index" and failures:
            raise failures.pop()
        link(source, target)

    monkeypatch.setattr(os, "link", racing)
    notes.note(Memory(memory.root, actor="Mara"), OWNER, "Kiln fired.")
    assert not failures and memory.subjects()[0] == "Note: Kiln fired."
