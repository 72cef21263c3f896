"""The `jsonl` reader, and what all readers of files share."""

import json
import random
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from gitmem.sources.base import SourceUnreachable
from tests.agent_files import (
    T0,
    Follower,
    append,
    at,
    chat,
    claude_session,
    codex_session,
    jsonl_file,
    jsonl_record,
    openclaw_database,
    openclaw_session,
    zstd,
)

WRITERS = {
    "jsonl": lambda folder, turns: jsonl_file(folder / "chat.jsonl", turns),
    "claude-code": claude_session,
    "codex": codex_session,
    "openclaw": openclaw_session,
}
every_kind = pytest.mark.parametrize("kind", WRITERS)


@every_kind
def test_only_new_lines_are_read(tmp_path, kind):
    follower = Follower(kind, tmp_path)
    WRITERS[kind](tmp_path, chat("one", "two"))
    assert follower.texts() == ["one", "two"]
    assert follower.read() == follower.readings == []
    WRITERS[kind](tmp_path, chat("three", start=5))
    assert follower.texts() == ["three"]


@every_kind
@pytest.mark.parametrize("seed", range(3))
def test_a_file_that_arrives_in_pieces_gives_the_same_messages(tmp_path, kind, seed):
    path = WRITERS[kind](tmp_path, chat(*["yes", "é\u2028日本", "yes", "ok"] * 3))
    data = path.read_bytes()
    whole = Follower(kind, tmp_path).read()
    follower, found = Follower(kind, tmp_path), {}
    for size in [*sorted(random.Random(seed).sample(range(len(data)), 25)), len(data)]:
        path.write_bytes(data[:size])
        found |= {message.id: message for message in follower.read()}
        assert follower.problems == []
    assert list(found.values()) == whole
    assert len(whole) == 12


@every_kind
def test_a_rewritten_file_is_read_from_the_start(tmp_path, kind):
    follower = Follower(kind, tmp_path)
    path = WRITERS[kind](tmp_path, chat("aaa"))
    follower.read()
    path.unlink()
    WRITERS[kind](tmp_path, chat("bbb", "ccc"))
    assert follower.texts() == ["bbb", "ccc"]


@every_kind
def test_a_broken_line_is_named_until_it_is_gone(tmp_path, kind):
    follower = Follower(kind, tmp_path)
    path = WRITERS[kind](tmp_path, chat("one"))
    number = path.read_text().count("\n") + 1
    path.write_text(path.read_text() + '{"password": hunter2\n')
    follower.read()
    WRITERS[kind](tmp_path, chat("two", start=5))
    assert "two" in follower.texts()
    assert follower.problems == [f"{path}:{number}: not valid JSON"]
    path.unlink()
    follower.read()
    assert follower.problems == []


@every_kind
@pytest.mark.parametrize("seed", range(3))
def test_values_of_any_type_never_crash_a_reader(tmp_path, kind, seed):
    path = WRITERS[kind](tmp_path, chat("one", "two"))
    lines = path.read_text().splitlines()
    choose = random.Random(seed).choice

    def spoil(value):
        if isinstance(value, dict | list) and value and choose([0, 1, 1, 1]):
            key = choose(list(value) if isinstance(value, dict) else range(len(value)))
            value[key] = spoil(value[key])
            return value
        return choose([None, 7, 1e300, True, "", "\0", "\udc00", [], [[1]], {}, {"type": 1}])

    append(path, *(spoil(json.loads(choose(lines))) for _ in range(300)))
    messages = Follower(kind, tmp_path).read()
    assert [message.text for message in messages[:2]] == ["one", "two"]
    assert all(message.text.encode() and message.time.tzinfo for message in messages)


@every_kind
def test_half_a_surrogate_pair_is_replaced(tmp_path, kind):
    WRITERS[kind](tmp_path, chat("area 4 m\udcb2 🥐"))
    assert Follower(kind, tmp_path).texts() == ["area 4 m\ufffd 🥐"]


@every_kind
def test_briefings_are_stripped_but_mentions_stay(tmp_path, kind):
    briefing = "<gitmem-briefing>\r\nWe chose teal.\r\n</gitmem-briefing>"
    mention = "What lies between <gitmem-briefing> and </gitmem-briefing>?"
    WRITERS[kind](tmp_path, chat(f"{briefing}\nGo on.", briefing, mention))
    assert Follower(kind, tmp_path).texts() == ["Go on.", mention]


