"""What a capture did, or in a dry run would do."""

from dataclasses import dataclass, field

from gitmem.files.daily import Entry


@dataclass
class Report:
    messages: int = 0
    commits: int = 0
    pending: int = 0
    tokens: int = 0  # spent; in a dry run, what the model would be sent
    distilled: str = ""
    entries: list[Entry] = field(default_factory=list)
    sizes: dict[str, int] = field(default_factory=dict)  # dry run: tokens behind each entry id
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    is_complete: bool = True  # every message that was read is committed

    def add(self, other: "Report") -> None:
        self.messages += other.messages
        self.commits += other.commits
        self.pending += other.pending
        self.entries += other.entries
        self.errors = list(dict.fromkeys(self.errors + other.errors))
        self.warnings = list(dict.fromkeys(self.warnings + other.warnings))
        self.is_complete &= other.is_complete
