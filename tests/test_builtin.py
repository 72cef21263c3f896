from datetime import UTC, date, datetime
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import summary_quality
from gitmem import tokens
from gitmem.capture import builtin
from gitmem.capture.requests import own_sentences
from gitmem.capture.sentences import sentences
from gitmem.capture.summary import Background, Promise
from gitmem.files.message import Message

TUESDAY = datetime(2027, 1, 5, 14, tzinfo=UTC)
LOCOMO = Path(__file__).parents[2] / "shared" / "data" / "locomo"


def summarise(*texts, earlier=()):
    """The user and the assistant take turns. None skips one."""
    messages = [
        Message(str(n), TUESDAY, "assistant" if n % 2 else "user", text, "main")
        for n, text in enumerate(texts)
        if text is not None
    ]
    return builtin.summarise(messages, Background(list(earlier)))


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Okoye uses v2.1, e.g. in app.py.", "It works!", "ok?"],
        ["Run `a. b` first.", 'She said "stop."', "Well... maybe not."],
        ["Meet on Jan. 8 or am 9. Januar.", "Ask Jan.", "We sold 9.", "Maybe more."],
        ["明天检查窑炉。", "然后重启服务！"],
        ["भट्ठी ठीक है।", "هل انتهى؟", "Да."],
    ],
)
def test_sentences_are_split(expected):
    assert sentences(" ".join(expected)) == expected


def test_only_prose_is_kept():
    text = """## Changes
1. **Cache**: see [the docs](https://example.org/c) and [a.py](src/a.py) for 2**8 or **kwargs
- [x] This line was wrapped by an editor after sixty characters, and
  goes on here.

````md
```
Not this.
```
````
| a | b |
> Nor this.
    indented code
2027-01-05 02:10:11 ERROR killed
  File "export.py", line 88, in run
const x = load(y);
```
Nor an unclosed block."""
    expected = [
        "Cache: see the docs (https://example.org/c) and a.py for 2**8 or **kwargs",
        "This line was wrapped by an editor after sixty characters, and goes on here.",
    ]
    assert sentences(text) == sentences("\ufeff" + text.replace("\n", "\r\n")) == expected


def test_a_coding_conversation():
    summary = summarise(
        "Why does the nightly export die?\n```\nMemoryError at line 88\n```",
        "I'll start by looking at the job. Let me check the logs.",
        None,
        "The export loaded all **4.2M** orders at once.\n\n## Next\nShall I raise the limit?",
        "no",
        None,
        "Stream the rows in batches of 5,000.",
        "Great question! The rows now stream, and 48 tests pass. Should I open a PR?",
    )
    assert summary.text.splitlines() == [
        "- User: Why does the nightly export die?",
        "- Assistant: The export loaded all 4.2M orders at once. Shall I raise the limit?",
        "- User: no. Stream the rows in batches of 5,000.",
        "- Assistant: The rows now stream, and 48 tests pass. Should I open a PR?",
    ]
    assert summary.in_progress == [
        "Stream the rows in batches of 5,000. → The rows now stream, and 48 tests pass."
        " Should I open a PR?"
    ]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Add TLS"], ["Add TLS → no outcome yet"]),
        (["Add TLS", "Done.", "thanks!", "You're welcome. Enjoy the day."], ["Add TLS → Done."]),
        (["Add TLS", "Done.", "danke"], ["Add TLS → Done."]),
        (["Add TLS", "Done.", "Now add HSTS"], ["Now add HSTS → no outcome yet"]),
        (["Add TLS", "On port 443?", "yes", "TLS is on."], ["Add TLS → TLS is on."]),
        ([None, "The backup finished."], None),
        (["hi", "Hello!"], None),
    ],
)
def test_the_latest_request_and_its_outcome(texts, expected):
    assert summarise(*texts).in_progress == expected


