"""The last exchange: what was being said when the agent was reset, captured or not."""

from datetime import date

from gitmem.files import layout
from gitmem.files.items import Item
from gitmem.memory import audience
from gitmem.memory.read import View
from gitmem.recall.recent import by_time, concerns
from gitmem.sources import intake

_TRANSCRIPT_TAIL = 30_000  # bytes
_MOST_PENDING = 50  # windows
_SHORT_ANSWER = 25  # characters; "yes, do that" means nothing without what came before


def last_exchange(view: View) -> list[Item]:
    """From the last request on, and all that was said and has no entry yet; oldest first."""
    said = live = _uncaptured(view)
    if _start_of_exchange(live) is None:
        said = sorted(_captured(view, live[-1].channel if live else "") + live, key=by_time)
    start = _start_of_exchange(said) or 0
    said = _pending(view) + [item for item in said[:start] if not item.path] + said[start:]
    return sorted({item.id: item for item in said}.values(), key=by_time)


def _start_of_exchange(said: list[Item]) -> int | None:
    """None if it may have begun before these messages."""
    requests = [at for at, item in enumerate(said) if item.heading == "user"][-3:]
    if telling := [at for at in requests if len(said[at].text) > _SHORT_ANSWER]:
        return telling[-1]
    return requests[0] if len(requests) == 3 else None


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
            if _start_of_exchange(found) is not None:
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
    days = sorted({record.day for record in records})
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
