"""How the audit commands lay out their records."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, is_dataclass
from textwrap import indent
from typing import TYPE_CHECKING, Any

from typer import style

from gitmem.files import marker
from gitmem.files.compare import split_lines
from gitmem.files.text import one_line, plural, words

if TYPE_CHECKING:
    from gitmem.files.differences import Difference
    from gitmem.files.items import Item
    from gitmem.memory.past import Commit
    from gitmem.memory.undo import Undone
    from gitmem.recall.blame import Line
    from gitmem.recall.evidence import Evidence
    from gitmem.recall.why import Explanation

_SIGNS = {"learned": ("+", "green"), "changed": ("~", "yellow"), "dropped": ("-", "red")}
_PATCH_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_GROUPS = {"fact": "Facts", "task": "Tasks", "context": "Context", "topic": "Topics"}
_GROUPS |= dict.fromkeys(("entry", "note", "pointer"), "Entries")
_QUOTE_CHARACTERS = 600


def plain(value: Any) -> Any:
    """Records as JSON objects, at any depth."""
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    if hasattr(value, "_asdict"):
        return {name: plain(field) for name, field in value._asdict().items()}
    return list(map(plain, value)) if isinstance(value, list) else value


def flat(difference: Difference) -> dict[str, Any]:
    change, item, was = difference
    return {"change": change, **asdict(item), "was": was and was.text}


def headline(commit: Commit, width: int = 0, kind_width: int = 0) -> str:
    return (
        f"{style(commit.commit[:8], fg='yellow')}  {commit.time:%Y-%m-%d %H:%M}  "
        f"{commit.kind:{kind_width}}  {style(commit.by.ljust(width), fg='cyan')}  {commit.summary}"
    )


def timeline(commits: list[Commit]) -> list[str]:
    width = min(max((len(commit.by) for commit in commits), default=0), 32)
    kind_width = max((len(commit.kind) for commit in commits), default=0)
    return [headline(commit, width, kind_width) for commit in commits]


def margins(lines: list[Line]) -> Iterator[str]:
    width = min(max((len(line.by) for line in lines), default=0), 32)
    kind_width = max((len(line.kind) for line in lines), default=0)
    for line in lines:
        commit = ("^" * line.is_cut_off + (line.commit or ""))[:8]
        day = f"{line.time:%Y-%m-%d}" if line.time else ""
        who = style(one_line(line.by, 32).ljust(width), fg="cyan")
        yield (
            f"{style(commit.ljust(8), fg='yellow')}  {day:10}  {line.kind:{kind_width}}  {who}  "
            f"{line.line:{len(str(len(lines)))}}  {marker.split(line.text)[0]}"
        ).rstrip()


def patch(text: str) -> str:
    return "\n".join(style(line, fg=_PATCH_COLOURS.get(line[:1])) for line in split_lines(text))


def changes(found: list[Difference]) -> Iterator[str]:
    for group in dict.fromkeys([*_GROUPS.values(), "Other"]):
        if members := [each for each in found if _GROUPS.get(each.item.kind, "Other") == group]:
            yield style(group, bold=True)
        for change, item, was in members:
            sign, colour = _SIGNS[change]
            place = style(item.path if change == "dropped" else _place(item), dim=True)
            yield f"  {style(f'{sign} {_gist(item)}', fg=colour)}  {place}"
            if was:
                yield f"    was: {_gist(was)}"


def totals(found: list[Difference]) -> str:
    counts = (f"{sum(each.change == change for each in found)} {change}" for change in _SIGNS)
    return ", ".join(counts) if found else "no facts, tasks or entries changed"


def outcome(undone: Undone) -> Iterator[str]:
    yield headline(undone.commit)
    yield from changes(undone.changes)
    if not undone.changes:
        yield from (f"  Changed {path}" for path in undone.paths)
    if undone.resting:
        yield style("These facts rested on it, and stay for now", bold=True)
    yield from (f"  {_place(fact)}  {_gist(fact)}" for fact in undone.resting)


def explanation(why: Explanation, everything: bool) -> Iterator[str]:
    yield style(_place(why.item), bold=True) + _when(why.item)
    yield indent(why.item.text, "  ")
    yield style("\nWritten in", bold=True)
    yield f"  {headline(why.commit) if why.commit else 'no commit yet'}"
    if why.evidence:
        yield style("\nEvidence", bold=True)
    for each in why.evidence:
        yield from _evidence(each, why.item, everything)
    if why.earlier:
        yield style("\nEarlier versions", bold=True)
    for item, commit in why.earlier:
        yield f"  {_gist(item)}"
        if commit:
            yield f"    {headline(commit)}"
    yield from (f"\n{remark}" for remark in why.remarks)


def _evidence(evidence: Evidence, about: Item, everything: bool) -> Iterator[str]:
    entry, messages, others, is_undone = evidence
    if entry and entry != about:
        yield f"  {entry.kind.capitalize()} at {_place(entry)}{_when(entry)}"
        yield indent(entry.text, "    ")
    elif is_undone:
        yield "  From an entry that was undone"
    for message in sorted(messages + others, key=lambda m: m.line) if everything else messages:
        text = message.text if everything else _excerpt(message.text, about.text)
        yield f"  {style(message.speaker, fg='cyan')}{_when(message)}  {_place(message)}"
        yield indent(text, "    > ", lambda _: True)
    if others and not everything:
        yield f"  ({plural(len(others), 'more message')} in that conversation: add --all)"


def _excerpt(text: str, about: str) -> str:
    """The part of a long message that has most of the words in question."""
    if len(text) <= _QUOTE_CHARACTERS:
        return text
    wanted, size = set(words(about)), _QUOTE_CHARACTERS
    start = max(
        range(0, len(text) - size // 2, size // 4),
        key=lambda at: len(wanted.intersection(words(text[at : at + size]))),
    )
    return "…" * (start > 0) + text[start : start + size] + "…" * (start + size < len(text))


def _place(item: Item) -> str:
    return f"{item.path}:{item.line}"


def _when(item: Item) -> str:
    time = f", {item.time:%Y-%m-%d %H:%M}" if item.time else ""
    return f"{time}, in {one_line(item.channel)}" if item.channel else time


def _gist(item: Item) -> str:
    state = f"[{one_line(item.heading)}] " if item.kind in ("task", "context") else ""
    return state + one_line(item.text.removeprefix("- "), 300)
