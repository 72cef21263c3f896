"""Forget reaches names, tags and the stash, and fails where it cannot."""

import shutil
import signal

import pytest

from tests.fleet import offline, sync_all
from tests.machine import Machine
from tests.test_forget import assert_gone
from tests.test_sync import commit_with_git, notes

pytest_plugins = ["tests.fleet"]
_KILLING_GIT = """#!/bin/sh
case "$*" in *update-ref*refs/stash*|*"reflog delete"*) ;; *) exec {git} "$@" ;; esac
{git} "$@"
echo >> "$HOME/steps"
[ $(wc -l < "$HOME/steps") -ne {step} ] || kill -9 $PPID
"""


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
    assert "forgotten-" in memory.git("grep", "Sweep up").lower()
    assert (
        len(memory.git("grep", "-h", "captured", "--", ".gitmem").splitlines()) == len(ledger) + 1
    )
    (group,) = (c["name"] for c in memory.json("channel", "list") if c["audience"] == "shared")
    log = f"channel_log/{group.lower()}/2026-03.md"
    assert memory.read(f"memory/{log}").startswith(f"# {group} ") and f"({log})" in notes(memory)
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


def test_a_word_that_gitmem_itself_writes_takes_only_what_was_said(memory):
    memory.say("We decided on teal. Remind me to buy paint.", channel="agent:main:main")
    group = "agent:main:telegram:group:-100"
    memory.say("We decided on ochre.", "2026-03-02T11:00:00Z", channel=group, shared=True)
    memory.run("capture")
    model = "Gitmem-Kind: edit\nGitmem-Actor: claude-code\nGitmem-Model: claude-sonnet"
    memory.git("commit", "--allow-empty", "-m", "Tidy", "-m", model)
    head, files = memory.head(), memory.git("rev-parse", "HEAD:memory")
    for word in ("main", "user", "group", "channel", "message", "progress", "Claude", "outcome"):
        memory.run("note", f"About the {word} here")
        assert "renamed" not in memory.out("forget", word, "--yes")
        assert memory.git("rev-parse", "HEAD:memory") == files, word
    memory.git("merge-base", "--is-ancestor", head, "HEAD")
    assert "2026-03-02.md" in memory.out("forget", "User: We decided on teal", "--dry-run")


def test_what_people_typed_in_the_place_of_gitmems_wording_goes(memory):
    memory.write("memory/channel_context/a.md", "Zorblax\n===\n\n*Last updated: by Zorblax*\n")
    memory.write("memory/channel_context/b.md", "# Zorblax")
    memory.write("memory/pending_tasks.json", '[{"title": "Sweep", "project" :\n "Zorblax"}]')
    memory.run("forget", "zorblax", "--yes")
    assert_gone(memory.root)
    assert "Sweep" in memory.out("task", "list")


def test_a_name_that_stays_keeps_its_tasks_files_and_commits(memory):
    project = memory.home / "ann" / "shop"
    project.mkdir(parents=True)
    memory.say("We decided on teal. Remind me to buy paint.", channel=str(project))
    memory.say("Remind me to buy clay.", "2026-03-02T11:00:00Z", channel="Ann fans")
    memory.run("channel", "set", "Ann fans", "shared")
    memory.run("capture")
    memory.run("remember", "Use pnpm", "--project", project)
    files, captures = memory.git("rev-parse", "HEAD:memory"), memory.subjects()[:3]
    memory.run("note", "Ann called")
    left = memory.run("forget", "ann", "--yes", status=1).stderr.partition("It is still in")[2]
    assert "forget that whole name" in left and "Ann fans" in left
    assert memory.git("rev-parse", "HEAD:memory") == files and set(captures) < set(
        memory.subjects()
    )
    assert "pnpm" in memory.out("bootstrap", "--project", project)

    preview = memory.run("forget", project.parent, status=1).stdout
    assert f"the name  {project}" in preview and "leaves that channel's or project's" in preview
    memory.run("forget", project.parent, "--yes")
    assert bytes(project.parent) not in memory.everything_in_git()


