"""log and blame, and the cache behind them."""

import random
import shutil
import sqlite3

import pytest

from gitmem.memory import past
from gitmem.memory.memory import Memory
from gitmem.recall import log
from gitmem.recall.blame import blame, warm
from gitmem.store import history
from gitmem.store.history import Filter
from tests.machine import fake_token, minutes_ago


def commit(memory, path, text, message="Edit", author="Owner", time=None):
    memory.write(path, text)
    memory.git("add", path)
    dates = {"GIT_AUTHOR_DATE": time, "GIT_COMMITTER_DATE": time} if time else None
    memory.git(
        *("commit", "--no-verify", "--allow-empty", "-m", message, f"--author={author} <a@b.c>"),
        env=dates,
    )
    return memory.head()


def summaries(memory, *args, **options):
    return [each["summary"] for each in memory.json("log", *args, **options)]


def git_blame(memory, path, revision="HEAD"):
    lines = memory.git("blame", "-ls", "--root", revision, "--", path).splitlines()
    return [line[:40] for line in lines]


def test_log_lists_gitmem_and_plain_git_and_filters_them(memory):
    memory.say("We decided on teal.", minutes_ago(90), channel="shop")
    memory.run("capture")
    memory.run("note", "kiln fired", "--actor", "Zoë")
    head = commit(memory, "MEMORY.md", "- Clay (wet) costs $4\n", "Price", "Mara")
    newest, note, capture, _ = memory.json("log")
    assert newest.items() >= {"commit": head, "kind": "edit", "actor": "Mara"}.items()
    assert (newest["summary"], newest["paths"]) == ("Price", ["MEMORY.md"])
    assert (capture["actor"], capture["model"]) == ("gitmem", "built-in")
    assert not any(path.startswith(".gitmem") for path in capture["paths"])
    for args, wanted in [
        (("--kind", "note"), [note]),
        (("--actor", "ZOË"), [note]),
        (("--actor", "built-in"), [capture]),
        (("--channel", "shop"), [capture]),
        (("--grep", "(WET) costs $4"), [newest]),
        (("--grep", "price"), [newest]),
        (("-n", 2), [newest, note]),
        (("memory/transcripts",), [capture]),
        (("--since", capture["commit"], "--until", note["commit"]), [note]),
        (("--since", "tomorrow"), []),
        (("--until", "yesterday"), []),
    ]:
        assert memory.json("log", *args) == wanted, args
    assert "+- Clay (wet)" in memory.out("log", "-p", "MEMORY.md")


def test_paths_are_typed_from_the_memory_or_from_here(memory):
    commit(memory, "memory/topics/é [1].md", "- kiln\n", "Topic")
    assert summaries(memory, "é [1].md", cwd=memory.root / "memory/topics") == ["Topic"]
    assert summaries(memory, "memory/topics/é [1].md") == ["Topic"]
    assert "kiln" in memory.out("blame", "gitmem/memory/topics/é [1].md")
    assert "kiln" in memory.out("log", "-p", memory.root / "memory/topics/é [1].md")
    memory.git("rm", "-r", "memory/topics")
    memory.git("commit", "-m", "Drop")
    assert summaries(memory, "memory/topics/é [1].md") == ["Drop", "Topic"]
    assert "does not exist now" in memory.run("blame", "memory/topics/é [1].md", status=1).stderr


@pytest.mark.parametrize(
    ("args", "named"),
    [
        (("log", "nope.md"), "nope.md"),
        (("log", "--kind", "nope"), "nope"),
        (("log", "--since", "nope"), "nope"),
        (("blame", "app.py"), "app.py"),
        (("blame", "../chat.jsonl"), "chat.jsonl"),
        (("blame", "MEMORY.md", "--at", "nope"), "nope"),
        (("show", ".git/gitmem/settings.json"), "settings.json"),
        (("show", "HEAD:app.py"), "HEAD:app.py"),
        (("show", "memory/link.md"), "link.md"),
        (("show", "2001-02-03"), "2001-02-03"),
        (("why", "MEMORY.md:99"), "99"),
        (("why", "MEMORY.md:0"), "line 0"),
        (("why", "MEMORY.md"), "Name a line"),
        (("why", "no such words"), "no such words"),
        (("diff", "--since", "nope"), "nope"),
    ],
)
def test_bad_input_is_named_and_only_memory_is_served(memory, args, named):
    commit(memory, "app.py", "hidden\n")
    (memory.root / "memory/link.md").symlink_to("../app.py")
    done = memory.run(*args, status=None)
    assert done.returncode in (1, 2) and named in done.stderr and not done.stdout


