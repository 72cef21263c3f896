import os
import random
import sqlite3
import string
from datetime import UTC, date, datetime

import pytest

from gitmem.memory.memory import Memory
from gitmem.memory.read import View
from gitmem.recall import passages, query, shelves
from gitmem.recall.search import search
from gitmem.secrets import fingerprint
from tests.machine import fake_token

PATHS = ("MEMORY.md", "memory/2025-01-01.md", "memory/2025-06-01.md", f"memory/{date.today()}.md")


def found(memory, text, commit=None):
    hits = search(View(Memory(memory.root), commit=commit), text, 1000)
    return sorted((hit.item.path, hit.item.line, hit.item.text) for hit in hits)


def index_files(memory):
    return sorted(Memory(memory.root).cache.glob("search-*"))


@pytest.fixture
def parsed(monkeypatch):
    """The paths that are read from now on."""
    paths, items = [], View.items
    monkeypatch.setattr(View, "items", lambda view, path: paths.append(path) or items(view, path))
    return paths


@pytest.mark.parametrize("seed", range(3))
def test_the_index_follows_any_edits_and_keeps_nothing_deleted(memory, seed):
    rng = random.Random(seed)
    files, deleted = {path: [] for path in PATHS}, []
    for _ in range(30):
        words, other = (files[path] for path in rng.sample(PATHS, 2))
        match rng.choice(["append", "append", "remove", "move", "clear"]):
            case "append":
                words += ("".join(rng.choices("bcdfghjkmnpqrtvwxz", k=16)) for _ in range(60))
            case "remove" if words:
                deleted.append(words.pop(rng.randrange(len(words))))
            case "move":
                other += words
                words.clear()
            case "clear":
                deleted += words
                words.clear()
        for path, words in files.items():
            (memory.root / path).unlink(missing_ok=True)
            if words:
                memory.write(path, "".join(f"- kiln {word}\n" for word in words))
        assert found(memory, "kiln") == sorted(
            (path, line, f"kiln {word}")
            for path, words in files.items()
            for line, word in enumerate(words, 1)
        )
        stored = b"".join(path.read_bytes() for path in index_files(memory))
        # FTS5 stores a word without the start that it shares with the one before.
        assert not [word for word in deleted if word[6:].encode() in stored]
        assert all(words[0][6:].encode() in stored for words in files.values() if words)


def test_refresh_erases_and_leaves_a_search_nothing_to_read(memory, parsed):
    memory.write(PATHS[1], "- kiln\n- xqzzvortle\n")
    shelves.refresh(Memory(memory.root))
    memory.write(PATHS[1], "- kiln\n")
    shelves.refresh(Memory(memory.root))
    assert not any(b"vortl" in path.read_bytes() for path in index_files(memory))
    parsed.clear()
    assert len(found(memory, "kiln")) == 1 and parsed == []


def test_the_next_search_finds_a_quiet_edit_a_move_and_a_deletion(memory):
    file = memory.root / "memory/2025/2025-01-01.md"
    for word in ("aaa", "bbb"):  # of the same size and time
        memory.write(file, f"- kiln {word}\n")
        os.utime(file, (10**9, 10**9))
        assert found(memory, "kiln") == [("memory/2025/2025-01-01.md", 1, f"kiln {word}")]
    file.parent.rename(memory.root / "memory/old")
    assert found(memory, "kiln") == [("memory/old/2025-01-01.md", 1, "kiln bbb")]
    memory.write(PATHS[1], "- flue\n")
    assert found(memory, "flue")
    (memory.root / PATHS[1]).unlink()
    assert not found(memory, "flue")


def test_at_reads_only_what_differs(memory, parsed):
    for path in PATHS:
        memory.write(path, "- kiln\n")
    memory.run("commit")
    memory.write(PATHS[1], "- kiln\n- kiln later\n")
    found(memory, "kiln")
    parsed.clear()
    assert len(found(memory, "kiln", memory.head())) == 4 and parsed == [PATHS[1]]
    assert len(found(memory, "kiln", memory.head())) == 4 and parsed == [PATHS[1]]


