"""pending_tasks.json, in adaptive-memory's shape and the others that people have."""

import json
import re
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from gitmem.errors import GitmemError
from gitmem.files import layout, when
from gitmem.files.text import one_line, to_json

PRIORITIES = ("critical", "high", "normal", "low")
STATUSES = ("pending", "in_progress", "blocked", "done")
DUE = ("due", "dueAt", "due_date", "dueDate")
_BY_NUMBER = {"0": "critical", "1": "high", "2": "normal"}
_NO_TITLE = r"(?i:^id|^due|date|status|priority|_at)$|At$"
_CLOSED = {"done", "completed", "complete", "finished", "closed", "cancelled", "canceled"}


@dataclass(frozen=True)
class Task:
    """A view of one object in the file. Changing `fields` changes the file's content."""

    fields: dict[str, Any]
    position: int

    def get(self, *names: str) -> str:
        """The first of these fields that has a value, in any letter case."""
        for name in names:
            value = self.fields.get(self._spelling(name))
            if value not in (None, ""):
                return one_line(str(value))
        return ""

    def _spelling(self, name: str) -> str:
        if name in self.fields:
            return name
        lowered = name.lower()
        return next((own for own in self.fields if own.lower() == lowered), name)

    @property
    def id(self) -> str:
        return self.get("id") or f"#{self.position}"

    @property
    def title(self) -> str:
        if title := self.get("title", "name", "description", "task", "text"):
            return title
        details = (
            value
            for name, value in self.fields.items()
            if isinstance(value, str) and value and not re.search(_NO_TITLE, name)
        )
        return one_line(": ".join(details)) or f"Task {self.position}"

    @property
    def status(self) -> str:
        status = re.sub(r"[ -]", "_", self.get("status").lower())
        return "done" if status in _CLOSED else status or "pending"

    @property
    def priority(self) -> str:
        priority = self.get("priority").lower()
        if priority.isdecimal():
            return _BY_NUMBER.get(priority.lstrip("0") or "0", "low")
        return priority if priority in PRIORITIES else "normal"

    @property
    def due(self) -> date | None:
        due = self.time(*DUE)
        return due.date() if due else None

    @property
    def created(self) -> datetime | None:
        return self.time("createdAt", "created_at", "created", "added_at")

    def time(self, *names: str) -> datetime | None:
        return when.written(self.get(*names))

    def update(self, **values: str) -> None:
        """Empty values are passed over, and a field keeps the letter case that it has."""
        for name, value in values.items():
            if value:
                self.fields[self._spelling(name)] = value

    def close(self, time: datetime) -> None:
        self.update(status="done", completedAt=time.isoformat(timespec="seconds"))


class TaskFile:
    """Keeps unknown keys, the shape and the indent. None stands for a file that is missing."""

    def __init__(self, text: str | None) -> None:
        self._text = '{\n  "lastUpdated": null,\n  "tasks": []\n}\n' if text is None else text
        try:
            self._document = json.loads(self._text)
        except (ValueError, RecursionError) as error:
            cause = error if self._text.strip() else "it is empty, perhaps an interrupted write"
            raise _unreadable(cause) from None
        document = self._document
        objects = document.get("tasks") if isinstance(document, dict) else document
        if not isinstance(objects, list):
            raise _unreadable('it has no "tasks" list')
        self.objects: list[Any] = objects

    @property
    def tasks(self) -> list[Task]:
        numbered = enumerate(self.objects, 1)
        return [Task(fields, position) for position, fields in numbered if isinstance(fields, dict)]

    @property
    def has_changed(self) -> bool:
        return json.dumps(self._document) != json.dumps(json.loads(self._text))

    def add(self, id_: str, title: str, time: datetime, **fields: str) -> None:
        task = {"id": id_, "title": one_line(title), "status": "pending", "priority": "normal"}
        task |= {"createdAt": time.isoformat(timespec="seconds"), "note": ""}
        self.objects.append(task | {name: value for name, value in fields.items() if value})

    def remove(self, task: Task) -> None:
        self.objects[:] = [fields for fields in self.objects if fields is not task.fields]

    def render(self, time: datetime | None = None) -> str:
        if time and isinstance(self._document, dict) and "lastUpdated" in self._document:
            self._document["lastUpdated"] = time.isoformat(timespec="seconds")
        indent = re.search(r"\n([ \t]+)", self._text)
        text = to_json(self._document, indent[1] if indent else 2)
        return text + "\n" * self._text.endswith("\n")


def urgency(task: Task) -> tuple[bool, int, date]:
    return task.status == "done", PRIORITIES.index(task.priority), task.due or date.max


def _unreadable(cause: object) -> GitmemError:
    return GitmemError(
        f"{layout.TASKS} cannot be read ({cause}), so it is left alone. Repair or remove it."
    )
