"""Faults that users of similar tools reported, where they span several features."""

from datetime import UTC, datetime

from tests.agent_files import append, claude_record, codex_event, codex_message, codex_session

MONDAY, TUESDAY = "2026-03-02T10:00:00Z", "2026-03-03T10:00:00Z"


def test_notes_with_a_slug_count_as_the_days(memory):
    day = datetime.now(UTC).date()
    memory.write(f"memory/{day}-0915.md", "## Decisions\n- Kiln bricks come from Hartley\n")
    memory.write(f"memory/{day}-kiln-repair.md", "## Decisions\n- Kiln wire comes from Oslo\n")
    memory.run("distill")
    searched = memory.out("search", "kiln", "--since", "today")
    assert f"{day}-0915.md" in searched and f"{day}-kiln-repair.md" in searched
    assert "Hartley" in memory.read("MEMORY.md") and "Oslo" in memory.read("MEMORY.md")
    memory.write("MEMORY.md", "")
    briefing = memory.out("bootstrap")
    assert "Hartley" in briefing and "Oslo" in briefing
    memory.run("note", "Shelves washed")
    assert "Shelves washed" in memory.read(f"memory/{day}.md")


def test_odd_front_matter_is_adopted_untouched_and_searchable(machine):
    notes = {
        "memory/2026-03-02.md": "---\ntitle: Glaze: test two\n---\nceladon\n",
        "memory/2026-03-03.md": "---\nsome prose here\n---\ntenmoku\n",
    }
    for path, text in notes.items():
        machine.write(path, text)
    machine.init()
    for command in ("capture", "distill", "bootstrap"):
        machine.run(command)
    for word in ("Glaze", "celadon", "prose", "tenmoku"):
        assert word in machine.out("search", word)
    assert {path: (machine.root / path).read_bytes().decode() for path in notes} == notes


def test_an_oversized_turn_is_dropped_or_cut(memory):
    append(
        memory.home / ".claude/projects/shop/s1.jsonl",
        claude_record(MONDAY, "user", [{"type": "text", "text": "x" * 900_000}], isMeta=True),
        claude_record(TUESDAY, "user", [{"type": "text", "text": "y" * 900_000}]),
    )
    memory.run("source", "add", "claude-code")
    memory.run("capture")
    text = memory.transcripts()
    assert "xxx" not in text and "characters cut" in text and len(text) < 101_000
    assert all(path.stat().st_size < 5000 for path in memory.root.glob("memory/**/*.md"))


def test_a_codex_fork_adds_only_its_own_turn_on_its_own_day(memory):
    def turn(time, turn_id, text):
        started = codex_event(time, "task_started", turn_id=turn_id)
        return started, codex_message(time, "user", text, legacy=True)

    codex = memory.home / ".codex"
    append(codex_session(codex, [], session="b"), *turn(MONDAY, "t1", "Use port 81"))
    fork = codex_session(codex, [], session="a", forked_from_id="b")
    append(fork, *turn(TUESDAY, "t1", "Use port 81"), *turn(TUESDAY, "t2", "Add TLS"))
    memory.run("source", "add", "codex")
    memory.run("capture")
    monday, tuesday = map(memory.read, sorted(memory.root.glob("memory/transcripts/*")))
    assert monday.count("port 81") == 1 and "TLS" not in monday
    assert tuesday.count("TLS") == 1 and "port 81" not in tuesday


def test_an_ambiguous_due_date_is_named(memory):
    memory.write("memory/pending_tasks.json", '[{"id": "t1", "title": "Pay", "due": "03/04/2026"}]')
    assert "03/04/2026" in memory.run("task", "list").stderr