def test_secrets_in_history_reach_neither_output_nor_cache(memory):
    token = fake_token()
    commit(memory, f"memory/{token}.md", "- named\n")
    first = commit(memory, "MEMORY.md", f"- key {token}\n", f"Add {token}\n\n\x1b[2J{token}", token)
    commit(memory, "MEMORY.md", f"- key {token} \x1b[2J\n")
    for args in [
        *(("log", "-p"), ("blame", "MEMORY.md", "--at", first), ("why", "MEMORY.md:1")),
        *(("diff",), ("diff", "-p"), ("show", first), ("show", "MEMORY.md")),
    ]:
        for output in (memory.out(*args), memory.out(*args, "--json")):
            assert "REDACTED" in output and token not in output, args
            assert "\x1b" not in output and "\\u001b" not in output, args
    caches = (memory.root / ".git/gitmem").rglob("*.sqlite")
    assert token.encode() not in b"".join(path.read_bytes() for path in caches)


def test_blame_marks_uncommitted_lines_and_goes_back_in_time(memory):
    first = commit(memory, "MEMORY.md", "- one\r\n- two\r\n", author="Mara")
    memory.run("remember", "three", "--actor", "codex")
    memory.write("MEMORY.md", b"- zero\r\n" + (memory.root / "MEMORY.md").read_bytes())
    zero, one, *_, three = memory.json("blame", "MEMORY.md")
    assert (zero["commit"], zero["kind"], zero["text"]) == (None, "uncommitted", "- zero")
    assert (one["line"], one["commit"], one["actor"]) == (2, first, "Mara")
    assert (three["kind"], three["actor"]) == ("remember", "codex")
    assert [line["text"] for line in memory.json("blame", "MEMORY.md", "--at", first)] == [
        *("- one", "- two"),
    ]


@pytest.mark.parametrize("is_warm", [True, False])
def test_a_line_that_distillation_only_moved_keeps_its_origin(memory, is_warm):
    lines = ["- a\n", "- b\n", "- c\n", "- d\n"]
    first = commit(memory, "MEMORY.md", "".join(lines))
    for new in ("- e\n", "- f\n"):
        if is_warm:
            warm(Memory(memory.root))
        lines = [*lines[1:], lines[0], new]
        last = commit(memory, "MEMORY.md", "".join(lines), "Distil\n\nGitmem-Kind: distill")
    origins = {line["text"]: line["commit"] for line in memory.json("blame", "MEMORY.md")}
    assert [origins[f"- {name}"] for name in "abcdf"] == [first] * 4 + [last]
    assert git_blame(memory, "MEMORY.md").count(first) == 2


def test_a_squash_speaks_for_its_author_and_a_shallow_clone_says_where_it_ends(memory):
    memory.run("remember", "Firing day is Monday")
    memory.run("note", "kiln fired")
    assert len(memory.json("log")) == 3 and memory.json("blame", "MEMORY.md")
    message = memory.git("log", "-2", "--format=%B")
    memory.git("reset", "--soft", "HEAD~2")
    memory.git("commit", "-m", message)
    squash, _ = memory.json("log")
    assert (squash["kind"], squash["actor"]) == ("edit", "Owner")
    assert memory.json("blame", "MEMORY.md")[-1]["commit"] == memory.head()
    clone = memory.home / "clone"
    memory.git("clone", "--depth=1", memory.root.as_uri(), clone)
    for args in (("log",), ("blame", "MEMORY.md"), ("why", "Monday"), ("diff",), ("undo",)):
        done = memory.run("-C", clone, *args, status=None)
        assert "shallow" in done.stdout + done.stderr, args
    memory.git("fetch", "--unshallow", cwd=clone)
    assert memory.json("-C", clone, "log") == memory.json("log")


def test_the_cache_advances_over_a_merge_and_is_disposable(memory, monkeypatch):
    memory.git("branch", "side")
    commit(memory, "MEMORY.md", "- main\n")
    warm(Memory(memory.root))
    memory.git("switch", "side")
    commit(memory, "memory/side.md", "- side\n", time="2020-01-01T00:00:00Z")
    memory.git("switch", "main")
    memory.git("merge", "side", "-m", "Merge")
    stored, store = [], history._store
    monkeypatch.setattr(history, "_store", lambda db, new: (stored.append(new), store(db, new)))
    advanced = log.log(Memory(memory.root), Filter())
    assert [len(new) for new in stored] == [2]
    assert (advanced[0].kind, advanced[-1].summary) == ("merge", "Start this memory")
    (memory.root / ".git/gitmem/cache/history.sqlite").write_bytes(b"damaged" * 99)
    assert set(map(str, log.log(Memory(memory.root), Filter()))) == set(map(str, advanced))


