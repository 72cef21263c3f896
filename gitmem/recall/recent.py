"""What happened lately: the last active days, the last exchange, and what changed since."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from gitmem.files import items, layout, topic_names, when
from gitmem.files.items import Item
from gitmem.files.message import Message
from gitmem.files.text import decode, printable
from gitmem.files.trailers import ADOPTED
from gitmem.memory import audience
from gitmem.memory.read import View, commit_before
from gitmem.sources import intake

_IDLE_DAYS = 400  # notes without activity that are looked through before giving up
_TRANSCRIPT_TAIL = 30_000
_MOST_CHANGED_FILES = 30
_MOST_PENDING = 50  # windows
_SHORT_ANSWER = 25  # characters; "yes, do that" means nothing without what came before
_BOOKKEEPING = re.compile(r"\*(?:Started|Last updated|Reminder):")


def by_time(item: Item | None) -> float:
    """A sort key, under which what has no time comes first."""
    return item.time.timestamp() if item and item.time else 0


def concerns(view: View, item: Item | Message) -> bool:
    return not view.audience.project or item.project in ("", view.audience.project)


def notes(view: View, paths: list[str], days: int) -> dict[date, list[Item]]:
    """The items of the last days that had any, newest day first, other projects' included."""
    today = view.time().date()
    if view.audience.shared:
        return _channel_log(view, paths, days)
    by_day = defaultdict(list)
    for path in paths:
        if day := layout.day_of(path):
            by_day[day].append(path)

    def read(day: date) -> list[Item]:
        files = (path for path in by_day[day] if layout.kind_of(path) == "note")
        return [item for path in files for item in view.items(path) if item.kind != "quiet"]

    found: dict[date, list[Item]] = {}
    for day in sorted(by_day, reverse=True)[: days + _IDLE_DAYS]:
        if sum(active <= today for active in found) == days:
            break
        if (day <= today or len(found) < days) and (written := read(day)):
            found[day] = written
    if project := view.audience.project:
        for day in view.memory.ledger.active_days(project, today, days):
            if day not in found and (own := [i for i in read(day) if i.project == project]):
                found[day] = own
    return found


def _channel_log(view: View, paths: list[str], days: int) -> dict[date, list[Item]]:
    folder = f"{layout.CHANNEL_LOG}/{layout.channel_slug(view.audience.channel)}/"
    found = defaultdict(list)
    for path in sorted((path for path in paths if path.startswith(folder)), reverse=True):
        for item in view.items(path):
            if item.time:
                found[item.time.date()].append(item)
        if len(found) >= days:
            break
    return {day: found[day] for day in sorted(found, reverse=True)[:days]}


def last_exchange(view: View) -> list[Item]:
    """From the last request on, and all that was said and has no entry yet; oldest first."""
    live = _uncaptured(view)
    said = live
    if not _start_of_exchange(live):
        said = sorted(_captured(view, live[-1].channel if live else "") + live, key=by_time)
    start = _start_of_exchange(said) or 1
    said = [item for item in said[: start - 1] if not item.path] + said[start - 1 :]
    return sorted({item.id: item for item in _pending(view) + said}.values(), key=by_time)


def _start_of_exchange(said: list[Item]) -> int:
    """Counted from 1; 0 if these messages hold no request."""
    requests = [at for at, item in enumerate(said, 1) if item.heading == "user"][-3:]
    telling = [at for at in requests if len(said[at - 1].text) > _SHORT_ANSWER]
    return telling[-1] if telling else requests[0] if len(requests) == 3 else 0


def _own_channels(view: View) -> list[str]:
    """The captured channels whose words this audience carries on from, latest first."""
    asker, known = view.audience, view.memory.ledger.channels()
    if asker.shared or asker.channel in known:
        return [asker.channel]
    shared = audience.shared_channels(view.memory)
    return [
        name
        for name, channel in known.items()
        if name not in shared and asker.project in ("", channel.project)
    ]


def _captured(view: View, preferred: str) -> list[Item]:
    channels = [preferred] if preferred else _own_channels(view)
    if view.commit:
        recorded = view.memory.git.files(view.commit, layout.LEDGER) if channels else {}
        days = set(map(layout.day_of, recorded))
    else:
        ledger = view.memory.ledger
        days = {day for name in channels[:3] for day in ledger.active_days(name, date.max, 2)}
    said: list[Item] = []
    for day in sorted(filter(None, days), reverse=True):
        for tail in (_TRANSCRIPT_TAIL, 0):
            found = [i for i in view.items(layout.transcript(day), tail) if i.channel in channels]
            undone = view.undone([item.id for item in found])
            found = sorted([item for item in found if item.id not in undone] + said, key=by_time)
            found = [item for item in found if item.channel == found[-1].channel]
            if _start_of_exchange(found):
                return found
        said = found
        if any(item.heading == "user" for item in said):
            break
    return said


