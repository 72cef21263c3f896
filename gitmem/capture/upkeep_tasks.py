"""Keep the task file in step with what was promised and finished."""

from datetime import datetime, timedelta

from gitmem.capture.summary import Promise, Summary
from gitmem.capture.windows import Conversation
from gitmem.files import layout, marker
from gitmem.files.facts import gist
from gitmem.files.tasks import Task, TaskFile
from gitmem.memory import tasks
from gitmem.memory.audience import shared_channels
from gitmem.memory.change import Change

_FINISHED_TASK_AGE = timedelta(days=14)
_UNTOUCHED_TASK_AGE = timedelta(days=60)


def open_titles(change: Change, conversation: Conversation) -> dict[str, str]:
    own = _own_tasks(change, TaskFile(change.text(layout.TASKS)), conversation)
    return {task.id: task.title for task in own if task.status != "done"}


def update(change: Change, conversation: Conversation, summary: Summary) -> None:
    promises = [] if conversation.has_tasks else summary.promises
    if not (promises or summary.finished_tasks) and conversation.followed_for:
        return  # the channel's last conversation clears out what has aged
    file, now = TaskFile(change.text(layout.TASKS)), conversation.end
    if summary.finished_tasks:
        for task in _own_tasks(change, file, conversation):
            if task.id in summary.finished_tasks and task.status != "done":
                task.close(now)
    for number, promise in enumerate(promises):
        id_ = marker.new_id(conversation.entry_id, str(number))[:8]
        _add(change, file, promise, id_, conversation)
    made = (task.created for task in file.tasks if task.get("entry"))
    now = min(max([now, *filter(None, made)]), change.memory.now())
    for task in file.tasks:
        if _has_aged(task, now):
            file.remove(task)
    tasks.save(change, file, now)


def _own_tasks(change: Change, file: TaskFile, conversation: Conversation) -> list[Task]:
    """What a stranger added is neither shown to the model nor taken for the owner's."""
    projects, strangers = ("", conversation.project), shared_channels(change.memory)
    return [
        task
        for task in file.tasks
        if task.get("project") in projects
        and not (task.get("shared") or task.get("channel") in strangers)
    ]


def _add(
    change: Change, file: TaskFile, promise: Promise, id_: str, conversation: Conversation
) -> None:
    due = str(promise.due or "")
    for task in _own_tasks(change, file, conversation):
        if _covers(task, promise, conversation.end):
            task.update(due="" if task.due else due)
            return
    file.add(
        id_,
        promise.title,
        conversation.end,
        due=due,
        channel=conversation.channel,
        project=conversation.project,
        entry=conversation.entry_id,
    )


def _covers(task: Task, promise: Promise, time: datetime) -> bool:
    """The same thing for another day, or asked for again once it is done or aged, is a new task."""
    if gist(task.title) != gist(promise.title) or _has_aged(task, time):
        return False
    if promise.due and task.due not in (None, promise.due):
        return False
    finished = task.time("completedAt")
    return task.status != "done" or (finished is not None and finished > time)


def _has_aged(task: Task, now: datetime) -> bool:
    """Only gitmem's own tasks age out: finished ones, and captured ones that nobody took up."""
    if task.status == "done" and task.get("entry", "actor"):
        finished = task.time("completedAt")
        return finished is not None and now - finished > _FINISHED_TASK_AGE
    is_untouched = (task.status, task.priority, task.get("note")) == ("pending", "normal", "")
    if task.get("entry") and is_untouched:
        last = task.time("due") or task.created
        return last is not None and now - last > _UNTOUCHED_TASK_AGE
    return False
