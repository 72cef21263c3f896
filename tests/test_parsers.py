"""Seeded properties of what people, agents and models write: it is read, or clearly refused."""

import json
import sqlite3
from contextlib import closing, suppress
from copy import deepcopy
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from gitmem.capture.model import BadReply, json_object
from gitmem.capture.model_checks import checked_summary
from gitmem.capture.summary import Background
from gitmem.errors import GitmemError, UsageError
from gitmem.files import daily, facts, items, layout, markdown
from gitmem.files.merge import merge
from gitmem.files.message import Message
from gitmem.files.prose import split_sentences
from gitmem.files.tasks import PRIORITIES, TaskFile
from gitmem.recall import query
from tests import agent_files
from tests.agent_files import T0, Follower
from tests.test_formats import TIME, names, texts

ODD = [None, True, 0, -1, 1.5, 1e300, 10**30, "", " ", "\0", "\ud800", "²", "9" * 5000]
ODD += [[], {}, [[]], [None], [{}], {"a": 1}, "0001-01-01T00:00:00+14:00", "9999-12-31", "user"]


def places(value):
    """Every object or list within a JSON value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@st.composite
def damaged(draw, value):
    """The value with one or two of its parts replaced."""
    value = deepcopy(value)
    for _ in range(draw(st.integers(1, 2))):
        found = list(places(value))
        holder, key = found[draw(st.integers(0, len(found) - 1))]
        holder[key] = deepcopy(draw(st.sampled_from(ODD) | texts))
    return value


@example("", "<!--", "A fact", False)
@given(texts, names, names, st.booleans())
def test_an_added_fact_is_read_back_and_changes_no_other(file, subject, text, first):
    heading, line = facts.heading(subject, ""), facts.render(text, "new", TIME, "", "", True)
    added = markdown.add(file, heading, line, first)
    [new] = [fact for fact in facts.parse(added) if fact.id == "new"]
    assert new.is_distilled and new.time == TIME
    others = [fact.block.text for fact in facts.parse(added) if fact != new]
    assert others == [fact.block.text for fact in facts.parse(file)]
    assert markdown.add(added, heading, "- Another").count("\n## ") == added.count("\n## ")


@pytest.mark.parametrize("piece", ["```a\n", "<gitmem-briefing>\n", " ", "`"])
def test_a_long_run_of_what_never_closes_is_read(piece):
    text = piece * (2**18 // len(piece)) + "The end`"
    assert list(markdown.blocks(text))[-1].text.endswith("The end`")
    assert markdown.without_echoes(text) == text.strip()


def test_a_long_list_of_marked_lines_under_a_time_is_no_entry():
    text = "## 09:00 UTC\n" + f"{markdown.bullet('Clay', id='a', at=TIME.isoformat())}\n" * 100_000
    assert list(daily.entries(text)) == []


@given(st.lists(st.sampled_from(["Dr", "a", "4", ".", "?", "。", "`", " ", '"'])).map("".join))
def test_sentences_hold_all_of_a_line(line):
    assert "".join(split_sentences(line)).replace(" ", "") == line.replace(" ", "")


TASK = {"id": "t1", "title": "Clay", "status": "done", "priority": 1, "createdAt": T0, "due": T0}


@example({"tasks": [{"title": "\ud83d", "created": "0001-01-01T00:00:00+14:00"}]})
@example({"tasks": [{"title": "", "priority": "9" * 5000}]})
@given(damaged({"lastUpdated": T0, "tasks": [TASK, {"what": "Glaze", "due": T0}]}))
def test_adding_a_task_keeps_whatever_else_the_file_holds(document):
    text = json.dumps(document)
    if not isinstance(document["tasks"], list):
        with pytest.raises(GitmemError):
            TaskFile(text)
        return
    file = TaskFile(text)
    assert all(task.title and task.priority in PRIORITIES for task in file.tasks)
    assert all(task.created.astimezone(UTC) for task in file.tasks if task.created)
    assert len(items.parse(layout.TASKS, text, UTC)) == len(file.tasks)
    file.add("t3", "Wheel", TIME)
    written = json.loads(file.render().encode())
    assert written["tasks"].pop()["title"] == "Wheel"
    assert written == document


@given(*[st.dictionaries(st.sampled_from("abcd"), st.sampled_from(["on", "off", "7"]))] * 3)
def test_settings_merge_key_by_key(base, ours, theirs):
    sides = (json.dumps(side).encode() for side in (base, ours, theirs))
    merged = json.loads(merge(layout.SETTINGS, *sides))
    for key in "abcd":
        changed = {ours.get(key), theirs.get(key)} - {base.get(key)}
        assert merged.get(key) in (changed or {base.get(key)})


QUERY = ["kiln", " ", " ", '"', "AND", "*", "-", "(", "in march", "31 feb", "last week", "2026-13"]
QUERY += ["999 years ago", "窑炉", "가마는", "'s", "İ", "\udcb2", "\0"]


@given(st.lists(st.sampled_from(QUERY), max_size=8).map("".join))
def test_no_query_is_read_as_syntax(typed):
    with suppress(UsageError), closing(sqlite3.connect(":memory:")) as database:
        parsed = query.parse(typed, datetime(2027, 1, 2, tzinfo=UTC), UTC)
        database.execute("CREATE VIRTUAL TABLE empty USING fts5(text)")
        assert not database.execute("SELECT * FROM empty(?)", [parsed.expression]).fetchall()
        assert all(first < last for first, last in parsed.periods)


def jsonl_session(folder, turns):
    return agent_files.jsonl_file(folder / "chat.jsonl", turns)


SOURCES = {
    "jsonl": (jsonl_session, agent_files.jsonl_record),
    "claude-code": (agent_files.claude_session, agent_files.claude_record),
    "codex": (agent_files.codex_session, agent_files.codex_message),
    "openclaw": (agent_files.openclaw_session, agent_files.openclaw_event),
}


@pytest.mark.parametrize("kind", SOURCES)
@given(st.sampled_from(["user", "assistant"]), st.data())
def test_a_damaged_record_costs_no_other_message(kind, role, data):
    write, record = SOURCES[kind]
    bad = data.draw(damaged(record(agent_files.at(1), role, "Damaged")))
    with TemporaryDirectory() as folder:
        agent_files.append(write(Path(folder), agent_files.chat("Before")), bad)
        write(Path(folder), agent_files.chat("After", start=2))
        first, *_, last = messages = Follower(kind, folder).read()
    assert (first.text, last.text) == ("Before", "After")
    assert all(message.time.astimezone(UTC) and message.channel for message in messages)


REPLY = {
    "entry": "- The kiln is fired on Saturday.",
    "remarks": "Watch the cones.",
    "in_progress": ["Firing"],
    "decisions": ["Saturday"],
    "promises": [{"title": "Order clay", "due": "2027-01-09"}],
    "finished_tasks": ["t1"],
    "topic": "kiln",
}


@given(damaged(REPLY), st.sampled_from(["{}", "```json\n{}\n```", "<think>{{a</think>{} Done."]))
def test_a_models_reply_makes_one_entry_or_is_rejected(reply, wrapping):
    assert json_object(wrapping.format(json.dumps(reply))) == reply
    said = [Message("0" * 16, TIME, "user", "We fire the kiln on Saturday.", "chat")]
    background = Background(open_tasks={"t1": "Mend the kiln"}, topics=["kiln"])
    with suppress(BadReply):
        summary = checked_summary(reply, said, background, "Summarise.")
        assert summary.finished_tasks in ([], ["t1"]) and summary.topic in ("", "kiln")
        log = daily.render(daily.Entry("e1", TIME, summary.text, summary.remarks))
        assert [item.id for item in items.parse("memory/log.md", log, UTC)] == ["e1"]
