"""The material of a briefing, section by section, each with its most wanted pieces first."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from itertools import chain

from gitmem.errors import GitmemError
from gitmem.files import context, layout
from gitmem.files.items import Item
from gitmem.files.tasks import Task, TaskFile, urgency
from gitmem.files.text import one_line, plural
from gitmem.memory import topics
from gitmem.memory.read import View
from gitmem.recall.fitting import Piece
from gitmem.recall.recent import by_time, concerns

_MOST_MESSAGES = 400


def exchange(view: View, said: list[Item]) -> list[Piece]:
    """The last request and the last word come before all that lies between."""
    said = said[-_MOST_MESSAGES:]
    pieces = [_message(view, item, at) for at, item in enumerate(said)]
    request = [p for p in pieces if p.item and p.item.heading == "user"][-1:]
    return list(dict.fromkeys([*request, *reversed(pieces)]))


def transcripts(view: View, days: list[date], already: list[Item]) -> list[Piece]:
    shown = {item.id for item in already}
    projects = {name: channel.project for name, channel in view.memory.ledger.channels().items()}
    said = [
        item
        for day in sorted(days)
        for path in (layout.transcript(day), layout.transcript(day).replace(".txt", ".md"))
        for item in sorted(view.items(path), key=by_time)
        if item.id not in shown
        if not view.audience.project
        or projects.get(item.channel, "") in ("", view.audience.project)
    ]
    return [_message(view, item, at) for at, item in enumerate(said)][::-1]


def _message(view: View, item: Item, at: int) -> Piece:
    time = item.time.astimezone(view.memory.zone) if item.time else view.time()
    label = f"{time:%H:%M} {item.speaker}: " if item.speaker else ""
    return Piece(item.text, label, f"{time:%Y-%m-%d} {item.channel}".strip(), (at,), item)


def tasks(view: View, strangers: set[str]) -> list[Piece]:
    """Overdue and urgent first, then the next due, then the newest."""
    visible = {item.id: item for item in view.items(layout.TASKS) if concerns(view, item)}
    details: dict[str, Task] = {}
    with suppress(GitmemError):  # a shared channel, or a file that the view has reported
        details = {task.id: task for task in TaskFile(view.text(layout.TASKS)).tasks}
    today = view.time().date()
    pieces = []
    for item in visible.values():
        if item.heading != "done":
            task = details.get(item.id, Task({}, 0))
            is_due = task.due is not None and task.due <= today
            text = f"{item.text} [{_tags(view, item, task, strangers)}]"
            pieces.append(Piece(text, order=(not is_due, urgency(task), -item.line), item=item))
    return sorted(pieces, key=lambda piece: piece.order)


def _tags(view: View, item: Item, task: Task, strangers: set[str]) -> str:
    tags = [item.id, task.priority, item.heading, f"due {task.due}" if task.due else ""]
    tags.append(_where(view, item))
    if task.get("shared") or item.channel in strangers:
        tags.append(f"asked for in shared channel {item.channel}")
    return ", ".join(tag for tag in tags if tag not in ("", "normal", "pending"))


def outline(view: View, path: str, first: frozenset[str] = frozenset()) -> list[Piece]:
    """A file's items under their headings. Those in `first` lead, then the newest and last."""
    found = [i for i in view.items(path) if concerns(view, i) and not context.FOOTER.match(i.text)]
    found.sort(key=lambda item: (item.text in first, by_time(item), item.line), reverse=True)
    return [
        Piece(item.text, _label(_where(view, item)), item.heading, (path, item.line), item)
        for item in found
    ]


def active_context(view: View) -> list[Piece]:
    """Open work before finished work, and what people wrote before what was captured."""

    def rank(piece: Piece) -> tuple[bool, bool]:
        return piece.group == context.COMPLETED, bool(piece.item and piece.item.id)

    return sorted(outline(view, layout.ACTIVE_CONTEXT), key=rank)


def notes(view: View, by_day: dict[date, list[Item]]) -> list[Piece]:
    pieces = []
    for day, found in by_day.items():
        for item in found:
            if item.kind == "pointer" or not concerns(view, item):
                continue
            clock = f"{item.time:%H:%M}" if item.time and item.id else ""
            label = _label(clock, _where(view, item))
            if item.text.startswith("- "):
                label = label.rstrip() + "\n"
            group = item.heading if str(day) in item.heading else f"{day} {item.heading}".strip()
            pieces.append(
                Piece(item.text, label, group, (day, by_time(item), item.path, item.line), item)
            )
    return sorted(pieces, key=lambda piece: piece.order, reverse=True)


def other_projects(view: View, by_day: dict[date, list[Item]], strangers: set[str]) -> list[str]:
    """The last word in each, latest first."""
    latest = {
        item.project: item
        for item in sorted(chain(*by_day.values()), key=by_time)
        if item.kind != "pointer" and item.channel not in strangers and not concerns(view, item)
    }
    return [
        f"{project}: {one_line(item.text.splitlines()[-1].removeprefix('- '), 120)}"
        for project, item in reversed(latest.items())
        if item.text
    ]


def pointers(by_day: dict[date, list[Item]], withheld: list[Item]) -> list[str]:
    """Where each shared channel's words are, without any of them."""
    places = defaultdict(list)
    for item in chain(*by_day.values()):
        if item.kind == "pointer":
            log = f"{layout.CHANNEL_LOG}/{layout.channel_slug(item.channel)}/"
            places[item.channel].append(log)
    for item in withheld:
        places[item.channel].append(item.path)
    return [
        f"Shared channel {name} has {plural(len(paths), 'entry', 'entries')} in "
        f"{', '.join(dict.fromkeys(paths))} (other people's words)."
        for name, paths in sorted(places.items(), key=lambda each: -len(each[1]))
    ]


def by_file(view: View, found: list[Item]) -> list[Piece]:
    pieces = [
        Piece(item.text, _label(_where(view, item)), item.path, (item.path, at), item)
        for at, item in enumerate(found)
        if concerns(view, item)
    ]
    pieces.reverse()
    return sorted(pieces, key=lambda piece: by_time(piece.item) or float("inf"), reverse=True)


def search_hits(hits: Iterable[Item]) -> list[Piece]:
    """Search results, best first. They are not named when left out: there are always more."""
    return [
        Piece(item.text, _label(f"{item.path}:{item.line}", item.speaker), order=(at,))
        for at, item in enumerate(hits)
    ]


def topic_lines(view: View) -> list[Piece]:
    """Due reminders, then the names, latest first."""
    known = topics.glances(view)
    lines = [
        f"Reminder: {seen.name} is due for an entry ({seen.reminder})."
        for seen in topics.due(view, known)
    ]
    names = [seen.name for seen in known]
    return plain(lines + [", ".join(names[at : at + 12]) for at in range(0, len(names), 12)])


def plain(lines: list[str]) -> list[Piece]:
    return [Piece(line, order=(at,)) for at, line in enumerate(lines)]


def _where(view: View, item: Item) -> str:
    return "" if view.audience.project else item.project


def _label(*parts: str) -> str:
    return f"[{joined}] " if (joined := ", ".join(filter(None, parts))) else ""
