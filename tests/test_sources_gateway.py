import pytest

from gitmem.sources.base import SourceUnreachable
from tests.agent_files import GROUP, MAIN, Follower
from tests.gateway_server import TOKEN, serve, tool_reply


def item(number, text=None, role="user"):
    extra = {"id": f"e{number}", "recordTimestampMs": 1_798_887_000_000 + number}
    return {"role": role, "content": text or f"m{number}", "__openclaw": extra}


class Gateway:
    """One session, in pages of two, with a reset before the item at `reset`."""

    def __init__(self, count, route="history"):
        self.items = [item(number) for number in range(count)]
        self.route = route
        self.reset = 0
        self.asked = []

    def __call__(self, name, args):
        self.asked.append(name)
        if name == "sessions_list":
            if not args.get("offset"):
                return tool_reply(sessions=[], hasMore=True, nextOffset=5)
            return tool_reply(sessions=[{"key": MAIN, "updatedAt": len(self.items)}])
        if "messageId" in args:
            anchor = int(args["messageId"][1:])
            return tool_reply(messages=self.items[max(anchor - 1, 0) : min(anchor + 2, self.reset)])
        if name != self.route:
            return 200, "<!doctype html>"
        skip = int(args.get("cursor") or args.get("offset") or 0)
        newest_first = self.items[self.reset :][::-1]
        page = {
            "messages": newest_first[skip : skip + 2][::-1],
            "hasMore": len(newest_first) > skip + 2,
        }
        if name == "history":
            return 200, page | {"nextCursor": str(skip + 2)}
        return tool_reply(**page, nextOffset=skip + 2)


def follow(url, token=TOKEN):
    return Follower("gateway", url, OPENCLAW_GATEWAY_TOKEN=token)


def one_session(reply):
    """Answers every question about the group with `reply`, and the main chat properly."""

    def answer(name, args):
        assert args.get("sessionKey") != "redirected"
        if name == "sessions_list":
            return tool_reply(sessions=[{"key": key, "updatedAt": 1} for key in (GROUP, MAIN)])
        if args["sessionKey"] == MAIN:
            return 200, {"messages": [item(0)]}
        return reply if name == "sessions_history" else (reply[0], "")

    return answer


@pytest.mark.parametrize("route", ["history", "sessions_history"])
def test_pages_back_only_as_far_as_needed(route):
    gateway = Gateway(5, route)
    with serve(gateway) as url:
        follower = follow(url)
        assert follower.texts() == ["m0", "m1", "m2", "m3", "m4"]
        gateway.asked.clear()
        assert follower.read() == follower.readings == []
        assert route not in gateway.asked
        gateway.items.append(item(5))
        assert follower.texts() == ["m5"]
        assert gateway.asked.count(route) == 1


def test_recovers_what_was_said_just_before_a_reset():
    gateway = Gateway(2)
    with serve(gateway) as url:
        follower = follow(url)
        follower.read()
        gateway.items += [item(2), item(3), item(4), item(5)]
        gateway.reset = 5
        assert follower.texts() == ["m2", "m3", "m4", "m5"]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (tool_reply(status="forbidden", error=TOKEN), "tools.sessions.visibility"),
        (tool_reply(status="error", error=TOKEN), "reported an error"),
        (tool_reply(), "a reply without messages"),
        (tool_reply(messages=[], hasMore=True, nextOffset=1), "pages that never end"),
        (tool_reply(messages=[item(1, role="human")]), "has turns but no message"),
        ((200, "<!doctype html>"), "not JSON"),
        ((302, ""), "HTTP 302"),
        ((500, TOKEN), "HTTP 500"),
    ],
)
def test_a_failing_session_is_named_and_holds_up_no_other(reply, cause):
    with serve(one_session(reply)) as url:
        follower = follow(url)
        assert follower.texts() == ["m0"]
    (problem,) = follower.problems
    assert GROUP in problem
    assert cause in problem
    assert TOKEN not in problem


def test_truncation_stays_visible():
    parts = [item(1, "First", "assistant"), item(1, "Long\n…(truncated)…", "assistant")]
    with serve(one_session(tool_reply(messages=parts, droppedMessages=True))) as url:
        follower = follow(url)
        assert follower.texts() == ["First\n\nLong\n…(truncated)…", "m0"]
    assert "older messages do not fit" in follower.problems[0]


@pytest.mark.parametrize("token", ["", "wrong-token", "wrong\ntoken", "wrong✓"])
def test_a_bad_token_is_named_but_not_shown(token):
    with serve(Gateway(1)) as url, pytest.raises(SourceUnreachable, match="token") as raised:
        follow(url, token).read()
    assert "wrong" not in str(raised.value)


def test_a_stopped_gateway_is_unreachable():
    with serve(Gateway(1)) as url:
        pass
    with pytest.raises(SourceUnreachable, match="refused"):
        follow(url).read()


def test_a_proxy_never_sees_the_token(monkeypatch):
    proxy = Gateway(0)
    with serve(proxy) as proxy_url, serve(Gateway(1)) as url:
        monkeypatch.setenv("http_proxy", proxy_url)
        monkeypatch.delenv("no_proxy", raising=False)
        monkeypatch.delenv("NO_PROXY", raising=False)
        (message,) = follow(url).read()
    assert proxy.asked == []
    assert (message.channel, message.shared) == (MAIN, True)
