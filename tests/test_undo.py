import json
import random
from datetime import UTC, datetime

import pytest

from gitmem.files import daily, revert
from gitmem.files.daily import Entry
from tests.machine import fake_token, minutes_ago

NOTE = f"memory/{datetime.now(UTC).date()}-kiln.md"
TASKS = "memory/pending_tasks.json"


def today(memory):
    return max(
        path.relative_to(memory.root).as_posix() for path in memory.root.glob("memory/2*.md")
    )


def did(memory, *args):
    memory.run(*args)
    return memory.head()


def edited(memory, path, text):
    memory.write(path, text)
    return did(memory, "commit")


def memory_files(memory):
    files = (memory.root / "MEMORY.md", *(memory.root / "memory").rglob("*.*"))
    return {path: path.read_bytes() for path in files if "transcripts" not in path.parts}


def test_an_old_append_goes_and_later_ones_stay(memory):
    first = did(memory, "note", "kiln fired")
    second = did(memory, "note", "glaze mixed")
    memory.run("note", "shelves washed")
    whole = memory.read(today(memory))
    assert "glaze mixed" in memory.out("undo", second)
    text = memory.read(today(memory))
    assert [each.entry.text for each in daily.entries(text)] == ["kiln fired", "shelves washed"]
    assert "nothing to take back" in memory.run("undo", second, status=1).stderr
    memory.run("undo")
    assert memory.read(today(memory)) == whole
    memory.run("undo", first)
    assert memory.read(today(memory)).startswith("# Captain's Log")
    assert "kiln fired" not in memory.read(today(memory))
    assert memory.json("log", "-n", 1)[0]["kind"] == "undo"
    memory.assert_clean()


@pytest.mark.parametrize(
    "command",
    [
        ("note", "kiln fired"),
        ("remember", "Firing day is Monday"),
        ("task", "add", "Order clay"),
        ("context", "blocked", "Waiting for clay"),
        ("topic", "add", "kiln", "New elements fitted"),
    ],
)
def test_each_command_is_undone_and_redone_to_the_byte(memory, command):
    before = memory_files(memory)
    memory.run(*command)
    after = memory_files(memory)
    assert after != before
    memory.run("undo")
    assert memory_files(memory) == before
    memory.run("undo")
    assert memory_files(memory) == after
    memory.assert_clean()


def test_a_capture_loses_entries_tasks_and_context_but_not_its_transcript(memory):
    memory.say(
        "We decided to use teal glaze. Remind me to order cobalt tomorrow.", minutes_ago(200)
    )
    memory.say("I will order cobalt tomorrow.", minutes_ago(200), role="assistant")
    capture = did(memory, "capture")
    memory.say("Please repair the wheel before Friday.", minutes_ago(100), channel="shop")
    memory.run("capture")
    memory.run("task", "add", "Sweep up")
    assert "cobalt" in memory.read(TASKS)
    undo = did(memory, "undo", capture)
    for _ in range(2):
        left = b"".join(memory_files(memory).values())
        assert b"cobalt" not in left and b"teal" not in left
        assert b"repair the wheel" in left and b"Sweep up" in left
        assert "teal glaze" in memory.transcripts()
        memory.run("capture")
        memory.run("distill")
    memory.run("undo", undo)
    assert "teal glaze" in memory.out("diff") and "cobalt" in memory.read(TASKS)
    memory.assert_clean()


def test_what_was_undone_is_not_restored_by_undoing_its_successor(memory):
    memory.say("Please glaze the teal bowls.", minutes_ago(200))
    first = did(memory, "capture")
    memory.say("Please repair the wheel.", minutes_ago(100))
    second = did(memory, "capture")
    memory.run("undo", first)
    memory.run("undo", second)
    assert b"teal" not in b"".join(memory_files(memory).values())


def test_facts_that_rested_on_it_are_named_and_kept(memory):
    memory.say("We decided to fire the kiln on Mondays.", minutes_ago(200))
    capture = did(memory, "capture")
    memory.run("distill")
    named = memory.out("undo", capture).partition("rested on it")[2]
    assert "MEMORY.md:" in named and "Mondays" in named
    why = memory.out("why", "kiln Mondays")
    assert "was undone" in why and "> We decided to fire" in why


