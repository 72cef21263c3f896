"""`task add`, `list` and `done`. A shared channel has only the tasks that came from it."""

from datetime import date, datetime

from gitmem.errors import GitmemError, UsageError
from gitmem.files import layout
from gitmem.files.facts import gist
from gitmem.files.tasks import DUE, PRIORITIES, STATUSES, Task, TaskFile, urgency
from gitmem.files.text import one_line
from gitmem.memory.audience import Audience
from gitmem.memory.change import Change
from gitmem.memory.memory import Memory
from gitmem.memory.notes import random_id
from gitmem.memory.read import View
from gitmem.memory.write import write

_LONGEST_TITLE = 500


def listed(memory: Memory, audience: Audience, status: str = "open") -> list[Task]:
    """The most urgent first. `status` is a task's, or open, or all."""
    status = _choice("status", status, ("open", "all", *STATUSES))
    view = View(memory)
    text = view.text(layout.TASKS)
    if text is None and view.problems:
        raise GitmemError(view.problems[0])
    tasks = [
        task
        for task in _visible(TaskFile(text), audience)
        if status in ("all", task.status, "open" if task.status != "done" else "")
        and (not audience.project or task.get("project") in ("", audience.project))
    ]
    for task in tasks:
        if (typed := task.get(*DUE)) and not task.due:
            memory.notices.append(f'Task {task.id} is due "{typed}". Write that as YYYY-MM-DD.')
    return sorted(tasks, key=urgency)


def add(
    memory: Memory,
    audience: Audience,
    title: str,
    priority: str = "",
    status: str = "",
    due: date | None = None,
    note: str = "",
) -> Task:
    """An open task that has this title, and no other due date, is updated instead."""
    title = one_line(memory.redact(title))
    if not 0 < len(title) <= _LONGEST_TITLE:
        raise UsageError(f"A title has 1 to {_LONGEST_TITLE} characters. Put the rest in --note.")
    given = {
        "priority": priority and _choice("priority", priority, PRIORITIES),
        "status": status and _choice("status", status, STATUSES),
        "due": str(due or ""),
        "note": one_line(memory.redact(note)),
    }

    def edit(change: Change) -> Task:
        file, now = TaskFile(change.text(layout.TASKS)), memory.now()
        same = [
            task
            for task in _visible(file, audience)
            if task.status != "done"
            and (gist(task.title), task.get("project")) == (gist(title), audience.project)
            and (audience.shared or not task.get("shared"))
            and (due is None or task.due in (None, due))
        ]
        if not same:
            file.add(
                random_id()[:8],
                title,
                now,
                channel=audience.channel,
                project=audience.project,
                actor=memory.redact(memory.actor),
            )
            if audience.shared:
                file.tasks[-1].fields["shared"] = True
        task = same[0] if same else file.tasks[-1]
        task.update(**given)
        if task.status == "done":
            task.close(now)
        save(change, file, now)
        _commit(change, audience, "Update" if same else "Add", task)
        return task

    return write(memory, edit)


def finish(memory: Memory, audience: Audience, name: str) -> Task:
    """`name` is an id, the start of one, or a title."""

    def edit(change: Change) -> Task:
        file = TaskFile(change.text(layout.TASKS))
        task = _named(_visible(file, audience), name.strip())
        if task.status != "done":
            task.close(memory.now())
            save(change, file, memory.now())
            _commit(change, audience, "Finish", task)
        return task

    return write(memory, edit)


def save(change: Change, file: TaskFile, time: datetime) -> None:
    """A file that has not changed keeps its bytes."""
    if file.has_changed:
        text = change.memory.redact(file.render(time))
        TaskFile(text)  # never store what redaction has broken
        change.replace(layout.TASKS, text)


def _commit(change: Change, audience: Audience, verb: str, task: Task) -> None:
    what = "in a shared channel" if audience.shared else one_line(task.title, 56)
    change.commit("task", f"{verb} task {task.id[:12]}: {what}", channels=[audience.channel])


def _visible(file: TaskFile, audience: Audience) -> list[Task]:
    return [task for task in file.tasks if audience.may_see_in(layout.TASKS, task.get("channel"))]


def _named(tasks: list[Task], name: str) -> Task:
    by_title = [task for task in tasks if gist(task.title) == gist(name)]
    found = (
        [task for task in tasks if task.id.lower() == name.lower()]
        or [task for task in by_title if task.status != "done"]
        or [task for task in tasks if name and task.id.lower().startswith(name.lower())]
        or by_title[-1:]
    )
    if not found:
        raise GitmemError(f'No task has the id or title "{name}". See: gitmem task list')
    if len(found) > 1:
        ids = ", ".join(task.id for task in found)
        raise GitmemError(f'"{name}" is ambiguous: it could be {ids}. Give a whole id.')
    return found[0]


def _choice(name: str, given: str, choices: tuple[str, ...]) -> str:
    choice = given.strip().lower().replace("-", "_").replace(" ", "_")
    if choice not in choices:
        raise UsageError(f'The {name} is "{given}", but must be one of {", ".join(choices)}.')
    return choice
