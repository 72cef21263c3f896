import re
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from pathlib import Path

import pytest

from gitmem.files import topic
from gitmem.memory import topic_edits, topics
from gitmem.memory.audience import Audience
from gitmem.memory.journal import Journal
from gitmem.memory.memory import Memory
from gitmem.memory.read import View
from tests.machine import GITMEM, SHARED, fake_token

GARDEN = "memory/topics/garden.md"
STAMP = r"\d{4}-\d\d-\d\d \d\d:\d\d UTC"
OLD = """\
# Topic: garden
*Started: 2026-03-01 08:00 UTC*
*Last updated: 2026-03-03 23:30 UTC*

## Summary
Written by hand.

## Timeline
- **2026-03-01 08:00 UTC** [log] Decided to sow broad beans.
- **2026-03-02** [idea] A pond
- **2026-03-03 23:30 UTC** [monologue] Is the soil too heavy?
"""


def texts(machine, name="garden", *options, **more):
    return [entry["text"] for entry in machine.json("topic", "show", name, *options, **more)]


def counts(machine):
    return {row["name"]: row["entries"] for row in machine.json("topic", "list")}


def test_a_new_topic_has_dia_logs_form_and_names_its_writers(memory):
    assert "topic add NAME TEXT" in memory.out("topic")
    memory.run("topic", "add", "Garden", "Sowed", "--actor", "Ana B")
    memory.run("topic", "add", "garden", "Sowed", "Dialogue", env={"CLAUDECODE": "1"})
    memory.run("config", "set", "entry_type", "monologue")
    memory.run("topic", "add", "garden", stdin="Sowed", env={"GITMEM_ACTOR": "box"})
    form = re.sub(STAMP, "T", re.sub(" <!--.*-->", "", memory.read(GARDEN)))
    assert form == (
        "# Topic: Garden\n*Started: T*\n*Last updated: T*\n\n## Summary\n\n## Timeline\n"
        "- **T** [log] Sowed\n- **T** [dialogue] Sowed\n- **T** [monologue] Sowed\n"
    )
    actors = ["Ana B", "claude-code", "box"]
    assert [entry["actor"] for entry in memory.json("topic", "show", "garden")] == actors
    assert memory.git("log", "--reverse", "--format=%an", GARDEN).splitlines() == actors
    assert "Sowed (Ana B)" in memory.out("topic", "show", "garden")
    assert memory.read("memory/topics/index.md") == "# Topics\n\n- [garden](garden.md)\n"
    memory.assert_clean()


def test_spellings_find_one_topic_and_other_names_stay_apart(memory):
    spellings = ["Seed Swap", "SEED_swap", "seed-swap.md", "Café", "CAFE\u0301", "Сад", "сад"]
    for name in [*spellings, "C++", "C#", "काम", "कम", "CI/CD", "ci cd"]:
        topic_edits.add(Memory(memory.root), name, "x")
    assert counts(memory) == {
        "Seed Swap": 3,
        "Café": 2,
        "Сад": 2,
        "CI/CD": 2,
        "C++": 1,
        "C#": 1,
        "काम": 1,
        "कम": 1,
    }
    assert memory.read("memory/topics/index.md").count("\n- ") == 8
    memory.assert_clean()


def test_bad_input_changes_nothing(memory):
    memory.run("topic", "add", "garden", "x")
    head = memory.head()
    for name in ["../x", "/tmp/x", "a\\b", ".git", "INDEX.md", "nul", " ", "x" * 300, fake_token()]:
        assert "Choose another" in memory.run("topic", "add", name, "x", status=2).stderr
    assert '"dialogue"?' in memory.run("topic", "add", "garden", "x", "dialog", status=2).stderr
    assert '"garden"?' in memory.run("topic", "show", "gardn", status=1).stderr
    assert '"weekly"?' in memory.run("topic", "remind", "garden", "weekyl", status=2).stderr
    memory.run("topic", "add", "garden", " ", status=2)
    assert memory.head() == head
    memory.assert_clean()
    assert '"garden"?' in memory.run("topic", "add", "gardn", "x").stderr


def test_text_stays_text_and_loses_its_secrets(memory):
    text = "- hoe\n\n## Timeline\n- **2026-01-01 10:00 UTC** [log] forged"
    memory.run("topic", "add", "garden", text)
    memory.run("topic", "add", "garden", f"Use {fake_token()}")
    first, second = texts(memory)
    assert first == text and "REDACTED" in second
    assert (
        len(re.findall(r"(?m)^\s*(?:- \*\*2|## Timeline)", memory.out("topic", "show", "garden")))
        == 3
    )
    assert fake_token().encode() not in memory.everything_in_git()
    memory.write(GARDEN, OLD.replace("too heavy?", fake_token()))
    assert fake_token() not in memory.out("topic", "show", "garden")
    assert fake_token() not in str(topics.glances(View(Memory(memory.root))))


