"""Tell an overwritten or gutted file from one that was corrected, tidied or moved."""

from collections.abc import Mapping

from gitmem.files import facts, items, layout
from gitmem.files.compare import Rewordings
from gitmem.files.differences import is_date_line
from gitmem.files.items import Item

_LOGS = ("note", "channel_log", "transcript")  # which only ever grow
_KEPT_FOR_GOOD = (*_LOGS, "long_term", "topic", "page")
_MANY_IN_A_LOG, _MANY, _SEVERAL = 5, 20, 3


def is_watched(path: str) -> bool:
    """Contexts, tasks, summaries, indexes and OpenClaw's dreams are meant to be rewritten."""
    is_scratch = path.startswith("memory/dreaming/") or is_index(path)
    return layout.is_memory(path) and layout.kind_of(path) in _KEPT_FOR_GOOD and not is_scratch


def is_index(path: str) -> bool:
    return path.rpartition("/")[2] == "index.md"


def of_edit(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, list[Item]]:
    """What each file lost, where that is more than a correction. Both map paths to texts."""
    shrunk = {
        path: _passages(path, text)
        for path, text in before.items()
        if is_watched(path) and not after.get(path, "").startswith(text)
    }
    if not shrunk:
        return {}
    old = [item for passages in shrunk.values() for item in passages]
    present = [item for path, text in after.items() for item in _passages(path, text)]
    lost = set(_missing(old, present))
    by_path = {path: [item for item in had if item in lost] for path, had in shrunk.items()}
    return {
        path: gone for path, gone in by_path.items() if _is_loss(path, len(gone), len(shrunk[path]))
    }


def unrestored(lost: list[Item], path: str, text: str) -> list[Item]:
    return _not_among(lost, _passages(path, text))


def _missing(old: list[Item], present: list[Item]) -> list[Item]:
    """Those that are not present, not even reworded, split up or run together with others."""
    absent = _not_among(old, present)
    # A passage that was there all along is no rewording of its neighbour.
    new = [item.text for item in _not_among(present, old)] if absent else []
    rewordings = Rewordings(new)
    whole = f" {' '.join(word for text in new for word in facts.gist(text))} "
    return [
        item
        for item in absent
        if rewordings.of(item.text) is None and f" {' '.join(facts.gist(item.text))} " not in whole
    ]


def _not_among(passages: list[Item], others: list[Item]) -> list[Item]:
    ids, texts = {item.id for item in others if item.id}, {item.text for item in others}
    return [item for item in passages if item.id not in ids and item.text not in texts]


def _passages(path: str, text: str) -> list[Item]:
    if not layout.is_memory(path) or path == layout.TASKS:
        return []
    found = items.parse(path, text, None)
    return [item for item in found if item.kind != "quiet" and not is_date_line(item.text)]


def _is_loss(path: str, lost: int, had: int) -> bool:
    if layout.kind_of(path) in _LOGS:
        return lost >= _MANY_IN_A_LOG or 2 * lost >= had > 0
    return lost >= _MANY or (lost >= _SEVERAL and 3 * lost >= had) or lost == had > 1
