"""Summarise a window with a model: one call for each batch of messages."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from gitmem import tokens
from gitmem.capture.model import Model, json_line, load_prompt
from gitmem.capture.model_checks import SCHEMA, checked_summary
from gitmem.capture.model_reply import PromptTooLong
from gitmem.capture.summary import Background, Summary
from gitmem.files.message import Message

ONE_CALL_TOKENS = 20_000
BACKGROUND_TOKENS = 3_000

_SMALLEST_BATCH = 300
# Text that is cut in two overlaps by this much, so that each fact is whole on one side.
_OVERLAP_CHARACTERS = 100


def summarise(
    messages: Sequence[Message], background: Background, model: Model, overrides: Path
) -> Summary:
    """Each batch sees what the batches before it found, and so adds only what is new."""
    system = load_prompt("summarise", overrides)
    limit = ONE_CALL_TOKENS
    waiting = _batches(messages, limit)
    summary = Summary("", by=model.name)
    while waiting:
        batch = waiting.pop(0)
        known = _updated(background, summary)
        shown = _shrunk(known, min(BACKGROUND_TOKENS, limit // 2))
        try:
            reply = model.ask(system, _prompt(batch, shown), SCHEMA)
        except PromptTooLong:
            limit = (_size(batch) + tokens.count(json_line(asdict(shown)))) // 2
            if limit < _SMALLEST_BATCH:
                raise
            waiting = _batches([*batch, *(m for later in waiting for m in later)], limit)
            continue
        part = checked_summary(reply, batch, known, system)
        summary = _merged(summary, _with_unseen_items(part, known, shown))
    return summary


def prompt_tokens(messages: Sequence[Message], background: Background, overrides: Path) -> int:
    """What `summarise` sends, short of retries and of what earlier batches add to later ones."""
    system = tokens.count(load_prompt("summarise", overrides))
    shown = _shrunk(background, BACKGROUND_TOKENS)
    batches = _batches(messages, ONE_CALL_TOKENS)
    return sum(system + tokens.count(_prompt(batch, shown)) for batch in batches)


def _prompt(batch: Sequence[Message], background: Background) -> str:
    lines = ["BACKGROUND", json_line(asdict(background)), "", "CONVERSATION", *map(_line, batch)]
    return "\n".join([*lines, "", "That was the conversation. Reply with the JSON object."])


def _line(message: Message) -> str:
    time = f"{message.time:%a %Y-%m-%d %H:%M}"
    return json_line(
        {"time": time, "speaker": message.who, "role": message.role, "text": message.text}
    )


def _size(batch: Sequence[Message]) -> int:
    return sum(tokens.count(_line(message)) for message in batch)


def _batches(messages: Sequence[Message], limit: int) -> list[list[Message]]:
    batches: list[list[Message]] = []
    room = 0
    for message in messages:
        for part, size in _parts(message, limit):
            if size > room:
                batches.append([])
                room = limit
            batches[-1].append(part)
            room -= size
    return batches


def _parts(message: Message, limit: int) -> Iterator[tuple[Message, int]]:
    size = _size([message])
    middle = len(message.text) // 2
    if size <= limit or middle < 2 * _OVERLAP_CHARACTERS:
        yield message, size
    else:
        for half in (message.text[: middle + _OVERLAP_CHARACTERS], message.text[middle:]):
            yield from _parts(replace(message, text=half), limit)


def _shrunk(background: Background, room: int) -> Background:
    """The newest of each kind. Working context goes first, and no kind takes over half the room."""

    def newest(items: Sequence[str], share: float = 0.5) -> list[str]:
        nonlocal room
        kept: list[str] = []
        left = int(room * share)
        for item in reversed(items):
            size = tokens.count(item) + 8
            if size <= left:
                kept.append(item)
                left, room = left - size, room - size
        return kept[::-1]

    in_progress, blocked = newest(background.in_progress), newest(background.blocked)
    titles = newest(list(background.open_tasks.values()))
    tasks = {id: title for id, title in background.open_tasks.items() if title in titles}
    topics = newest(background.topics)
    return Background(newest(background.earlier_entries, 1), in_progress, blocked, tasks, topics)


def _with_unseen_items(part: Summary, known: Background, shown: Background) -> Summary:
    """A list replaces the earlier one, but the model cannot drop what it was not shown."""

    def whole(new: list[str] | None, old: list[str], seen: list[str]) -> list[str] | None:
        return None if new is None else [item for item in old if item not in seen] + new

    return replace(
        part,
        in_progress=whole(part.in_progress, known.in_progress, shown.in_progress),
        blocked=whole(part.blocked, known.blocked, shown.blocked),
    )


def _updated(background: Background, so_far: Summary) -> Background:
    promised = {f"new-{n}": promise.title for n, promise in enumerate(so_far.promises)}
    return replace(
        background,
        earlier_entries=[*background.earlier_entries, *so_far.text.splitlines()],
        in_progress=background.in_progress if so_far.in_progress is None else so_far.in_progress,
        blocked=background.blocked if so_far.blocked is None else so_far.blocked,
        open_tasks=background.open_tasks | promised,
    )


def _merged(first: Summary, second: Summary) -> Summary:
    promised = {f"new-{n}": promise for n, promise in enumerate(first.promises)}
    still_open = [promise for id, promise in promised.items() if id not in second.finished_tasks]
    finished = [id for id in second.finished_tasks if id not in promised]
    later = second.text.splitlines()
    topics = {part.topic for part in (first, second) if part.text}
    return replace(
        first,
        text="\n".join([*(line for line in first.text.splitlines() if line not in later), *later]),
        remarks=" ".join(dict.fromkeys([first.remarks, second.remarks])).strip(),
        in_progress=first.in_progress if second.in_progress is None else second.in_progress,
        blocked=first.blocked if second.blocked is None else second.blocked,
        completed=list(dict.fromkeys(first.completed + second.completed)),
        decisions=list(dict.fromkeys(first.decisions + second.decisions)),
        promises=still_open + second.promises,
        finished_tasks=list(dict.fromkeys(first.finished_tasks + finished)),
        topic=topics.pop() if len(topics) == 1 else "",
    )