def test_a_stale_index_that_cannot_be_written_is_used_where_it_is_right(
    memory, parsed, monkeypatch
):
    for path in PATHS[:3]:
        memory.write(path, "- kiln old\n")
    found(memory, "kiln")
    before = [path.read_bytes() for path in index_files(memory)]
    connect = sqlite3.connect

    def read_only(path, **options):  # file modes would not bind root
        if "search-" in str(path):
            return connect(f"{path.as_uri()}?mode=ro", uri=True)
        return connect(path, **options)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    (memory.root / PATHS[0]).unlink()
    memory.write(PATHS[2], "- kiln new\n")
    memory.write(PATHS[3], "- kiln new\n")
    parsed.clear()
    assert [text for _, _, text in found(memory, "kiln")] == ["kiln old", "kiln new", "kiln new"]
    assert parsed == list(PATHS[2:])
    assert [path.read_bytes() for path in index_files(memory)] == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"not a database" * 99,
        lambda data: data[: len(data) // 2],
        lambda data: data[:8192] + bytes(len(data) - 8192),
        lambda data: data.replace(b"kiln 499", b"kiln \xff\xff\xff"),
    ],
)
def test_a_damaged_index_is_rebuilt(memory, damage):
    memory.write(PATHS[1], "".join(f"- kiln {n}\n" for n in range(500)))
    expected = found(memory, "kiln")
    for path in index_files(memory):
        path.write_bytes(damage(path.read_bytes()))
    assert found(memory, "kiln") == expected
    assert any(b"kiln 499" in path.read_bytes() for path in index_files(memory))


def test_the_index_follows_the_zone_and_the_allowed_secrets(memory):
    memory.write(PATHS[1], f"## 09:00\n- kiln {fake_token()}\n")
    assert memory.json("search", "kiln")[0]["time"] == "2025-01-01T09:00:00+00:00"
    memory.run("config", "set", "timezone", "Asia/Tokyo")
    assert memory.json("search", "kiln")[0]["time"] == "2025-01-01T09:00:00+09:00"
    memory.write(".gitmem/allowed-secrets", fingerprint(fake_token()))
    assert fake_token() in memory.out("search", "kiln")
    memory.write(".gitmem/allowed-secrets", "")
    assert fake_token() not in memory.out("search", "kiln")


def test_many_searches_while_files_change(memory):
    memory.write(PATHS[1], "".join(f"- filler {n}\n" for n in range(5000)) + "- needle\n")
    searches = []
    for n in range(8):
        memory.write(PATHS[2], f"- draft {n}\n")
        searches.append(memory.start("search", "needle"))
    for process in searches:
        assert process.communicate() == (f"{PATHS[1]}:5001\n  needle\n", "")


def test_any_text_finds_itself_and_its_spans_lie_in_order(memory):
    rng = random.Random(0)
    alphabet = [*string.punctuation, *"   abZ19éİß窑炉カ한ﬁ½🎉\u0301\u200d", " AND ", " in May "]
    lines = ["x" + "".join(rng.choices(alphabet, k=rng.randrange(12))) for _ in range(150)]
    memory.write(PATHS[1], "".join(f"- {line}\n" for line in lines))
    view = View(Memory(memory.root))
    for number, line in enumerate(lines, 1):
        hits = {hit.item.line: hit for hit in search(view, line, 200)}
        assert number in hits, line
        for hit in (hits[number], passages.excerpt(hits[number], 6)):
            edges = [edge for span in hit.spans for edge in span]
            assert edges == sorted(edges) and all(edge <= len(hit.item.text) for edge in edges)


@pytest.mark.parametrize(
    ("typed", "first", "last"),
    [
        ("yesterday", "2027-01-05", "2027-01-05"),
        ("last week", "2026-12-28", "2027-01-03"),
        ("this week", "2027-01-04", "2027-01-10"),
        ("last month", "2026-12-01", "2026-12-31"),
        ("last year", "2026-01-01", "2026-12-31"),
        ("last Wednesday", "2026-12-30", "2026-12-30"),
        ("in the past 3 days", "2027-01-03", "2027-01-06"),
        ("two days ago", "2027-01-04", "2027-01-04"),
        ("in March", "2026-03-01", "2026-03-31"),
        ("on 29 February", "2024-02-29", "2024-02-29"),
        ("May 7th, 2025", "2025-05-07", "2025-05-07"),
        ("the 7th of may", "2026-05-07", "2026-05-07"),
        ("2025-12", "2025-12-01", "2025-12-31"),
        ("during 2024", "2024-01-01", "2024-12-31"),
    ],
)
def test_dates_in_a_query(typed, first, last):
    period = query.parse(f"kiln {typed}", datetime(2027, 1, 6, tzinfo=UTC), UTC).periods[0]
    assert [f"{datetime.fromtimestamp(edge, UTC):%F}" for edge in period] == [first, last]


@pytest.mark.parametrize("typed", ["we may march", "port 2024", "31 February 2026", "v1-2026-01"])
def test_what_only_looks_like_a_date(typed):
    assert query.parse(typed, datetime(2027, 1, 6, tzinfo=UTC), UTC).periods == []
