import json
import signal
import time

import pytest

from tests.fleet import all_bytes, offline, sync_all
from tests.machine import fake_token
from tests.test_sync import commit_with_git, notes

pytest_plugins = ["tests.fleet"]
WORD = b"zorblax"


def tell(machine):
    machine.say("We decided to sell the studio to Zorblax in May.", id="a")
    machine.say("We decided to buy a gas kiln.", "2026-03-02T11:00:00Z", id="b")
    machine.run("capture")


def assert_gone(*folders):
    for folder in folders:
        assert WORD not in all_bytes(folder), folder


def test_it_shows_what_it_would_remove_and_waits_for_consent(memory):
    tell(memory)
    head = memory.head()
    done = memory.run("forget", "zorblax", status=1)
    assert "memory/transcripts/2026-03-02.txt:1" in done.stdout and "--yes" in done.stderr
    assert "kiln" not in done.stdout and memory.head() == head
    assert "Nothing" in memory.run("forget", "unheard of", "--yes", status=1).stderr
    for wrong in (
        [],
        [""],
        ["x"],
        ["kiln", "--secrets"],
        ["--since", "today", "--until", "2020-01-01"],
    ):
        memory.run("forget", *wrong, "--yes", status=2)


def test_the_text_leaves_every_clone_and_the_remote_and_stays_away(memory, other, remote):
    tell(memory)
    memory.run("remember", "Zorblax pays in cash")
    memory.run("task", "add", "Ring Zorblax")
    memory.run("topic", "add", "Zorblax deal", "Talks began")
    memory.run("search", "zorblax")
    memory.write("memory/people.md", "# People\r\n\r\n- ZORBLAX is the buyer\r\n- Mara throws\r\n")
    memory.git("tag", "-a", "v1", "-m", "A tag")
    memory.git("branch", "side")
    sync_all(memory, other)
    other.run("search", "zorblax")
    other.run("note", "Unsent, and kept", "--actor", "Ben")
    other.write(
        "memory/people.md", "# People\r\n\r\n- ZORBLAX is the new buyer\r\n- Mara throws\r\n"
    )
    assert "Out of reach" in memory.out("forget", "zorblax", "--yes")
    assert_gone(memory.root, remote)
    assert "gone here too" in other.out("sync")
    sync_all(other, memory)
    memory.run("capture")
    assert_gone(memory.root, other.root, remote)
    assert "gas kiln" in notes(memory) and "Unsent, and kept" in notes(memory)
    assert memory.git("log", "--format=%an", "--grep=Unsent") == "Ben"
    assert (memory.root / "memory/people.md").read_bytes() == b"# People\r\n- Mara throws\r\n"
    assert memory.git("tag", "-n").split() == ["v1", "A", "tag"]


def test_what_was_derived_goes_too_and_the_record_holds_only_ids(memory):
    memory.say("We decided to sell the studio. Zorblax wants it.", id="a")
    memory.say("ok", "2026-03-02T09:01:00Z", id="b")
    memory.run("capture")
    memory.run("distill")
    assert "sell the studio" in memory.read("MEMORY.md")
    assert "derived     MEMORY.md" in memory.out("forget", "zorblax", "--yes")
    assert "sell" not in memory.read("MEMORY.md") + notes(memory) + "".join(memory.subjects())
    assert "sell" not in memory.transcripts() and "ok" in memory.transcripts()
    (line,) = memory.git("grep", "-h", "forgotten", "--", ".gitmem").splitlines()
    assert set(json.loads(line)) == {"type", "time", "ids"}
    memory.assert_clean()


def tell_in_one_window(machine):
    machine.say("We decided to buy a gas kiln. Remind me to call the plumber.", id="a")
    machine.say("We decided to sell the studio to Zorblax.", "2026-03-02T09:01:00Z", id="b")
    machine.run("capture")
    machine.run("distill")


def test_a_fact_that_quotes_another_message_of_the_entry_stays(memory):
    tell_in_one_window(memory)
    assert "MEMORY.md:4" not in memory.out("forget", "zorblax", "--yes")
    assert_gone(memory.root)
    memory.run("distill")
    assert "gas kiln" in memory.read("MEMORY.md")
    why = memory.out("why", "gas kiln")
    assert "> We decided to buy a gas kiln" in why
    assert "undone" not in why and "no longer" not in why


