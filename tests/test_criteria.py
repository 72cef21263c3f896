"""What `forget` finds: all that people wrote, and nothing that gitmem wrote around it."""

import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitmem.files import daily, layout, markdown, transcript
from gitmem.files.criteria import Criteria
from gitmem.files.message import Message

TIME = datetime(2026, 3, 2, 9, 5, tzinfo=UTC)
LOG, TRANSCRIPT = layout.daily_log(TIME.date()), layout.transcript(TIME.date())
ID = "0123456789abcdef"
LOOKALIKES = ['"id": "{}"', '"{}": 1', "## 14:30 {}", "[transcript]({})", f"a | {{}} | {ID}", "{}"]


def stored(text):
    entry = daily.Entry(ID[:12], TIME, text, channel="shop", link="[transcript](transcripts/a.txt)")
    return {
        LOG: daily.title(TIME.date()) + daily.render(entry),
        TRANSCRIPT: transcript.render(Message(ID, TIME, "user", text, "shop")),
        "MEMORY.md": markdown.bullet(text, id=ID[:12], channel="shop"),
        layout.TASKS: json.dumps([{"id": ID[:8], "title": text, "status": "pending"}]),
    }


@given(st.sampled_from(LOOKALIKES), st.from_regex(r"[a-cé]{6,9}", fullmatch=True))
def test_text_is_found_whatever_it_looks_like(form, word):
    files = stored(form.format(word)) | {"memory/page.md": form.format(word)}
    for path, text in files.items():
        assert len(Criteria(word).select(path, text.encode())) == 1, path


@pytest.mark.parametrize("text", ["01234567", "transcript", "UTC", "09:05", "Captain", "pending"])
def test_what_gitmem_wrote_around_it_is_not(text):
    for path, content in stored("Hello").items():
        assert Criteria(text).select(path, content.encode()) == [], path


def test_of_two_channels_that_share_a_file_only_one_is_forgotten(memory):
    memory.run("context", "blocked", "Waiting for clay", "--channel", "a b")
    memory.run("context", "blocked", "Waiting for glaze", "--channel", "a-b")
    assert "clay" in memory.read("memory/channel_context/a-b.md")
    memory.run("forget", "--channel", "a-b", "--yes")
    assert b"glaze" not in memory.everything_in_git()
    assert "clay" in memory.read("memory/channel_context/a-b.md")
