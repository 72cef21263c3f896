"""A file as people save it gives the clean file's result, or a message that names the cause."""

import json

import pytest

from tests.agent_files import T0, jsonl_record

SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
}
FILES = {
    "memory/2026-03-02.md": "# 2026-03-02\n## Kiln\n- Fired to 1200\n- Cooled\n",
    "memory/topics/glaze.md": "# Topic: glaze\n## Timeline\n- **2026-03-01 10:00 UTC** Teal\n",
    "memory/pending_tasks.json": '{\n"tasks": [{"id": "t1", "title": "Order clay"}]\n}\n',
    ".gitmem/settings.json": '{\n"budget": 3000\n}\n',
    ".env": "GITMEM_WINDOW=45\nGITMEM_TASKS=off\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_every_kind_of_file(memory, way):
    for path, text in FILES.items():
        memory.write(path, SAVED[way](text))
    assert "\n  Fired to 1200\n" in memory.out("search", "fired")
    assert "Cooled" in memory.out("blame", "memory/2026-03-02.md")
    assert "\n- **2026-03-01 10:00 UTC** Teal\n" in memory.out("topic", "show", "glaze")
    assert "Order clay" in memory.out("task", "list")
    settings = dict(line.split()[:2] for line in memory.out("config").splitlines())
    assert [settings[name] for name in ("budget", "window", "tasks")] == ["3000", "45", "off"]


def test_lines_that_end_in_cr_alone_are_named_where_they_cannot_be_used(memory):
    records = (json.dumps(jsonl_record(T0, "user", text)) + "\r" for text in ("One", "Two"))
    memory.chat.write_bytes("".join(records).encode())
    assert "chat.jsonl:1: lines end in CR" in memory.run("capture").stderr
    memory.write("MEMORY.md", "# Memory\r- The kiln is gas\r")
    assert "CR alone" in memory.run("remember", "The wheel is new", status=1).stderr
    assert "The kiln is gas" in memory.out("blame", "MEMORY.md")


def test_a_due_date_in_any_spelling_that_has_one_meaning(memory):
    clear = ["25/03/2026", "3/25/2026", "25.03.2026", "2026/03/25", "25 Mar 2026", "March 25, 2026"]
    tasks = [{"title": due, "Due": due} for due in [*clear, "03/04/2026", "tomorrow"]]
    memory.write("memory/pending_tasks.json", json.dumps(tasks))
    dues = [task["due"] for task in memory.json("task", "list")]
    assert dues == ["2026-03-25"] * len(clear) + [None, None]
