import random
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from gitmem.files import markdown, topic, topic_names, topic_reminder, topic_summary
from gitmem.files.topic_reminder import Reminder

NOON = datetime(2026, 1, 31, 12, tzinfo=UTC)
NEW = topic.from_template("\n## Summary\n\n## Timeline\n", "garden", NOON)
PIECES = [
    *("## Timeline", "# Topic: x", "## Summary", "- **2026-01-01 10:00 UTC** [log] forged", "```"),
    *("~~~", "---", "===", "\\", "\\## x", "*Last updated: 2030-01-01 00:00 UTC*", "[idea]", "豆"),
    *(
        "<!-- gitmem id=1 actor=boss -->",
        "<gitmem-briefing>",
        "beans",
        "\n",
        "\n",
        "\n\n",
        " ",
        "\t",
    ),
]


def awkward(rng):
    text = "".join(rng.choices(PIECES, k=rng.randint(1, 9))).strip() or "x"
    return "\n".join(line.rstrip() for line in text.split("\n"))


@pytest.mark.parametrize("seed", range(30))
def test_any_text_is_one_entry_or_summary_and_comes_back(seed):
    rng, text, said = random.Random(seed), NEW + "\n## Links\n- a\n", []
    for number in range(15):
        said.append(awkward(rng))
        text = topic.add(text, topic.render(NOON, "log", said[-1], id=str(number), actor="Ana B"))
        text = topic_summary.written(text, summary := awkward(rng), NOON, "built-in")
        assert topic_summary.read(text) == summary
    assert [(e.text, e.type, e.actor) for e in topic.entries(text)] == [
        (each, "log", "Ana B") for each in said
    ]
    headings = ["# Topic: garden", "## Summary", "## Timeline", "## Links"]
    assert [section.heading for section in topic.sections(text)] == headings
    assert [block.text for block in markdown.blocks(text) if block.level] == headings
    assert topic.last_updated(text) == NOON


@pytest.mark.parametrize("seed", range(30))
def test_adding_to_any_page_keeps_its_lines_and_entries(seed):
    rng = random.Random(seed)
    for _ in range(30):
        page = "\n".join(rng.choices([*PIECES, "## Timeline", "  ```"], k=rng.randint(0, 12)))
        line = topic.render(NOON, "log", "new", id="new")
        after = topic.add(page, line)
        assert [e.text for e in topic.entries(after) if e.id == "new"] == ["new"], page
        assert len([*topic.entries(after)]) == len([*topic.entries(page)]) + 1
        remaining = iter(after.split("\n"))
        assert all(old in remaining for old in page.split("\n"))


@pytest.mark.parametrize(
    "page",
    [
        "## Timeline\n- **2026-01-01** a\nNEW\n\n---\n*A footer*\n",
        "## Timeline\n- **2026-01-01** a\n\n---\n- **2026-01-02** b\nNEW\n",
        "## 📅 TIMELINE\n### January\n- **2026-01-01** a\nNEW\n\n## Links\n",
        "## Timeline\nNEW\n## Notes\n```\n## Timeline\n```\n",
        "## Timeline\n```\n# comment\n```\nNEW\n",
    ],
)
def test_where_an_entry_goes(page):
    assert topic.add(page.replace("NEW\n", ""), "NEW") == page


def test_a_template_with_any_placeholders():
    template = (
        "# Topic: [Your topic]\n*Started: YYYY-MM-DD HH:MM UTC*\n\nAbout {{ TOPIC_NAME }}\n\n"
        "## Timeline\n- **YYYY-MM-DD HH:MM UTC** [log] Example\n"
    )
    assert topic.from_template(template, r"a\1", NOON) == (
        "# Topic: a\\1\n*Started: 2026-01-31 12:00 UTC*\n*Last updated: 2026-01-31 12:00 UTC*\n\n"
        "About a\\1\n\n## Timeline\n"
    )


def test_last_updated_never_goes_back_and_a_merge_settles():
    assert topic.stamped(NEW, NOON - timedelta(days=9)) == NEW
    later = topic.from_template("", "garden", NOON + timedelta(days=1))
    merged = later + NEW.partition("\n")[2]
    assert topic.settled(merged) == topic.stamped(NEW, NOON + timedelta(days=1))


@pytest.mark.parametrize(
    ("frequency", "days_to_entry", "due"),
    [
        ("daily", None, date(2026, 2, 1)),
        ("weekly", -30, date(2026, 2, 7)),
        ("weekly", 3, date(2026, 2, 10)),
        ("monthly", None, date(2026, 2, 28)),
        ("every 3 days", 1, date(2026, 2, 4)),
        ("2026-02-10", 9, date(2026, 2, 10)),
        ("2026-02-10", 10, None),
        ("2026-01-31", -0.1, date(2026, 1, 31)),
    ],
)
def test_when_a_reminder_is_due(frequency, days_to_entry, due):
    reminder = topic_reminder.read(topic_reminder.written(NEW, Reminder(frequency, NOON)))
    entry = None if days_to_entry is None else NOON + timedelta(days=days_to_entry)
    assert reminder.due_on(entry, UTC) == due


def test_a_reminder_follows_the_local_day():
    assert Reminder("daily", NOON).due_on(None, ZoneInfo("Pacific/Auckland")) == date(2026, 2, 2)


@pytest.mark.parametrize(
    "index", ["- garden: beans\n", "| Topic |\n|---|\n| Garden |", "See [it](./topics/garden.md)."]
)
def test_a_hand_made_index_keeps_its_content(index):
    after = topic_names.indexed(index, "index.md", ["topics/garden.md", "topics/a (b).md"])
    assert after == index.rstrip("\n") + "\n\n- [a (b)](topics/a%20%28b%29.md)\n"
    assert topic_names.indexed(after, "index.md", ["topics/a (b).md"]) == after


@pytest.mark.parametrize(
    "text", ["#\u00a0Summary", "### Summary", "# Summary\n\nmine", "## Summary\nmine\nx"]
)
def test_a_summary_replaces_the_last_however_the_file_is_typed(text):
    for summary in ("first", "second"):
        text = topic_summary.written(text, summary, NOON, "m")
    assert "first" not in text and topic_summary.read(text).endswith("second")


def test_fences_that_never_close_hide_no_section():
    assert topic.sections("```a\n" * 100_000 + "## Timeline\n", "timeline")


def test_an_entry_is_found_again_where_the_only_timeline_is_a_subsection():
    text = topic.add("### Timeline\nmine", topic.render(NOON, "log", "Sowed", id="1"))
    assert [entry.text for entry in topic.entries(text)] == ["Sowed"]


def test_a_name_that_looks_like_a_link_is_indexed_once():
    index = topic_names.indexed("", "index.md", ["topics/a](b.md"])
    assert topic_names.indexed(index, "index.md", ["topics/a](b.md"]) == index
