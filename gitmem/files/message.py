"""One thing that somebody said."""

from dataclasses import dataclass
from datetime import datetime
from hashlib import blake2b
from typing import Literal

Role = Literal["user", "assistant"]


@dataclass(frozen=True, slots=True)
class Message:
    id: str
    time: datetime
    role: Role
    text: str
    channel: str
    speaker: str = ""
    project: str = ""
    shared: bool = False

    @property
    def who(self) -> str:
        return self.speaker or self.role.capitalize()


def message_id(*key: str) -> str:
    """Hash a source's own key. The key holds no path, so two machines agree."""
    return blake2b("\0".join(key).encode(errors="replace"), digest_size=8).hexdigest()
