"""A file, a day or a commit, for whoever may see it."""

import posixpath
from datetime import date
from typing import NamedTuple

from gitmem.errors import GitmemError, UsageError
from gitmem.files import layout, when
from gitmem.files.items import Item
from gitmem.memory import past
from gitmem.memory.past import Commit
from gitmem.memory.read import View, revision
from gitmem.recall.blame import whole_text


class Page(NamedTuple):
    path: str
    text: str  # for a shared channel, its own items and nothing around them
    items: list[Item]


def show(view: View, asked: str) -> list[Page] | Commit:
    """A shared channel gets one answer for all that is not its own, whether it exists or not."""
    memory = view.memory
    if view.audience.shared:
        return _for_shared(view, asked)
    if posixpath.splitext(asked)[1].lower() in (".md", ".txt", ".json"):
        return [file(view, past.memory_path(memory, asked))]
    if revision(memory, asked):
        commit = past.commit_named(memory, asked)
        if view.commit and not memory.git.is_ancestor(commit.commit, view.commit):
            raise GitmemError(f"{asked} had not been committed by then. Leave out --at.")
        return commit
    try:
        wanted = _day(view, asked)
    except UsageError as error:
        raise UsageError(
            f"{error} A memory file or a commit from `gitmem log` works too."
        ) from None
    if pages := day(view, wanted):
        return pages
    raise GitmemError(f"There are no notes for {wanted}. See: gitmem log")


def file(view: View, path: str) -> Page:
    return Page(path, whole_text(view, path), view.items(path))


def day(view: View, wanted: date) -> list[Page]:
    """The day's log and its other notes; for a shared channel, that day in its own log."""
    if view.audience.shared:
        path = layout.channel_log(view.audience.channel, wanted)
        return _own(path, [i for i in view.items(path) if i.time and i.time.date() == wanted])
    dated = (path for path in view.paths(layout.TRANSCRIPTS) if layout.day_of(path) == wanted)
    notes = [path for path in dated if layout.kind_of(path) == "note"]
    notes.sort(key=lambda path: (path != layout.daily_log(wanted), path))
    return [file(view, path) for path in notes]


def _day(view: View, asked: str) -> date:
    """Under --at, "today" is the day shown."""
    return view.time().date() if asked == "today" else when.parse(asked, view.memory.zone).date()


def _for_shared(view: View, asked: str) -> list[Page]:
    paths = filter(view.memory.holds, past.spellings(view.memory, asked))
    pages = [page for path in paths for page in _own(path, view.items(path))]
    try:
        pages = pages or day(view, _day(view, asked))
    except UsageError:
        pages = []
    if not pages:
        raise GitmemError(
            f"{view.audience.channel} is a shared channel, and has nothing of its own there. "
            "It can show its own days, log, context and messages."
        )
    return pages[:1]


def _own(path: str, items: list[Item]) -> list[Page]:
    def render(item: Item) -> str:
        label = f"{item.time:%Y-%m-%d %H:%M} {item.speaker}".strip() if item.time else ""
        return f"{label}\n{item.text}".strip().replace("\n", "\n  ") + "\n"

    return [Page(path, "\n".join(map(render, items)), items)] if items else []
