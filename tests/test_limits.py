"""Each limit in docs/limits.md, tried under a cap on memory and on processor time."""

import json
import subprocess
import sys

import pytest
import zstandard

from tests.agent_files import T0, chat, jsonl_record, openclaw_database
from tests.gateway_server import TOKEN, serve
from tests.machine import GITMEM, minutes_ago
from tests.model_server import ModelServer

resource = pytest.importorskip("resource")
MB = 2**20


def capped(machine, *args, status=0, stdin=subprocess.DEVNULL, megabytes=400):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes * MB, megabytes * MB))

    command = [GITMEM, "-C", machine.root, *map(str, args)]
    options = {"capture_output": True, "text": True, "preexec_fn": cap, "timeout": 300}
    done = subprocess.run(command, env=machine.env, stdin=stdin, **options)
    assert status in (None, done.returncode) and done.returncode in (0, 1, 2), done.stderr[-2000:]
    return done.stdout + done.stderr


def line(text):
    return json.dumps(jsonl_record(T0, "user", text)).encode() + b"\n"


@pytest.mark.parametrize(
    ("command", "most", "named"),
    [
        ("note", 100_000, "100,000"),
        ("topic add kiln", 100_000, "100,000"),
        ("remember", 2_000, "2,000"),
        ("context blocked", 1_000, "1,000"),
        ("task add", 500, "500"),
        ("search", 2_000, "2,000"),
        ("forget --dry-run", 2_000, "2,000"),
    ],
)
def test_typed_text(memory, command, most, named):
    text = ("kiln " * most)[: most - 1] + "s"
    assert named in capped(memory, *command.split(), text + "s", status=2)
    memory.write("memory/page.md", text)
    capped(memory, *command.split(), text)


def test_a_topics_name_and_the_number_of_hits(memory):
    capped(memory, "topic", "add", "k" * 200, "fired")
    assert "200 bytes" in capped(memory, "topic", "add", "k" * 201, "fired", status=2)
    capped(memory, "search", "fired", "--limit", 1000)
    assert "1,000" in capped(memory, "search", "fired", "--limit", 1001, status=2)


def test_endless_standard_input(memory):
    with open("/dev/zero", "rb") as endless:
        assert "100,000" in capped(memory, "note", "-", stdin=endless, status=2)
        assert "briefing" not in capped(memory, "hook", "claude-code", stdin=endless)


def test_a_source_line_of_a_gigabyte_is_skipped_and_named(memory):
    with memory.chat.open("wb") as file:
        file.write(line("Before the hole."))
        file.seek(1024 * MB)  # a hole, which takes no room on the disk
        file.write(b"\n" + line("After the hole."))
    assert "chat.jsonl:2: a record of over 64 MB" in capped(memory, "capture")
    assert memory.transcripts().count(" the hole.") == 2


def test_so_is_one_that_is_compressed(memory):
    archive = memory.home / "old.jsonl.zst"
    with zstandard.ZstdCompressor(1).stream_writer(archive.open("wb")) as file:
        for data in (*[bytes(MB)] * 1024, b"\n", line("After the hole.")):
            file.write(data)
    memory.run("source", "add", f"jsonl:{archive}")
    assert "old.jsonl.zst:1: a record of over 64 MB" in capped(memory, "capture")
    assert "After the hole." in memory.transcripts()


def test_so_is_a_row_of_openclaws_database(memory):
    openclaw_database(memory.home / ".openclaw", chat("x" * 65 * MB, "After the hole."))
    memory.run("source", "add", "openclaw")
    assert "row 0: a record of over 64 MB" in capped(memory, "capture")
    assert "After the hole." in memory.transcripts()


def test_a_huge_reply_of_the_gateway(memory):
    memory.env["OPENCLAW_GATEWAY_TOKEN"] = TOKEN
    with serve(lambda *_: (200, " " * (64 * MB + 1))) as url:
        memory.run("source", "add", f"gateway:{url}")
        assert "more than 64 MB" in capped(memory, "capture", status=None)


@pytest.mark.parametrize(("size", "named"), [(4_001, "4,000"), (2 * MB, "200,000")])
def test_a_models_reply(memory, size, named):
    memory.say("We fired the kiln to 1200 degrees.", minutes_ago(5))
    with ModelServer({"entry": ("kiln " * size)[:size]}) as server:
        memory.env |= {"GITMEM_MODEL": "m", "GITMEM_BASE_URL": server.url}
        assert named in capped(memory, "capture", status=None)
    assert "1200 degrees" in memory.transcripts()


def test_a_huge_message_keeps_its_two_ends(memory):
    memory.say("The start. " + "word " * 2 * MB + "The end.")
    capped(memory, "capture")
    text = memory.transcripts()
    assert len(text) < 101_000 and "The start." in text and "The end." in text


def test_a_source_of_nothing_but_broken_lines_names_ten(memory):
    memory.chat.write_bytes(b"{\n" * 50_000)
    assert capped(memory, "capture").count("not valid JSON") == 10


def test_a_memory_file_of_a_gigabyte_is_left_alone_and_stops_nothing(memory):
    memory.run("note", "kiln fired")
    with (memory.root / "memory/huge.md").open("wb") as file:
        file.truncate(1024 * MB)
    capped(memory, "note", "kiln cooled")
    assert "kiln cooled" in capped(memory, "bootstrap")
    assert "kiln cooled" in capped(memory, "search", "kiln")
    assert "huge.md is over 64 MB" in capped(memory, "status", status=None)
    for command in ("log", "diff", "distill", "capture"):
        capped(memory, command)
    assert "huge.md" not in memory.git("ls-files")


def test_a_model_command_that_never_stops_talking(memory):
    memory.say("We fired the kiln to 1200 degrees.", minutes_ago(5))
    memory.env |= {"GITMEM_MODEL_COMMAND": "yes", "GITMEM_MODEL_TIMEOUT": "5"}
    assert "over 16 MB" in capped(memory, "capture", status=1)
    assert "1200 degrees" in memory.transcripts()
