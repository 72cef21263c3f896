"""The projects, channels and dates that the owner has left out."""

from datetime import datetime
from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.files import layout, when
from gitmem.memory.audience import chosen
from gitmem.memory.memory import Memory


class Exclusions(NamedTuple):
    """What is never captured. It is shared, so that no other machine captures it either."""

    projects: list[str]
    channels: list[str]
    before: datetime | None

    @classmethod
    def of(cls, memory: Memory) -> "Exclusions":
        projects = memory.settings.shared.get("excluded_projects", [])
        if not isinstance(projects, list):
            raise GitmemError(f'In {layout.SETTINGS}, "excluded_projects" must be a list.')
        before = memory.settings.shared.get("excluded_before")
        return cls(
            [str(project) for project in projects],
            [name for name, choice in chosen(memory).items() if choice == "ignore"],
            when.parse(str(before), memory.zone) if before else None,
        )

    def cover(self, channel: str, project: str, time: datetime) -> bool:
        return (
            channel in self.channels
            or (self.before is not None and time < self.before)
            or any(f"{project}/".startswith(f"{left_out}/") for left_out in self.projects)
        )
