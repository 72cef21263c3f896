"""A memory in which release 0.2.0 gave aliases. Never regenerate the fixture."""

from pathlib import Path

from tests.test_format_1 import opened

FIXTURE = Path(__file__).parent / "fixtures" / "format-2.fast-export"


def test_it_opens_whole(machine):
    assert opened(machine, FIXTURE).read(".gitmem/format") == "2\n"
    briefing = machine.out("bootstrap")
    assert "teal" in briefing and "Buy paint" in briefing and "ochre" not in briefing
    assert "ochre" in machine.out("bootstrap", "--channel", "Forgotten-03890f58")
