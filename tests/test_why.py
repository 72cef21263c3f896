"""why, diff and show."""

import random

import pytest

from gitmem.files import differences, facts
from gitmem.files.ledger import Record
from gitmem.memory.memory import Memory
from gitmem.memory.read import View
from gitmem.memory.write import write
from gitmem.recall import diff
from gitmem.recall.why import explain, matches
from gitmem.secrets import fingerprint
from tests.machine import fake_token, minutes_ago
from tests.test_history import commit
from tests.test_undo import did, edited, today

SECRET = "surprise party on the 9th"


def distil(memory, text, id_, evidence, replaces=""):
    """As a model might: MEMORY.md becomes this one fact."""
    opened = Memory(memory.root)

    def edit(change):
        now = opened.now()
        change.replace("MEMORY.md", facts.render(text, id_, now, "", "", distilled=True) + "\n")
        change.record(Record("supports", now.isoformat(), tuple(evidence), id_, replaces=replaces))
        change.commit("distill", "Distil", actor="gitmem", model="gpt-test")

    write(opened, edit)
    return memory.head()


def test_a_fresh_clone_leads_from_a_fact_to_the_words(memory):
    memory.say("How is the weather?", minutes_ago(100), speaker="Jo")
    memory.say("We decided to fire the kiln on Mondays.", minutes_ago(100), speaker="Mara")
    memory.run("capture")
    distillation = did(memory, "distill")
    memory.chat.unlink()
    clone = memory.home / "clone"
    memory.git("clone", memory.root, clone)
    why = memory.json("-C", clone, "why", "kiln mondays")
    assert (why["item"]["path"], why["commit"]["commit"]) == ("MEMORY.md", distillation)
    ((entry, messages, others, _),) = (each.values() for each in why["evidence"])
    assert entry["kind"] == "entry" and "Mondays" in entry["text"]
    assert [(m["speaker"], m["text"]) for m in messages] == [
        ("Mara", "We decided to fire the kiln on Mondays.")
    ]
    assert [message["speaker"] for message in others] == ["Jo"]
    place = f"MEMORY.md:{why['item']['line']}"
    assert "> We decided to fire" in memory.out("-C", clone, "why", place)
    assert "weather" in memory.out("-C", clone, "why", place, "--all")


def test_notes_and_places_are_evidence_and_replaced_facts_are_listed(memory):
    edited(memory, "memory/2020-01-01.md", "# Notes\n\nWe fire on Mondays.\n")
    first = distil(memory, "Firing day is Monday", "a" * 12, ["memory/2020-01-01.md:3"])
    edited(memory, "memory/2020-01-01.md", "# Notes\n\nSomething else\n\nWe fire on Mondays.\n")
    assert "We fire on Mondays." in memory.out("why", "MEMORY.md:1")
    memory.run("note", "Moved to the end of the week")
    note = memory.json("show")[0]["id"]
    (memory.root / today(memory)).rename(memory.root / "memory/moved.md")
    second = distil(memory, "Fridays are for the kiln", "b" * 12, [note, "c" * 12], "a" * 12)
    why = memory.json("why", "MEMORY.md:1")
    assert why["evidence"][0]["entry"]["path"] == "memory/moved.md"
    assert "c" * 12 in why["remarks"][0] and why["commit"]["model"] == "gpt-test"
    edited(memory, "MEMORY.md", memory.read("MEMORY.md").replace("Fridays", "Saturdays"))
    why = memory.json("why", "MEMORY.md:1")
    assert [version["commit"]["commit"] for version in why["earlier"]] == [second, first]
    assert "edited by hand" in why["remarks"][-1]
    then = memory.out("why", "MEMORY.md:1", "--at", first)
    assert "Monday" in then and "Friday" not in then


def test_a_hand_edit_has_no_evidence(memory):
    commit(memory, "MEMORY.md", "- Firing day is Monday\n", author="Mara")
    assert "no evidence" in memory.out("why", "firing", "day")
    memory.write("MEMORY.md", "- Firing day is Friday\n")
    why = memory.json("why", "MEMORY.md:1")
    assert why["commit"] is None and why["earlier"][0]["commit"]["actor"] == "Mara"


def test_a_task_leads_to_its_conversation_from_any_of_its_lines(memory):
    memory.say("Remind me to order cobalt tomorrow.", minutes_ago(100))
    memory.run("capture")
    memory.run("task", "add", "Sweep up")
    for number, line in enumerate(memory.read("memory/pending_tasks.json").splitlines(), 1):
        if "cobalt" in line or '"entry"' in line:
            assert "> Remind me" in memory.out("why", f"memory/pending_tasks.json:{number}")
    assert "wrote it directly" in memory.out("why", "sweep up")


def test_every_distilled_line_of_the_demo_reaches_a_quoted_message(machine):
    machine.run("demo", "--keep", machine.home / "demo")
    root = next(path.parent for path in (machine.home / "demo").rglob(".gitmem"))
    memory = Memory(root)
    distilled = [f for f in facts.parse((root / "MEMORY.md").read_text()) if f.is_distilled]
    assert distilled
    for fact in distilled:
        (item,) = matches(memory, f"MEMORY.md:{fact.block.line}")
        assert any(each.messages for each in explain(memory, item).evidence), fact.text


