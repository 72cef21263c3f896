"""Seeded property tests for the formats that capture writes."""

from datetime import UTC, date, datetime, timedelta, timezone

from hypothesis import given
from hypothesis import strategies as st

from gitmem.errors import GitmemError
from gitmem.files import daily, items, layout, ledger, marker, trailers, transcript
from gitmem.files.carry import carry
from gitmem.files.message import Message, message_id
from gitmem.files.text import one_line, printable

DAY = date(2026, 3, 2)
TIME = datetime(2026, 3, 2, 9, 5, 7, tzinfo=timezone(timedelta(hours=5, minutes=45)))
TRICKS = [
    *(
        "\n",
        "\n",
        "\n\n",
        " ",
        "\\",
        "---",
        "## 09:00 UTC",
        "# ",
        "**Remarks:** ",
        "```",
        "- ",
        "|",
    ),
    *("<!--", "-->", "%20", "<!-- gitmem id=a at=2026-03-02T09:00:00+00:00 -->", "\u2028", "é"),
    *("09:00:00 +0000 [user] | chat | 0123456789abcdef", "Gitmem-Actor: x", "<gitmem-briefing>"),
]
texts = st.lists(st.sampled_from(TRICKS) | st.text(max_size=5), max_size=12).map("".join)
said = texts.map(lambda text: printable(text).strip()).filter(bool)
names = texts.map(one_line).filter(bool)
files = st.lists(st.sampled_from([b"a\n", b"b\n", b"c\n", b"d\r\n", b"\n", b"e"])).map(b"".join)


@given(st.lists(st.tuples(said, names), max_size=4))
def test_a_transcript_gives_back_what_was_said(records):
    messages = [
        Message(message_id(str(number)), TIME, "user", text, channel)
        for number, (text, channel) in enumerate(records)
    ]
    text = "".join(map(transcript.render, messages))
    assert [placed.message for placed in transcript.messages(text, DAY)] == messages


@given(st.lists(st.tuples(said, said | st.just(""), names, texts), max_size=3))
def test_entries_survive_among_other_peoples_text(records):
    # Text that was copied from a memory file is not escaped twice.
    records = [(marker.unescape(a), marker.unescape(b), *rest) for a, b, *rest in records]
    entries = [daily.Entry(f"e{n}", TIME, *fields[:3]) for n, fields in enumerate(records)]
    foreign = (marker.escape(fields[3]) + "\n" for fields in records)
    text = "".join(other + daily.render(e) for other, e in zip(foreign, entries, strict=True))
    assert [placed.entry for placed in daily.entries(text)] == entries


@given(said, st.dictionaries(st.sampled_from(["id", "channel"]), names, min_size=1))
def test_a_marker_holds_any_value_and_cannot_be_forged(text, fields):
    escaped = marker.escape(text)
    assert marker.split(f"{escaped} {marker.render(**fields)}") == (escaped, fields)


@given(texts, texts, names)
def test_no_subject_or_body_adds_a_trailer(subject, body, actor):
    message = trailers.render(f"Note {subject}", body, [("kind", "note"), ("actor", actor)])
    assert trailers.parse(message) == {"kind": ["note"], "actor": [actor]}


@given(st.lists(names, max_size=3), names, st.booleans(), texts)
def test_ledger_records_survive_among_junk(ids, channel, shared, junk):
    record = ledger.Record("captured", TIME.isoformat(), tuple(ids), channel=channel, shared=shared)
    assert list(ledger.records(f"{junk}\n{ledger.render(record)}")) == [record]


@given(
    texts,
    st.sampled_from(["MEMORY.md", layout.daily_log(DAY), layout.transcript(DAY), layout.TASKS]),
)
def test_any_text_parses_into_items_that_do_not_overlap(text, path):
    try:
        found = items.parse(path, text, UTC)
    except GitmemError:
        assert path == layout.TASKS
        return
    lines = [line for item in found for line in range(item.line, item.end + 1)]
    assert lines == sorted(set(lines)) and max(lines, default=0) <= text.count("\n") + 1


@given(names, names)
def test_channel_files_stay_inside_their_folder(one, other):
    assert layout.kind_of(layout.channel_context(one)) == "channel_context"
    assert layout.is_memory(layout.channel_log(one, DAY))
    assert "/" not in layout.channel_slug(one)
    assert layout.channel_slug(f"{one}:{other}") != layout.channel_slug(f"{one}/{other}")


@given(files, files, files)
def test_a_change_is_carried_once_and_keeps_what_was_appended(old, start, end):
    old, new, late = old + b"old\n", start + b"new\n" + end + b"\n", b"late\n"
    for wanted in (new, old + new):
        carried = carry(old, wanted, old + late, bytes)
        assert carried.count(b"late\n") == carried.count(b"new\n") == 1
        assert carry(old, wanted, carried, bytes) == carried


@given(files, st.integers(0, 9))
def test_an_append_that_was_cut_short_is_finished(old, written):
    added = b"\n## entry\n"
    assert carry(old, old + added, old + added[:written], bytes) == old + added
