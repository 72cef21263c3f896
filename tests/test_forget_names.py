"""Forget reaches names, tags and the stash, and fails where it cannot."""

import pytest

from tests.fleet import sync_all
from tests.test_forget import assert_gone
from tests.test_sync import commit_with_git, notes

pytest_plugins = ["tests.fleet"]


def test_channels_projects_and_actors_get_aliases_on_every_machine(memory, other, remote):
    project = memory.home / "zorblax app"
    project.mkdir()
    memory.say("We decided on teal. Remind me to buy paint.", channel="dm:Zorblax")
    memory.say("We decided on ochre.", "2026-03-02T11:00:00Z", channel="#Zorblax fans", shared=True)
    memory.run("capture")
    memory.run("channel", "set", "dm:Zorblax", "private")
    memory.run("remember", "Use pnpm", "--project", project)
    memory.run("topic", "add", "kiln", "Fired", "--actor", "Dr Zorblax")
    memory.write("memory/Zorblax/plan.md", "- Sweep up\n")
    sync_all(memory, other)
    other.say("We decided on cobalt.", channel="kitchen")
    other.git("config", "--global", "user.name", "Ben")
    other.run("remote", "remove")
    other.run("capture")
    other.run("note", "Unsent", "--actor", "Dr Zorblax")
    other.run("remote", "set", remote)
    ledger = memory.git("grep", "-h", "captured", "--", ".gitmem").splitlines()

    assert "renamed     the name  dm:Zorblax" in memory.out("forget", "zorblax", "--yes")
    sync_all(other, memory)
    assert_gone(memory.root, other.root, remote)
    assert "Nothing new" in memory.out("capture")
    briefing = memory.out("bootstrap")
    assert all(text in briefing for text in ("teal", "Buy paint", "cobalt", "Unsent"))
    assert "ochre" not in briefing and "Use pnpm" in memory.read("MEMORY.md")
    assert "Fired" in memory.read("memory/topics/kiln.md")
    assert "forgotten-" in memory.git("grep", "Sweep up")
    assert (
        len(memory.git("grep", "-h", "captured", "--", ".gitmem").splitlines()) == len(ledger) + 1
    )
    (group,) = (c["name"] for c in memory.json("channel", "list") if c["audience"] == "shared")
    assert memory.read(f"memory/channel_log/{group}/2026-03.md").startswith(f"# {group} ")
    assert f"(channel_log/{group}/2026-03.md)" in notes(memory)
    assert "ochre" in memory.out("search", "ochre", "--channel", group)


def test_the_owners_own_name_and_a_cited_file_go(memory):
    memory.git("config", "--global", "user.name", "Ann Zorblax")
    memory.git("config", "--global", "user.email", "zorblax@example.com")
    memory.write("memory/2026-03-02-zorblax.md", "- We decided to sell the studio in May.\n")
    memory.run("distill", "--since", "2026-01-01")
    commit_with_git(memory, "memory/zorblax.md", "")
    memory.run("note", "Shelves washed")
    memory.run("forget", "zorblax", "--yes")
    assert_gone(memory.root)
    assert "Shelves washed" in notes(memory) and "sell" not in memory.read("MEMORY.md")
    memory.assert_clean()


def test_tags_and_the_stash_follow(memory):
    memory.git("tag", "-a", "early", "-m", "Before Zorblax")
    commit_with_git(memory, "app.py", "one\n")
    commit_with_git(memory, "memory/people.md", "- Mara\n")
    memory.write("memory/people.md", "- Mara\n- Zorblax\n- Ben\n")
    memory.git("stash", "push", "-m", "People")
    memory.run("note", "Zorblax called")
    memory.git("tag", "-a", "zorblax-deal", "-m", "Signed")
    memory.write("app.py", "two\n")
    memory.git("stash")
    memory.run("forget", "zorblax", "--yes")
    assert_gone(memory.root)
    early, deal = (line.split() for line in memory.git("tag", "-n").splitlines())
    assert (early, deal[1:]) == (["early", "(forgotten)"], ["Signed"])
    for _ in range(2):
        memory.git("stash", "pop")
    assert (memory.read("app.py"), memory.read("memory/people.md")) == ("two\n", "- Mara\n- Ben\n")
    assert not memory.git("stash", "list")


def test_text_that_only_the_reflog_holds_goes(memory):
    commit_with_git(memory, "memory/people.md", "- Zorblax\n")
    memory.git("reset", "--hard", "HEAD^")
    memory.run("forget", "zorblax", "--yes")
    assert_gone(memory.root)


@pytest.mark.parametrize(
    "place", ["notes.txt", "git's index", "branch zorblax", "name Zorblax", "commit "]
)
def test_it_fails_and_says_where_the_text_stays(memory, place):
    memory.run("note", "Zorblax called")
    if place == "notes.txt":
        commit_with_git(memory, "notes.txt", "Zorblax\n")
    elif place == "git's index":
        memory.write("notes.txt", "Zorblax\n")
        memory.git("add", "notes.txt")
    elif place == "branch zorblax":
        memory.git("branch", "zorblax")
    elif place == "name Zorblax":
        memory.run("channel", "set", "Zorblax", "ignore")
    else:
        memory.git("worktree", "add", "--detach", memory.home / "side")
    for _ in range(2):
        done = memory.run("forget", "zorblax", "--yes", status=1)
        assert place in done.stderr.partition("It is still in")[2]
        assert "Forgotten" not in done.stdout and "Zorblax" not in notes(memory)
    if place == "name Zorblax":
        memory.run("source", "exclude", "--channel", "Zorblax", "--lift")
        memory.run("forget", "zorblax", "--yes")
        assert_gone(memory.root)
