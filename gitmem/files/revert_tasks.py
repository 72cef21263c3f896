"""Take one change out of the task file, task by task and field by field."""

from collections import Counter
from collections.abc import Collection

from gitmem.files import layout
from gitmem.files.revert import ConflictError, Manner
from gitmem.files.tasks import Task, TaskFile

_UNSET = object()


def reverted(
    before: str | None,
    after: str | None,
    current: str | None,
    manner: Manner,
    barred: Collection[str],
) -> str | None:
    """Takes what `revert.reverted` takes, with None for a file that is missing."""
    old, new = _by_key(TaskFile(before)), _by_key(TaskFile(after))
    file = TaskFile(current)
    now = _by_key(file)
    for key in new.keys() & now.keys():
        if key not in old:
            file.remove(now[key])
        elif not _revert_fields(old[key], new[key], now[key]) and manner == "exact":
            raise ConflictError(layout.TASKS, now[key].title)
    for key, task in old.items():
        is_barred = task.id in barred or task.get("entry") in barred
        if key not in new and key not in now and not is_barred:
            file.objects.insert(task.position - 1, task.fields)
    return file.render() if file.has_changed else current


def _by_key(file: TaskFile) -> dict[tuple[str, int], Task]:
    """By id or else by title, and by count where several share one."""
    seen: Counter[str] = Counter()
    found = {}
    for task in file.tasks:
        seen[name := task.get("id") or task.title] += 1
        found[name, seen[name]] = task
    return found


def _revert_fields(old: Task, new: Task, now: Task) -> bool:
    """False, with nothing changed, if one of those fields has a third value by now."""
    values = {
        name: [task.fields.get(name, _UNSET) for task in (old, new, now)]
        for name in old.fields | new.fields
    }
    if any(was != became and has not in (was, became) for was, became, has in values.values()):
        return False
    for name, (was, became, _) in values.items():
        if was is _UNSET:
            now.fields.pop(name, None)
        elif was != became:
            now.fields[name] = was
    return True
