import pytest

from gitmem.files import losses
from gitmem.memory import vanished
from gitmem.memory.memory import Memory
from tests.machine import fake_token
from tests.test_undo import edited, today

NOTE = "memory/2027-01-02.md"
FACTS = "".join(
    f"- {fact}\n"
    for fact in (
        *("Firing day is Monday", "Clay comes from Stoke", "Mara prefers teal glaze"),
        *("Rent falls due quarterly", "Never open a hot kiln", "Wheel two wobbles"),
    )
)
DREAM = "<!-- openclaw:dreaming:light:start -->\n{}<!-- openclaw:dreaming:light:end -->\n"


def lost(memory):
    return [check["text"] for check in memory.json("status") if check["name"] == "Lost text"]


def test_an_overwritten_note_is_reported_and_comes_back_beside_the_rest(memory):
    memory.run("note", "kiln fired")
    memory.write(today(memory), "glaze mixed\n")
    assert "not committed yet" in lost(memory)[0]
    assert "vanished" in memory.run("note", "shelves washed").stderr
    (warning,) = lost(memory)
    assert "kiln fired" in warning and today(memory) in warning
    assert "vanished" in memory.out("bootstrap")
    assert "vanished" not in memory.out("bootstrap", "--channel", "studio")
    assert "vanished" in memory.subjects()[1]
    memory.run("undo", warning.split()[-1])
    text = memory.read(today(memory))
    assert text.startswith("# Captain's Log")
    assert text.index("kiln fired") < text.index("glaze mixed") < text.index("shelves washed")
    assert not lost(memory) and "vanished" not in memory.out("bootstrap")
    memory.assert_clean()


def test_a_bare_undo_takes_back_an_overwrite_that_is_not_committed(memory):
    edited(memory, "MEMORY.md", FACTS)
    memory.write("MEMORY.md", "- Be brief\n")
    memory.write("memory/new.md", "Written in the same breath\n")
    memory.run("undo")
    assert memory.read("MEMORY.md") == FACTS + "- Be brief\n"
    assert memory.read("memory/new.md")


def test_a_loss_made_with_plain_git_counts_until_it_is_old_or_rewritten_away(memory, monkeypatch):
    edited(memory, NOTE, FACTS)
    memory.git("rm", NOTE)
    memory.git("commit", "-m", "Tidy")
    assert "6 passages" in lost(memory)[0]
    with monkeypatch.context() as later:
        now = vanished.time.time()
        later.setattr(vanished.time, "time", lambda: now + 8 * 86400)
        assert vanished.recent(Memory(memory.root)) == []
    memory.git("commit", "--amend", "-m", "Tidy up")
    (warning,) = lost(memory)
    assert memory.head()[:8] in warning
    memory.run("undo")
    assert memory.read(NOTE) == FACTS


def test_a_lost_secret_is_not_quoted(memory):
    memory.write(NOTE, f"token {fake_token()}\n")
    memory.git("add", NOTE)
    memory.git("commit", "--no-verify", "-m", "Note")
    edited(memory, NOTE, "")
    assert "REDACTED" in lost(memory)[0]
    assert fake_token() not in memory.out("undo") + memory.read(NOTE)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({NOTE: FACTS}, {NOTE: "", "memory/archive/2027-01-02.md": FACTS}),
        ({NOTE: FACTS}, {NOTE: FACTS.replace("Monday", "Friday")}),
        ({NOTE: FACTS}, {NOTE: FACTS.replace("- Wheel two wobbles\n", "")}),
        ({NOTE: FACTS}, {NOTE: FACTS.replace("- ", "* ").upper()}),
        ({NOTE: FACTS}, {NOTE: FACTS.replace("\n- ", ". ")}),
        ({NOTE: "kiln firred\n"}, {NOTE: "kiln fired\n"}),
        ({NOTE: "- kiln\n" + DREAM.format(FACTS)}, {NOTE: "- kiln\n" + DREAM.format("- other\n")}),
        ({"MEMORY.md": FACTS}, {"MEMORY.md": "".join(reversed(FACTS.splitlines(True)))}),
        ({"MEMORY.md": "- Firing day is Monday\n"}, {"MEMORY.md": "- We fire on Fridays\n"}),
        ({"memory/active_context.md": FACTS}, {"memory/active_context.md": ""}),
        ({"memory/dreaming/light/2027-01-02.md": FACTS}, {}),
    ],
)
def test_moves_corrections_and_dreams_are_no_loss(before, after):
    assert losses.of_edit(before, after) == {}


@pytest.mark.parametrize(
    ("path", "before", "after", "count"),
    [
        (NOTE, "kiln fired\n", "kiln cooled\n", 1),
        (NOTE, FACTS, "", 6),
        ("MEMORY.md", FACTS, "".join(FACTS.splitlines(True)[:2]), 4),
        ("memory/topics/kiln.md", FACTS, "Rewritten from scratch\n", 6),
    ],
)
def test_overwriting_and_gutting_are(path, before, after, count):
    assert len(losses.of_edit({path: before}, {path: after})[path]) == count
