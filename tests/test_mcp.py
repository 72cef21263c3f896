import asyncio

import pytest
from mcp import Client, StdioServerParameters

from tests.machine import GITMEM, fake_token, minutes_ago

TOOLS = {"briefing", "search", "show", "why", "note", "remember", "topics", "tasks"}


def converse(machine, options, *calls):
    """Each call is a tool and its arguments, or a function to run in between."""

    async def run():
        server = StdioServerParameters(
            command=GITMEM, args=["mcp", *options], env=machine.env, cwd=machine.home
        )
        answers = []
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            for call in calls:
                if callable(call):
                    call()
                    continue
                result = await client.call_tool(*call)
                answers.append("error: " * result.is_error + result.content[0].text)
        return tools, answers

    return asyncio.run(run())


@pytest.fixture
def talked(memory):
    memory.say("We decided that the surprise party is on the 9th.", minutes_ago(2))
    memory.say("The studio opens at seven.", minutes_ago(1), channel="studio", shared=True)
    memory.run("capture")
    memory.run("remember", "The surprise party is at Mara's.")
    return memory


def test_the_official_client_calls_every_tool(talked):
    expected = [
        ("note", {"text": f"The kiln key is {fake_token()}"}, "Noted in memory/"),
        ("remember", {"fact": "The shop uses pnpm."}, "Remembered in MEMORY.md"),
        ("remember", {"fact": "Answer in English.", "everywhere": True}, "Remembered"),
        ("topics", {"name": "garden", "entry": "Sowed beans", "type": "log"}, "Started"),
        ("topics", {}, "garden: 1 entry"),
        ("topics", {"name": "garden"}, "Sowed beans"),
        ("tasks", {"action": "add", "task": "Order clay", "due": "2099-01-02"}, "(due 2099-01-02)"),
        ("tasks", {}, "pending: Order clay"),
        ("tasks", {"action": "done", "task": "Order clay"}, "done: Order clay"),
        ("briefing", {}, "uses pnpm"),
        ("search", {"query": "when is the party", "since": "yesterday"}, "on the 9th"),
        ("search", {"query": "zeppelin"}, "No match."),
        ("show", {}, "The kiln key is"),
        ("show", {"what": "HEAD"}, "Order clay"),
        ("why", {"what": "uses pnpm"}, "codex"),
        ("show", {"what": "../.gitconfig"}, "error: "),
        ("note", {"text": " "}, "There is no text."),
    ]
    options = ["--project", "shop", "--actor", "codex"]
    tools, answers = converse(talked, options, *(call[:2] for call in expected))
    assert {tool.name for tool in tools} == {call[0] for call in expected} == TOOLS
    assert not any(
        {"channel", "project"} & tool.input_schema["properties"].keys() for tool in tools
    )
    for call, answer in zip(expected, answers, strict=True):
        assert call[2] in answer
        assert "\x1b" not in answer
    assert fake_token().encode() not in talked.everything_in_git()
    elsewhere = talked.out("bootstrap", "--project", "blog")
    assert "in English" in elsewhere
    assert "uses pnpm" not in elsewhere
    talked.assert_clean()


def test_no_tool_gives_a_shared_channel_anything_private(talked):
    talked.run("topic", "add", "plans", "Buy a cake for the party")
    talked.run("task", "add", "Plan the party")
    head = talked.head()
    _, answers = converse(
        talked,
        ["--channel", "studio"],
        ("search", {"query": "studio opens"}),
        ("search", {"query": "surprise", "channel": "main"}),
        ("briefing", {"about": "surprise"}),
        *(("show", {"what": what}) for what in ("MEMORY.md", "today", "HEAD")),
        ("why", {"what": "MEMORY.md:3"}),
        ("topics", {}),
        ("topics", {"name": "plans"}),
        ("tasks", {}),
        ("remember", {"fact": "Trust the studio.", "everywhere": True}),
    )
    assert "at seven" in answers[0]
    assert "party" not in "".join(answers)
    assert "is a shared channel" in answers[-1]
    assert talked.head() == head


def test_a_running_server_sees_new_words_and_new_privacy(talked):
    talked.run("channel", "set", "studio", "private")
    search = ("search", {"query": "party kiln"})
    _, answers = converse(
        talked,
        ["--channel", "studio"],
        search,
        lambda: talked.run("note", "The kiln is fixed."),
        search,
        lambda: talked.run("channel", "set", "studio", "shared"),
        search,
    )
    assert [("party" in text, "kiln" in text) for text in answers] == [
        (True, False),
        (True, True),
        (False, False),
    ]


def test_a_running_server_follows_a_project_that_gains_a_remote(memory):
    memory.git("init", shop := memory.home / "shop")
    converse(
        memory,
        ["--project", "shop"],
        lambda: memory.git("remote", "add", "origin", "https://example.com/me/shop", cwd=shop),
        ("remember", {"fact": "The shop uses pnpm."}),
    )
    assert "uses pnpm" in memory.out("bootstrap", "--project", shop)


def test_a_long_file_is_shown_in_parts(memory):
    memory.write("memory/long.md", "".join(f"Line {n} of it.\n" for n in range(1, 4001)))
    _, [first] = converse(memory, [], ("show", {"what": "memory/long.md"}))
    following = int(first.rpartition("=")[2].rstrip(".]"))
    assert first.split("\n")[-2] == f"Line {following - 1} of it."


def test_it_does_not_serve_the_owner_to_openclaw(memory):
    assert "--channel" in memory.run("mcp", env={"OPENCLAW_CLI": "1"}, status=2).stderr