def test_a_push_that_landed_unnoticed_does_not_bring_handwritten_text_back(memory, other, remote):
    memory.write("memory/people.md", "- Zorblax is the buyer\n- Mara throws\n")
    hook = remote / "hooks/post-receive"
    hook.write_text(f"#!/bin/sh\nrm hooks/post-receive\nkill -9 $(cat '{memory.home}/pid')\n")
    hook.chmod(0o755)
    pushing = memory.start("sync")
    (memory.home / "pid").write_text(str(pushing.pid))
    pushing.communicate()
    assert pushing.returncode == -signal.SIGKILL
    memory.run("note", "Unsent, and kept")
    other.run("sync")
    other.run("forget", "zorblax", "--yes")
    sync_all(memory, other)
    assert_gone(memory.root, other.root, remote)
    assert other.read("memory/people.md") == "- Mara throws\n" and "Unsent" in notes(other)


def test_why_looks_behind_an_undo_whose_commits_a_forget_rewrote(memory):
    memory.run("note", "Zorblax called")
    memory.run("remember", "The kiln is gas", "--actor", "Mara")
    memory.run("undo")
    memory.run("undo")
    memory.run("forget", "zorblax", "--yes")
    why = memory.out("why", "kiln is gas")
    assert "Mara wrote it directly" in why and "brought it back" in why


def test_a_fact_distilled_from_a_handwritten_line_goes_with_it(memory):
    memory.write("memory/2026-03-02.md", "- Met Zorblax. We decided to sell the studio in May.\n")
    memory.run("distill", "--since", "2026-01-01")
    assert "sell the studio" in memory.read("MEMORY.md")
    memory.run("forget", "zorblax", "--yes")
    assert "sell" not in memory.read("MEMORY.md")


def test_another_machines_own_capture_of_the_message_goes(memory, other, remote):
    with offline(remote):
        tell(memory)
        other.say("We agreed on a price.", "2026-03-02T09:02:00Z")
        tell(other)
        assert "remote still has it" in memory.run("forget", "zorblax", "--yes", status=1).stderr
        assert_gone(memory.root)
        assert "not finished" in memory.out("status", status=1)
    sync_all(other, memory)
    assert_gone(memory.root, other.root, remote)
    assert "price" in memory.transcripts() and notes(memory).count("gas kiln") == 1


def test_two_machines_forget_different_things_at_once(memory, other, remote):
    for text in ("Zorblax called", "Quuxite is cheap", "Shelves washed"):
        memory.run("note", text)
    sync_all(memory, other)
    with offline(remote):
        memory.run("forget", "zorblax", "--yes", status=1)
        other.run("forget", "quuxite", "--yes", status=1)
        other.run("note", "Floor swept")
    sync_all(memory, other)
    for folder in (memory.root, other.root, remote):
        assert WORD not in all_bytes(folder) and b"quuxite" not in all_bytes(folder)
    assert "Shelves washed" in notes(memory) and "Floor swept" in notes(memory)


def test_a_channel_and_a_time_range(memory):
    memory.say("We decided on Zorblax.", channel="studio", shared=True)
    memory.say("We decided on teal.", "2026-03-03T09:00:00Z")
    memory.say("We decided on ochre.", "2026-03-04T09:00:00Z")
    memory.run("capture")
    memory.run("forget", "--channel", "studio", "--yes")
    assert_gone(memory.root)
    memory.run("forget", "--since", "2026-03-03", "--until", "2026-03-03", "--yes")
    memory.run("capture")
    assert b"on teal" not in all_bytes(memory.root) and "ochre" in notes(memory)


def test_a_time_range_finds_tasks_whatever_their_time_is_called(memory):
    tasks = [{"title": f"Task {day}", "created_at": f"2026-03-0{day}T09:00:00Z"} for day in (2, 3)]
    memory.write("memory/pending_tasks.json", json.dumps(tasks))
    memory.run("forget", "--since", "2026-03-03", "--until", "2026-03-03", "--yes")
    assert [task["title"] for task in memory.json("task", "list")] == ["Task 2"]


