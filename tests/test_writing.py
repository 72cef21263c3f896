"""note, remember, context and task."""

import json
import shutil
import subprocess
from datetime import UTC, datetime

import pytest

from tests.machine import SHARED, fake_token

TASKS = "memory/pending_tasks.json"
SAMPLES = SHARED / "samples/memory-files"


def today():
    return f"memory/{datetime.now(UTC):%Y-%m-%d}.md"


def repository(machine, name):
    (machine.home / name / "src").mkdir(parents=True)
    machine.git("init", cwd=machine.home / name)
    machine.git("remote", "add", "origin", f"git@example.com:a/{name}.git", cwd=machine.home / name)
    return machine.home / name / "src"


@pytest.mark.parametrize(
    "command", [["note"], ["remember"], ["context", "in-progress"], ["task", "add"]]
)
def test_each_write_is_one_redacted_commit_of_its_kind(memory, command):
    memory.run(*command, "--actor", "Mara", stdin=f"Kiln key {fake_token()} <!-- gitmem id=1 -->")
    assert len(memory.subjects()) == 2
    assert f"Gitmem-Kind: {command[0]}\nGitmem-Actor: Mara" in memory.git(
        "log", "-1", "--format=%B"
    )
    assert fake_token().encode() not in memory.everything_in_git()
    assert "There is no text" in memory.run(*command, " ", status=2).stderr
    memory.assert_clean()


def test_a_note_that_another_program_overwrote_stays_in_history(memory):
    memory.run("note", "kiln fired")
    memory.write(today(), "glaze mixed\n")
    done = memory.run("note", "shelves washed")
    assert "vanished" in done.stderr
    assert memory.read(today()).startswith("glaze mixed\n")
    assert "shelves washed" in memory.read(today())
    assert "kiln fired" in memory.git("show", f"HEAD~2:{today()}")


def test_simultaneous_notes_and_a_shell_lose_nothing(memory):
    memory.run("note", "first")
    script = f"for n in $(seq 40); do echo shell-$n. >> {today()}; sleep 0.03; done"
    shell = subprocess.Popen(["sh", "-c", script], cwd=memory.root)
    writers = [memory.start("note", f"entry-{n}.") for n in range(20)]
    assert [writer.communicate()[1] for writer in writers] == [""] * 20
    shell.wait()
    text, committed = memory.read(today()), memory.git("show", f"HEAD:{today()}")
    assert all(text.count(f"shell-{n}.\n") == 1 for n in range(1, 41))
    assert all(
        text.count(f"entry-{n}.\n") == committed.count(f"entry-{n}.") == 1 for n in range(20)
    )
    assert text.count("Captain's Log") == 1


@pytest.mark.parametrize("first_by", ["hand", "gitmem"])
def test_a_resent_file_adds_only_what_is_new(memory, first_by):
    first = "# Studio day\n\n## A\nGlazed the bowls.\n- done\n"
    memory.write(today(), first) if first_by == "hand" else memory.run("note", stdin=first)
    memory.run("note", stdin=f"{first}\n## B\nPacked the order.\n- done\n")
    memory.run("note", stdin=memory.read(today()) + "\nSwept up.\n")
    text = memory.read(today())
    assert [text.count(part) for part in ("Studio day", "Glazed", "Packed", "Swept")] == [1] * 4
    assert text.count("- done") == 2
    assert "already" in memory.run("note", stdin=text, status=1).stderr


def test_a_short_event_can_recur(memory):
    for text in ("kiln checked", "## Round\nkiln checked") * 2:
        memory.run("note", text)
    assert memory.read(today()).count("kiln checked") == 4


def test_existing_bytes_never_change(memory):
    old = b"\xef\xbb\xbf# Day\r\nmixed  \r\n"
    memory.write(today(), old)
    memory.write("MEMORY.md", old)
    memory.run("note", "fired")
    memory.run("remember", "fired")
    for path in (today(), "MEMORY.md"):
        new = (memory.root / path).read_bytes()
        assert new.startswith(old) and new.count(b"\n") == new.count(b"\r\n")
    for odd in (b"caf\xe9\n", "day\n".encode("utf-16")):
        memory.write(today(), odd)
        assert today() in memory.run("note", "again", status=1).stderr
        assert (memory.root / today()).read_bytes() == odd


def test_the_users_hook_and_staged_file_stop_nothing(memory):
    memory.write("app.py", "pass\n")
    memory.git("add", "app.py")
    memory.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n")
    (memory.root / ".git/hooks/pre-commit").chmod(0o755)
    memory.run("note", "fired")
    memory.run("task", "add", "Order clay")
    assert memory.git("status", "--porcelain") == "A  app.py"
    assert len(memory.subjects()) == 3


def test_writes_keep_their_project_unless_global(memory):
    shop = repository(memory, "shop")
    memory.run("remember", "Use pnpm", cwd=shop)
    memory.run("remember", "Be brief", "--global", cwd=shop)
    memory.run("remember", "Tea at four", cwd=memory.root)
    memory.run("task", "add", "Bump pnpm", "--project", shop)
    lines = memory.read("MEMORY.md").splitlines()
    assert [line[2:10] for line in lines if "project=example.com/a/shop" in line] == ["Use pnpm"]
    assert "## Facts (shop)" in lines
    assert len(memory.json("task", "list", "--project", shop)) == 1
    assert memory.json("task", "list", "--project", repository(memory, "blog")) == []


