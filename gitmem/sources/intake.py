"""From the configured sources to messages that are new, wanted and safe to store."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from gitmem import sources
from gitmem.files.message import Message
from gitmem.files.text import cut_middle, printable
from gitmem.files.when import localise
from gitmem.memory import audience
from gitmem.memory.exclusions import Exclusions
from gitmem.memory.memory import Memory
from gitmem.sources.base import Cursor, Reading, Source, SourceUnreachable
from gitmem.store.disk import write_atomically

MAX_MESSAGE_CHARACTERS = 100_000
# After a secret, its session is read again from there for a while, to catch replies that repeat it.
_SECRET_ECHO = timedelta(days=7)
_MOST_TO_REREAD = 1000  # messages


def configured(memory: Memory) -> list[Source]:
    return [Source(*fields) for fields in memory.settings.local.get("sources", [])]


def configure(memory: Memory, wanted: Iterable[Source]) -> None:
    memory.settings.store_locally(sources=[list(source) for source in dict.fromkeys(wanted)])


def describe(source: Source) -> str:
    return f"{source.kind}:{source.path}" + (f" (agent {source.agent})" if source.agent else "")


class Cursors:
    """A cache. It holds only while the exclusions stay and the branch has not been wound back."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._path = memory.cache / "cursors.json"
        self._terms = repr(Exclusions.of(memory))
        self._stored: dict[str, Any] = {}
        self.by_key: dict[str, Cursor] = {}
        self.problems: dict[str, list[str]] = {}
        with suppress(OSError, ValueError, LookupError, TypeError):
            stored = json.loads(self._path.read_bytes())
            cursors = {key: Cursor(*fields) for key, fields in stored["cursors"].items()}
            head = memory.git.resolve("HEAD") or ""
            if stored["terms"] != self._terms or not memory.git.is_ancestor(stored["head"], head):
                cursors = {key: Cursor("", None, old.channel) for key, old in cursors.items()}
            self.by_key, self.problems, self._stored = cursors, stored["problems"], stored
        self._changed = False

    def advance(self, key: str, cursor: Cursor, problems: list[str]) -> None:
        self.by_key[key] = cursor
        self.problems.pop(key, None)
        if problems:
            self.problems[key] = problems
        self._changed = True

    def save(self) -> None:
        """Call only once the messages behind the cursors are committed."""
        head = self._memory.git.resolve("HEAD")
        if self._changed or head != self._stored.get("head"):
            state = {"terms": self._terms, "head": head, "cursors": self.by_key}
            write_atomically(self._path, json.dumps(state | {"problems": self.problems}).encode())


@dataclass
class Intake:
    cursors: Cursors
    messages: list[Message] = field(default_factory=list)  # in time order, in the user's zone
    problems: list[str] = field(default_factory=list)  # found in this pass
    unreachable: list[str] = field(default_factory=list)


def gather(
    memory: Memory, from_sources: list[Source], wanted: Callable[[datetime], bool] = lambda _: True
) -> Intake:
    """Every message that the ledger does not have. Nothing is written."""
    intake = Intake(Cursors(memory))
    exclusions = Exclusions.of(memory)
    name = cache(lambda raw: raw and audience.stored_name(memory, raw))
    earliest: dict[str, Message] = {}
    for reading in _readings(memory, from_sources, intake):
        messages, has_fresh_secret = _cleaned(memory, reading.messages, name)
        included = [m for m in messages if not exclusions.cover(m.channel, m.project, m.time)]
        taken = [message for message in included if wanted(message.time)]
        for message in taken:
            if message.id not in earliest or message.time < earliest[message.id].time:
                earliest[message.id] = message
        old = intake.cursors.by_key.get(reading.key, Cursor(""))
        cursor = reading.cursor
        if len(taken) < len(included):
            cursor = cursor._replace(stamp="", position=old.position)
        elif has_fresh_secret:
            cursor = cursor._replace(position=old.position)
        problems = [memory.redact(problem) for problem in reading.problems]
        intake.problems += problems
        intake.cursors.advance(reading.key, cursor, problems)
    if earliest:
        known = memory.ledger.known(earliest, "captured", "forgotten")
        new = (message for id_, message in earliest.items() if id_ not in known)
        intake.messages = sorted(new, key=lambda message: message.time)
    return intake


def _readings(memory: Memory, from_sources: list[Source], intake: Intake) -> Iterator[Reading]:
    env = memory.settings.env
    if memory.zone:
        env["TZ"] = str(memory.zone)
    for source in from_sources:
        try:
            yield from sources.read(source, intake.cursors.by_key, env)
        except SourceUnreachable as error:
            intake.unreachable.append(str(error))


def _cleaned(
    memory: Memory, messages: list[Message], name: Callable[[str], str]
) -> tuple[list[Message], bool]:
    """The messages as they are stored, and whether one of the latest held a secret."""
    if not messages:
        return [], False
    from gitmem.secrets import redact_together

    texts = [printable(message.text) for message in messages]
    redacted = redact_together(texts, memory.allowed_secrets)
    echo = _SECRET_ECHO if len(messages) < _MOST_TO_REREAD else timedelta(hours=1)
    recently = max(message.time for message in messages) - echo
    has_fresh_secret = any(
        text != safe and message.time > recently
        for message, text, safe in zip(messages, texts, redacted, strict=True)
    )
    zone = memory.zone
    cleaned = [
        Message(
            id=message.id,
            time=localise(message.time, zone),
            role=message.role,
            text=cut_middle(safe, MAX_MESSAGE_CHARACTERS),  # cut first, half a secret could stay
            channel=name(message.channel),
            speaker=name(message.speaker),
            project=name(message.project),
            shared=message.shared,
        )
        for message, safe in zip(messages, redacted, strict=True)
    ]
    return cleaned, has_fresh_secret
