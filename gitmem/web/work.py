"""Tasks, the active context and topics."""

from gitmem.files import layout, topic
from gitmem.files.differences import is_date_line
from gitmem.files.tasks import TaskFile, urgency
from gitmem.memory import contexts, topic_display
from gitmem.memory.topics import glances
from gitmem.recall.show import Page
from gitmem.web import rows
from gitmem.web.rows import Row
from gitmem.web.visit import Screen, Visit


def tasks(visit: Visit) -> Screen:
    view = visit.view
    items = view.items(layout.TASKS)
    stored = TaskFile(view.text(layout.TASKS)).tasks if items else []
    pairs = list(zip(stored, items, strict=False))
    done = [(task, item) for task, item in reversed(pairs) if task.status == "done"]
    pending = [(task, item) for task, item in pairs if task.status != "done"]
    listed = sorted(pending, key=lambda pair: urgency(pair[0])) + done
    wanted = next((at for at, (task, _) in enumerate(listed) if task.id == visit["id"]), None)
    values = {
        "paged": visit.paged(listed, lambda pair: len(pair[1].text), wanted),
        "context": contexts.shown(view),
        "channels": _named(visit, "channel_context"),
        "today": view.time().date(),
        "here": None,
        "why": None,
    }
    return Screen("tasks", "Tasks and context", "tasks", values)


def topics(visit: Visit) -> Screen:
    redact = visit.memory.redact
    values = {
        "topics": [seen for seen in glances(visit.view) if redact(seen.path) == seen.path],
        "pages": _named(visit, "page", "summary"),
        "today": visit.view.time().date(),
    }
    return Screen("topics", "Topics", "topics", values)


def topic_rows(visit: Visit, page: Page) -> list[Row]:
    """The summary and whatever else stands outside the timeline, then its entries, newest first."""
    entries = {entry.line: entry for entry in topic.entries(page.text)}
    found = page.items
    around = [item for item in found if item.line not in entries and not is_date_line(item.text)]
    shown = [row for item in around for row in rows.parts(item, item.text)]
    dated = [(entries[item.line], item) for item in reversed(found) if item.line in entries]
    for entry, item in sorted(dated, key=lambda pair: pair[0].time, reverse=True):
        is_exact = topic.STAMP.fullmatch(entry.stamp)
        stamp = topic_display.time(visit.memory, entry.time) if is_exact else entry.stamp
        label = (stamp, " · ".join(filter(None, (entry.type, entry.actor))))
        shown += (row._replace(label=label) for row in rows.parts(item, entry.text))
    return shown


def _named(visit: Visit, *kinds: str) -> list[str]:
    paths = visit.view.paths(layout.TRANSCRIPTS)
    found = (path for path in paths if layout.kind_of(path) in kinds)
    return sorted(path for path in found if visit.memory.redact(path) == path)
