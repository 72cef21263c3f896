"""Turn OpenClaw's events into messages. Files, the database and the gateway share their shape."""

from dataclasses import replace
from datetime import datetime
from typing import Any

import msgspec
from msgspec.json import Decoder

from gitmem.files.message import Message, message_id
from gitmem.sources import openclaw_text
from gitmem.sources.content import Block, Content, join, texts
from gitmem.sources.records import BadRecord, decode, parse_time


class Body(msgspec.Struct, rename="camel"):
    role: Any = None
    content: Content = None
    timestamp: Any = None
    model: Any = None
    stop_reason: Any = None
    is_error: Any = False
    provenance: dict[str, Any] | None = None
    extra: dict[str, Any] = msgspec.field(default_factory=dict, name="__openclaw")


class Event(msgspec.Struct):
    type: Any = None
    id: Any = None
    timestamp: Any = None
    message: Body | str | None = None
    row: Any = None


_event = Decoder(Event)


def decode_event(data: bytes) -> Event:
    event = decode(data, _event)
    if isinstance(event.row, dict) and (stored := event.row.get("event_json")):  # cold storage
        return decode(str(stored).encode(), _event)
    return event


class Conversation:
    """Follows one session. `state` is JSON without anyone's words, kept between runs.

    The messages have no channel yet: an archived file shows its own only once it is read.
    """

    def __init__(self, agent: str, state: dict[str, Any]) -> None:
        self.agent = agent
        self.state = state
        # Sent with the message tool. It is the answer, unless a copy or another reply follows.
        self.undecided: list[Message] = []

    def read(self, event: Event) -> list[Message]:
        body = event.message
        if event.type == "session":
            self.state.setdefault("session", str(event.id))
            self.state.setdefault("started", str(event.timestamp))
        if body is None and event.type != "message":
            return []
        self.state["turns"] = True
        if event.type != "message" or not isinstance(body, Body):
            return []
        if body.role == "toolResult" and body.is_error:
            del self.undecided[-1:]
        if body.role not in ("user", "assistant"):
            return []
        text = join(texts(body.content))
        if text:
            self.state["recognised"] = True
        if not event.id:
            raise BadRecord("a message without an id")
        time = parse_time(event.timestamp)
        identity = message_id("openclaw", self.agent, str(event.id), _milliseconds(time))
        message = Message(identity, time, body.role, text, channel="")
        if body.role == "user":
            return self.finish() + self._prompt(message, body)
        return self._reply(message, body)

    def finish(self) -> list[Message]:
        """End the turn: what the message tool sent was its only answer."""
        sent, self.undecided = self.undecided, []
        return sent

    def _prompt(self, message: Message, body: Body) -> list[Message]:
        clean = "senderId" in body.extra or bool(body.extra.get("senderIsOwner"))
        prompt = openclaw_text.unwrap(message.text, stored_clean=clean)
        route = _route(body, prompt)
        self.state.pop("last_reply", None)
        internal = (body.provenance or {}).get("kind") in ("internal_system", "inter_session")
        if internal or openclaw_text.is_runtime_prompt(prompt.text, has_sender=route != "unknown"):
            self._note_runtime_prompt(prompt.text)
            return []
        routes = sorted({route, *self.state.get("routes", ())})
        self.state.update(muted=False, subagent=False, routes=routes)
        if clean:  # any envelope in it was typed, and must not forge a speaker
            speaker, chatter = str(body.extra.get("senderName") or ""), []
        else:
            speaker = _name(prompt.blocks.get("Sender"))
            chatter = self._chatter(prompt.blocks.get("Chat history since last reply"), message)
        return [*chatter, replace(message, text=prompt.text, speaker=speaker)]

    def _note_runtime_prompt(self, text: str) -> None:
        if cron := openclaw_text.CRON_PROMPT.match(text):
            self.state.setdefault("cron", cron[1])
        if text.startswith(openclaw_text.SUBAGENT_START):
            self.state["subagent"] = True
        # A greeting says nothing new, and a subagent's result reaches its parent's session.
        greeting = text.startswith(openclaw_text.SESSION_START)
        self.state["muted"] = greeting or self.state.get("subagent", False)

    def _chatter(self, history: Any, carrier: Message) -> list[Message]:
        """What a group said without addressing the agent."""
        found = []
        for item in history if isinstance(history, list) else []:
            match item:
                case {"sender": str(sender), "timestamp_ms": int(ms), "body": str(text)}:
                    identity = message_id("openclaw", self.agent, sender, str(ms), text)
                    time = min(parse_time(ms), carrier.time)
                    speaker = sender.partition(" id:")[0].partition(" (@")[0]
                    found.append(Message(identity, time, "user", text, "", speaker))
        return found

    def _reply(self, message: Message, body: Body) -> list[Message]:
        mirror = body.model == "delivery-mirror"
        if body.stop_reason == "error" or body.model == "gateway-injected":
            return []
        if self.state.get("muted") and not mirror:
            return []
        text = openclaw_text.reply_text(message.text)
        found = []
        if text:
            self.undecided.clear()
            words = message_id(text)
            last_words, last_was_mirror = self.state.get("last_reply", ("", False))
            if words != last_words or mirror == last_was_mirror:
                found.append(replace(message, text=text))
                self.state["last_reply"] = [words, mirror]
        elif message.text:
            found = self.finish()
        if sent := _sent(body.content):
            self.undecided.append(replace(message, id=message_id(message.id, "sent"), text=sent))
        return found


def _route(body: Body, prompt: openclaw_text.Unwrapped) -> str:
    """How a prompt shows that it arrived: `owner` (web chat), `direct`, `other` or `unknown`."""
    if "senderId" in body.extra:
        return "other"
    if body.extra.get("senderIsOwner"):
        return "owner"
    info = prompt.blocks.get("Conversation info")
    if isinstance(info, dict):
        grouped = any("group" in name or "thread" in name or "topic" in name for name in info)
        return "other" if grouped or "Sender" in prompt.blocks else "direct"
    return "owner" if prompt.from_web_chat and not prompt.blocks else "unknown"


def _sent(content: Content) -> str:
    """With the message tool, called directly or through `tool_call`."""
    sent = []
    for block in content if isinstance(content, list) else []:
        match block:
            case Block(name="message", arguments={"action": "send", "message": str(text)}):
                sent.append(text)
            case Block(name="tool_call", arguments={"id": "message", "args": arguments}):
                sent.append(_sent([Block(name="message", arguments=arguments)]))
    return join(sent)


def _name(sender: Any) -> str:
    return str(sender.get("name") or sender.get("label") or "") if isinstance(sender, dict) else ""


def _milliseconds(time: datetime) -> str:
    return str(round(time.timestamp() * 1000))
