"""Capture with a model: what is sent, what it costs, and what happens when it fails."""

import pytest

from tests.machine import minutes_ago
from tests.model_server import ModelServer, error

GOOD = {"entry": "- The model's account of the firing."}


@pytest.fixture
def server(memory):
    with ModelServer(GOOD) as server:
        memory.env |= {"GITMEM_MODEL": "m", "GITMEM_BASE_URL": server.url, "GITMEM_DISTILL": "off"}
        yield server


def logs(memory):
    return "".join(path.read_text() for path in sorted(memory.root.glob("memory/2*.md")))


def test_a_key_alone_sends_nothing(memory, server):
    memory.say("We fired the kiln to 1200 degrees.", minutes_ago(5))
    memory.run("capture", env={"GITMEM_MODEL": "", "OPENAI_API_KEY": "for-openai-only"})
    assert server.requests == []


def test_the_model_writes_the_entry_and_never_gets_openais_key(memory, server):
    memory.say("We fired the kiln to 1200 degrees.", minutes_ago(5))
    memory.run("capture", env={"OPENAI_API_KEY": "for-openai-only"})
    assert "model's account" in logs(memory)
    assert "for-openai-only" not in str(server.requests[0])
    assert "Gitmem-Model: m" in memory.git("log", "-1")
    assert "Tokens spent  0 today" not in memory.out("status")


def test_while_the_model_is_down_the_briefing_has_what_waits_for_an_entry(memory, server):
    server.script = [error(401)]
    memory.say("The third element of the kiln broke.", minutes_ago(200))
    memory.say(
        "Gossip from the pottery club tonight.", minutes_ago(100), channel="club", shared=True
    )
    memory.say("What is the weather like in Lyon?", minutes_ago(5))
    memory.run("capture", status=1)
    briefing = memory.out("bootstrap")
    assert briefing.count("element") == briefing.count("weather") == 1 and "Gossip" not in briefing
    briefing = memory.out("bootstrap", "--channel", "club")
    assert briefing.count("Gossip") == 1 and "element" not in briefing


def test_after_a_failure_the_transcript_is_kept_and_the_entry_follows(memory, server):
    server.script = [error(401)]
    memory.say("We fired the kiln to 1200 degrees.", minutes_ago(5))
    memory.run("capture", status=1)
    assert "1200 degrees" in memory.transcripts() and logs(memory) == ""
    memory.chat.write_text("")
    server.script = [GOOD]
    memory.run("capture")
    assert "1200 degrees" in server.requests[-1].user
    assert logs(memory).count("model's account") == 1
    memory.run("status")


@pytest.mark.parametrize("failure", ["not JSON", error(500)], ids=["bad reply", "server error"])
def test_one_bad_window_holds_up_nothing_and_ends_built_in(memory, server, failure):
    server.script = [lambda request: failure if "poison" in request.user else GOOD]
    memory.say("The poison window mentions 3 kilns.", minutes_ago(300), channel="one")
    for run in range(3):
        memory.say(
            f"Firing number {run} went well.", minutes_ago(200 - 40 * run), channel=f"c{run}"
        )
        memory.run("capture", status=1)
        assert logs(memory).count("model's account") == run + 1
    memory.run("capture")
    assert logs(memory).count("poison window") == 1


def test_an_outage_never_costs_a_window_its_model_summary(memory, server):
    server.script = [error(401)]
    memory.say("We fired the kiln to 1200 degrees.", minutes_ago(5))
    for _ in range(4):
        memory.run("capture", status=1)
    assert logs(memory) == ""


def test_old_history_costs_nothing_until_backfill_is_agreed(memory, server):
    memory.say("We fired the kiln to 1200 degrees.")
    memory.say("The shelves are washed now.", "2026-03-02T12:00:00Z")
    memory.run("capture")
    memory.write("memory/2026-03-02.md", logs(memory).replace("washed", "scrubbed by hand"))
    asked = memory.run("backfill", "2026-03-02", "2026-03-02", status=1)
    assert "tokens" in asked.stdout and "--yes" in asked.stderr and server.requests == []
    for _ in range(2):
        memory.run("backfill", "2026-03-02", "2026-03-02", "--yes")
    assert len(server.requests) == 1
    assert "model's account" in logs(memory) and "1200 degrees" not in logs(memory)
    assert "scrubbed by hand" in logs(memory)
    memory.assert_clean()


def test_what_was_left_out_after_its_capture_never_reaches_the_model(memory, server):
    server.script = [error(401)]
    memory.say("The client pays 900 euros.", channel="client")
    memory.say("The client moves to Lyon.", minutes_ago(5), channel="client")
    memory.run("capture", status=1)
    memory.run("channel", "set", "client", "ignore")
    server.requests.clear()
    memory.run("backfill", "2026-03-02", "today", "--yes")
    assert server.requests == [] and "moves to Lyon" in logs(memory)


def test_the_daily_cap_leaves_windows_pending(memory, server):
    memory.say("We fired the kiln to 1200 degrees.", minutes_ago(5))
    assert "cap" in memory.run("capture", env={"GITMEM_DAILY_TOKEN_CAP": "10"}).stderr
    assert server.requests == [] and "1 window without an entry" in memory.out("status")


def test_a_dry_run_counts_tokens_and_spends_none(memory, server):
    memory.say("We fired the kiln to 1200 degrees.", minutes_ago(5))
    assert "m would be sent about" in memory.out("capture", "--dry-run")
    assert server.requests == []


def test_a_shared_channels_call_sees_that_channel_alone(memory, server):
    server.script = [{"entry": "- A surprise party is planned.", "in_progress": ["surprise party"]}]
    memory.say("Remind me to plan the surprise party.", minutes_ago(90))
    memory.run("capture")
    server.script = [GOOD]
    memory.say("When does the studio open?", minutes_ago(5), channel="studio", shared=True)
    memory.run("capture")
    assert "studio open" in server.requests[-1].user
    assert "surprise" not in str(server.requests[-1].body)


def test_the_prompt_can_be_overridden(memory, server):
    memory.write(".gitmem/prompts/summarise.md", "Write like a pirate, in JSON.")
    memory.say("We fired the kiln to 1200 degrees.", minutes_ago(5))
    memory.run("capture")
    assert "pirate" in server.requests[0].system
