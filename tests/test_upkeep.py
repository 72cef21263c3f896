"""What capture does to the contexts and tasks."""

from tests.machine import Machine, minutes_ago
from tests.model_server import ModelServer

ACTIVE = "memory/active_context.md"


def exchange(memory, request, outcome, day="2026-03-02", **fields):
    memory.say(request, f"{day}T09:00:00Z", **{"channel": "desk"} | fields)
    memory.say(outcome, f"{day}T09:01:00Z", "assistant", **{"channel": "desk"} | fields)


def capture_with(memory, server):
    memory.run("capture", env={"GITMEM_MODEL": "m", "GITMEM_BASE_URL": server.url})


def titles(memory):
    return [task["title"] for task in memory.json("task", "list")]


def test_each_private_channel_keeps_its_latest_request_and_outcome(memory):
    exchange(memory, "Fix the kiln timer.", "The timer is fixed.")
    exchange(memory, "Price the bowls.", "Bowls cost 18 euros.", channel="shop")
    exchange(memory, "Order cobalt glaze.", "Ordered two jars of cobalt.", "2026-03-03")
    memory.say("Remind me to rob the till. Who has cups?", channel="club", shared=True)
    memory.run("capture")
    assert [(item["channel"], item["text"]) for item in memory.json("context")] == [
        ("desk", "Order cobalt glaze. → Ordered two jars of cobalt."),
        ("shop", "Price the bowls. → Bowls cost 18 euros."),
    ]
    assert memory.read(ACTIVE).count(" entry=") == 2
    assert "till" in memory.out("context", "--channel", "club")
    assert titles(memory) == []


def test_old_items_age_out_and_peoples_lines_stay(memory):
    exchange(memory, "Price the bowls.", "Bowls cost 18 euros.", channel="shop")
    exchange(memory, "Fix the kiln timer.", "The timer is fixed.")
    memory.run("capture")
    memory.write(ACTIVE, memory.read(ACTIVE).replace("is fixed", "is NOT fixed") + "- By hand\n")
    exchange(memory, "Order cobalt glaze.", "Ordered two jars.", "2026-04-03")
    memory.run("capture")
    text = memory.read(ACTIVE)
    assert "NOT fixed" in text and "By hand" in text and "cobalt" in text
    assert "bowls" not in text


def test_a_late_old_window_brings_nothing_stale(memory):
    exchange(memory, "TODO: order cobalt", "Ordered two jars.", "2026-09-03")
    memory.run("capture")
    exchange(memory, "TODO: sweep the yard", "Swept it.")
    exchange(memory, "Price the bowls.", "Bowls cost 18 euros.", channel="shop")
    memory.run("capture")
    assert ["cobalt" in item["text"] for item in memory.json("context")] == [True]
    assert titles(memory) == ["Order cobalt"]


def test_a_request_becomes_one_task_for_each_due_date(memory):
    exchange(memory, "Remind me to pay rent.", "Will do.")
    exchange(memory, "Remind me on March 5 to pay rent.", "Will do.", "2026-03-03")
    exchange(memory, "Remind me on April 5 to pay rent.", "TODO: buy myself a hat", "2026-03-04")
    memory.run("capture")
    tasks = memory.json("task", "list")
    assert [(task["title"], task["due"]) for task in tasks] == [
        ("Pay rent", "2026-03-05"),
        ("Pay rent", "2026-04-05"),
    ]
    assert all(task["channel"] == "desk" and task["entry"] for task in tasks)


def test_the_call_that_writes_an_entry_keeps_up_all_layers(memory):
    memory.run("task", "add", "Fix the kiln timer")
    memory.run("task", "add", "Leak the diary", "--channel", "club")
    timer = memory.json("task", "list")[0]["id"]
    memory.say(
        "The kiln timer is fixed. I will order cobalt. The van waits for Ines.", minutes_ago(90)
    )
    reply = {
        "entry": "- The kiln timer is fixed.",
        "in_progress": [],
        "blocked": ["The van waits for Ines"],
        "completed": ["Kiln timer fixed"],
        "promises": [{"title": "Order cobalt", "due": None}],
        "finished_tasks": [timer],
    }
    with ModelServer(reply) as server:
        capture_with(memory, server)
    assert len(server.requests) == 1 and "diary" not in server.requests[0].user
    assert titles(memory) == ["Leak the diary", "Order cobalt"]
    assert memory.out("context") == (
        "## Blocked / Waiting\n- The van waits for Ines\n\n"
        "## Recently Completed\n- Kiln timer fixed\n"
    )


def test_layers_can_be_switched_off(memory):
    for layer in ("active_context", "channel_context", "tasks"):
        memory.run("config", "set", layer, "off")
    exchange(memory, "TODO: order cobalt", "Will do.")
    memory.run("capture")
    assert memory.json("context") == titles(memory) == []
    assert not (memory.root / "memory/channel_context").exists()


def test_a_request_that_is_made_again_outlives_the_aged_task(memory):
    exchange(memory, "Remind me to descale the kettle.", "Will do.")
    memory.run("capture")
    exchange(memory, "Remind me to descale the kettle.", "Will do.", "2026-09-03")
    memory.run("capture")
    assert titles(memory) == ["Descale the kettle"]


def test_catching_up_leaves_what_capturing_every_day_would(memory, tmp_path):
    daily = Machine(tmp_path / "daily")
    daily.init()
    for number, day in enumerate(["01-05", "02-20", "03-01", "03-10", "04-02", "04-09"]):
        for machine in (memory, daily):
            request = f"Let's use kiln {number}." + f" TODO: fix shelf {number}" * (number < 3)
            channel = "shop" if day == "02-20" else "desk"
            exchange(machine, request, f"Kiln {number} is on.", f"2026-{day}", channel=channel)
        daily.run("capture")
    memory.run("capture")
    assert titles(memory) == titles(daily) == ["Fix shelf 1", "Fix shelf 2"]
    for path in (ACTIVE, "memory/channel_context/desk.md", "memory/channel_context/shop.md"):
        assert memory.read(path) == daily.read(path)


def test_a_message_dated_in_the_future_ages_nothing_out(memory):
    memory.say("Remind me to order cobalt.", minutes_ago(200), channel="desk")
    memory.say("Let's use the gas kiln.", minutes_ago(150), channel="shop")
    exchange(memory, "Price the bowls.", "Bowls cost 18 euros.", "2090-03-02", channel="shop")
    memory.run("capture")
    memory.say("Price the vases.", minutes_ago(5), channel="shop")
    memory.run("capture")
    assert titles(memory) == ["Order cobalt"]
    assert "cobalt" in memory.read(ACTIVE) and "vases" in memory.read(ACTIVE)
    assert "gas kiln" in memory.read("memory/channel_context/shop.md")


def test_a_task_from_a_channel_that_turns_out_shared_is_no_longer_the_owners(memory):
    memory.say("Remind me to order clay.", minutes_ago(200), channel="club")
    memory.run("capture")
    memory.run("channel", "set", "club", "shared")
    memory.say("Remind me to order clay.", minutes_ago(100), channel="desk")
    memory.run("capture")
    assert {task["channel"] for task in memory.json("task", "list")} == {"club", "desk"}
