import json
import os
import shlex
import sys

import pytest

from gitmem.capture.model import Model, load_prompt
from gitmem.capture.model_endpoint import is_openai
from gitmem.capture.model_reply import AllowanceSpent, BadReply, ModelUnavailable, PromptTooLong
from gitmem.errors import GitmemError
from tests.model_server import ModelServer, Response, completion, error

FINE = {"entry": "teal"}
TEXT = json.dumps(FINE)


def redact(text):
    return text.replace("hunter2", "[gone]")


def model_at(server, **options):
    return Model("m", base_url=server.url, redact=redact, **options)


@pytest.mark.parametrize(
    "step",
    [
        FINE,
        f"Here it is {{as asked}}:\n```json\n{TEXT}\n```\nAn empty one is {{}}.",
        f'<think>Perhaps {{"entry": ...}}</think>{TEXT}',
        f'Perhaps {{"entry": ...}}.</think>{TEXT}',
        completion([{"type": "thinking"}, {"type": "text", "text": TEXT}]),
        completion(TEXT, usage={"prompt_tokens": 0, "completion_tokens": None}),
    ],
)
def test_the_object_is_found(step):
    with ModelServer(step) as server:
        assert model_at(server).ask("system", "user") == FINE
    assert (server.requests[0].system, server.requests[0].user) == ("system", "user")
    assert set(server.requests[0].body) == {"model", "messages", "store", "max_tokens"}


@pytest.mark.parametrize(
    ("step", "failure"),
    [
        *((error(status), ModelUnavailable) for status in (400, 401, 402, 404, 408, 500, 503)),
        (error(429, code="insufficient_quota"), ModelUnavailable),
        (error(429, "Too many tokens per minute"), ModelUnavailable),
        (Response("{}", 429, {"Retry-After": "600"}), ModelUnavailable),
        (Response("{broken"), ModelUnavailable),
        (Response("<html>Sign in</html>", headers={"Content-Type": "text/html"}), ModelUnavailable),
        (Response({"error": {"message": "No provider"}}), ModelUnavailable),
        (Response({"choices": []}), ModelUnavailable),
        (error(400, code="context_length_exceeded"), PromptTooLong),
        (error(400, type="exceed_context_size_error"), PromptTooLong),
        (error(400, "This model's maximum context length is 8192 tokens"), PromptTooLong),
        (error(413), PromptTooLong),
        (error(429, "Request too large for m on tokens per min"), PromptTooLong),
        (error(200, "The prompt is too long"), PromptTooLong),
        (completion(TEXT, usage={"prompt_tokens": 1500}), PromptTooLong),
        (completion(TEXT, usage={"prompt_tokens": 4096}), PromptTooLong),
        (completion("{", "length", usage={"completion_tokens": 90}), PromptTooLong),
        (error(400, code="content_filter"), BadReply),
        (completion("{", "length", usage={"completion_tokens": 8192}), BadReply),
        (completion(TEXT, "content_filter"), BadReply),
        (completion(None, refusal="No."), BadReply),
        (completion(None), BadReply),
        ("They talked about teal.", BadReply),
        ('{"entry": "cut", "promises": [{"entry": "inner"}', BadReply),
        ('{"a":' * 5000 + "1" + "}" * 5000, BadReply),
    ],
    ids=lambda value: str(getattr(value, "__name__", value))[:60],
)
def test_each_failure_has_its_kind(step, failure):
    with ModelServer(step) as server, pytest.raises(GitmemError) as raised:
        model_at(server).ask("system", " word" * 4200)
    assert type(raised.value) is failure
    assert len(str(raised.value)) < 500


def test_a_server_that_is_down():
    with ModelServer() as server:
        model = model_at(server)
    with pytest.raises(ModelUnavailable, match="cannot reach 127"):
        model.ask("system", "user")
    assert model.tokens_spent == 0


def test_a_trickle_meets_the_deadline_and_the_next_call_works():
    with ModelServer(Response("", trickle=True), FINE) as server:
        model = model_at(server, timeout=1)
        with pytest.raises(ModelUnavailable, match="no reply within"):
            model.ask("system", "user")
        assert model.tokens_spent > 0
        assert model.ask("system", "user") == FINE


@pytest.mark.parametrize("base_url", ["localhost:1", "http://127.0.0.1:port/v1", "http://[::1/v1"])
def test_a_mistyped_address_is_named(base_url):
    with pytest.raises(ModelUnavailable, match="base_url"):
        Model("m", base_url=base_url, redact=redact).ask("system", "user")


def test_options_that_a_server_rejects_are_dropped_for_good():
    script = [
        error(400, "Use 'max_completion_tokens' instead.", param="max_tokens"),
        error(400, "json_schema is not supported"),
        error(422, "Extra inputs are not permitted: store"),
        FINE,
    ]
    with ModelServer(*script) as server:
        model = model_at(server)
        assert model.ask("s", "u", {"type": "object"}) == model.ask("s", "u", {"type": "object"})
    assert len(server.requests) == 5
    assert set(server.requests[-1].body) == {"model", "messages", "max_completion_tokens"}