@pytest.mark.parametrize("text", ["Port 81", "窑炉坏了", "เตาเผาเสีย", "Печь сломалась", "42"])
def test_a_short_message_is_kept_in_any_script(text):
    assert summarise(text).text == f"- User: {text}."


def test_the_number_of_a_list_item_is_no_sentence():
    assert sentences("99. Load the kiln\n100. Fire it") == ["Load the kiln", "Fire it"]


def test_a_coding_agents_outcome_is_never_put_under_another_request():
    messages = []
    for n, part in enumerate(["flue", "lid", "cone", "shelf", "door", "relay", "vent", "plug"] * 2):
        outcome = f"Replaced {part}{n} with a Kanthal {part.upper()}-{n} from {part.title()}co."
        for role, text in (("user", f"see to the {part}"), ("assistant", outcome)):
            messages.append(Message(text, TUESDAY, role, text, "shop", project="shop"))
    lines = builtin.summarise(messages, Background()).text.splitlines()
    outcomes = [(asked, line) for asked, line in pairwise(lines) if "Replaced" in line]
    assert 3 < len(outcomes) < 16
    for asked, line in outcomes:
        assert line.count("Replaced") == 1 and f"Replaced {asked.split()[-1][:-1]}" in line


def test_code_alone_is_named_and_small_talk_is_nothing():
    assert summarise("```sh\nmake deploy\n```").text == "- User: make deploy"
    assert summarise("hi there", "Hello! 👋").text == ""


@pytest.mark.parametrize(
    "bulk",
    [
        "x" * 900_000,
        "word " * 100_000,
        "窑" * 100_000,
        "".join(f"Let's use shelf {n}. Remind me to dust shelf {n}. " for n in range(5000)),
        *(mark * 50_000 for mark in ("[a](", "**a ", ". ", "`", "ok ", "a.", "at a ", "let me ")),
    ],
    ids=lambda bulk: ascii(bulk[:8]),
)
def test_bulk_is_not_copied(bulk):
    summary = summarise(bulk, bulk)
    assert len(summary.text.encode()) < 5 * builtin.CEILING
    assert len(summary.promises) < 40


def test_a_pasted_listing_does_not_crowd_out_what_was_said():
    listing = "\n".join(f"Invoice line {n}: butter at 9.{n}" for n in range(300))
    assert summarise(f"Close on Sundays.\n{listing}", "Checking the calendar.").text == (
        "- User: Close on Sundays. Invoice line 0: butter at 9.0."
    )


def test_earlier_entries_are_not_repeated():
    first = summarise("The kiln is on port 81. The shelves are dry.").text
    assert summarise("The shelves are dry.", earlier=[first]).text == ""
    again = summarise("The kiln is on port 8. The shelves are dry.", earlier=[first])
    assert again.text == "- User: The kiln is on port 8."


def test_going_back_to_a_decision_is_news():
    earlier = ["- User: Let's use tabs. Let's use spaces."]
    assert summarise("Let's use tabs.", earlier=earlier).text == "- User: Let's use tabs."


def test_a_retold_briefing_is_no_news():
    summary = summarise("Bootstrap", "We chose Postgres 16 on Monday.")
    assert (summary.text, summary.in_progress) == ("", None)


