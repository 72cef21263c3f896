"""The long-term file: facts under subject headings, each on a line with its date.

- Deliveries are on Tuesdays. (2027-01-02) <!-- gitmem id=… at=… sum=… -->

`sum` is a checksum that only distilled lines have. Once it fails, the line is its editor's.
"""

import re
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from gitmem.files import context, markdown
from gitmem.files.markdown import Block
from gitmem.files.text import one_line

TITLE = "# Long-term memory\n"
DECISIONS, PREFERENCES, FACTS = "Decisions", "Preferences", "Facts"
PIN = "📌"

_DATE = re.compile(r" \(\d{4}-\d\d-\d\d\)$")
_PINNED = re.compile(rf"{PIN}|(?:[\[(#]|<!--\s*)pin(?:ned)?\b(?![ \w-]*\w)", re.IGNORECASE)
PINNED_HEADING = re.compile(rf"{PIN}|\bpinned\b", re.IGNORECASE)


class Fact(NamedTuple):
    block: Block
    is_pinned: bool

    @property
    def id(self) -> str:
        return self.block.fields.get("id", "")

    @property
    def text(self) -> str:
        return _undated(self.block.text)

    @property
    def project(self) -> str:
        return self.block.fields.get("project", "")

    @property
    def time(self) -> datetime | None:
        return context.written_at(self.block)

    @property
    def is_distilled(self) -> bool:
        """Written by a distillation and not edited since."""
        return self.block.is_unedited

    def holds_in(self, project: str) -> bool:
        return self.project in ("", project)


@lru_cache(maxsize=4096)  # each fact is compared with every candidate
def _undated(written: str) -> str:
    return _DATE.sub("", Block(0, 0, written, "", {}).content)


def parse(text: str) -> list[Fact]:
    """Every bullet, paragraph and code block. A pinned heading pins its subsections too."""
    found = []
    pinned_level = 0
    for block in markdown.blocks(text):
        if not block.level:
            has_pin = _PINNED.search(block.text) and not block.is_unedited  # a model cannot pin
            found.append(Fact(block, is_pinned=bool(pinned_level or has_pin)))
        elif not pinned_level or block.level <= pinned_level:
            pinned_level = block.level if PINNED_HEADING.search(block.heading) else 0
    return found


def render(
    text: str, id_: str, time: datetime, channel: str, project: str, distilled: bool = False
) -> str:
    """`text` must be redacted already, or the checksum would fail."""
    dated = f"{_DATE.sub('', one_line(text))} ({time:%Y-%m-%d})"
    return markdown.bullet(
        dated,
        id=id_,
        at=time.isoformat(timespec="seconds"),
        channel=channel,
        project=project,
        sum=markdown.checksum(id_, dated) if distilled else "",
    )


def heading(subject: str, project: str) -> str:
    """An agent that loads the file whole must see which project a fact is limited to."""
    name = re.split(r"[/\\]", project.rstrip("/\\"))[-1]
    subject = one_line(subject.strip("# "), 60) or FACTS
    return subject if not name or subject.endswith(f"({name})") else f"{subject} ({name})"


@lru_cache(maxsize=4096)
def gist(text: str) -> tuple[str, ...]:
    """Equal for two wordings that differ only in case and prose punctuation. C is not C++."""
    plain = _DATE.sub("", text).casefold().replace("’", "'")
    return tuple(re.findall(r"(?:(?<!\w)-(?=\d))?\w+[+#]*|[<>=≠$€£%]", plain)) or (plain,)
