"""OpenClaw through its gateway, for when the disk is out of reach."""

import time
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from itertools import chain, groupby
from typing import Any
from urllib.parse import quote, urlencode

import msgspec

from gitmem.files.message import Message, message_id
from gitmem.sources.base import Cursor, Reading, Source
from gitmem.sources.gateway_client import Gateway, Refused
from gitmem.sources.lines import MOST_PROBLEMS, NO_MESSAGES, is_unrecognised
from gitmem.sources.openclaw_audience import agent_of, is_cron, placed
from gitmem.sources.openclaw_config import listed, section
from gitmem.sources.openclaw_events import Body, Conversation, Event
from gitmem.sources.records import BadRecord
from gitmem.sources.scan import UNREAD, unreachable

PAGE = 200
MOST_PAGES = 5000
# A reply can be written after the listed time of its session, so recent ones are always asked.
SETTLED_SECONDS = 3600

Json = dict[str, Any]


class OutOfReach(Refused):
    """Older messages exist, and the gateway has no way to page back to them."""


def read_gateway(
    source: Source, cursors: Mapping[str, Cursor], env: Mapping[str, str]
) -> Iterator[Reading]:
    gateway = Gateway(source.path, env.get("OPENCLAW_GATEWAY_TOKEN", ""), source.agent.lower())
    # A fork copies messages, which should come under their own session first.
    for key, session in sorted(_sessions(gateway).items(), key=lambda item: _is_fork(item[1])):
        agent = agent_of(key) or str(session.get("agentId", "main"))
        if source.agent.lower() not in ("", agent):
            continue
        name = f"gateway:{gateway.url}:{key}"
        cursor = cursors.get(name, UNREAD)
        updated = session.get("updatedAt")
        stamp = f"{session.get('sessionId')}:{updated}"
        if stamp == cursor.stamp:
            continue
        try:
            messages, position, causes = _read_session(gateway, key, agent, cursor.position)
        except Refused as refusal:
            messages, position, causes, stamp = [], cursor.position, [str(refusal)], "failed"
        if not isinstance(updated, int) or time.time() - updated / 1000 < SETTLED_SECONDS:
            stamp += f":{section(position).get('newest')}"
        if stamp != cursor.stamp or causes:
            problems = [f"{gateway.url}: session {key}: {cause}" for cause in causes]
            yield Reading(
                name, Cursor(stamp, position), placed(messages, key, is_cron(key)), problems
            )


def _is_fork(session: Json) -> bool:
    return "parentSessionKey" in session


def _sessions(gateway: Gateway) -> dict[str, Json]:
    def ask(offset: Any) -> Json:
        if offset:
            return gateway.invoke("sessions_list", limit=PAGE, offset=offset)
        return gateway.invoke("sessions_list", limit=PAGE)

    try:
        pages = list(_pages(ask, "sessions", "nextOffset"))
    except Refused as refusal:
        raise unreachable(gateway.url, f"it lists no sessions ({refusal})") from None
    return {str(session["key"]): session for page in pages for session in page if "key" in session}


def _pages(ask: Callable[[Any], Json], items: str, following: str) -> Iterator[list[Json]]:
    asked: list[Any] = [None]
    while True:
        reply = ask(asked[-1])
        if not isinstance(reply.get(items), list):
            raise Refused(f"a reply without {items}")
        yield [section(item) for item in reply[items]]
        if not reply.get("hasMore"):
            if reply.get("droppedMessages"):
                raise OutOfReach("older messages do not fit a reply; only the disk has them")
            return
        if reply.get(following) in asked or len(asked) == MOST_PAGES:
            raise Refused("pages that never end")
        asked.append(reply[following])


def _read_session(
    gateway: Gateway, key: str, agent: str, position: Any
) -> tuple[list[Message], Json, list[str]]:
    before = section(position)
    gaps: list[str] = []
    items, carries_on = _new_items(gateway, key, before.get("last"), gaps)
    conversation = Conversation(agent, deepcopy(section(before, "state")) if carries_on else {})
    messages: list[Message] = []
    causes = []
    for item in _whole(items):
        try:
            messages += conversation.read(_event(item))
        except BadRecord as error:
            causes.append(str(error))
    if is_unrecognised(conversation.state):
        causes.append(NO_MESSAGES)
    newest = _id(items[-1]) if items else before.get("newest")
    is_settled = not (causes or conversation.undecided)  # if not, these items are read again
    after = {"last": newest, "state": conversation.state} if is_settled else before
    return messages, after | {"newest": newest}, gaps + causes[:MOST_PROBLEMS]


def _new_items(gateway: Gateway, key: str, last: Any, gaps: list[str]) -> tuple[list[Json], bool]:
    """Everything after the item `last`, oldest first, and whether that item was found."""
    pages: list[list[Json]] = []
    try:
        for page in _history(gateway, key):
            if (rest := _after(page, last)) is not None:
                return list(chain(rest, *reversed(pages))), True
            pages.append(page)
    except OutOfReach as gap:
        gaps.append(str(gap))
    closed = _before_reset(gateway, key, last) if last else []
    return list(chain(closed, *reversed(pages))), bool(closed)


def _history(gateway: Gateway, key: str) -> Iterator[list[Json]]:
    """Pages, newest first. The history route cuts less text, but early releases lack it."""

    def get(cursor: Any) -> Json:
        query = urlencode({"limit": PAGE} | ({"cursor": cursor} if cursor else {}))
        return gateway.get(f"/sessions/{quote(key, safe=':')}/history?{query}")

    def invoke(offset: Any) -> Json:
        return gateway.invoke("sessions_history", sessionKey=key, limit=PAGE, offset=offset or 0)

    pages = _pages(get, "messages", "nextCursor")
    try:
        return chain([next(pages)], pages)
    except Refused:
        return _pages(invoke, "messages", "nextOffset")


def _before_reset(gateway: Gateway, key: str, last: Any) -> list[Json]:
    """A reset hides earlier messages. Since 2026.9, naming one of them shows its neighbours."""
    found: list[Json] = []
    asked: set[str] = set()
    while last not in asked and len(asked) < MOST_PAGES:
        asked.add(last)
        try:
            reply = gateway.invoke("sessions_history", sessionKey=key, limit=PAGE, messageId=last)
        except Refused:
            break
        if rest := _after([section(item) for item in listed(reply.get("messages"))], last):
            found += rest
            last = _id(rest[-1])
    return found


def _whole(items: list[Json]) -> Iterator[Json]:
    """The gateway shows one event as several items when it holds commentary."""
    for _, group in groupby(items, _id):
        parts = list(group)
        content = chain.from_iterable(listed(part.get("content")) for part in parts)
        yield parts[-1] | {"content": list(content)}


def _after(items: list[Json], last: Any) -> list[Json] | None:
    places = [place for place, item in enumerate(items) if _id(item) == last]
    return items[places[-1] + 1 :] if places else None


def _id(item: Json) -> str:
    """The event's id on disk. Early releases give none, so the item has to name itself."""
    return str(
        section(item, "__openclaw").get("id")
        or message_id(*(str(item.get(name)) for name in ("role", "timestamp", "content")))
    )


def _event(item: Json) -> Event:
    try:
        body = msgspec.convert(item, Body)
    except msgspec.ValidationError:
        raise BadRecord("a message of an unknown shape") from None
    if body.role == "system":  # marks a reset or a compaction
        return Event()
    return Event("message", _id(item), body.extra.get("recordTimestampMs", body.timestamp), body)
