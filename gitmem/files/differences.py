"""What was learned, changed and dropped between two sets of items."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from gitmem.files.compare import Rewordings
from gitmem.files.items import Item


class Difference(NamedTuple):
    change: Literal["learned", "changed", "dropped"]
    item: Item  # for what was dropped, as it last stood
    was: Item | None = None  # what a changed item was before


def between(old: list[Item], new: list[Item], replaces: Mapping[str, str]) -> list[Difference]:
    """An item that only moved is no difference. `replaces` leads from ids to older ids."""
    gone, come = _only_in(old, new), _only_in(new, old)
    by_id = {(item.kind, id_): at for at, item in enumerate(gone) if (id_ := _id(item))}
    pairs: dict[int, int] = {}
    for at, item in enumerate(come):
        for id_ in (_id(item), replaces.get(item.id, "")):
            if at not in pairs and (item.kind, id_) in by_id:
                pairs[at] = by_id.pop((item.kind, id_))
    taken = set(pairs.values())
    rewordings = Rewordings([item.text for item in come] if gone else [])
    for was, item in enumerate(gone):
        now = None if was in taken else rewordings.of(item.text)
        if now is not None and now not in pairs and _may_become(item, come[now]):
            pairs[now] = was
            taken.add(was)
    return [
        Difference("changed", item, gone[pairs[at]]) if at in pairs else Difference("learned", item)
        for at, item in enumerate(come)
    ] + [Difference("dropped", item) for at, item in enumerate(gone) if at not in taken]


def _id(item: Item) -> str:
    """A task without an id is known by its position, which says nothing across versions."""
    return "" if item.id.startswith("#") else item.id


def _may_become(old: Item, new: Item) -> bool:
    return old.path == new.path and (old.kind == "fact" or not (_id(old) and _id(new)))


def _only_in(items: list[Item], others: Iterable[Item]) -> list[Item]:
    spare = Counter(map(_key, others))
    found = []
    for item in items:
        spare[key := _key(item)] -= 1
        if spare[key] < 0:
            found.append(item)
    return found


def _key(item: Item) -> tuple[str, ...]:
    state = item.heading if item.kind in ("task", "context") else ""
    return item.kind, "" if item.kind == "context" else _id(item), item.text, state


def is_date_line(text: str) -> bool:
    """The line in which a topic or a context says when it was last written."""
    return text.startswith(("*Started:", "*Last updated:"))