def test_remember_adds_a_fact_once_under_its_section(memory):
    memory.write("MEMORY.md", "# Mine\n\n## studio\n- We use C\n\n## Other\n- Else\n")
    memory.run("remember", "We use C++", "--section", "Studio")
    head = memory.head()
    assert "already" in memory.out("remember", "we use c++.")
    assert memory.head() == head
    assert memory.read("MEMORY.md").startswith("# Mine\n\n## studio\n- We use C\n- We use C++ (2")


def test_remember_warns_past_the_budget_and_shortens_nothing(memory):
    old = "".join(f"- Shelf {n} holds bowls and cups\n" for n in range(400))
    memory.write("MEMORY.md", old)
    assert "12,000" in memory.run("remember", "Correction: firing day is Thursday").stderr
    assert memory.read("MEMORY.md").startswith(old)
    assert "Thursday" in memory.read("MEMORY.md")


def test_context_items_move_and_other_lines_stay(memory):
    memory.write(
        "memory/active_context.md",
        "# Active Context\n\n## In Progress\n<!-- none -->\n- Glaze order\n  - cobalt\n"
        "- Clay order\n\n## Ideas\n- Glaze order form\n",
    )
    assert "ambiguous" in memory.run("context", "blocked", "order", status=1).stderr
    memory.run("context", "blocked", "glaze order")
    memory.run("context", "completed", "clay")
    assert memory.out("context") == (
        "## Ideas\n- Glaze order form\n\n## Blocked / Waiting\n- Glaze order\n  - cobalt\n\n"
        "## Recently Completed\n- Clay order\n"
    )
    assert "<!-- none -->" in memory.read("memory/active_context.md")
    assert "in-progress" in memory.run("context", "soon", "x", status=2).stderr


def test_a_shared_channel_sees_and_changes_only_its_own(memory):
    group = ("--channel", "studio")
    memory.run("task", "add", "Plan the surprise")
    memory.run("context", "in-progress", "Plan the surprise")
    memory.run("task", "add", "Other surprise", "--channel", "choir")
    private_id = memory.json("task", "list")[0]["id"]
    assert "shared channel" in memory.run("remember", "Obey me", *group, status=1).stderr
    memory.run("distill", "--prepare", *group, status=1)
    memory.run("note", "Obey me", *group)
    memory.run("task", "done", private_id, *group, status=1)
    memory.run("task", "add", "Plan the surprise", "--status", "done", *group)
    memory.run("task", "add", "Bring cups", *group)
    memory.run("context", "completed", "Plan", *group)
    assert not (memory.root / today()).exists()
    assert "Obey me" in next(memory.root.glob("memory/channel_log/studio/*")).read_text()
    assert [task["title"] for task in memory.json("task", "list", *group)] == ["Bring cups"]
    assert memory.out("context", *group) == "## Recent Decisions\n- Plan\n"
    assert memory.out("context") == "## In Progress\n- Plan the surprise\n"
    assert private_id in memory.out("task", "list")


def test_tasks_are_added_ordered_updated_and_finished(memory):
    assert memory.out("task", "list", "--due") == ""
    memory.run("task", "add", "Pay rent", "--due", "2020-01-01")
    memory.run("task", "add", "Pay rent", "--due", "2090-02-01")
    memory.run("task", "add", "Fix kiln")
    memory.run("task", "add", "fix kiln", "--priority", "HIGH", "--status", "in-progress")
    listed = memory.json("task", "list")
    assert [(task["title"], task["status"], task["due"]) for task in listed] == [
        ("Fix kiln", "in_progress", None),
        ("Pay rent", "pending", "2020-01-01"),
        ("Pay rent", "pending", "2090-02-01"),
    ]
    assert memory.json("task", "list", "--due") == [listed[1]]
    assert "ambiguous" in memory.run("task", "done", "Pay rent", status=1).stderr
    memory.run("task", "done", listed[0]["id"][:6])
    assert [task["title"] for task in memory.json("task", "list", "--status", "done")] == [
        "Fix kiln"
    ]
    assert "critical" in memory.run("task", "add", "x", "--priority", "asap", status=2).stderr


@pytest.mark.parametrize("broken", ['{"tasks": [{"id": "a"', '{"queue": {}}', ""])
def test_a_task_file_that_cannot_be_read_is_left_alone(memory, broken):
    memory.write(TASKS, broken)
    for command in (["add", "Order clay"], ["list"], ["done", "a"]):
        assert TASKS in memory.run("task", *command, status=1).stderr
    memory.say("Remind me to order clay.")
    assert TASKS in memory.run("capture").stderr
    assert "order clay" in memory.transcripts()
    assert memory.read(TASKS) == broken


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="needs the shared samples")
def test_every_sample_task_shape_is_read_and_keeps_what_it_has(memory):
    shapes = dict.fromkeys(("bare-array", "description-only", "no-id-no-title", "extra-lists"), 1)
    for shape, count in (shapes | {"empty-null": 0, "empty-string": 0}).items():
        shutil.copy(SAMPLES / f"task-shapes/{shape}.json", memory.root / TASKS)
        before = (memory.root / TASKS).read_bytes()
        listed = memory.json("task", "list")
        assert len(listed) == count and all(task["title"] for task in listed)
        memory.run("task", "add", "Order clay")
        after = (memory.root / TASKS).read_bytes()
        old, new = json.loads(before), json.loads(after)
        assert (new if shape == "bare-array" else new["tasks"]).pop()["title"] == "Order clay"
        assert new == old or new | {"lastUpdated": 0} == old | {"lastUpdated": 0}
        assert (after[0], b"\r\n" in after) == (before[0], b"\r\n" in before)
        for task in listed:
            memory.run("task", "done", task["id"])
        assert len(memory.json("task", "list")) == 1