def test_names_that_differ_only_in_spelling_stay_apart(memory, other):
    memory.say("We decided on teal.", channel="zorblax")
    memory.say("We decided on ochre.", "2026-03-02T11:00:00Z", channel="#Zorblax", shared=True)
    memory.run("capture")
    memory.write("memory/Zorblax inc/plan.md", "- Sweep up\n")
    memory.write("memory/zorblax-inc/plan.md", "- Mop\n")
    sync_all(memory, other)
    other.write("memory/Zorblax inc/list.md", "- Unsent\n")
    memory.run("forget", "zorblax", "--yes")
    sync_all(other, memory)
    assert_gone(memory.root, other.root)
    assert sorted(c["audience"] for c in other.json("channel", "list")) == ["private", "shared"]
    assert other.git("grep", "-h", "-e", "Sweep", "-e", "Mop").split("\n") == [
        "- Sweep up",
        "- Mop",
    ]


@pytest.mark.parametrize("moment", ["pushed", "unsent", "pushed while the forget waits"])
def test_what_another_machine_has_sealed_stays_sealed(memory, other, remote, moment):
    project = memory.home / "zorblax"
    project.mkdir()
    memory.say("We decided on teal.", channel="Zorblax fans")
    memory.say("We decided on ochre.", channel="Zorblax dm")
    memory.run("remember", "Use pnpm", "--project", project)
    memory.run("note", "Zorblax called")
    memory.run("capture")
    other.run("sync")
    other.run("channel", "set", "Zorblax fans", "shared")
    other.run("channel", "set", "Zorblax dm", "ignore")
    other.run("source", "exclude", "--project", project)
    if moment != "unsent":
        other.run("sync")
    if moment == "pushed while the forget waits":
        with offline(remote):
            memory.run("forget", "zorblax", "--yes", status=1)
    else:
        memory.run("forget", "zorblax", "--yes", status=int(moment == "pushed"))
    sync_all(memory, other)
    memory.say("We decided on cobalt.", "2026-03-03T09:00:00Z", channel="Zorblax fans")
    memory.say("We decided on slate.", "2026-03-03T09:00:00Z", channel="Zorblax dm")
    memory.run("capture")
    briefing = memory.out("bootstrap")
    assert "slate" not in memory.transcripts() and "cobalt" in memory.transcripts()
    assert "cobalt" not in briefing and "called" not in notes(memory)
    assert str(project) in memory.read(".gitmem/settings.json")


@pytest.mark.parametrize("step", range(1, 5))
def test_a_kill_while_the_stash_moves_leaves_it_whole_and_in_order(memory, step):
    commit_with_git(memory, "app.py", "one\n")
    memory.run("note", "Zorblax called")
    for text in ("two\n", "three\n"):
        memory.write("app.py", text)
        memory.git("stash")
    stand_in = memory.home / "bin/git"
    stand_in.write_text(_KILLING_GIT.format(git=shutil.which("git"), step=step))
    stand_in.chmod(0o755)
    memory.run("forget", "zorblax", "--yes", status=-signal.SIGKILL)
    stand_in.unlink()
    memory.run("forget", "zorblax", "--yes")
    assert_gone(memory.root)
    stashed = memory.git("stash", "list", "--format=%H").split()
    assert [memory.git("show", f"{entry}:app.py") for entry in stashed] == ["three", "two"]


def test_only_an_alias_raises_the_format_and_such_a_memory_can_be_joined(memory, remote, tmp_path):
    memory.run("note", "Mara called")
    memory.run("forget", "Mara", "--yes")
    assert memory.read(".gitmem/format") == "1\n"
    memory.run("note", "Shelves washed", "--actor", "Zorblax")
    memory.run("forget", "zorblax", "--yes")
    apart = Machine(tmp_path / "apart")
    apart.init()
    apart.run("note", "Kiln fired")
    apart.run("remote", "set", remote)
    sync_all(apart, memory)
    assert apart.read(".gitmem/format") == "2\n"
    assert "Shelves washed" in notes(memory) and "Kiln fired" in notes(memory)
