import json

from gitmem.memory import runs
from gitmem.memory.memory import Memory
from tests.machine import fake_token, minutes_ago
from tests.model_server import ModelServer
from tests.test_topics import GARDEN, OLD, counts


def using(server):
    return {"GITMEM_MODEL": "tiny", "GITMEM_BASE_URL": server.url}


def test_a_model_summarises_a_long_topic_outside_the_lock(memory):
    more = "".join(f"- **2026-04-01** [log] Row {row} was watered today.\n" for row in range(3000))
    memory.write(GARDEN, f"{OLD}{more}- **2026-04-02** [log] Key {fake_token()}\n")

    def answer(request):
        memory.run("topic", "add", "garden", "Meanwhile")
        return {"summary": "Beans are in."}

    with ModelServer(answer) as server:
        memory.run("topic", "summarize", "garden", env=using(server))
    sent = server.requests[0].user
    assert fake_token() not in sent and len(sent) < 40_000
    assert "Row 2999" in sent and json.loads(sent)["earlier"]
    assert all(part in memory.read(GARDEN) for part in ("by hand.", "Beans are in.", "Meanwhile"))
    assert "Gitmem-Model: tiny" in memory.git("log", "-1")
    assert runs.tokens_spent(Memory(memory.root)) > 0


def test_a_bad_reply_changes_nothing(memory):
    memory.write(GARDEN, OLD)
    with ModelServer({"summary": ["?"]}) as server:
        done = memory.run("topic", "summarize", "garden", env=using(server), status=1)
    assert "Nothing was changed" in done.stderr and memory.read(GARDEN) == OLD


def test_capture_files_only_private_entries_under_known_topics(memory):
    memory.write(GARDEN, OLD)
    memory.write("memory/topics/suppliers.md", "# Suppliers\n")
    said = {"beans": "garden", "hives": "bees", "crates": "suppliers", "gossip": "garden"}
    for word in said:
        memory.say(f"We ordered the {word}.", minutes_ago(0), channel=word, shared=word == "gossip")

    def answer(request):
        word = next(word for word in said if f"ordered the {word}." in request.user)
        return {"entry": f"- Ordered {word}.", "topic": said[word]}

    with ModelServer(answer) as server:
        for _ in range(2):
            memory.run("capture", env=using(server))
    assert counts(memory) == {"garden": 4, "suppliers": 0}
    assert "[dialogue] Ordered beans. <!--" in memory.read(GARDEN)
    assert memory.out("bootstrap").count("Ordered beans.") == 1
    for request in server.requests:
        assert ("garden" in request.user) == ("gossip" not in request.user)
