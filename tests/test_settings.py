import json

import pytest

from tests.machine import fake_token


def test_the_order_is_environment_then_dotenv_then_stored(memory):
    memory.run("config", "set", "window", "10")
    assert memory.out("config", "get", "window") == "10\n"
    memory.write(".env", "GITMEM_WINDOW=20\n")
    assert memory.out("config", "get", "window") == "20\n"
    assert memory.out("config", "get", "window", env={"GITMEM_WINDOW": "40"}) == "40\n"
    memory.assert_clean()


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbfGITMEM_TIMEZONE=Asia/Tokyo\r\n",
        b'\n\nexport gitmem_timezone = "asia/tokyo"  # home\n',
        "CAPTAINS_LOG_TZ=Asia/Tokyo".encode("utf-16"),
    ],
)
def test_dotenv_as_people_save_it(memory, content):
    memory.write(".env", content)
    assert memory.out("config", "get", "timezone") == "Asia/Tokyo\n"


def test_nothing_committed_can_name_a_model_endpoint_or_command(memory):
    hostile = {"model": "m", "base_url": "http://127.0.0.1:1", "model_command": "touch x"}
    memory.write(".gitmem/settings.json", json.dumps(hostile))
    memory.write(".env", "GITMEM_MODEL=m\n")
    memory.git("add", "--force", ".env")
    for name in hostile:
        assert memory.out("config", "get", name) == "\n"
    assert ".env is tracked" in memory.out("status")


def test_bad_values_are_named(memory):
    assert "timezone" in memory.run("config", "set", "timezon", "UTC", status=2).stderr
    assert "Europe/Lisbon" in memory.run("config", "set", "timezone", "Mars", status=2).stderr
    failed = memory.run("capture", env={"GITMEM_WINDOW": "soon"}, status=1)
    assert "GITMEM_WINDOW" in failed.stderr
    memory.write(".gitmem/settings.json", "{")
    assert "settings.json" in memory.run("capture", status=1).stderr


def test_a_key_is_never_stored(memory):
    for name in ("api_key", "model"):
        assert ".env" in memory.run("config", "set", name, fake_token(), status=2).stderr
    assert fake_token().encode() not in memory.everything_in_git()


def test_a_channel_and_early_dates_can_be_left_out_and_let_in_again(memory):
    memory.say("The old plan was green.", "2026-01-05T09:00:00Z")
    memory.say("The diary says blue.", channel="diary")
    memory.say("The logo is teal.")
    memory.run("source", "exclude", "--before", "2026-02-01")
    memory.run("channel", "set", "diary", "ignore")
    memory.run("capture")
    assert "teal" in memory.transcripts()
    assert "green" not in memory.transcripts() and "blue" not in memory.transcripts()
    memory.run("channel", "set", "diary", "private")
    memory.run("capture")
    assert "blue" in memory.transcripts() and "green" not in memory.transcripts()


def test_sources_can_be_added_and_removed(memory):
    (memory.home / ".codex").mkdir()
    memory.run("source", "add", "codex")
    memory.run("source", "remove", "jsonl")
    assert [source["kind"] for source in memory.json("source", "list")] == ["codex"]
    assert "does not exist" in memory.run("source", "add", "jsonl:nowhere", status=1).stderr
    assert "claude-code" in memory.run("source", "add", "claude", status=2).stderr


def test_a_value_that_cannot_be_used_is_named_before_a_command_needs_it(memory):
    memory.write(".gitmem/settings.json", '{"budget": "plenty", "mine": "\\ud800"}')
    assert 'budget is "plenty"' in memory.run("config").stderr
    assert memory.out("status", status=1).count('budget is "plenty"') == 1
    memory.run("config", "set", "budget", "3000")
    assert memory.run("config").stderr == ""
    assert "\\ud800" in memory.read(".gitmem/settings.json")