def test_a_fact_that_cites_a_hand_written_line_is_named_too(memory):
    note = edited(memory, NOTE, "We decided to fire the kiln on Mondays.\n")
    distillation = did(memory, "distill")
    assert "Mondays" in memory.read("MEMORY.md")
    memory.run("undo", did(memory, "undo", distillation))
    why = memory.json("why", "kiln Mondays")
    assert why["commit"]["commit"] == distillation and "brought it back" in why["remarks"][0]
    assert why["evidence"][0]["entry"]["path"] == NOTE
    assert "Mondays" in memory.out("undo", note).partition("rested on it")[2]


def test_an_undone_distillation_stays_undone_and_out_of_the_briefing(memory):
    memory.say("We decided to fire the kiln on Mondays.", minutes_ago(200))
    memory.run("capture")
    memory.run("distill")
    assert "Mondays" in memory.read("MEMORY.md")
    memory.run("undo")
    memory.run("distill")
    assert "Mondays" not in memory.read("MEMORY.md")
    wrong = did(memory, "note", "the wheel is haunted")
    memory.run("undo", wrong)
    assert "haunted" not in memory.out("bootstrap")


def test_tasks_are_undone_by_field_and_keep_unknown_keys(memory):
    tasks = [{"id": "a", "title": "Order clay", "status": "pending", "colour": "red"}]
    edited(memory, TASKS, json.dumps({"owner": "Mara", "tasks": tasks}))
    done = did(memory, "task", "done", "a")
    memory.run("task", "add", "Sweep up")
    memory.run("undo", done)
    document = json.loads(memory.read(TASKS))
    assert document["owner"] == "Mara" and document["tasks"][0] == tasks[0]
    assert document["tasks"][1]["title"] == "Sweep up"


def test_a_topic_keeps_its_frame_and_is_followed_through_a_rename(memory):
    first = did(memory, "topic", "add", "kiln", "Elements ordered")
    memory.run("topic", "add", "kiln", "Elements fitted")
    memory.git("mv", "memory/topics/kiln.md", "memory/topics/oven.md")
    memory.git("commit", "-m", "Rename")
    lines = memory.read("memory/topics/oven.md").splitlines()
    index = memory.read("memory/topics/index.md")
    memory.run("undo", first)
    kept = [line for line in lines if "ordered" not in line]
    assert memory.read("memory/topics/oven.md").splitlines() == kept
    assert memory.read("memory/topics/index.md") == index


def test_a_reworked_change_is_refused_and_nothing_changes(memory):
    edited(memory, "MEMORY.md", "- Firing day is Monday\n- Clay is in the shed\n")
    memory.write("memory/kiln.md", "Cone six\n")
    middle = edited(memory, "MEMORY.md", "- Firing day is Tuesday\n- Clay is in the shed\n")
    last = edited(memory, "MEMORY.md", "- Firing day is Friday\n- Clay is in the shed\n")
    error = memory.run("undo", middle, status=1).stderr
    assert "Firing day is Tuesday" in error and "MEMORY.md" in error
    assert memory.head() == last and memory.read("memory/kiln.md")
    memory.run("undo", last)
    memory.run("undo", middle)
    assert "Monday" in memory.read("MEMORY.md")


def test_a_line_that_was_added_and_then_reworded_is_a_conflict(memory):
    added = edited(
        memory, "MEMORY.md", "# Long-term memory\n- Firing day is Monday\n- Wedge well\n"
    )
    edited(memory, "MEMORY.md", "# Long-term memory\n- Firing day is Friday\n- Wedge well\n")
    assert "changed since" in memory.run("undo", added, status=1).stderr


def test_a_second_undo_never_takes_a_twin(memory):
    edited(memory, "memory/checks.md", "- kiln checked\n")
    twin = edited(memory, "memory/checks.md", "- kiln checked\n- kiln checked\n")
    memory.run("undo", twin)
    memory.run("undo", twin, status=1)
    assert memory.read("memory/checks.md") == "- kiln checked\n"