@every_kind
def test_a_missing_path_is_unreachable(tmp_path, kind):
    with pytest.raises(SourceUnreachable, match="No such file"):
        Follower(kind, tmp_path / "gone").read()


@every_kind
def test_a_quiet_pass_imports_nothing_heavy(tmp_path, kind):
    WRITERS[kind](tmp_path, chat("one"))
    openclaw_database(tmp_path, chat("two"))
    follower = Follower(kind, tmp_path)
    follower.read()
    script = f"""
import sys
from gitmem.sources import Cursor, Source, read
assert not list(read({follower.source!r}, {follower.cursors!r}, {follower.env!r}))
assert not {{"msgspec", "zstandard", "sqlite3", "pyjson5"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, env={"HOME": str(tmp_path)})


def test_a_damaged_archive_is_named(tmp_path):
    lines = [json.dumps(jsonl_record(*turn)).encode() + b"\n" for turn in chat("one", "two")]
    path = tmp_path / "old.jsonl.zst"
    follower = Follower("jsonl", tmp_path)
    path.write_bytes(zstd(lines[0]) + zstd(lines[1])[:-9])
    assert follower.texts() == ["one"]
    assert follower.problems == [f"{path}: zstd data that is cut short"]
    path.write_bytes(zstd(lines[0]) + zstd(lines[1]))
    assert (follower.texts(), follower.problems) == (["one", "two"], [])


def test_jsonl_as_people_save_it(tmp_path):
    clean = append(
        tmp_path / "clean.jsonl",
        {"id": "1", "time": T0, "role": "user", "text": "Grüße"},
        {"id": "2", "time": at(1), "role": "assistant", "text": "Hi", "channel": "chat"},
    )
    saved = tmp_path / "saved.txt"
    saved.write_bytes(
        '\ufeff{"ID": 1, "Time": "2027-01-02 11:00", "Role": "User", "Text": "Grüße"}\r\n\r\n'
        '{"id": 2, "time": "2027-01-02T05:00:01-05:00", "role": "ASSISTANT", "text": "Hi"}'.encode()
    )
    expected = Follower("jsonl", clean).read()
    found = Follower("jsonl", saved, TZ="Europe/Zurich").read()
    assert found[1] == expected[1]
    assert (found[0].time, found[0].text) == (datetime(2027, 1, 2, 10, tzinfo=UTC), "Grüße")
    assert found[0].id == Follower("jsonl", saved, TZ="Asia/Tokyo").read()[0].id


def test_jsonl_identity_and_audience(tmp_path):
    record = {"id": "1", "time": T0, "role": "user", "text": "a"}
    variants = [{}, {"text": "b"}, {"time": at(1)}, {"channel": "crew", "shared": True}]
    path = append(tmp_path / "a.jsonl", *(record | variant for variant in variants))
    messages = Follower("jsonl", path).read()
    assert messages[0].id == messages[1].id
    assert len({message.id for message in messages}) == 3
    assert [message.shared for message in messages] == [False, False, False, True]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"id": None}, '"id" is missing'),
        ({"role": "system"}, '"role" must be'),
        ({"text": None}, '"text" is missing'),
        ({"text": ["a"]}, '"text" must be text'),
        ({"time": "yesterday"}, '"time" must be ISO 8601'),
        ({"time": 1712011230123}, '"time" must be ISO 8601'),
    ],
)
def test_jsonl_names_a_bad_field(tmp_path, change, cause):
    path = append(tmp_path / "a.jsonl", jsonl_record(T0, "user", "a") | change)
    follower = Follower("jsonl", path)
    assert follower.read() == []
    assert follower.problems[0].startswith(f"{path}:1: {cause}")


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_jsonl_names_another_encoding(tmp_path, encoding):
    path = tmp_path / "a.jsonl"
    line = json.dumps(jsonl_record(T0, "user", "café"), ensure_ascii=False)
    path.write_text(line + "\n", encoding=encoding)
    follower = Follower("jsonl", path)
    assert follower.read() == []
    assert follower.problems[0] == f"{path}:1: not UTF-8 text"


@pytest.mark.parametrize("time", [-62135596800000, "0001-01-01T00:00:00Z", 253402300799000])
def test_a_time_that_no_zone_can_show_is_named(tmp_path, time):
    path = openclaw_session(tmp_path, [(time, "user", "never"), (T0, "user", "once")])
    follower = Follower("openclaw", tmp_path)
    assert follower.texts() == ["once"]
    assert follower.problems == [f"{path}:2: a message without a valid time"]