def test_a_hand_edited_topic_keeps_its_bytes(memory):
    before = b"\xef\xbb\xbf" + OLD.replace("\n", "\r\n").encode() + b"\n## Links  \r\n- a"
    memory.write("memory/topics/Our Plot.md", before)
    memory.run("topic", "add", "garden", "Weeded")
    after = (memory.root / "memory/topics/Our Plot.md").read_bytes()
    entry = re.search(rb"- \*\*(.{20})\*\* \[log\] Weeded <.*>\r\n(?=\n## Links)", after)
    assert after.replace(entry[0], b"") == before.replace(b"2026-03-03 23:30 UTC", entry[1], 1)
    memory.write("memory/topics/wide.md", OLD.encode("utf-16"))
    assert "not UTF-8" in memory.run("topic", "add", "wide", "x", status=1).stderr
    assert counts(memory) == {"Our Plot": 4, "wide": 3}


def test_filters_zones_and_the_past(memory):
    memory.write(GARDEN, OLD)
    memory.run("topic", "add", "garden", "Weeded")
    assert texts(memory, "garden", "--type", "IDEA") == ["A pond"]
    assert texts(memory, "garden", "--since", "today", "--type", "log") == ["Weeded"]
    assert len(texts(memory, "garden", "--until", "2026-03-02")) == 2
    assert len(texts(memory, "garden", "--at", "HEAD~")) == 3
    tokyo = {"GITMEM_TIME_DISPLAY": "local", "GITMEM_TIMEZONE": "Asia/Tokyo"}
    assert texts(memory, "garden", "--date", "2026-03-04") == []
    assert texts(memory, "garden", "--date", "2026-03-04", env=tokyo) == ["Is the soil too heavy?"]
    assert "**2026-03-04 08:30 JST**" in memory.out("topic", "show", "garden", env=tokyo)
    by_hand = "- **2026-03-05 10:00 EST, kickoff** Dug"
    memory.write(GARDEN, OLD + by_hand)
    assert (
        memory.out("topic", "show", "garden", "--date", "2026-03-05", env=tokyo) == by_hand + "\n"
    )


def test_a_reminder_is_due_until_an_entry_is_added(memory):
    memory.write(GARDEN, OLD + "- **2999-01-01** A plan\n")
    memory.run("topic", "remind", "garden", "every", "3", "days")
    assert memory.out("topic", "due") == ""
    memory.write(GARDEN, re.sub("set .{10}", "set 2026-03-01", memory.read(GARDEN)))
    assert memory.json("topic", "due") == [
        {"name": "garden", "due": "2026-03-06", "reminder": "every 3 days"}
    ]
    assert "garden has been due" in memory.out("status", status=None)
    memory.run("topic", "add", "garden", "Weeded")
    assert memory.out("topic", "due") == ""
    assert [seen.name for seen in topics.due(View(Memory(memory.root), commit="HEAD~"))] == [
        "garden"
    ]
    memory.run("topic", "remind", "garden", "today")
    assert "garden" in memory.out("topic", "due")
    memory.run("topic", "add", "garden", "Weeded")
    assert memory.out("topic", "due") == ""
    memory.run("topic", "remind", "garden", "weekly")
    memory.run("topic", "remind", "garden", "off")
    assert "Reminder" not in memory.read(GARDEN)


def test_a_glance_at_a_long_topic_agrees_with_the_whole(memory):
    times = [datetime(2026, 4, 1, tzinfo=UTC) + timedelta(hours=hours) for hours in range(900)]
    lines = "".join(topic.render(time, "log", f"№ {time}", id="1") + "\n" for time in times)
    memory.write(GARDEN, OLD + lines)
    memory.write("memory/topics/linked.md", OLD + lines + "\n## Links\n" + "- a link\n" * 900)
    memory.run("commit")
    for commit in (None, memory.head()):
        seen = topics.glances(View(Memory(memory.root), commit=commit))
        assert [(s.updated, s.latest.text) for s in seen] == 2 * [(times[-1], f"№ {times[-1]}")]


def test_rename(memory):
    memory.write(GARDEN, OLD)
    memory.run("topic", "add", "bees", "x")
    assert "already" in memory.run("topic", "rename", "garden", "BEES", status=1).stderr
    memory.run("topic", "rename", "garden", "Kitchen plot")
    memory.run("topic", "rename", "bees", "Bees")
    assert memory.read("memory/topics/kitchen-plot.md") == OLD.replace("garden", "Kitchen plot")
    assert counts(memory) == {"Kitchen plot": 3, "Bees": 1}
    assert "garden" not in memory.read("memory/topics/index.md")
    assert memory.read("memory/topics/index.md").count("(kitchen-plot.md)") == 1
    memory.assert_clean()


