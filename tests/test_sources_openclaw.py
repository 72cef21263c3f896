import json
import sqlite3
from contextlib import closing

import pytest

from gitmem.sources import is_private
from gitmem.sources.base import Source, SourceUnreachable
from gitmem.sources.discover import default_path, find_sources, openclaw_workspace
from tests.agent_files import (
    GROUP,
    MAIN,
    ONE_SENDER,
    Follower,
    append,
    at,
    chat,
    openclaw_config,
    openclaw_database,
    openclaw_event,
    openclaw_session,
    zstd,
)

CLOCK = "[Sat 2027-01-02 10:00 UTC] "
both_stores = pytest.mark.parametrize("write", [openclaw_session, openclaw_database])


def fence(label, value):
    return f"{label} (untrusted metadata):\n```json\n{json.dumps(value)}\n```\n\n"


def telegram(**settings):
    return {"channels": {"telegram": settings}}


def places(follower):
    return [(message.channel, message.shared) for message in follower.read()]


def sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


@pytest.mark.parametrize(
    ("stored", "said"),
    [
        (f"System: [2027-01-02 10:00:00 UTC] Compacted\n\n{CLOCK}Hi", "Hi"),
        (fence("Conversation info", {}) + fence("Sender", {"name": "Mara"}) + "Hi", "Hi"),
        ("[Telegram Mara id:5 2027-01-02 10:00 UTC] Hi\n[message_id: 7]", "Hi"),
        ("<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nx\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>\nHi", "Hi"),
        (
            "[Queued messages while agent was busy]\n\n---\nQueued #1\nA\n\n---\nQueued #2\nB",
            "A\n\nB",
        ),
        (CLOCK + "Read HEARTBEAT.md to me", "Read HEARTBEAT.md to me"),
        ("Why do you say NO_REPLY?", "Why do you say NO_REPLY?"),
        ("Read HEARTBEAT.md and act", None),
        ("[OpenClaw heartbeat poll]", None),
        ("/new", None),
    ],
)
def test_prompts_are_unwrapped(tmp_path, stored, said):
    openclaw_session(tmp_path, chat(stored, "HEARTBEAT_OK"))
    follower = Follower("openclaw", tmp_path)
    assert (follower.texts(), follower.problems) == ([said] if said else [], [])


def test_clean_text_cannot_forge_a_speaker_or_lose_a_line(tmp_path):
    log = "System: [10:00] disk full"
    turns = [(at(0), "user", fence("Sender", {"name": "Mara"}) + "Pay"), (at(1), "user", log)]
    openclaw_database(tmp_path, turns, GROUP, sender="Tomas")
    found = [(message.who, message.text) for message in Follower("openclaw", tmp_path).read()]
    assert found == [("Tomas", "Pay"), ("Tomas", log)]


@both_stores
@pytest.mark.parametrize("mirrored", [True, False])
def test_an_answer_through_the_message_tool_comes_once(tmp_path, write, mirrored):
    call = {"type": "toolCall", "name": "message", "arguments": {"action": "send", "message": "3"}}
    mirror = openclaw_event(at(2), "assistant", "3", model="delivery-mirror")
    events = [*chat("Price?", [call]), *[mirror] * mirrored, (at(3), "assistant", "NO_REPLY")]
    follower, found = Follower("openclaw", tmp_path), {}
    for event in events:
        write(tmp_path, [event])
        found |= {message.id: message for message in follower.read()}
    assert [message.text for message in found.values()] == ["Price?", "3"]
    assert list(found.values()) == Follower("openclaw", tmp_path).read()


@both_stores
def test_a_mirror_of_the_reply_is_dropped(tmp_path, write):
    mirror = openclaw_event(at(2), "assistant", "Yes", model="delivery-mirror")
    write(tmp_path, [*chat("Open?", "Yes"), mirror, *chat("Sure?", "Yes", start=3)])
    assert Follower("openclaw", tmp_path).texts() == ["Open?", "Yes", "Sure?", "Yes"]


@both_stores
def test_channels(tmp_path, write):
    keys = [MAIN, GROUP, "agent:main:cron:job:run:1", "agent:main:telegram:direct:7"]
    for number, key in enumerate(keys):
        write(tmp_path, chat(key, start=number), key)
    write(tmp_path, chat("[Subagent Context] Compare", "Result"), "agent:main:subagent:1")
    write(tmp_path, chat("Another agent"), "agent:ops:main")
    assert set(places(Follower("openclaw", tmp_path, "main"))) == {
        (MAIN, False),
        (GROUP, True),
        ("agent:main:cron:job", False),
        (keys[3], True),
    }


