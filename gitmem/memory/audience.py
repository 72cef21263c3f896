"""Who is asking, and what they may see. The unknown is private content and a shared audience."""

from collections.abc import Iterable
from dataclasses import dataclass

from gitmem.errors import GitmemError
from gitmem.files import layout
from gitmem.files.items import Item
from gitmem.files.marker import new_id
from gitmem.files.message import Message
from gitmem.files.text import one_line
from gitmem.memory.memory import Memory

CHANNEL_CHOICES = ("private", "shared", "ignore")
_KEPT_BY_CHANNEL = ("transcript", "channel_log", "channel_context", "tasks")


@dataclass(frozen=True)
class Audience:
    """The default is the owner, in no particular channel or project."""

    channel: str = ""
    project: str = ""
    shared: bool = False
    sees_long_term: bool = False  # when shared, by the setting `visibility`

    def may_see(self, item: Item) -> bool:
        return self.may_see_in(item.path, item.channel)

    def may_see_in(self, path: str, channel: str) -> bool:
        """Whether an item of `channel` (empty if it names none) in this file is for them."""
        if not self.shared:
            return True
        kind = layout.kind_of(path)
        if kind in ("long_term", "context"):
            return self.sees_long_term
        if kind == "channel_context" and not channel:
            return path == layout.channel_context(self.channel)
        return channel == self.channel and kind in _KEPT_BY_CHANNEL

    def require_private(self, action: str) -> None:
        if self.shared:
            raise GitmemError(
                f"{self.channel} is a shared channel, and cannot {action}. "
                "If only the owner is in it, run: gitmem channel set NAME private"
            )


OWNER = Audience()


def stored_name(memory: Memory, name: str) -> str:
    """A channel or project as files spell it. Two names never become one by being redacted."""
    stored = one_line(memory.redact(name), 200)
    return stored if stored == name.strip() else f"{stored}-{new_id(name)}"


def chosen(memory: Memory) -> dict[str, str]:
    """What the owner said about channels with `channel set`."""
    choices = memory.settings.shared.get("channels", {})
    if not isinstance(choices, dict) or not all(
        str(choice).lower() in CHANNEL_CHOICES for choice in choices.values()
    ):
        raise GitmemError(
            f'In {layout.SETTINGS}, "channels" must map names to private, shared or ignore.'
        )
    return {name: choice.lower() for name, choice in choices.items()}


def shared_channels(memory: Memory, new: Iterable[Message] = ()) -> set[str]:
    """The known channels whose words are not the owner's."""
    choices = chosen(memory)
    seen_as_shared = {name for name, seen in memory.ledger.channels().items() if seen.shared}
    seen_as_shared |= {message.channel for message in new if message.shared}
    set_as_shared = {name for name, choice in choices.items() if choice == "shared"}
    return {name for name in seen_as_shared | set_as_shared if choices.get(name) != "private"}
