"""Merge the JSON files: objects by key, tasks by id, and other lists as sets."""

import json
from collections import Counter
from collections.abc import Hashable
from datetime import datetime
from typing import Any

from gitmem.errors import GitmemError
from gitmem.files import layout
from gitmem.files.tasks import Task, TaskFile
from gitmem.files.text import to_json

_MISSING: Any = object()
# Where two machines chose differently, the later of these wins: the more careful, or the more done.
_RANKS = ("private", "shared", "ignore", "pending", "in_progress", "blocked", "done")


def merge(path: str, base: str, ours: str, theirs: str) -> str:
    return (_settings if path == layout.SETTINGS else _tasks)(base, ours, theirs)


def render(document: object, sort_keys: bool = False) -> str:
    return to_json(document, sort_keys=sort_keys) + "\n"


def _settings(base: str, ours: str, theirs: str) -> str:
    try:
        documents = [json.loads(text.strip() or "{}") for text in (base, ours, theirs)]
    except ValueError as error:
        raise GitmemError(f"{layout.SETTINGS} is not valid JSON ({error}). Repair it.") from None
    return render(_value(*documents), sort_keys=True)


def _tasks(base: str, ours: str, theirs: str) -> str:
    try:
        old = TaskFile(base)
    except GitmemError:
        old = TaskFile("[]")
    mine, other = TaskFile(ours), TaskFile(theirs)
    _rename_clashes(old, mine, other)
    tasks = _list(old.objects, mine.objects, other.objects)
    rest = _value(_beside_tasks(old), _beside_tasks(mine), _beside_tasks(other))
    if not rest:
        other.objects[:] = tasks
        return other.render()
    return render(rest | {"tasks": tasks})


def _beside_tasks(file: TaskFile) -> dict[str, Any]:
    document = json.loads(file.render())
    return document | {"tasks": []} if isinstance(document, dict) else {}


def _rename_clashes(base: TaskFile, ours: TaskFile, theirs: TaskFile) -> None:
    """Agents number their tasks, so two machines can give one id to different ones."""
    old = {task.get("id") for task in base.tasks}
    titles = {task.get("id"): task.title for task in theirs.tasks}
    used = {*old, *titles, *(task.get("id") for task in ours.tasks)}
    for task in ours.tasks:
        id_ = task.get("id")
        if "id" in task.fields and id_ not in old and titles.get(id_, task.title) != task.title:
            while id_ in used:
                id_ += "b"
            used.add(id_)
            task.fields["id"] = id_


def _value(base: Any, ours: Any, theirs: Any, name: str = "") -> Any:
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    for kind, merge_both in ((dict, _object), (list, _list)):
        # A list or object that became empty is left out of the settings, but a task is deleted.
        allowed = (kind, type(_MISSING)) if name else (kind,)
        if type(ours) in allowed and type(theirs) in allowed:
            sides = (each if isinstance(each, kind) else kind() for each in (base, ours, theirs))
            return merge_both(*sides)
    if _MISSING in (ours, theirs) or None in (ours, theirs):
        return ours if theirs in (_MISSING, None) else theirs
    return _scalar(name, ours, theirs)


def _scalar(name: str, ours: Any, theirs: Any) -> Any:
    if name.lower() in ("title", "name", "description", "task", "text", "note", "notes"):
        return f"{theirs} [or, on another machine:] {ours}"
    try:
        return max(theirs, ours, key=lambda time: datetime.fromisoformat(time).timestamp())
    except (TypeError, ValueError, OverflowError):
        states = [Task({"status": value}, 0).status for value in (theirs, ours)]
        ranks = [_RANKS.index(state) if state in _RANKS else -1 for state in states]
        return ours if ranks[1] > ranks[0] else theirs


def _object(base: Any, ours: Any, theirs: Any) -> Any:
    merged = {}
    for key in theirs | ours:
        old, mine, other = (side.get(key, _MISSING) for side in (base, ours, theirs))
        merged[key] = _value(old, mine, other, key if isinstance(key, str) else "")
    return {key: value for key, value in merged.items() if value is not _MISSING}


def _list(base: Any, ours: Any, theirs: Any) -> Any:
    return list(_object(*map(_keyed, (base, ours, theirs))).values())


def _keyed(values: list[Any]) -> dict[Hashable, Any]:
    seen: Counter[str] = Counter()
    keyed: dict[Hashable, Any] = {}
    for value in values:
        task = Task(value, 0) if isinstance(value, dict) else None
        name = (task.get("id") or task.title) if task else json.dumps(value)
        seen[name] += 1
        keyed[name, seen[name]] = value
    return keyed
