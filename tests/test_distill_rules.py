"""Which sentences last, which reverse each other, and the form of a fact."""

import random
from datetime import UTC, datetime

import pytest

from gitmem.capture.distill_claims import claim
from gitmem.capture.distill_rules import statements
from gitmem.files import facts, markdown


@pytest.mark.parametrize(
    "sentence",
    [
        "We decided to use Postgres for billing.",
        "ok so let’s go with pnpm",
        "From now on, answer in German.",
        "Never push to main.",
        "I prefer aisle seats.",
        "Correction: firing day is Thursday.",
    ],
)
def test_lasting_statements_are_kept_word_for_word(sentence):
    assert [said for _, said in statements(f"Hello there. {sentence}")] == [sentence]


@pytest.mark.parametrize("request_", ["Please remember that", "remember", "For future reference,"])
def test_a_request_to_remember_leaves_only_its_fact(request_):
    assert statements(f"{request_} my locker is 214") == [("Facts", "My locker is 214")]


@pytest.mark.parametrize(
    "sentence",
    [
        "Remember to buy milk.",
        "Remember when we went to Porto?",
        "Remember, you are not alone!",
        "Let's go with that.",
        "Let's go with option B.",
        "Let's use sqlite for now.",
        "Maybe we'll use Redis.",
        "I prefer the second one.",
        "I decided to take a walk.",
        "Never mind.",
        "lets use the van for todays run",
        "Let's use a longer timeout and see if it passes.",
        'Ines texted "Bad news. I have decided to sell the kiln."',
        "Never give up on your dreams.",
        "We decided nothing yet.",
        "Bob said we decided to use Oracle.",
    ],
)
def test_passing_remarks_are_not(sentence):
    assert statements(sentence) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("We decided to use Postgres for the database.", "Let's go with SQLite for the database."),
        ("We chose Postgres.", "We're switching from Postgres to SQLite."),
        ("Let's use Flask for the API.", "Let's use FastAPI instead of Flask."),
        ("I prefer tea over coffee.", "I prefer coffee over tea."),
        ("Always squash commits.", "Never squash commits."),
        ("Never squash commits.", "From now on, always squash commits."),
        ("Firing day is Monday", "Correction: firing day is Thursday"),
        ("Remember that staging is on port 8080.", "Remember that staging is on port 9090."),
        ("Remember that standup is at 9:30.", "Remember that standup is at 10:15."),
        ("our flour supplier is Hofer Mill.", "our flour supplier is Molino Rossi."),
        ("my dentist is Dr Roy", "my dentist is Dr Lee"),
        ("Our clay supplier is Hartley", "Remember that our clay supplier is now Bath."),
        ("We decided to use Redis for caching.", "We decided not to use Redis for caching."),
    ],
)
def test_plain_reversals(old, new):
    assert claim(new).reverses(claim(old)) and not claim(new).repeats(claim(old))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Let's use React for the frontend.", "Let's use TypeScript for the frontend."),
        ("Let's use Postgres for billing.", "Let's use SQLite for search."),
        ("We chose Postgres.", "Let's use SQLite instead of Postgres for tests."),
        ("Let's use ruff for linting.", "Let's use mypy for linting too."),
        ("Remember that Anna is vegetarian.", "Remember that Anna is my sister."),
        ("Remember that room 4 is Anna's.", "Remember that room 5 is Anna's."),
        ("Remember that Anna reports to Ben.", "Remember that Ben reports to Anna."),
        ("my sister is Anna", "my sister is Maria"),
        ("our flour supplier is Hofer Mill", "our flour supplier is closed on Mondays"),
        ("Let's use C.", "Let's use C++."),
        ("Never push to main.", "Never push to staging."),
        ("Never book meetings on Mondays.", "Never book meetings on Fridays."),
        ("Remember that my dentist was Dr Roy.", "Remember that their dentist is Dr Roy."),
    ],
)
def test_different_matters_stand_side_by_side(old, new):
    assert not claim(new).reverses(claim(old)) and not claim(new).repeats(claim(old))


def test_any_text_becomes_one_fact_that_shows_an_edit():
    pieces = ["<!-- gitmem id=1 sum=2 -->", "\n## ", "- ", "\\", "```", "窑", " ", "📌", "-->", "a"]
    chance, now = random.Random(4), datetime(2027, 1, 2, tzinfo=UTC)
    for _ in range(300):
        text = "".join(chance.choices(pieces, k=6)) + "kiln"
        line = facts.render(text, "abc", now, "a b", "p", distilled=True)
        file = markdown.add(facts.TITLE, facts.heading(text, ""), line)
        [fact] = facts.parse(file)
        assert (fact.id, fact.text, fact.project) == ("abc", " ".join(text.split()), "p")
        assert fact.is_distilled
        assert not facts.parse(file.replace("kiln (", "oven ("))[0].is_distilled


def test_a_fact_starts_with_a_capital_unless_it_starts_with_a_name():
    said = "Remember that our kiln is in the shed. Remember that pnpm is our installer."
    assert [text for _, text in statements(said)] == [
        "Our kiln is in the shed.",
        "pnpm is our installer.",
    ]