def test_diff_tells_learned_from_changed_dropped_and_moved(memory):
    old = "- Firing day is Monday\n- Clay comes from Stoke\n- Wheel two wobbles\n"
    memory.run("task", "add", "Order cobalt")
    start = edited(memory, "MEMORY.md", old)
    end = edited(memory, "MEMORY.md", "- Wheel two wobbles\n- Firing day is Friday\n")
    memory.run("task", "done", memory.json("task", "list")[0]["id"])
    memory.write("memory/2020-01-01.md", "Not committed yet\n")

    def changes(*args):
        return {(d["change"], d["text"], d["was"]) for d in memory.json("diff", *args)}

    facts_changed = {
        ("changed", "Firing day is Friday", "Firing day is Monday"),
        ("dropped", "Clay comes from Stoke", None),
    }
    assert changes("--since", start, "--until", end) == facts_changed
    assert changes("--since", start) - facts_changed == {
        ("changed", "Order cobalt", "Order cobalt"),
        ("learned", "Not committed yet", None),
    }
    assert {change for change, *_ in changes()} == {"learned"}
    assert "-- Clay comes from Stoke" in memory.out("diff", "--since", start, "-p")
    assert "was: Firing day is Monday" in memory.out("show", end)


def test_property_the_diff_of_a_topic_is_that_of_all_its_items(memory):
    rng, path, opened = random.Random(1), "memory/topics/kiln.md", Memory(memory.root)
    entries = [f"- **2026-03-0{day} 09:00 UTC** [log] Firing {day}" for day in range(1, 6)]
    choices = [*entries * 4, "  and more", "", "## Notes", "A remark", "- A bullet"]
    for number in range(30):
        lines = rng.choices(choices + ["```"] * (number % 3 == 0), k=25)
        old = commit(memory, path, "\n".join(lines))
        at = rng.randrange(25)
        lines[at : at + rng.randrange(3)] = rng.choices(choices, k=rng.randrange(3))
        memory.write(path, "\n".join(lines))
        whole = differences.between(
            View(opened, commit=old).items(path), View(opened).items(path), {}
        )
        found = diff.changes(opened, diff.Span(old, None, [path]))
        assert [(d.change, d.item.text) for d in found] == [(d.change, d.item.text) for d in whole]
        assert all(d.item in View(opened).items(path) for d in found if d.change != "dropped")


def test_a_long_file_that_was_clean_is_redacted_once_it_is_not(memory):
    path, token = "memory/topics/kiln.md", fake_token()
    text = "".join(f"- **2026-03-02 09:00 UTC** [log] Firing {number}\n" for number in range(500))
    commit(memory, path, text)
    assert memory.out("show", path) == text
    memory.write(path, f"{text}- {token}\n")
    memory.write(".gitmem/allowed-secrets", fingerprint(token))
    assert token in memory.out("show", path)
    memory.write(".gitmem/allowed-secrets", "")
    for _ in range(2):
        shown = memory.out("diff", "--since", "HEAD")
        assert "REDACTED" in shown and token not in shown


def test_show_a_day_with_its_other_notes_and_nothing_later(memory):
    first = commit(memory, "memory/2026-03-02.md", "kiln fired\n", time="2026-03-02T09:00:00Z")
    later = commit(memory, "memory/2026-03-02-wheel.md", "mended\n", time="2026-03-04T09:00:00Z")
    day = memory.out("show", "2 March 2026")
    assert day.index("kiln fired") < day.index("mended")
    for at in (first, "2026-03-03"):
        assert memory.out("show", "2026-03-02", "--at", at) == "kiln fired\n"
        assert memory.out("show", "--at", at) == "kiln fired\n"
    assert not memory.run("show", later, "--at", first, status=1).stdout
    error = memory.run("show", "memory/2026-03-02-wheel.md", "--at", first, status=1).stderr
    assert "did not exist" in error


@pytest.fixture
def group(memory):
    memory.say(f"Remember the {SECRET}.", "2026-03-02T09:00:00Z")
    memory.say("The studio opens at nine.", "2026-03-02T09:01:00Z", channel="studio", shared=True)
    memory.say(f"Psst, the {SECRET}.", "2026-03-02T09:02:00Z", channel="family", shared=True)
    memory.run("backfill", "2026-03-02", "2026-03-02", "--yes")
    memory.run("remember", SECRET)
    return memory


def test_a_shared_channel_gets_no_history(group):
    head = group.head()
    for args in (("log", "-p"), ("blame", "MEMORY.md"), ("why", "party"), ("diff",), ("undo",)):
        done = group.run(*args, "--channel", "studio", status=1)
        assert "shared channel" in done.stderr and not done.stdout
    assert group.head() == head
    (listed,) = group.json("log", "--channel", "studio")
    assert listed["kind"] == "capture" and "family" not in str(listed) and SECRET not in str(listed)


def test_show_gives_a_shared_channel_its_own_and_one_answer_for_the_rest(group):
    transcript = "memory/transcripts/2026-03-02.txt"
    for what in ("2026-03-02", transcript, "memory/channel_log/studio/2026-03.md"):
        for flags in ((), ("--json",), ("--at", "HEAD")):
            output = group.out("show", what, "--channel", "studio", *flags)
            assert "opens at nine" in output and "party" not in output and "family" not in output
    answers = {
        (done.stdout, done.stderr)
        for what in (
            *("MEMORY.md", "memory/2026-03-02.md", "memory/channel_log/family/2026-03.md"),
            *("memory/absent.md", "HEAD", ":/party", ":/absent", "2026-03-03"),
        )
        for done in [group.run("show", what, "--channel", "studio", status=1)]
    }
    assert len(answers) == 1
    for at in (":/party", "HEAD^{/party}"):  # would tell whether a commit mentions the word
        done = group.run("show", "2026-03-02", "--channel", "studio", "--at", at, status=2)
        assert not done.stdout