def test_short_text_is_a_whole_word_and_never_an_id(memory):
    memory.run("note", "Planning went well")
    memory.run("note", "Ann's birthday")
    memory.run("forget", "ann", "--yes")
    assert "Planning" in notes(memory) and "birthday" not in notes(memory)
    memory.run("forget", notes(memory).split("id=")[1][:12], "--yes", status=1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_files_as_people_save_them(memory, encoding):
    memory.write("memory/a.md", "caf\xe9\r\nsold to Old\r\nZorblax\r\nend\r\n".encode(encoding))
    memory.run("forget", "old zorblax", "--yes")
    assert (memory.root / "memory/a.md").read_bytes() == "caf\xe9\r\nend\r\n".encode(encoding)


def test_an_item_that_was_mended_by_hand_loses_only_its_past(memory):
    memory.run("remember", "The buyer is Zorblax")
    memory.write("MEMORY.md", memory.read("MEMORY.md").replace("Zorblax", "known"))
    memory.run("forget", "zorblax", "--yes")
    assert_gone(memory.root)
    assert "The buyer is known" in memory.read("MEMORY.md")


def test_it_reaches_ignored_files(memory):
    memory.write(".git/info/exclude", "memory/private.md\n")
    memory.write("memory/private.md", "Zorblax\nMara\n")
    memory.run("forget", "zorblax", "--yes")
    assert memory.read("memory/private.md") == "Mara\n"


def test_headings_go_that_it_leaves_empty(memory, other):
    page = "# People\n\n## To fill in\n\n## Staff\n- Mara\n"
    memory.write("memory/people.md", f"{page}\n## Buyers\n### Local\n- Zorblax\n\n---\n")
    memory.write("memory/sellers.md", "# Sellers\n\n## Clay\n- Zorblax\n")
    memory.run("note", "Zorblax called")
    sync_all(memory, other)
    other.write("memory/sellers.md", other.read("memory/sellers.md") + "- Ben\n")
    memory.run("forget", "zorblax", "--yes")
    assert (memory.read("memory/people.md"), notes(memory)) == (page, "")
    assert memory.read("memory/sellers.md") == "# Sellers\n"
    sync_all(other, memory)
    assert memory.read("memory/sellers.md") == "# Sellers\n\n## Clay\n- Ben\n"


def test_findings_of_a_scan_are_redacted_through_history(memory, other, remote):
    commit_with_git(memory, "MEMORY.md", f"- The deploy token is {fake_token()}\n")
    memory.git("commit", "--no-verify", "--allow-empty", "-m", f"Use {fake_token(1)}")
    memory.git("push", remote, "main")
    other.run("sync")
    other.run("remember", "The kiln is gas")
    assert fake_token() not in memory.out("forget", "--secrets", "--yes")
    sync_all(other, memory)
    memory.run("scan", "--history")
    for folder in (memory.root, other.root, remote):
        assert not any(fake_token(n).lower().encode() in all_bytes(folder) for n in (0, 1))
    assert "The deploy token is" in other.read("MEMORY.md") and "kiln" in other.read("MEMORY.md")


def test_a_remote_that_refuses_rewrites_is_tried_again(memory, remote):
    tell(memory)
    memory.git("config", "receive.denyNonFastForwards", "true", cwd=remote)
    assert "non-fast-forward" in memory.run("forget", "zorblax", "--yes", status=1).stderr
    assert_gone(memory.root)
    memory.git("config", "receive.denyNonFastForwards", "false", cwd=remote)
    memory.run("capture")
    assert_gone(memory.root, remote)


def test_a_forget_killed_at_any_time_is_finished_by_the_next(memory, remote):
    memory.run("note", "Shelves washed")
    for number in range(6):
        memory.run("note", f"Zorblax called {number} times")
        memory.run("sync")
        with memory.start("forget", "zorblax", "--yes") as process:
            time.sleep(0.15 + 0.08 * number)
            process.send_signal(signal.SIGKILL)
        memory.run("forget", "zorblax", "--yes", status=None)
        memory.assert_clean()
        assert_gone(memory.root, remote)
    assert "Shelves washed" in notes(memory)


def test_a_commit_message_that_alone_quotes_a_derived_fact_goes(memory, other, remote):
    with offline(remote):
        for machine in (memory, other):
            machine.say("We decided to use Zorblax for the kiln.", id="a")
        other.say("We decided to use propane for the kiln.", "2026-03-02T11:00:00Z")
        for machine in (memory, other):
            machine.run("capture")
        other.run("distill")
        assert "Zorblax" in other.git("log", "--grep=Kind: distill")
        memory.run("forget", "zorblax", "--yes", status=1)
    sync_all(other, memory)
    assert_gone(memory.root, other.root, remote)


def test_an_unsent_lookalike_of_what_was_forgotten_stays(memory, other):
    memory.run("note", "The parcel for the studio went to Zorblax")
    sync_all(memory, other)
    other.run("undo")
    other.run("note", "The parcel for the studio went to Mara")
    memory.run("forget", "zorblax", "--yes")
    sync_all(other, memory)
    assert_gone(other.root)
    assert "went to Mara" in notes(memory)
