"""What `install` has stored about itself in this machine's settings."""

from typing import NamedTuple

from gitmem.memory.memory import Memory
from gitmem.sources.base import Source


class Record(NamedTuple):
    times: dict[str, str]  # when each target was installed
    sources: list[Source]  # the agents that were reached, even if they are no longer read
    variables: dict[str, str]  # what a run from cron or a hook needs of the shell's
    deliver: str  # a shell command that is given what is due

    @classmethod
    def load(cls, memory: Memory) -> "Record":
        stored = memory.settings.local
        return cls(
            times=stored.get("installed", {}),
            sources=[Source(*fields) for fields in stored.get("installed_in", [])],
            variables=stored.get("variables", {}),
            deliver=stored.get("deliver", ""),
        )

    def save(self, memory: Memory) -> None:
        """The variables are written as a piece of their own, which a dry run can show."""
        memory.settings.store_locally(
            installed=self.times or None,
            installed_in=self.sources or None,
            deliver=self.deliver or None,
        )