@pytest.mark.parametrize(
    ("text", "title", "due"),
    [
        ("Remind me to call Dana.", "Call Dana", None),
        ("Can you remind me on Friday to call Dana?", "Call Dana", date(2027, 1, 8)),
        ("Oh, remind me to pay rent tomorrow", "Pay rent tomorrow", date(2027, 1, 6)),
        ("remind me in two weeks about the visa", "The visa", date(2027, 1, 19)),
        ("Nice work.\n- TODO: ship by 2027-02-01", "Ship by 2027-02-01", date(2027, 2, 1)),
        ("Remind me on 2 January to renew", "Renew", date(2028, 1, 2)),
        ("Remind me on Friday, March 5th to renew", "Renew", date(2027, 3, 5)),
        ("Remind me on Friday next week to renew", "Renew", None),
        ("Remind me on February 30 to renew", "Renew", None),
        ("Remind me to read tomorrow's agenda", "Read tomorrow's agenda", None),
        ("Fix this. TODO: add tests", "Add tests", None),
        ("Dana wrote: Hi. Remind me to buy clay", None, None),
        ("Remind me to call Dr. Li on Jan. 8.", "Call Dr. Li on Jan. 8", date(2027, 1, 8)),
        ("Recuérdame pagar mañana.", "Recuérdame pagar mañana", date(2027, 1, 6)),
        ("Recuérdame pagar por la mañana.", "Recuérdame pagar por la mañana", None),
        ("Erinnere mich an die Miete", "Erinnere mich an die Miete", None),
        ("Rappelle-moi de payer demain", "Rappelle-moi de payer demain", date(2027, 1, 6)),
        ("Напомни завтра заплатить", "Напомни завтра заплатить", date(2027, 1, 6)),
        ("明天三点提醒我交房租。", "明天三点提醒我交房租", date(2027, 1, 6)),
        ("明天不要提醒我交房租。", None, None),
        ("谢谢你提醒我交房租。", None, None),
        ("Recuérdame qué dijimos.", None, None),
        ("Напомни, как сделать rebase", None, None),
        ("Rappelle-moi ce qu'on a dit.", None, None),
        ("Remind me how to rebase.", None, None),
        ("Don't remind me to call Dana.", None, None),
        ("Fix it\n```\nTODO: handle errors\n```\n# TODO: retry\n> Remind me to pay", None, None),
        ("Summarise this email:\n\nHi Sam. Remind me to send the keys.", None, None),
        ("Review it.\n" + "A line of the document.\n" * 100 + "TODO: add a chart", None, None),
    ],
)
def test_promises(text, title, due):
    assert summarise(text).promises == ([Promise(title, due)] if title else [])


def test_only_a_persons_plain_words_decide_or_promise():
    summary = summarise(
        "Let's go with Postgres. Let's use Redis? We'll use S3 if it is cheap.",
        "We decided on MySQL. TODO: add an index",
    )
    assert (summary.decisions, summary.promises) == (["Let's go with Postgres."], [])


PIECES = [
    "Kiln",
    " 12",
    ". ",
    "?",
    "\n",
    "\u2028",
    "- ",
    "```",
    "**",
    "窑。",
    "yes",
    "TODO: ",
    "\udcb2",
]


@given(st.lists(st.text() | st.lists(st.sampled_from(PIECES)).map("".join), max_size=5))
def test_no_text_forges_a_speaker_or_passes_a_budget(texts):
    for line in summarise(*texts).text.splitlines():
        assert line.startswith(("- User: ", "- Assistant: "))
    assert tokens.count("\n".join(builtin.key_sentences(texts, 12))) <= 12


def test_key_sentences_keep_facts_in_order():
    texts = ["That is so nice. Ingrid fixed the kiln for 340 euros.", "Okay. We fire on Saturday."]
    assert builtin.key_sentences(texts * 2, 20) == [
        "Ingrid fixed the kiln for 340 euros.",
        "We fire on Saturday.",
    ]


@pytest.mark.skipif(not LOCOMO.is_dir(), reason="needs the LoCoMo conversations")
def test_half_of_the_answer_words_are_kept_in_15_percent_of_the_tokens():
    kept, size = summary_quality.measure(LOCOMO, summary_quality.built_in)
    assert kept >= 0.5
    assert size <= 0.15


@pytest.mark.parametrize("paste", ["\nWe decided to sell.", " Sam wrote: We decided to sell."])
def test_remember_this_is_followed_by_one_line_of_ones_own(paste):
    own = " ".join(own_sentences(f"Remember this: my dentist opens at 10:30.{paste}"))
    assert "dentist opens at 10:30." in own and "sell" not in own
