"""Seeded odd input for what only the whole command reads: settings, hook events and MCP calls."""

import json
import random

from tests.test_formats import TRICKS
from tests.test_mcp import converse
from tests.test_parsers import ODD


def odd_text(chance):
    return "".join(chance.choices(TRICKS, k=chance.randint(1, 4)))


def test_a_setting_is_used_or_its_origin_is_named(memory):
    chance = random.Random(0)
    for _ in range(6):
        name = chance.choice(["budget", "timezone", "visibility"])
        memory.write(".gitmem/settings.json", json.dumps({name: chance.choice(ODD)}))
        memory.write(".env", f"{odd_text(chance)}\nGITMEM_ACTOR={odd_text(chance)}")
        done = memory.run("bootstrap", status=None)
        assert done.returncode == 0 or "settings.json" in done.stderr or ".env" in done.stderr


def test_a_hook_answers_any_event_with_one_object_or_nothing(memory):
    chance = random.Random(0)
    for _ in range(8):
        event = {"hook_event_name": "SessionStart", "cwd": str(memory.home), "source": "startup"}
        event[chance.choice(list(event))] = chance.choice(ODD)
        done = memory.run("hook", "claude-code", stdin=json.dumps(event))
        assert done.stderr == ""
        assert not done.stdout or list(json.loads(done.stdout)) == ["hookSpecificOutput"]


def test_no_mcp_call_forges_an_item_or_fails_without_a_cause(memory):
    chance = random.Random(0)
    arguments = {
        "note": ["text"],
        "remember": ["fact"],
        "topics": ["name", "entry"],
        "search": ["query", "since"],
        "show": ["what"],
        "why": ["what"],
        "briefing": ["about"],
    }
    calls = [
        (tool, {name: odd_text(chance) for name in names})
        for tool, names in [*arguments.items()] * 5
    ]
    _, answers = converse(memory, [], *calls)
    for (tool, _), answer in zip(calls, answers, strict=True):
        assert answer != f"error: Error executing tool {tool}"
    written = sum(
        answer.startswith(("Noted", "Remembered", "Started", "Added")) for answer in answers
    )
    stored = "".join(path.read_text(encoding="utf-8") for path in memory.root.rglob("*.md"))
    assert stored.count("<!-- gitmem") == written > 0
    memory.assert_clean()
