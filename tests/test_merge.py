import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitmem.errors import GitmemError
from gitmem.files import daily, disputes, layout, pieces, transcript
from gitmem.files.merge import merge
from gitmem.files.message import Message
from gitmem.files.removal import Removal

NOW = datetime(2026, 3, 2, 9, tzinfo=UTC)
FORMATS = {
    "memory/2026-03-02.md": lambda n: daily.render(
        daily.Entry(f"{n:012x}", NOW, f"item{n}.\n\n---")
    ),
    "memory/transcripts/2026-03-02.txt": lambda n: transcript.render(
        Message(f"{n:016x}", NOW, "user", f"item{n}.\n# Same", "main")
    ),
    "MEMORY.md": lambda n: f"- item{n}. <!-- gitmem id={n:012x} -->\n",
    "memory/page.md": lambda n: f"- item{n}.\n",
    "memory/topics/kiln.md": lambda n: (
        f"- **2026-03-02** item{n}. <!-- gitmem id={n:012x} -->\n  b\n"
    ),
    layout.TASKS: None,
}
LINES = st.sampled_from(
    ["# A", "## B", "## 09:00 UTC", "", "---", "- x", "- y", "  z", "```", "w\r", "\xe9", "v w"]
    + [f"- f{n % 3} <!-- gitmem id={n % 2} -->" for n in range(4)]
)
TEXTS = st.lists(LINES, max_size=12).map("\n".join)


def merged(base, ours, theirs, path="MEMORY.md"):
    return merge(path, *(text and text.encode() for text in (base, ours, theirs))).decode()


def file_of(path, numbers):
    if path == layout.TASKS:
        return json.dumps({"tasks": [{"id": f"{n:012x}", "title": f"item{n}."} for n in numbers]})
    return "# Title\n" + "".join(map(FORMATS[path], numbers))


@pytest.mark.parametrize("path", FORMATS)
@given(st.integers(0, 6), *[st.lists(st.integers(0, 11), unique=True)] * 2)
def test_items_merge_as_sets(path, count, ours, theirs):
    base = set(range(count))
    text = merged(*(file_of(path, side) for side in (sorted(base), ours, theirs)), path)
    expected = {*ours} & {*theirs} | {*ours, *theirs} - base
    assert [text.count(f"item{n}.") for n in range(12)] == [n in expected for n in range(12)]
    if path == layout.TASKS:
        assert len(json.loads(text)["tasks"]) == len(expected)
    else:
        assert text.count("# Title") == 1


@given(TEXTS, TEXTS, TEXTS)
def test_no_new_line_of_either_side_is_lost(base, ours, theirs):
    text = merged(base or "#", ours or "#", theirs or "#")
    for line in {*ours.split("\n"), *theirs.split("\n")} - {*base.split("\n")}:
        assert line.partition(" <!--")[0].strip() in text


@given(TEXTS, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "latin-1"]))
def test_pieces_join_to_the_same_bytes(text, encoding):
    data = text.encode(encoding)
    assert (
        pieces.to_bytes(pieces.join(pieces.split("MEMORY.md", pieces.to_text(data))), data) == data
    )


