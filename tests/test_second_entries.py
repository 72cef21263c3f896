import pytest

from tests.fleet import offline, sync_all
from tests.test_forget import assert_gone, tell_in_one_window
from tests.test_sync import distil_apart, notes

pytest_plugins = ["tests.fleet"]


def test_the_other_messages_of_a_forgotten_entry_get_a_new_one_once(memory, other, remote):
    tell_in_one_window(memory)
    sync_all(memory, other)
    assert "next capture" in memory.out("forget", "zorblax", "--yes")
    other.run("sync")
    for machine in (memory, other, memory):
        machine.run("capture")
        machine.run("distill")
    sync_all(memory, other)
    assert_gone(memory.root, other.root, remote)
    assert notes(memory).count("gas kiln") == memory.read("MEMORY.md").count("gas kiln") == 1
    assert [task["title"] for task in memory.json("task", "list")] == ["Call the plumber"]
    assert memory.out("why", "gas kiln").count("> We decided") == 1
    assert "Nothing new" in memory.out("capture")


def test_a_finished_task_of_a_surviving_message_stays_finished(memory, other, remote):
    memory.say("Remind me to send the deeds. Zorblax wants them.", "2026-03-02T09:02:00Z")
    tell_in_one_window(memory)
    sync_all(memory, other)
    other.run("task", "done", "Call the plumber")
    memory.run("forget", "zorblax", "--yes")
    for machine in (memory, other):
        machine.run("capture")
    sync_all(other, memory)
    tasks = memory.json("task", "list", "--status", "all")
    assert [(task["title"], task["status"]) for task in tasks] == [("Call the plumber", "done")]


def test_a_task_that_is_no_longer_in_the_file_does_not_return(memory):
    tell_in_one_window(memory)
    memory.write("memory/pending_tasks.json", "[]")
    memory.run("forget", "zorblax", "--yes")
    memory.run("capture")
    assert "plumber" in notes(memory) and not memory.json("task", "list")


@pytest.mark.parametrize("merges_first", [True, False])
def test_an_entry_that_a_merge_dropped_returns_when_its_cover_goes(
    memory, other, remote, merges_first
):
    with offline(remote):
        memory.say("We decided to buy a gas kiln. Remind me to call the plumber.", id="a")
        memory.run("capture")
        tell_in_one_window(other)
    memory.run("sync")
    other.run("sync")
    if merges_first:
        memory.run("sync")
    memory.run("forget", "zorblax", "--yes")
    memory.run("capture")
    sync_all(other, memory)
    assert_gone(memory.root, other.root, remote)
    assert notes(other).count("gas kiln") == notes(other).count("# Captain") == 1
    assert [task["title"] for task in other.json("task", "list")] == ["Call the plumber"]


def test_what_was_undone_does_not_return_with_the_new_entry(memory):
    tell_in_one_window(memory)
    memory.run("undo")
    memory.run("forget", "zorblax", "--yes")
    memory.run("capture")
    memory.run("distill")
    assert "gas kiln" in notes(memory) and "gas kiln" not in memory.read("MEMORY.md")


def test_an_undone_entry_gets_no_successor(memory):
    tell_in_one_window(memory)
    memory.run("undo", "HEAD~1")
    memory.run("forget", "zorblax", "--yes")
    memory.run("capture")
    assert "gas kiln" not in notes(memory)


def test_either_machines_distillation_of_one_message_can_be_undone(memory, other, remote):
    distil_apart(memory, other, remote)
    commits = memory.git("log", "--format=%H", "--grep=Kind: distill").split()
    assert len(commits) == 2
    for commit in commits:
        assert "- We decided to buy a gas kiln" in memory.out("undo", commit, "--dry-run")
