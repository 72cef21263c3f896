"""Claude Code, Codex and the projects that they work in."""

import os
import subprocess

import pytest

from gitmem.memory.project import project_name, remote_name
from tests.agent_files import (
    T0,
    Follower,
    append,
    at,
    chat,
    claude_record,
    claude_session,
    codex_event,
    codex_message,
    codex_record,
    codex_session,
    zstd,
)

TUESDAY = "2027-01-05T09:00:00.000Z"
WRITERS = {"claude-code": claude_session, "codex": codex_session}


def attachment(**fields):
    return {"type": "attachment", "uuid": "a1", "timestamp": at(9), "attachment": fields}


def user(content, **fields):
    return claude_record(at(9), "user", content, **fields)


def claude_texts(folder, *records):
    append(claude_session(folder, chat("Hello")), *records)
    follower = Follower("claude-code", folder)
    texts = follower.texts()
    assert (texts[0], follower.problems) == ("Hello", [])
    return texts[1:]


@pytest.mark.parametrize(
    "record",
    [
        user([{"type": "text", "text": "x" * 900_000}], isMeta=True),
        user("Earlier we picked Postgres.", isCompactSummary=True),
        user("Audit the ids.", isSidechain=True),
        user("Finished.", origin={"kind": "task-notification"}),
        user("<bash-input>ls</bash-input>"),
        user("[Request interrupted by user]"),
        user([{"type": "tool_result", "content": "text"}], toolUseResult="text"),
        user("Hello") | {"type": "api-request-blob"},
        attachment(type="hook_additional_context", content=["Briefing: we chose teal."]),
        attachment(type="queued_command", commandMode="task-notification", prompt="Done"),
        {"type": "novel", "message": 7},
    ],
    ids=range(11),
)
def test_claude_drops_what_nobody_said(tmp_path, record):
    assert claude_texts(tmp_path, record) == []


def test_claude_keeps_a_mid_turn_message_once(tmp_path):
    queued = {"type": "queue-operation", "content": "Stop, use staging."}
    typed = attachment(type="queued_command", commandMode="prompt", prompt="Stop, use staging.")
    assert claude_texts(tmp_path, queued, typed) == ["Stop, use staging."]


def test_claude_keeps_words_beside_context(tmp_path):
    mention = "Why is <system-reminder>x</system-reminder> shown?"
    blocks = ["<ide_selection>a\nb</ide_selection>", "<system-reminder>c</system-reminder>\nFix it"]
    content = [{"type": "text", "text": text} for text in blocks]
    assert claude_texts(tmp_path, user(content), user(mention)) == ["Fix it", mention]


@pytest.mark.parametrize("kind", WRITERS)
def test_the_summarisers_own_session_is_skipped(tmp_path, kind):
    follower = Follower(kind, tmp_path)
    WRITERS[kind](tmp_path, chat("[gitmem summariser] Summarise this."))
    assert follower.read() == []
    WRITERS[kind](tmp_path, [(at(5), "assistant", "A summary.")])
    WRITERS[kind](tmp_path, chat("Hi", "Hello", "[gitmem summariser] is what?"), session="s2")
    assert follower.texts() == ["Hi", "Hello", "[gitmem summariser] is what?"]
    assert follower.problems == []


@pytest.mark.parametrize(
    ("kind", "record"),
    [
        ("claude-code", user([{"type": "words", "words": "Hi"}])),
        ("claude-code", user("Hi") | {"type": "human"}),
        ("codex", codex_event(T0, "item_completed", item={"type": "HumanMessage"})),
        ("codex", codex_event(T0, "task_complete")),
        ("codex", codex_record(T0, "response_item", type="message", role="assistant")),
        ("codex", {"type": "turn.completed"}),
    ],
)
def test_turns_without_messages_are_a_problem(tmp_path, kind, record):
    path = append(WRITERS[kind](tmp_path, []), record)
    follower = Follower(kind, tmp_path)
    assert follower.read() == []
    assert follower.problems[0].startswith(f"{path}: has turns but no message")