def test_a_stale_cache_that_cannot_be_written_still_answers(memory, monkeypatch):
    warm(Memory(memory.root))
    head = commit(memory, "MEMORY.md", "- new\n")
    file, connect = memory.root / ".git/gitmem/cache/history.sqlite", sqlite3.connect
    before = file.read_bytes()

    def read_only(path, **options):  # permissions would not stop root
        return (
            connect(f"{file.as_uri()}?mode=ro", uri=True)
            if path == file
            else connect(path, **options)
        )

    monkeypatch.setattr(sqlite3, "connect", read_only)
    assert [line.commit for line in blame(Memory(memory.root), "MEMORY.md")] == [head]
    assert file.read_bytes() == before


def test_grep_finds_old_lines_that_were_kept_removed_or_lost_in_a_merge(memory, monkeypatch):
    monkeypatch.setattr(log, "_FIRST_BATCH", 1)
    monkeypatch.setattr(history, "_BATCH", 2)
    wanted = [commit(memory, f"memory/{name}.md", "- Quokka\n") for name in "abcd"]
    warm(Memory(memory.root))
    wanted.append(commit(memory, "memory/b.md", "- Wombat\n"))
    memory.git("checkout", "-b", "side")
    wanted.append(commit(memory, "memory/e.md", "- Quokka\n"))
    memory.git("checkout", "main")
    commit(memory, "memory/f.md", "- Wombat\n")
    memory.git("merge", "--no-verify", "-s", "ours", "side", "-m", "Merge")
    memory.write("memory/c.md", "- Not committed\n")
    memory.write(".gitignore", "d.md\n")
    for path, ids in (("", wanted), ("memory/b.md", wanted[1::3])):
        found = log.log(Memory(memory.root), Filter(path), text="quokka")
        assert sorted(each.commit for each in found) == sorted(ids)


def test_a_first_blame_steps_over_other_commits_and_follows_a_rename(memory):
    for number in range(1, 4):
        commit(memory, "memory/a.md", "".join(f"- Shelf {n}\n" for n in range(number)))
        commit(memory, "memory/other.md", f"- {number}\n")
    for old, path in (("", "memory/a.md"), ("memory/a.md", "memory/b.md")):
        if old:
            memory.git("mv", old, path)
        commit(memory, "memory/other.md", f"- {path}\n")
        assert [line.commit for line in blame(Memory(memory.root), path)] == git_blame(memory, path)


@pytest.mark.parametrize("seed", range(4))
def test_property_blame_and_log_agree_with_git_over_random_histories(memory, seed):
    rng, path = random.Random(seed), "MEMORY.md"

    def edit():
        lines = memory.read(path).splitlines()
        for _ in range(rng.randint(1, 3)):
            start = rng.randint(0, len(lines))
            new = [
                rng.choice(["", "- twin", f"- {rng.random()}"]) for _ in range(rng.randint(1, 3))
            ]
            lines[start : start + rng.randint(0, 2)] = new
        commit(memory, path, "\n".join(lines) + "\n", time=f"2026-01-{rng.randint(10, 28)}T00:00Z")

    for _ in range(4):
        edit()
    for _ in range(18):
        step = rng.choice(["edit", "edit", "merge", "merge", "rewrite", "rename", "wipe"])
        if step == "merge":
            ours = memory.head()
            memory.git("reset", "--hard", f"HEAD~{rng.randint(0, 1)}")
            edit()
            first, second = rng.sample([ours, memory.head()], 2)
            memory.git("reset", "--hard", first)
            memory.git(
                "merge", "--no-ff", "--no-verify", "-Xours", second, "-m", "Merge", check=False
            )
            memory.git("reset", "--hard")
        elif step == "rewrite":
            memory.git("reset", "--soft", "HEAD~")
            memory.git("commit", "--no-verify", "--allow-empty", "-m", "Rewritten")
        elif step == "rename":
            old, path = path, f"memory/{rng.getrandbits(20)}x.md"
            memory.git("mv", old, path)
            memory.git("commit", "--no-verify", "-m", "Rename")
            edit()
        elif step == "wipe":
            shutil.rmtree(memory.root / ".git/gitmem/cache", ignore_errors=True)
        else:
            edit()
        opened = Memory(memory.root)
        assert [line.commit for line in blame(opened, path)] == git_blame(memory, path), step
        if older := opened.git.blob("HEAD~", path) and opened.git.resolve("HEAD~"):
            ids = [line.commit for line in blame(opened, path, older)]
            assert ids == git_blame(memory, path, older)
        stamps = past.history(opened).select(Filter())
        order = {stamp.id: at for at, stamp in enumerate(stamps)}
        assert sorted(order) == sorted(memory.git("rev-list", "HEAD").split())
        assert all(order[parent] > order[each.id] for each in stamps for parent in each.parents)
