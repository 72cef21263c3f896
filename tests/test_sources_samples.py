"""Stores and replies recorded from the real agents. Skipped where they are absent."""

import json
import shutil
from datetime import datetime
from pathlib import Path

import pytest

from tests.agent_files import MAIN, Follower
from tests.gateway_server import TOKEN, serve, tool_reply

SAMPLES = Path(__file__).parents[2] / "shared" / "samples"
RELEASES = ["2026.2.26", "2026.7.35", "2026.9.6"]

pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason="no recorded samples")


def load(path):
    return json.loads(path.read_text(encoding="utf-8"))


def once(follower):
    found = {}
    for message in sorted(follower.read(), key=lambda message: message.time):
        found.setdefault(message.id, message)
    assert follower.problems == []
    return found


def coding(name):
    kind = "codex" if name.startswith("codex") else "claude-code"
    return once(Follower(kind, SAMPLES / "coding-agents" / name))


def openclaw(name, folder):
    state = shutil.copytree(SAMPLES / "openclaw" / name / "state", folder / name)
    return once(Follower("openclaw", state))


@pytest.mark.parametrize("name", [path.name for path in SAMPLES.glob("coding-agents/c*")])
def test_coding_agents(name):
    expected = load(SAMPLES / "coding-agents" / name / "expected.json")
    assert [(message.time, message.role, message.text) for message in coding(name).values()] == [
        (datetime.fromisoformat(item["timestamp"]), item["role"], item["text"]) for item in expected
    ]


@pytest.mark.parametrize("name", [*RELEASES, "2026.2.26-upgraded"])
def test_openclaw(tmp_path, name):
    expected = load(SAMPLES / "openclaw" / name / "expected.json")
    messages = list(openclaw(name, tmp_path).values())
    everything = "\n".join(message.text for message in messages)
    assert [text for text in expected["must_capture"] if text not in everything] == []
    assert [text for text in expected["must_not_capture"] if text in everything] == []
    assert {everything.count(text) for text in expected["must_capture_once"]} == {1}
    assert not {message.text for message in messages} & set(expected["no_message_may_equal"])
    by_time = {message.time: message for message in messages}
    for item in expected["messages"]:
        message = by_time[datetime.fromisoformat(item["time"])]
        messages.remove(message)
        assert (message.role, message.channel) == (item["role"], item["session_key"])
        assert message.shared != message.channel.endswith(":main")
        assert message.text == item.get("text", message.text)
        assert message.text.startswith(item.get("starts_with", ""))
        assert message.text.endswith(item.get("ends_with", ""))
        assert message.speaker == item.get("sender", message.speaker)
    optional = [item["text"] for item in expected["optional"]]
    assert [m.text for m in messages if not any(text in m.text for text in optional)] == []


def test_upgrades_and_migrations_bring_nothing_new(tmp_path):
    assert coding("codex-migrated").keys() == coding("codex-legacy").keys()
    assert openclaw("2026.2.26-upgraded", tmp_path).keys() < openclaw("2026.2.26", tmp_path).keys()


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("moment", ["before-reset", "after-reset"])
@pytest.mark.parametrize("history_route", [True, False])
def test_gateway_replies(tmp_path, release, moment, history_route):
    def answer(name, args):
        key = args.get("sessionKey", "")
        which = moment if key == MAIN else "group" if ":group:" in key else None
        if name == "history" and not history_route:
            return 404, {}
        if name != "sessions_list" and not which:
            return (200, {"messages": []}) if name == "history" else tool_reply(messages=[])
        stem = {"sessions_list": f"invoke-{name}", "history": f"http-history-{which}"}
        file = stem.get(name, f"invoke-{name}-{which}")
        recorded = load(SAMPLES / "openclaw" / release / "gateway" / f"{file}.json")
        return recorded["status"], recorded["response"]

    with serve(answer) as url:
        found = once(Follower("gateway", url, OPENCLAW_GATEWAY_TOKEN=TOKEN))
    disk = openclaw(release, tmp_path)
    main = [message.text for message in found.values() if message.channel == MAIN]
    if moment == "after-reset":
        assert (len(main), main[0]) == (4, "let us plan the Easter menu")
    else:
        assert main[0].startswith("We decided to move")
        assert main[-1].startswith("Winterthur delivery is still undecided")
        assert main.count("Wholesale rye is 3.40 per loaf.") == 1
    on_disk = {message.text for message in disk.values()}
    assert [text for text in main if text not in on_disk and "(truncated)" not in text] == []
    if release != "2026.2.26":  # which gives no ids
        assert [message.text for message in found.values() if message.id not in disk] == []
