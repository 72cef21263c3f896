"""Follow ids from an item to its entries, and from those to the words that were said."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from gitmem.files import layout
from gitmem.files.items import Item
from gitmem.files.ledger import Record
from gitmem.files.removal import MESSAGE_ID
from gitmem.files.text import words
from gitmem.memory.read import View

_LIKELY_DAYS = 8
_QUOTES = 3


class Evidence(NamedTuple):
    entry: Item | None  # None for messages that got no entry, or whose entry is gone
    messages: list[Item]  # those that bear on the item, in the order they were said
    others: list[Item]  # the rest of the conversation that the entry sums up
    is_undone: bool = False


class Trail(NamedTuple):
    evidence: list[Evidence]
    missing: list[str]  # ids and places that the ledger names and the files no longer hold


def follow(view: View, item: Item, ids: list[str], cited: dict[str, Item]) -> Trail:
    """`cited` holds the items for those of `ids` that are a `PATH:LINE`."""
    ledger = view.memory.ledger
    named = [id_ for id_ in ids if MESSAGE_ID.fullmatch(id_)]
    entry_ids = [id_ for id_ in ids if id_ not in named and ":" not in id_]
    records = [*ledger.about(entry_ids), *ledger.naming(named)]
    summed_up = {r.of: r.ids for r in records if r.type == "summarised" and r.of}
    entry_ids = list(dict.fromkeys([*entry_ids, *summed_up]))
    found = _by_id(view, _places_of(records), [*entry_ids, *(i for r in records for i in r.ids)])
    undone = ledger.withdrawn(entry_ids)
    if lost := [i for i in ids if i not in found and i not in undone and ":" not in i]:
        found |= _sought(view, lost, (item.time or view.time()).date())
    # A merge or a forget may have left the same messages with another entry.
    covered = {message for id_ in summed_up if id_ in found for message in summed_up[id_]}
    replaced = ledger.known(entry_ids, "forgotten") | {
        id_ for id_ in summed_up if id_ not in found and not covered.isdisjoint(summed_up[id_])
    }
    evidence = []
    for id_ in (id_ for id_ in entry_ids if id_ not in replaced):
        said = [found[message] for message in summed_up.get(id_, ()) if message in found]
        quoted = [message for message in said if message.id in named] or _closest(item, said)
        others = [message for message in said if message not in quoted]
        if id_ in found or id_ in undone or said:
            evidence.append(Evidence(found.get(id_), quoted, others, id_ in undone))
    shown = {message.id for each in evidence for message in each.messages}
    if loose := [found[id_] for id_ in named if id_ in found and id_ not in shown]:
        evidence.append(Evidence(None, loose, []))
    evidence += [Evidence(there, [], []) for there in cited.values()]
    accounted_for = {*found, *cited, *undone, *replaced}
    return Trail(evidence, [id_ for id_ in ids if id_ not in accounted_for])


def _places_of(records: list[Record]) -> set[str]:
    paths = set()
    for record in records:
        if record.type in ("captured", "summarised") and (day := layout.day_of(record.time)):
            paths |= {layout.transcript(day), layout.daily_log(day)}
            paths |= {layout.channel_log(record.channel, day)} if record.channel else set()
    return paths


def _by_id(view: View, paths: Iterable[str], ids: Iterable[str]) -> dict[str, Item]:
    wanted = set(ids)
    found = (item for path in paths for item in view.items(path))
    return {item.id: item for item in found if item.id in wanted and item.kind != "pointer"}


def _sought(view: View, ids: list[str], near: date) -> dict[str, Item]:
    """Notes are not in the ledger, and files get moved. Most lie in the days just before."""
    days = (near - timedelta(days=back) for back in range(_LIKELY_DAYS))
    found = _by_id(view, map(layout.daily_log, days), ids)
    if rest := [id_ for id_ in ids if id_ not in found]:
        found |= _by_id(view, holding(view, *rest), rest)
    return found


def holding(view: View, *texts: str, every: bool = False) -> list[str]:
    """The memory files with any of these texts, or with `every` one, in any letter case."""
    memory = view.memory
    options = ["-l", "-z", "-i", "-F", *(f"-e{text}" for text in texts)]
    if every:
        options.append("--all-match")
    options += [view.commit] if view.commit else ["--untracked", "--no-exclude-standard"]
    locale = "C" if "".join(texts).isascii() else "C.UTF-8"
    output = memory.git.run(
        "grep", *options, "--", *layout.PLACES, env={"LC_ALL": locale}, ok=(0, 1)
    )
    names = output.decode(errors="replace").split("\0")
    paths = (name.removeprefix(f"{view.commit}:") for name in names)
    return [path for path in paths if memory.holds(path) and memory.has_safe_name(path)]


def _closest(item: Item, said: list[Item]) -> list[Item]:
    """The messages that share most of the item's rarer words."""
    wanted = set(words(item.text))
    shared = [wanted.intersection(words(message.text)) for message in said]
    weights = {word: 1 / max(1, sum(word in each for each in shared)) for word in wanted}
    scores = [sum(weights[word] for word in sorted(each)) for each in shared]
    best = sorted(range(len(said)), key=lambda at: -scores[at])[:_QUOTES]
    return [said[at] for at in sorted(best) if 3 * scores[at] >= scores[best[0]]]
