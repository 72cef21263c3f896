"""Check a model's summary before it becomes memory. Harmless variation passes."""

import re
import zlib
from collections.abc import Sequence
from datetime import date
from typing import Any

from gitmem.capture import builtin
from gitmem.capture.model_reply import BadReply, object_schema, text_schema
from gitmem.capture.sentences import clip
from gitmem.capture.summary import Background, Promise, Summary
from gitmem.files.message import Message

_LONGEST_ENTRY = 4_000
_LONGEST_ITEM = 300
_MOST_ITEMS = 30

_ENTRY_KEYS = ("entry", "summary", "log_entry", "log", "text", "content")
_NOTHING = re.compile(r"(?i)\W*(?:none|null|n/a|nothing(?: new)?(?: was said| to report)?)?\W*")
_NO_SUMMARY = re.compile(
    r"\W*(?:(?:I['’]m |I am )?sorry\b|I apologi[sz]e|as an ai\b"
    r"|I(?: cannot| can['’]?t| won['’]t|(?: am|['’]m) (?:unable|not able) to) "
    r"|(?:api )?error(?: code)?(?::| \d{3}\b)|(?:\d{3} )?(?:internal server error|bad gateway)"
    r"|(?:rate|usage) limit (?:reached|exceeded)|invalid api key|credit balance is too low"
    r"|you(?:['’]ve| have)? (?:hit|reached|exceeded) your|please (?:provide|paste|share) the)",
    re.IGNORECASE,
)

_LINE = text_schema(_LONGEST_ITEM)
_LINES = {"type": "array", "items": _LINE, "maxItems": _MOST_ITEMS}
_NULL = {"type": "null"}
SCHEMA = object_schema(
    entry=text_schema(1_900),
    remarks=_LINE,
    in_progress={"anyOf": [_LINES, _NULL]},
    blocked={"anyOf": [_LINES, _NULL]},
    completed=_LINES,
    decisions=_LINES,
    promises=_LINES | {"items": object_schema(title=_LINE, due={"anyOf": [_LINE, _NULL]})},
    finished_tasks=_LINES,
    topic=_LINE,
)


def checked_summary(
    reply: dict[str, Any], batch: Sequence[Message], background: Background, system: str
) -> Summary:
    reply = _fields(reply)
    said = "\n".join(message.text for message in batch)
    entry = _entry(reply)
    _check_entry(entry, said, system)
    if not entry and _has_news(batch, background):
        raise BadReply("The model found nothing to report in a conversation with news.")
    promises = [promise for item in _list(reply, "promises") if (promise := _promise(item))]
    if not (promises or _list(reply, "completed") or _list(reply, "finished_tasks")):
        # A weak model overlooks even a plain "remind me".
        promises = builtin.summarise(batch, background).promises
    known_titles = {_plain(title) for title in background.open_tasks.values()}
    topics = {topic.casefold(): topic for topic in background.topics}
    decisions = _lines(reply, "decisions")
    return Summary(
        # A decision is never old: the opposite may have been decided in between.
        text=_without_repeats(entry, [] if decisions else background.earlier_entries),
        remarks=clip(" ".join(_lines(reply, "remarks")), 2 * _LONGEST_ITEM),
        in_progress=None if reply.get("in_progress") is None else _lines(reply, "in_progress"),
        blocked=None if reply.get("blocked") is None else _lines(reply, "blocked"),
        completed=_lines(reply, "completed"),
        decisions=decisions,
        promises=[p for p in dict.fromkeys(promises) if _plain(p.title) not in known_titles],
        finished_tasks=[
            id for id in _lines(reply, "finished_tasks") if id in background.open_tasks
        ],
        topic=topics.get("".join(_lines(reply, "topic")).casefold(), ""),
    )


def _fields(reply: dict[str, Any]) -> dict[str, Any]:
    """With keys as the prompt spells them, and out of a wrapper if it came in one."""
    match list(reply.values()):
        case [dict(wrapped)]:
            reply = wrapped
    spelling = {_plain(key): key for key in (*SCHEMA["properties"], *_ENTRY_KEYS)}
    return {spelling.get(_plain(key), key): value for key, value in reply.items()}


def _entry(reply: dict[str, Any]) -> str:
    if reply.get("error"):
        raise BadReply(f"The model reported an error: {clip(str(reply['error']), _LONGEST_ITEM)}")
    match next((reply[key] for key in _ENTRY_KEYS if key in reply), False):
        case None:
            return ""
        case str(text):
            return "" if _NOTHING.fullmatch(text[:100]) else text.strip()
        case list(lines) if all(isinstance(line, str) for line in lines):
            return "\n".join(f"- {line.removeprefix('- ')}" for line in lines if line.strip())
    raise BadReply("The model's reply has no entry.")


def _check_entry(entry: str, said: str, system: str) -> None:
    if len(entry) > _LONGEST_ENTRY:
        raise BadReply(f"The model's entry is over {_LONGEST_ENTRY:,} characters long.")
    excuse = _NO_SUMMARY.match(entry)
    if excuse and _plain(excuse[0]) not in _plain(said):
        raise BadReply(f"The model gave no summary: {clip(entry.splitlines()[0], _LONGEST_ITEM)}")
    if '{"time": "' in entry or _runs(entry) & _runs(system) - _runs(said):
        raise BadReply("The model echoed its prompt.")
    if len(entry) > 600 and len(_runs(entry) & _runs(said)) > 0.9 * len(_runs(said)) > 0:
        raise BadReply("The model echoed the conversation.")
    if len(entry.encode()) > 6 * len(zlib.compress(entry.encode())):
        raise BadReply("The model's entry repeats itself in a loop.")


def _has_news(batch: Sequence[Message], background: Background) -> bool:
    """A weak model copies the empty form from the prompt, whatever was said."""
    found = builtin.summarise(batch, background)
    return bool(found.decisions) or (not background.earlier_entries and len(found.text) > 120)


def _runs(text: str) -> set[tuple[str, ...]]:
    """Every ten words in a row."""
    words = re.findall(r"\w+", text.casefold())
    return {tuple(words[at : at + 10]) for at in range(len(words) - 9)}


def _without_repeats(entry: str, earlier_entries: list[str]) -> str:
    def key(line: str) -> str:
        return " ".join(line.casefold().removeprefix("- ").rstrip(". ").split())

    known = {key(line) for earlier in earlier_entries for line in earlier.splitlines()}
    lines = {key(line): line for line in entry.splitlines() if line.strip()}
    return "\n".join(line for its_key, line in lines.items() if its_key not in known)


def _list(reply: dict[str, Any], key: str) -> list[Any]:
    value = reply.get(key) or []
    items = value if isinstance(value, list) else [value]
    if len(items) > _MOST_ITEMS:
        raise BadReply(f'The model\'s "{key}" has over {_MOST_ITEMS} items.')
    return items


def _lines(reply: dict[str, Any], key: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_line, _list(reply, key)))))


def _line(item: object) -> str:
    match item:
        case str(text) | {"title": str(text)} | {"text": str(text)} | {"id": str(text)}:
            line = clip(" ".join(text.split()).removeprefix("- "), _LONGEST_ITEM)
            return "" if _NOTHING.fullmatch(line) else line
        case int() | None:
            return str(item or "")
    raise BadReply("The model's reply has a list of something other than text.")


def _promise(item: object) -> Promise | None:
    title = _line(item)
    due = str(item.get("due")) if isinstance(item, dict) else ""
    try:
        return Promise(title, date.fromisoformat(due[:10])) if title else None
    except ValueError:
        return Promise(title)


def _plain(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())