@pytest.mark.parametrize("key", ["", "local-key"])
def test_nothing_meant_for_openai_goes_elsewhere(monkeypatch, key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "for-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: for-openai\nAuthorization: for-openai")
    with ModelServer(FINE) as server:
        model_at(server, api_key=key).ask("system", "user")
    assert "for-openai" not in str(server.requests)
    assert server.requests[0].headers["authorization"] == f"Bearer {key or 'none'}"
    assert os.environ["OPENAI_API_KEY"] == "for-openai"


def test_which_addresses_are_openais():
    assert all(map(is_openai, ["", "https://api.openai.com/v1", "https://eu.api.openai.com/v1"]))
    others = [
        "http://api.openai.com",
        "https://api.openai.com.test",
        "https://api.openai.com@a.test",
    ]
    assert not any(map(is_openai, others))


def test_a_redirect_is_not_followed():
    with ModelServer(FINE) as other:
        moved = Response("", 307, {"Location": f"{other.url}/chat/completions"})
        with ModelServer(moved) as server, pytest.raises(ModelUnavailable):
            model_at(server).ask("system", "user")
    assert other.requests == []


def test_a_local_server_is_not_reached_through_a_proxy(monkeypatch):
    with ModelServer(FINE) as proxy, ModelServer(FINE) as server:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        model_at(server).ask("system", "user")
    assert proxy.requests == []


def test_prompts_replies_and_errors_are_cleaned():
    key = "a-key-of-some-length"
    with ModelServer(
        '{"a": [{"b": "hunt\\u0065r2 \\udcb2"}]}', error(401, f"hunter2 {key}")
    ) as server:
        model = model_at(server, api_key=key)
        assert model.ask("hunter2", "hunter2 m\udcb2") == {"a": [{"b": "[gone] \ufffd"}]}
        with pytest.raises(ModelUnavailable, match=r"Check the key.*\[gone\] \[REDACTED\]"):
            model.ask("system", "user")
    assert (server.requests[0].system, server.requests[0].user) == ("[gone]", "[gone] m\ufffd")
    assert key not in repr(model)


def test_bad_replies_are_paid_for_and_the_allowance_stops_the_next_call():
    usage = {"prompt_tokens": 70, "completion_tokens": 25}
    with ModelServer(completion("prose", usage=usage)) as server:
        model = model_at(server, allowance=100)
        with pytest.raises(BadReply):
            model.ask("system", " word" * 60)
        with pytest.raises(AllowanceSpent):
            model.ask("system", " word" * 60)
    assert (model.tokens_spent, len(server.requests)) == (95, 1)


def program(code, **options):
    return Model("m", command=shlex.join([sys.executable, "-c", code]), redact=redact, **options)


def test_a_command_gets_the_marked_prompt_in_an_empty_folder():
    code = """import json, os, sys
seen = [sys.stdin.buffer.read().decode(), os.listdir(), "$HOME;"]
seen += [os.environ["GITMEM_SUMMARISER"], os.environ["CLAUDE_CODE_DISABLE_ATTACHMENTS"]]
print(json.dumps({"seen": seen}))"""
    model = program(code)
    prompt = "[gitmem summariser]\nsystem\n\n窑 [gone]".replace("\n", os.linesep)
    assert model.ask("system", "窑 hunter2") == {"seen": [prompt, [], "$HOME;", "1", "1"]}
    assert model.tokens_spent > 10


@pytest.mark.parametrize(
    ("code", "failure", "cause"),
    [
        ("exit('Not signed in: hunter2')", ModelUnavailable, r"Not signed in: \[gone\]"),
        ("print('Prompt is too long'); exit(1)", PromptTooLong, "too long"),
        ("print('Hello')", BadReply, "no JSON"),
        ("import time; time.sleep(600)", ModelUnavailable, "no reply"),
    ],
)
def test_a_command_that_fails(code, failure, cause):
    with pytest.raises(failure, match=cause):
        program(code, timeout=1.5).ask("system", "word " * 30_000)


@pytest.mark.parametrize("command", ["no-such-program -p", "cat 'unclosed", " "])
def test_a_command_that_cannot_run(command):
    with pytest.raises(ModelUnavailable):
        Model("m", command=command, redact=redact).ask("system", "user")


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
@pytest.mark.parametrize(
    ("command", "start", "end"),
    [
        ("claude", "-p --tools  --safe-mode", "--no-session-persistence"),
        ("claude -p --model haiku", "-p --tools  --safe-mode", "persistence --model haiku"),
        ("codex exec -m small", "exec --ephemeral", "=false -m small"),
    ],
)
def test_a_preset_keeps_its_guards_when_options_are_added(
    tmp_path, monkeypatch, command, start, end
):
    stand_in = tmp_path / command.split()[0]
    stand_in.write_text("""#!/bin/sh\nprintf '{"words": "%s"}' "$*"\n""")
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    words = Model("m", command=command, redact=redact).ask("system", "user")["words"]
    assert words.startswith(start)
    assert words.endswith(end)


def test_a_users_prompt_replaces_the_packaged_one(tmp_path):
    assert '"entry"' in load_prompt("summarise", tmp_path)
    (tmp_path / "summarise.md").write_bytes(b"\xef\xbb\xbfBe brief.\r\nVery.\r\n")
    assert load_prompt("summarise", tmp_path) == "Be brief.\nVery."
    (tmp_path / "summarise.md").write_text("Be brief.", encoding="utf-16")
    with pytest.raises(GitmemError, match="UTF-8"):
        load_prompt("summarise", tmp_path)
