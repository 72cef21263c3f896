"""Change topics: add an entry, rename, set a reminder, store a summary."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from gitmem.errors import GitmemError, UsageError
from gitmem.files import marker, topic, topic_names, topic_reminder, topic_summary
from gitmem.files.text import one_line
from gitmem.files.topic_names import folder_of, key, name_of
from gitmem.memory import topics
from gitmem.memory.audience import OWNER, Audience
from gitmem.memory.change import Change
from gitmem.memory.memory import Memory
from gitmem.memory.notes import random_id
from gitmem.memory.read import View
from gitmem.memory.write import write


class Added(NamedTuple):
    name: str
    path: str
    id: str
    is_new: bool
    hint: str  # a question, if a new topic's name is close to another's


def add(memory: Memory, name: str, text: str, type: str = "", audience: Audience = OWNER) -> Added:
    """Append one entry and commit. The topic is started if there is none of that name."""
    audience.require_private("use topics")
    type = topics.checked_type(type or memory.settings["entry_type"])
    if not text.strip():
        raise UsageError("There is no text for the entry.")
    view, text, id = View(memory), memory.redact(text), random_id()
    fields = {"id": id, "actor": memory.redact(memory.actor)}
    fields |= {"channel": audience.channel, "project": audience.project}

    def edit(change: Change) -> Added:
        now, hint = memory.now(), ""
        known = topics.find(view, name)
        path = known or _new_path(memory, _folder(memory), name)
        old = _text(change, path) if known else ""
        if not known:
            hint = topic_names.suggestion(name, topics.names(view), cutoff=0.8)
        if not old.strip():
            old = topic.from_template(_template(change, path), topic_names.checked(name), now)
        _append(change, path, old, now, topic.render(now, type, text, **fields))
        _keep_index(change, path)
        change.commit("topic", f"{name_of(path)}: {one_line(text, 200)}")
        return Added(name_of(path), path, id, not known, hint)

    return write(memory, edit)


def file_entry(
    change: Change, name: str, text: str, time: datetime, entry: str, **origin: str
) -> None:
    """Copy a private channel's daily entry, once, into a topic that exists."""
    memory = change.memory
    path = topics.find(View(memory), name) if name and text else None
    old = _text(change, path) if path else ""
    if path and topic.sections(old, "timeline") and f" entry={entry} " not in old:
        fields = {"id": marker.new_id(entry, "topic"), "actor": memory.redact(memory.actor)}
        text = memory.redact(text).removeprefix("- ").replace("\n- ", "\n")
        line = topic.render(time, "dialogue", text, **fields, **origin, entry=entry)
        _append(change, path, old, time, line)


def rename(memory: Memory, name: str, new_name: str, audience: Audience = OWNER) -> str:
    """Returns the new path."""
    view = View(memory, audience)

    def edit(change: Change) -> str:
        old = topics.require(view, name)
        new = _new_path(memory, folder_of(old), new_name)
        if (taken := topics.find(view, new_name)) not in (None, old):
            raise GitmemError(f"{taken} is a topic of that name already. Choose another name.")
        if key(name_of(old)) == key(new_name):  # one file, where the disk ignores case
            new = old
        elif len(memory.git.ignored([old, new])) == 1:
            raise GitmemError(f"An ignore rule covers only one of {old} and {new}. Change it.")
        change.replace(old, topic.with_title(_text(change, old), topic_names.checked(new_name)))
        if new != old:
            change.put(new, change.data(old))
            change.put(old, None)
            _keep_index(change, new, was=old)
        change.commit("topic", f"Rename the topic {name_of(old)} to {name_of(new)}")
        return new

    return write(memory, edit)


def remind(memory: Memory, name: str, frequency: str, audience: Audience = OWNER) -> topics.Glance:
    view = View(memory, audience)
    reminder = topic_reminder.from_typed(frequency, memory.now(), memory.zone)

    def edit(change: Change) -> str:
        path = topics.require(view, name)
        change.replace(path, topic_reminder.written(_text(change, path), reminder))
        setting = reminder.frequency if reminder else "off"
        change.commit("topic", f"Set the reminder of {name_of(path)} to {setting}")
        return path

    return topics.glance(view, write(memory, edit))


def store_summary(memory: Memory, name: str, summary: str, by: str, model: str = "") -> str:
    """Returns the path of the dated copy. A second summary on one day is added to it."""
    summary = memory.redact(summary)

    def edit(change: Change) -> str:
        path, now = topics.require(View(memory), name), memory.now().astimezone(UTC)
        change.replace(path, topic_summary.written(_text(change, path), summary, now, by))
        folder = folder_of(path).removesuffix("topics") + "summaries"
        copy = f"{folder}/{key(name_of(path))}-{memory.now():%Y-%m-%d}.md"
        block = topic.hanging("", summary, id=random_id(), by=by)
        change.append(copy, f"\n## {topic.stamp(now)}\n{block}\n", f"# Summary: {name_of(path)}\n")
        change.commit("topic", f"Summarize {name_of(path)}", model=model)
        return copy

    return write(memory, edit)


def _text(change: Change, path: str) -> str:
    change.check_editable(path)
    if change.memory.redact(path) != path:
        raise GitmemError(f"The name of {path} holds a credential. Rename the file.")
    return change.text(path) or ""


def _append(change: Change, path: str, text: str, time: datetime, entry: str) -> None:
    text = topic_reminder.satisfied(text, time, change.memory.zone)
    change.replace(path, topic.add(topic.stamped(text, time), entry))


def _folder(memory: Memory) -> str:
    if (chosen := memory.settings["topics_folder"]) != "auto":
        return chosen
    return "topics" if (memory.root / "topics").is_dir() else "memory/topics"


def _new_path(memory: Memory, folder: str, name: str) -> str:
    path = f"{folder}/{key(topic_names.checked(name))}.md"
    if memory.redact(name) != name or memory.redact(path) != path:
        raise UsageError("The name holds what looks like a credential. Choose another.")
    return path


def _own_file(change: Change, path: str, name: str) -> str | None:
    """index.md or template.md: beside the topics, or where dia-log has it, above them."""
    folder = folder_of(path)
    places = [f"{folder}/{name}", name] if folder == "topics" else [f"{folder}/{name}"]
    return next((place for place in places if (change.memory.root / place).is_file()), None)


def _template(change: Change, path: str) -> str:
    if own := _own_file(change, path, "template.md"):
        return change.text(own) or ""
    from gitmem.memory.create import template

    return template("topic.md")


def _keep_index(change: Change, path: str, was: str = "") -> None:
    folder = folder_of(path)
    index = _own_file(change, path, "index.md") or f"{folder}/index.md"
    others = [p for p in topics.paths(View(change.memory)) if folder_of(p) == folder and p != was]
    with suppress(GitmemError):  # an index that cannot be edited must not cost an entry
        text = change.text(index) or ""
        if was:
            text = topic_names.relinked(text, index, was, path)
        change.replace(index, topic_names.indexed(text, index, dict.fromkeys([*others, path])))