@pytest.mark.parametrize("path", FORMATS)
@given(st.lists(st.integers(0, 9), unique=True), st.sets(st.integers(0, 9)))
def test_a_removal_takes_only_what_it_names(path, numbers, unwanted):
    removal = Removal({f"{n:0{width}x}" for n in unwanted for width in (12, 16)})
    removal.add(path, (f"- item{n}." for n in unwanted))
    left = removal.apply(path, file_of(path, numbers).encode())[0].decode()
    expected = file_of(path, [n for n in numbers if n not in unwanted])
    assert json.loads(left) == json.loads(expected) if path == layout.TASKS else left == expected


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [
        # The same words under two headings are two facts.
        ("## Ann\n## Ben\n", "## Ann\n- nuts\n## Ben\n", "## Ann\n## Ben\n- nuts\n",
         "## Ann\n- nuts\n## Ben\n- nuts\n"),
        # Our line stays out of their new section.
        ("## Ann\n- a\n", "## Ann\n- a\n- b\n", "## Ann\n- a\n\n## Ben\n- c\n",
         "## Ann\n- a\n- b\n\n## Ben\n- c\n"),
        # A heading that they deleted stays for our new line.
        ("## Ann\n- a\n## Ben\n- b\n", "## Ann\n- a\n## Ben\n- b\n- c\n", "## Ann\n- a\n",
         "## Ann\n- a\n## Ben\n- c\n"),
        # A move and a rename.
        ("## Do\n- a\n- b\n## Done\n", "## Do\n- b\n## Done\n- a\n",
         "## To do\n- a\n- b\n## Done\n", "## To do\n- b\n## Done\n- a\n"),
        # Two notes of the same minute stay two.
        (None, "# Log\n\n## 09:00\nOne\n\n---\n", "# Log\n\n## 09:00\nTwo\n\n---\n",
         "# Log\n\n## 09:00\nTwo\n\n---\n\n## 09:00\nOne\n\n---\n"),
        # Nothing but front matter goes above a title.
        (None, "- a\n", "# T\n- b\n", "# T\n- a\n- b\n"),
        (None, "---\nk: v\n---\n# T\n- b\n", "- a\n", "---\nk: v\n---\n# T\n- a\n- b\n"),
        (None, "# T\n- b\n", "---\nk: v\n---\n- a\n", "---\nk: v\n---\n# T\n- a\n- b\n"),
        ("a", "a\nb", "a\nc", "a\nc\nb"),
        ("\ufeffa\r\n", "\ufeffa\r\nb\r\n", "\ufeffa\r\nc\r\n", "\ufeffa\r\nc\r\nb\r\n"),
        # An edit outlasts a deletion, and a deleted file keeps only what is new.
        ("- day is Monday\n- b\n", "- day is Friday\n- b\n", "- b\n", "- day is Friday\n- b\n"),
        ("# T\n- a\n", "# T\n- a\n- b\n", None, "# T\n- b\n"),
        ("Last updated: 2026-01-01\n", "Last updated: 2026-01-03\n", "Last updated: 2026-01-02\n",
         "Last updated: 2026-01-03\n"),
    ],
)  # fmt: skip
def test_text(base, ours, theirs, expected):
    assert merged(base, ours, theirs) == expected


@pytest.mark.parametrize(
    ("path", "frame"),
    [
        ("memory/2026-03-02.md", "# Captain's Log\n"),
        ("memory/topics/kiln.md", "# Kiln\n*Started: 2026-03-02*\n\n## Summary\n\n## Timeline\n"),
    ],
)
def test_what_outlives_its_deleted_file_keeps_the_title(path, frame):
    old, new = map(FORMATS[path], (1, 2))
    for sides in ((frame + old + new, None), (None, frame + old + new)):
        assert merged(frame + old, *sides, path) == frame + new
    assert merge(path, (frame + old + new).encode(), (frame + old).encode(), None) is None


def test_a_fact_that_both_replaced_is_kept_twice_and_marked():
    facts = (f"- Firing is on {day} <!-- gitmem id={day} -->\n" for day in ("Mon", "Tue", "Wed"))
    text = merged(*facts)
    assert disputes.find(text) == [[1, 2]]
    assert text.startswith("- Firing is on Wed [two versions #1] <!-- gitmem id=Wed -->\n")


def test_tasks_merge_by_field_and_clashing_numbers_part():
    def tasks(*objects):
        return json.dumps(
            [{"id": 1, "title": "Fire", "status": "pending"} | objects[0], *objects[1:]]
        )

    ours = tasks({"status": "done"}, {"id": 2, "title": "Glaze"})
    theirs = tasks({"status": "blocked", "note": "gas"}, {"id": 2, "title": "Trim"})
    assert json.loads(merged(tasks({}), ours, theirs, layout.TASKS)) == [
        {"id": 1, "title": "Fire", "status": "done", "note": "gas"},
        {"id": 2, "title": "Trim"},
        {"id": "2b", "title": "Glaze"},
    ]
    with pytest.raises(GitmemError, match="cannot be read"):
        merged(tasks({}), ours, "{", layout.TASKS)


def test_settings_merge_by_key_and_the_more_careful_choice_wins():
    base = '{"excluded_projects": ["a"]}'
    ours = '{"channels": {"studio": "shared"}, "window": "10"}'
    theirs = '{"channels": {"studio": "private"}, "excluded_projects": ["a", "b"]}'
    assert json.loads(merged(base, ours, theirs, layout.SETTINGS)) == {
        "channels": {"studio": "shared"},
        "excluded_projects": ["b"],
        "window": "10",
    }