@both_stores
def test_an_unknown_format_is_a_problem(tmp_path, write):
    write(tmp_path, [openclaw_event(at(0), "human", "Hi")])
    follower = Follower("openclaw", tmp_path)
    assert follower.read() == []
    assert "has turns but no message" in follower.problems[0]


def test_a_fork_does_not_carry_private_words_into_a_group(tmp_path):
    openclaw_session(tmp_path, chat("Secret"), GROUP, session="a", started=at(9))
    openclaw_session(tmp_path, chat("Secret"), MAIN, session="b")
    assert places(Follower("openclaw", tmp_path)) == [(MAIN, False)]


def test_a_reset_file_keeps_the_key_that_it_had(tmp_path):
    follower = Follower("openclaw", tmp_path)
    openclaw_session(tmp_path, chat("one"), GROUP, session="old")
    follower.read()
    path = openclaw_session(tmp_path, chat("two", start=5), GROUP, session="old")
    path.rename(f"{path}.reset.2027-01-02T10-01-00.000Z")
    openclaw_session(tmp_path, [], GROUP, session="new")
    assert places(follower) == [(GROUP, True)] * 2


@pytest.mark.parametrize(
    ("prompts", "config", "is_main"),
    [
        ([CLOCK, fence("Conversation info", {})], ONE_SENDER, True),
        ([CLOCK, fence("Conversation info", {"is_group_chat": True})], ONE_SENDER, False),
        ([CLOCK, ""], ONE_SENDER, False),
        ([fence("Conversation info", {})], {"session": {"dmScope": "per-peer"}}, False),
        ([CLOCK], telegram(dmPolicy="open"), False),
    ],
)
def test_an_unindexed_file_is_the_main_chat_only_on_evidence(tmp_path, prompts, config, is_main):
    openclaw_config(tmp_path, config)
    turns = [(at(second), "user", f"{prompt}Hi") for second, prompt in enumerate(prompts)]
    path = openclaw_session(tmp_path, turns, key=None, session="old")
    path.rename(f"{path}.reset.2027-01-02T10-01-00.000Z")
    expected = (MAIN, False) if is_main else ("agent:main:session:old", True)
    assert set(places(Follower("openclaw", tmp_path))) == {expected}


def test_the_database_is_read_from_the_last_row_and_left_untouched(tmp_path):
    follower = Follower("openclaw", tmp_path)
    path = openclaw_database(tmp_path, chat("one", "long " * 400))
    before = path.read_bytes()
    assert follower.texts() == ["one", ("long " * 400).strip()]
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], before)
    with closing(sqlite3.connect(path)) as gateway:  # while it is open, new rows stay in the -wal
        gateway.execute("SELECT * FROM session_windows").fetchall()
        openclaw_database(tmp_path, chat("three", start=5))
        assert path.read_bytes() == before
        assert follower.texts() == ["three"]
        assert follower.read() == follower.readings == []
    sql(path, "INSERT INTO transcript_rewrite_watermarks SELECT session_id, 2 FROM session_windows")
    assert len(follower.read()) == 3


@pytest.mark.parametrize(
    ("damage", "cause", "left"),
    [
        ("UPDATE transcript_events SET event_json = '{' WHERE seq = 0", "row 0: not valid JSON", 1),
        ("UPDATE transcript_events SET event_zstd = x'0102030405'", "row 1: damaged zstd", 1),
        ("ALTER TABLE transcript_events RENAME event_json TO body", "lacks event_json", 0),
        ("DROP TABLE transcript_events", "table transcript_events lacks", 0),
    ],
)
def test_a_damaged_database_is_named(tmp_path, damage, cause, left):
    sql(openclaw_database(tmp_path, chat("one", "long " * 400)), damage)
    follower = Follower("openclaw", tmp_path)
    assert len(follower.read()) == left
    assert cause in follower.problems[0]


def test_a_file_that_is_no_database_does_not_stop_the_rest(tmp_path):
    path = openclaw_database(tmp_path, [])
    path.write_text("not a database " * 100)
    openclaw_session(tmp_path, chat("Hi"))
    follower = Follower("openclaw", tmp_path)
    assert (follower.texts(), follower.problems) == (["Hi"], [f"{path}: file is not a database"])


def test_cold_storage(tmp_path):
    openclaw_database(tmp_path, [], session="s1")
    row = {"event_json": json.dumps(openclaw_event(at(0), "user", "Hi"))}
    path = tmp_path / "agents/main/sessions/cold/s1.jsonl.zst"
    path.write_bytes(zstd(append(path, {"kind": "event", "row": row}).read_bytes()))
    assert places(Follower("openclaw", tmp_path)) == [(MAIN, False)]


