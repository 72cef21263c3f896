"""A memory in which release 0.2.0 gave aliases. Never regenerate the fixture."""

import subprocess
from pathlib import Path

FIXTURE = Path(__file__).parent / "fixtures" / "format-2.fast-export"


def test_it_opens_whole(machine):
    machine.root.mkdir()
    machine.git("init")
    command = ["git", "fast-import", "--quiet"]
    subprocess.run(
        command, input=FIXTURE.read_bytes(), cwd=machine.root, env=machine.env, check=True
    )
    machine.git("reset", "--hard")
    head = machine.head()
    machine.init()
    assert machine.head() == head and machine.read(".gitmem/format") == "2\n"
    briefing = machine.out("bootstrap")
    assert "teal" in briefing and "Buy paint" in briefing and "ochre" not in briefing
    assert "ochre" in machine.out("bootstrap", "--channel", "Forgotten-03890f58")
