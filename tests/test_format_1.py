"""A memory as release 0.1.0 wrote it. Never regenerate the fixture: later releases must open it."""

import subprocess
from pathlib import Path

import pytest

FIXTURE = Path(__file__).parent / "fixtures" / "format-1.fast-export"


@pytest.fixture
def old(machine):
    return opened(machine, FIXTURE)


def opened(machine, fixture):
    machine.root.mkdir()
    machine.git("init")
    command = ["git", "fast-import", "--quiet"]
    subprocess.run(
        command, input=fixture.read_bytes(), cwd=machine.root, env=machine.env, check=True
    )
    machine.git("reset", "--hard")
    head = machine.head()
    machine.init()
    assert machine.head() == head
    return machine


def test_it_opens_whole(old):
    briefing = old.out("bootstrap")
    for part in ("Van repair", "hygiene certificate", "Molino Rossi", "oven was serviced", "06:00"):
        assert part in briefing
    assert "croissants" not in briefing and "pitch 12" not in briefing
    assert "pitch 12" in old.out("bootstrap", "--channel", "market-crew")
    why = old.out("why", "supplier is Molino Rossi")
    assert "> Hofer was late again." in why and "Hofer Mill" in why
    assert [(topic["name"], topic["entries"]) for topic in old.json("topic", "list")] == [
        ("cutover", 1)
    ]
    assert len(old.json("task", "list")) == 2
    assert {"capture", "distill", "undo", "forget"} <= {c["kind"] for c in old.json("log", "-n", 0)}
    assert "41 seconds" in old.out("search", "rehearsal postcode")
    old.run("status")


def test_its_messages_are_known_and_it_takes_new_ones(old):
    said = "Remember that our flour supplier is Hofer Mill."
    old.say(said, "2026-12-28T14:31:00Z", id=4, channel="bakery")
    assert old.out("capture") == "Nothing new.\n"
    old.say("The rye starter is ready now.", "2027-01-01T19:00:00Z", channel="bakery")
    old.run("capture")
    assert "rye starter" in old.read("memory/2027-01-01.md")
    old.assert_clean()