def test_codex_turn_of_only_a_shell_command_is_no_problem(tmp_path):
    command = codex_event(T0, "item_completed", item={"type": "CommandExecution"})
    append(codex_session(tmp_path, []), command, codex_event(T0, "task_complete"))
    follower = Follower("codex", tmp_path)
    assert (follower.read(), follower.problems) == ([], [])


def test_codex_fork_keeps_the_ids_of_its_copy(tmp_path):
    def turn(time, turn_id, text):
        started = codex_event(time, "task_started", turn_id=turn_id)
        return started, codex_message(time, "user", text, legacy=True)

    append(codex_session(tmp_path, [], session="a"), *turn(T0, "t1", "Use port 81"))
    fork = codex_session(tmp_path, [], session="b", forked_from_id="a")
    append(fork, *turn(TUESDAY, "t1", "Use port 81"), *turn(TUESDAY, "t2", "Add TLS"))
    original, copy, new = Follower("codex", tmp_path).read()
    assert original.id == copy.id != new.id


def test_codex_counts_repeats_across_runs(tmp_path):
    follower, ids = Follower("codex", tmp_path), []
    for second in range(2):
        append(codex_session(tmp_path, []), codex_message(at(second), "user", "yes", "t1"))
        ids += [message.id for message in follower.read()]
    assert ids[0] != ids[1]
    assert ids == [message.id for message in Follower("codex", tmp_path).read()]


def test_codex_archive_gives_the_same_messages(tmp_path):
    path = codex_session(tmp_path, chat("# Context\nx.py\n## My request for Codex:\nGo", "Done."))
    live = Follower("codex", tmp_path).read()
    (tmp_path / "archived_sessions").mkdir()
    (tmp_path / "archived_sessions" / f"{path.name}.zst").write_bytes(zstd(path.read_bytes()))
    path.unlink()
    assert Follower("codex", tmp_path).read() == live
    assert [(message.who, message.text) for message in live] == [("User", "Go"), ("Codex", "Done.")]


def test_codex_names_a_removed_folder_by_its_recorded_remote(tmp_path):
    git = {"repository_url": "git@example.com:acme/shop.git"}
    codex_session(tmp_path, chat("Hi"), cwd=tmp_path / "gone", git=git)
    assert Follower("codex", tmp_path).read()[0].project == "example.com/acme/shop"


@pytest.mark.parametrize("remote", ["", "https://example.com/acme/shop.git"])
def test_subfolders_and_worktrees_are_one_project(tmp_path, remote):
    root = tmp_path.resolve() / "shop"
    (root / "src").mkdir(parents=True)
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "GIT_CONFIG_NOSYSTEM": "1"}

    def git(*args):
        identity = ["-c", "user.name=Mara", "-c", "user.email=mara@example.com"]
        subprocess.run(["git", *identity, *args], cwd=root, env=env, check=True)

    git("init", "-q")
    git("commit", "-q", "--allow-empty", "-m", "Start")
    git("worktree", "add", "-q", "../side")
    if remote:
        git("remote", "add", "upstream", "https://example.com/other/shop")
        git("remote", "add", "origin", remote)
    name = "example.com/acme/shop" if remote else str(root)
    for folder in (root, root / "src", root / "removed", tmp_path / "side"):
        assert project_name(str(folder)) == name
    claude_session(tmp_path, chat("Hi"), cwd=root / "src")
    (message,) = Follower("claude-code", tmp_path).read()
    assert (message.channel, message.project, message.shared) == (name, name, False)


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:acme/shop.git",
        "ssh://git@example.com:2222/acme/shop",
        "https://mara:p@ss/word@Example.com/Acme/shop.git/",
        "https://example.com/acme/shop?token=abc",
        "mara:password@example.com:acme/shop",
    ],
)
def test_every_spelling_of_a_remote_has_one_name(url):
    assert remote_name(url) == "example.com/acme/shop"


@pytest.mark.parametrize("url", ["", "../shop", "/srv/shop.git", "file:///srv/shop", "C:/shop"])
def test_a_local_remote_gives_no_name(url):
    assert remote_name(url) == ""