def _pending(view: View) -> list[Item]:
    """What is in a transcript but in no entry, as while the model is down."""
    records = [] if view.commit else view.memory.ledger.pending()
    channels = _own_channels(view) if records else []
    records = [record for record in records if record.channel in channels][-_MOST_PENDING:]
    ids = {id_ for record in records for id_ in record.ids}
    days = sorted({date.fromisoformat(record.time[:10]) for record in records})
    return [item for day in days for item in view.items(layout.transcript(day)) if item.id in ids]


def _uncaptured(view: View) -> list[Item]:
    if view.commit:
        return []
    memory, asker = view.memory, view.audience
    on_disk = [source for source in intake.configured(memory) if source.kind != "gateway"]
    messages = intake.gather(memory, on_disk).messages if on_disk else []
    if asker.shared:
        messages = [message for message in messages if message.channel == asker.channel]
    elif messages:
        shared = audience.shared_channels(memory, messages)
        messages = [m for m in messages if m.channel not in shared and concerns(view, m)]
        if asker.channel or asker.project:
            messages = [m for m in messages if m.channel == (asker.channel or asker.project)]
    return [
        Item("", 0, 0, "message", m.text, m.time, m.id, m.channel, m.project, m.who, m.role)
        for m in messages
    ]


def changes(view: View, since: date, skip: set[str]) -> list[Item]:
    """What was added to memory files from that day on, and is still there."""
    found: list[Item] = []
    for old, new in _spans(view, since):
        command = ("diff-tree", "-r", old, new) if new else ("diff-index", old)
        folders = (*layout.FOLDERS, *layout.ROOT_FILES, f":(exclude){layout.TRANSCRIPTS}")
        listed = view.memory.git.paths(*command, "-z", "--name-status", "--", *folders)
        paths = [
            path
            for status, path in zip(listed[::2], listed[1::2], strict=True)
            if path not in skip and view.memory.holds(path) and _is_news(status, path)
        ]
        if paths := sorted(paths, reverse=True)[:_MOST_CHANGED_FILES]:
            patch = view.memory.git.run("--literal-pathspecs", *command, "-p", "-U0", "--", *paths)
            found += _added(view, decode(patch), paths)
    return found


def _is_news(status: str, path: str) -> bool:
    """An old day's note that only now appears comes from a backfill or a move."""
    kind = layout.kind_of(path)
    if kind == "note":
        return status == "M"
    return kind in ("long_term", "page") or topic_names.is_topic(path)


def _spans(view: View, since: date) -> list[tuple[str, str | None]]:
    """The commits to compare, stepping over the adoption. None is the working files."""
    git, tip = view.memory.git, view.commit or "HEAD"
    base = commit_before(view.memory, when.start_of(since, view.memory.zone), tip)
    if base and git.resolve(f"{base}:{layout.FORMAT}"):
        return [(base, view.commit)]
    search = ("rev-list", "--first-parent", f"{base}..{tip}" if base else tip)
    adoptions = git.text(*search, f"--grep=^Gitmem-{ADOPTED.title()}: ").split()
    if not adoptions:  # a shallow clone, or history from before gitmem
        return [(base or git.text(*search, "--max-parents=0").split()[0], view.commit)]
    before = [(base, f"{adoptions[-1]}^")] if base else []
    return [*before, (adoptions[-1], view.commit)]


def _added(view: View, patch: str, paths: list[str]) -> Iterator[Item]:
    for part in patch.split("\ndiff --git "):
        header, _, hunks = part.partition("\n@@")
        path = header.rpartition("\n+++ b/")[2].removesuffix("\t")
        if path not in paths:
            continue
        lines = hunks.split("\n")
        gone = {line[1:] for line in lines if line.startswith("-")}
        added = (line[1:] if line[:1] == "+" and line[1:] not in gone else "" for line in lines)
        text = view.memory.redact(printable("\n".join(added)[-_TRANSCRIPT_TAIL:]))
        for item in items.parse(path, text, view.memory.zone):
            is_captured = item.kind in ("entry", "pointer", "quiet")
            if not is_captured and not _BOOKKEEPING.match(item.text):
                yield item