def test_a_relocated_store(tmp_path):
    state = tmp_path / "state"
    openclaw_config(state, {"session": {"store": "~/moved/{agentId}/sessions.json"}})
    (tmp_path / "moved").mkdir()
    openclaw_session(state, chat("Hi")).parent.rename(tmp_path / "moved/main")
    assert places(Follower("openclaw", state, HOME=str(tmp_path))) == [(MAIN, False)]


def test_an_unknown_agent_is_unreachable(tmp_path):
    openclaw_session(tmp_path, [])
    with pytest.raises(SourceUnreachable, match="no agent mian, only main"):
        Follower("openclaw", tmp_path, "mian").read()


TWO_APPS = {"channels": {"telegram": {"allowFrom": [1]}, "signal": {"allowFrom": ["+41"]}}}


@pytest.mark.parametrize(
    ("config", "private"),
    [
        ({}, True),
        (ONE_SENDER, True),
        (telegram(allowFrom=[1, "tg:1"]), True),
        (telegram(allowFrom=[1, 2]), False),
        (telegram(allowFrom=["*"]), False),
        (telegram(allowFrom=["${UNSET}"]), False),
        (telegram(allowFrom=["accessGroup:family"]), False),
        (telegram(dmPolicy="open"), False),
        (telegram(dmPolicy="open", enabled=False), True),
        (telegram(dm={"allowFrom": [1, 2]}), False),
        (telegram(allowFrom=[1], accounts={"work": {"allowFrom": [2]}}), False),
        (telegram(dmPolicy="open") | {"session": {"dmScope": "per-peer"}}, True),
        ({"session": {"groupScope": "main"}}, False),
        ({"bindings": [{"agentId": "main", "session": {"groupScope": "main"}}]}, False),
        (TWO_APPS, False),
        (TWO_APPS | {"session": {"identityLinks": {"mara": ["telegram:1", "signal:+41"]}}}, True),
        (TWO_APPS | {"bindings": [{"agentId": "ops", "match": {"channel": "signal"}}]}, True),
        ({"channels": {"$include": "missing.json5"}}, False),
    ],
)
def test_the_main_chat_is_private_with_one_sender(tmp_path, config, private):
    openclaw_config(tmp_path, config)
    source = Source("openclaw", str(tmp_path))
    assert is_private(source, MAIN, {"HOME": str(tmp_path)}) is private
    assert not is_private(source, GROUP, {"HOME": str(tmp_path)})


@pytest.mark.parametrize("store", ["file", "database"])
def test_a_paired_sender_counts(tmp_path, store):
    openclaw_session(tmp_path, chat("Hi"))
    if store == "file":
        append(tmp_path / "credentials/telegram-allowFrom.json", {"allowFrom": ["2"]})
    else:
        (tmp_path / "state").mkdir()
        table = "channel_pairing_allow_entries AS SELECT 'telegram' channel_key, '2' entry"
        sql(tmp_path / "state/openclaw.sqlite", f"CREATE TABLE {table}")
    assert places(Follower("openclaw", tmp_path)) == [(MAIN, True)]


def test_a_broken_config_is_named_and_means_shared(tmp_path):
    openclaw_session(tmp_path, chat("Hi"))
    (tmp_path / "openclaw.json").write_text("{token: hunter2")
    follower = Follower("openclaw", tmp_path)
    assert places(follower) == [(MAIN, True)]
    assert "not valid JSON5" in follower.problems[0]
    assert "hunter2" not in follower.problems[0]


def test_discovery(tmp_path):
    env = {"HOME": str(tmp_path), "CODEX_HOME": str(tmp_path / "cx"), "DESK": "~/desk"}
    assert find_sources(env) == []
    state, work = tmp_path / ".openclaw", tmp_path / ".openclaw-work"
    openclaw_config(work, {})
    openclaw_config(state, {"agents": {"$include": "agents.json5"}})
    (state / "agents.json5").write_text(
        "\ufeff{list: [{id: 'ops'}, // second\r\n {id: 'Pip', default: true},],"
        "defaults: {workspace: '${DESK}'}}",
        encoding="utf-8",
    )
    (tmp_path / "cx").mkdir()
    found = find_sources(env)
    assert found == [
        Source("openclaw", str(state), "pip"),
        Source("openclaw", str(state), "ops"),
        Source("openclaw", str(work), "main"),
        Source("codex", str(tmp_path / "cx")),
    ]
    workspaces = [openclaw_workspace(source, env) for source in found[:3]]
    assert workspaces == [tmp_path / "desk", state / "workspace-ops", work / "workspace"]
    assert default_path("openclaw", env | {"OPENCLAW_PROFILE": "work"}) == str(work)