def test_line_ends_and_uncommitted_work_survive(memory):
    edited(memory, "MEMORY.md", b"\xef\xbb\xbf- one\r\n")
    second = edited(memory, "MEMORY.md", b"\xef\xbb\xbf- one\r\n- two\r\n")
    late = f"- three {fake_token()}\r\n".encode()
    memory.write("MEMORY.md", b"\xef\xbb\xbf- one\r\n- two\r\n" + late)
    memory.run("undo", second)
    assert (memory.root / "MEMORY.md").read_bytes() == b"\xef\xbb\xbf- one\r\n" + late


def test_what_cannot_be_taken_back_is_refused(memory):
    assert "began this memory" in memory.run("undo", status=1).stderr
    assert "nope" in memory.run("undo", "nope", status=1).stderr
    memory.git("commit", "--allow-empty", "-m", "Forget\n\nGitmem-Kind: forget")
    assert "forgotten" in memory.run("undo", status=1).stderr
    memory.write("app.py", "print()\n")
    memory.git("add", "app.py")
    memory.git("commit", "-m", "Code")
    memory.run("undo", status=1)
    assert memory.read("app.py")


def test_a_dry_run_changes_nothing_and_openclaws_file_gets_a_warning(memory):
    memory.run("config", "set", "long_term_file", "memory/long_term.md")
    head = edited(memory, "MEMORY.md", "# Long-term memory\n- Firing day is Monday\n")
    done = memory.run("undo", "--dry-run")
    assert "OpenClaw" in done.stderr and "Monday" in done.stdout and memory.head() == head
    assert "OpenClaw" in memory.run("undo").stderr
    assert "Monday" not in memory.read("MEMORY.md")


def mutated(rng, lines, names):
    lines = list(lines)
    for _ in range(rng.randint(1, 3)):
        at = rng.randint(0, len(lines))
        new = rng.choice([f"- {next(names)}", f"- {next(names)}", f"## {next(names)}", ""])
        lines[at : at + rng.randint(0, 2)] = [new] * rng.randint(0, 1)
    return lines


def joined(lines):
    return "".join(f"{line}\n" for line in lines)


@pytest.mark.parametrize("seed", range(4))
def test_property_a_change_is_undone_around_later_work(seed):
    rng = random.Random(seed)
    for _ in range(200):
        names = (f"{rng.getrandbits(64):x}" for _ in range(999))
        before = [rng.choice([f"- {next(names)}"] * 3 + [""]) for _ in range(rng.randint(0, 12))]
        after = mutated(rng, before, names)
        later = [f"- {next(names)}" for _ in range(rng.randint(0, 2))]
        current = list(after)
        for line in later:
            current.insert(rng.randint(0, len(current)), line)
        result = revert.reverted("MEMORY.md", *map(joined, (before, after, current)), "exact")
        bullets = [line for line in result.split("\n") if line.startswith("- ")]
        assert [line for line in bullets if line not in later] == list(filter(None, before))
        assert set(later) <= set(bullets)
        again = revert.reverted("MEMORY.md", joined(before), joined(after), result, "exact")
        assert [line for line in again.split("\n") if line.startswith("- ")] == bullets


@pytest.mark.parametrize("seed", range(4))
def test_property_any_entry_comes_out_of_a_log_and_goes_back(seed):
    rng, now = random.Random(seed), datetime(2027, 1, 2, tzinfo=UTC)
    texts = ["kiln checked", "## not a heading", "- a\n- b", "one\n\n---\ntwo"]
    parts = [daily.render(Entry(f"{n:012x}", now, rng.choice(texts))) for n in range(8)]
    title, path = daily.title(now.date()), "memory/2027-01-02.md"
    whole = title + "".join(parts)
    for at in range(len(parts)):
        before = title + "".join(parts[:at]) if at else ""
        after = title + "".join(parts[: at + 1])
        without = revert.reverted(path, before, after, whole, "passing")
        assert without == title + "".join(parts[:at] + parts[at + 1 :])
        assert revert.reverted(path, whole, without, without + parts[at], "exact").count("id=") == 8
        assert revert.reverted(path, whole, without, without, "exact") == whole
