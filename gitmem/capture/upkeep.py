"""Keep working memory in step with what was said: contexts and tasks."""

from contextlib import suppress
from datetime import timedelta

from gitmem.capture import logbook
from gitmem.capture.summary import Background, Summary
from gitmem.capture.windows import Conversation
from gitmem.errors import GitmemError
from gitmem.files import context, layout, markdown, marker
from gitmem.files.markdown import Block
from gitmem.files.tasks import Task, TaskFile
from gitmem.files.text import one_line, words
from gitmem.memory.change import Change

_MOST_ITEMS = 15  # that gitmem keeps in one section
_ITEM_AGE = timedelta(days=14)
_COMPLETED_AGE = timedelta(days=3)
_TASK_AGE = timedelta(days=60)
_ITEM_CHARACTERS = 400


def background(change: Change, conversation: Conversation) -> Background:
    """A shared channel is sealed: it is shown its own log and context, and nothing else."""
    text = change.text(layout.channel_context(conversation.channel)) or ""
    if not conversation.shared:
        text = change.text(layout.ACTIVE_CONTEXT) or text
    captured = _captured_from(conversation.channel, context.bullets(text))
    tasks: list[Task] = []
    if not conversation.shared:
        with suppress(GitmemError):  # status reports it
            tasks = _open_tasks(TaskFile(change.text(layout.TASKS)), conversation)
    return Background(
        earlier_entries=logbook.earlier_entries(change, conversation),
        in_progress=[
            b.content for b in captured if b.heading in (context.IN_PROGRESS, context.TOPICS)
        ],
        blocked=[b.content for b in captured if b.heading in (context.BLOCKED, context.UNRESOLVED)],
        open_tasks={task.id: task.title for task in tasks},
    )


def keep_up(change: Change, conversation: Conversation, summary: Summary) -> list[str]:
    """Returns what could not be done. A file that cannot be edited never holds up a capture."""
    layers = {"channel_context": _update_channel}
    if not conversation.shared:
        layers |= {"active_context": _update_active, "tasks": _update_tasks}
    problems = []
    for setting, update in layers.items():
        if change.memory.settings.is_on(setting):
            try:
                update(change, conversation, summary)
            except GitmemError as error:
                problems.append(str(error))
    return problems


def _update_active(change: Change, conversation: Conversation, summary: Summary) -> None:
    old = change.text(layout.ACTIVE_CONTEXT) or context.EMPTY_ACTIVE
    current = {context.IN_PROGRESS: summary.in_progress, context.BLOCKED: summary.blocked}
    new = _updated(old, conversation, current, {context.COMPLETED: summary.completed})
    if new != old:
        change.replace(layout.ACTIVE_CONTEXT, new)


def _update_channel(change: Change, conversation: Conversation, summary: Summary) -> None:
    path = layout.channel_context(conversation.channel)
    old = change.text(path) or context.empty_for_channel(conversation.channel)
    where_it_stopped = [line.removeprefix("- ") for line in summary.text.splitlines()[-1:]]
    topics = summary.in_progress or where_it_stopped or None
    current = {context.TOPICS: topics, context.UNRESOLVED: summary.blocked}
    new = _updated(old, conversation, current, {context.DECISIONS: summary.decisions})
    if new != old:
        change.replace(path, context.stamped(new, conversation.end))


def _updated(
    text: str,
    conversation: Conversation,
    current: dict[str, list[str] | None],
    added: dict[str, list[str]],
) -> str:
    """`current` replaces the channel's captured items in a section, unless those are newer."""
    captured = _captured_from(conversation.channel, context.bullets(text))
    if any(
        (context.written_at(block) or conversation.end) > conversation.end for block in captured
    ):
        current = {}
    sections = {name: items for name, items in current.items() if items is not None}
    wanted = {
        (name, one_line(item)) for name, items in (sections | added).items() for item in items
    }
    outdated = (b for b in captured if b.heading in sections or (b.heading, b.content) in wanted)
    text = markdown.remove(text, outdated)
    for section, items in (sections | added).items():
        for item in reversed(list(dict.fromkeys(items))):
            text = markdown.add(text, section, _bullet(item, section, conversation), first=True)
    return markdown.remove(text, _aged(context.bullets(text), conversation))


def _bullet(text: str, section: str, conversation: Conversation) -> str:
    return markdown.bullet(
        one_line(text, _ITEM_CHARACTERS),
        id=marker.new_id(conversation.entry_id, section, text),
        at=conversation.end.isoformat(timespec="seconds"),
        channel=conversation.channel,
        project=conversation.project,
        entry=conversation.entry_id,
    )


def _captured_from(channel: str, bullets: list[Block]) -> list[Block]:
    return [b for b in bullets if "entry" in b.fields and b.fields.get("channel") == channel]


def _aged(bullets: list[Block], conversation: Conversation) -> list[Block]:
    """Captured and completed items age out. What people wrote or left open stays."""
    dated = [
        (time, block)
        for block in bullets
        if (time := context.written_at(block))
        and ("entry" in block.fields or block.heading == context.COMPLETED)
    ]
    seen: dict[str, int] = {}
    aged = []
    for time, block in sorted(dated, key=lambda pair: pair[0], reverse=True):
        seen[block.heading] = seen.get(block.heading, 0) + 1
        limit = _COMPLETED_AGE if block.heading == context.COMPLETED else _ITEM_AGE
        if seen[block.heading] > _MOST_ITEMS or conversation.end - time > limit:
            aged.append(block)
    return aged


def _open_tasks(file: TaskFile, conversation: Conversation) -> list[Task]:
    projects = ("", conversation.project)
    return [t for t in file.tasks if t.status != "done" and t.get("project") in projects]


def _update_tasks(change: Change, conversation: Conversation, summary: Summary) -> None:
    text = change.text(layout.TASKS)
    if text is None and not summary.promises:
        return
    file, now = TaskFile(text), conversation.end
    before = file.render()
    open_tasks = _open_tasks(file, conversation)
    titles = [words(task.title) for task in open_tasks]
    for task in open_tasks:
        if task.id in summary.finished_tasks:
            task.close(now)
    for promise in summary.promises:
        if words(promise.title) not in titles:
            titles.append(words(promise.title))
            file.add(
                *(marker.new_id(conversation.entry_id, promise.title)[:8], promise.title, now),
                due=str(promise.due or ""),
                channel=conversation.channel,
                project=conversation.project,
                entry=conversation.entry_id,
            )
    for task in file.tasks:
        if _has_aged(task, conversation):
            file.remove(task)
    if file.render() != before:
        change.replace(layout.TASKS, file.render(now))


def _has_aged(task: Task, conversation: Conversation) -> bool:
    """Only gitmem's own tasks age out: finished ones, and captured ones that nobody took up."""
    if task.status == "done" and task.get("entry", "actor"):
        finished = task.time("completedAt")
        return finished is not None and conversation.end - finished > _ITEM_AGE
    if task.status == "pending" and task.get("entry"):
        last = task.time("due") or task.created
        return last is not None and conversation.end - last > _TASK_AGE
    return False