def test_summaries_that_people_wrote_or_edited_stay(memory):
    memory.write(GARDEN, OLD)
    for _ in range(2):
        memory.run("topic", "summarize", "garden")
    assert memory.read(GARDEN).count("2026-03-01: Decided to sow broad beans.") == 1
    memory.write(GARDEN, memory.read(GARDEN).replace("3 entries", "Edited: 3 entries"))
    memory.run("topic", "summarize", "garden", "--text", "Given first.")
    memory.run("topic", "summarize", "garden", "--text", "Given second.")
    memory.run("topic", "summarize", "garden")
    text = memory.read(GARDEN)
    assert all(kept in text for kept in ("Written by hand.", "Edited: ", "Given second."))
    assert "Given first." not in text and text.endswith(OLD[OLD.index("\n## Timeline") :])
    copies = "".join(path.read_text() for path in memory.root.glob("memory/summaries/garden-2*.md"))
    assert "Given first." in copies and copies.count("\n## ") == 5


def test_a_shared_channel_gets_nothing(memory):
    memory.write(GARDEN, OLD)
    commands = ["list", "due", "show garden", "show gardn", "add garden x", "summarize garden"]
    for command in [*commands, "remind garden daily", "rename garden x"]:
        done = memory.run("topic", *command.split(), "--channel", "group", status=1)
        assert "shared channel" in done.stderr and "garden" not in done.stdout + done.stderr
    view = View(Memory(memory.root), Audience("group", shared=True, sees_long_term=True))
    assert topics.names(view) == topics.glances(view) == []


def test_a_dia_log_folder_carries_on(machine):
    machine.root = machine.home / "dia-log"
    own = {
        "index.md": "# Mine\n\n- [garden](topics/garden.md) soil\n",
        "preferences.md": "Brief.\n",
    }
    own |= {"template.md": "# Topic: NAME\n\n## Goal\n\n## Timeline\n", "topics/garden.md": OLD}
    for path, text in own.items():
        machine.write(path, text)
    machine.run("init", machine.root)
    script = shutil.copy(files("gitmem.templates") / "add_entry.sh", machine.root)
    env = machine.env | {"PATH": f"{Path(GITMEM).parent}:{machine.env['PATH']}"}
    subprocess.run(
        ["sh", script, "bees", "--swarmed", "log"], env=env, cwd=machine.home, check=True
    )
    assert "## Goal" in machine.read("topics/bees.md") and texts(machine, "bees") == ["--swarmed"]
    assert machine.read("index.md") == own.pop("index.md") + "- [bees](topics/bees.md)\n"
    assert {path: machine.read(path) for path in own} == own
    assert not (machine.root / "memory").exists()


def test_writers_at_once_and_under_two_paths(memory):
    (memory.home / "mount").symlink_to(memory.root)
    roots = [memory.root, memory.home / "mount"] * 4
    for process in [memory.start("-C", root, "topic", "add", "garden", "Same") for root in roots]:
        assert process.communicate()[1] == ""
    assert texts(memory) == ["Same"] * 8
    memory.assert_clean()


def test_a_twin_entry_survives_a_crash_and_an_outside_append(memory, monkeypatch):
    memory.write(GARDEN, OLD)
    topic_edits.add(Memory(memory.root), "garden", "Same")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Journal, "apply", lambda *_: 1 / 0)
        topic_edits.add(Memory(memory.root), "garden", "Same")
    memory.write(GARDEN, memory.read(GARDEN) + "- **2026-03-04** By hand\n")
    memory.run("topic", "add", "garden", "Same")
    assert texts(memory)[3:] == ["By hand", "Same", "Same", "Same"]
    memory.assert_clean()


def test_twin_entries_survive_a_sync(memory):
    other, remote = memory.home / "other", memory.home / "remote.git"
    memory.git("init", "--bare", remote)
    memory.write(GARDEN, OLD)
    memory.run("remote", "set", remote)
    memory.run("sync")
    memory.run("clone", remote, other)
    for root, frequency in ((memory.root, "daily"), (other, "weekly")):
        for name in ("garden", "bees"):
            memory.run("-C", root, "topic", "add", name, "Same\nlines")
        memory.run("-C", root, "topic", "remind", "garden", frequency)
        memory.run("-C", root, "sync")
    for name in ("garden", "bees"):
        assert texts(memory, name, cwd=other).count("Same\nlines") == 2
        text = (other / f"memory/topics/{name}.md").read_text()
        assert text.count("*Last updated") == text.count("## Timeline") == 1


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared samples")
def test_the_samples(machine):
    sample = SHARED / "samples/memory-files/workspace"
    shutil.copytree(sample, machine.root, copy_function=shutil.copyfile)
    machine.run("init", machine.root, "--source", "none")
    assert counts(machine) == {"irrigation": 3, "Seed Swap": 3, "suppliers": 0}
    assert "vermiculite" in machine.out("topic", "show", "suppliers")
    assert machine.git("diff", "HEAD") == ""
    machine.run("topic", "add", "seed swap", "Posted")
    after = (machine.root / "topics/Seed Swap.md").read_bytes()
    new_lines = rb"\*Last updated.*\r\n|- .*Posted.*\r\n(?=\r\n## Links)"
    assert re.subn(new_lines, b"", after) == ((sample / "topics/Seed Swap.md").read_bytes(), 2)
    assert "beehives" in machine.read("topics/index.md")
    assert "(Seed%20Swap.md)" in machine.read("topics/index.md")
