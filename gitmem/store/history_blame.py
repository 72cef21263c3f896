"""The commit behind each line. Git is asked only about what happened since the last answer."""

import os
import re
import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitmem.store.git import Git
from gitmem.store.history import Filter, History, Stamp

_RUN = re.compile(rb"(?ms)^([0-9a-f]{40,64}) (\d+) (\d+) (\d+)\n(.*?)^filename ([^\n]*)")
_NEAREST = """
SELECT tip, origins FROM blames JOIN commits ON id = tip
WHERE path = ? AND (rank, number) <= (SELECT rank, number FROM commits WHERE id = ?)
ORDER BY rank DESC, number DESC LIMIT 1
"""
_GRAPH = """
SELECT id, parents, number IN (SELECT number FROM touches WHERE path = ?1)
FROM commits WHERE number >= (SELECT min(number) FROM touches WHERE path = ?1) ORDER BY number
"""


class _Line(NamedTuple):
    commit: str
    path: str  # in that commit, as is the number
    number: int
    is_boundary: bool  # git was told to look no further


def origins(history: History, path: str, commit: str) -> list[str]:
    """As `git blame` has it, except that a line which a distillation only moved keeps its own."""
    base, stored = next(iter(history.rows(_NEAREST, path, commit)), ("", ""))
    known: list[str] = stored.split()
    if base == commit:
        return known
    found = (
        _since(history.git, path, commit, base, known) if base else _first(history, path, commit)
    )
    found = found or [line.commit for line in _blame(history.git, path, commit)]
    found = _before_moves(history, path, commit, found, set(found).difference(known))

    def store(database: sqlite3.Connection, head: str) -> None:
        with database:
            if commit == head:
                database.execute("DELETE FROM blames WHERE path = ?", [path])
            database.execute(
                "REPLACE INTO blames VALUES (?, ?, ?)", (path, commit, " ".join(found))
            )

    history.consult(store)
    return found


def _since(git: Git, path: str, commit: str, base: str, known: Sequence[str]) -> list[str]:
    """`known` is the answer at `base`. Empty if a line leads past it, by a merge or a rename."""
    found = []
    for line in _blame(git, path, commit, f"^{base}"):
        if (line.commit, line.path) == (base, path):
            found.append(known[line.number - 1])
        elif line.commit == base or line.is_boundary:
            return []
        else:
            found.append(line.commit)
    return found


def _first(history: History, path: str, commit: str) -> list[str]:
    """Git steps over the commits that left the file alone. Empty if it had another name once."""
    from tempfile import TemporaryDirectory

    skips: dict[str, str] = {}
    for id_, parents, touches in history.rows(_GRAPH, path):
        if not touches and len(parents.split()) == 1:
            skips[id_] = skips.get(parents, parents)
    with suppress(OSError), TemporaryDirectory() as folder:  # a sandbox may have none
        grafts = Path(folder, "grafts")
        # Git keeps them sorted, and would move half of them for each that came out of order.
        grafts.write_text("".join(f"{id_} {parent}\n" for id_, parent in sorted(skips.items())))
        lines = _blame(history.git, path, commit, "-S", str(grafts))
        if all(line.path == path for line in lines):
            return [line.commit for line in lines]
    return []


def _blame(git: Git, path: str, commit: str, *options: str) -> list[_Line]:
    plain = ("--incremental", "--root", "--no-textconv", "--no-ignore-revs-file")
    output = git.run("blame", *plain, commit, *options, "--", path)
    found: dict[int, _Line] = {}
    for id_, was, now, count, details, name in _RUN.findall(output):
        origin, old_path, is_boundary = id_.decode(), os.fsdecode(name), b"\nboundary\n" in details
        for step in range(int(count)):
            found[int(now) + step] = _Line(origin, old_path, int(was) + step, is_boundary)
    return [found[number] for number in sorted(found)]


def _before_moves(
    history: History, path: str, commit: str, found: list[str], fresh: set[str]
) -> list[str]:
    git, lines = history.git, _lines(history.git, commit, path)
    moved: dict[str, set[bytes]] = {}
    for stamp in history.stamps(fresh).values():
        if stamp.kind == "distill" and len(stamp.parents) == 1:
            before, after = (Counter(_lines(git, id_, path)) for id_ in (*stamp.parents, stamp.id))
            own = {line for line, id_ in zip(lines, found, strict=False) if id_ == stamp.id}
            moved[stamp.id] = {line for line in own if line and after[line] <= before[line]}
    first = _introductions(history, path, commit, set().union(*moved.values()))
    return [
        first[line].id if line in moved.get(id_, ()) and line in first else id_
        for line, id_ in zip(lines, found, strict=False)
    ]


def _introductions(
    history: History, path: str, commit: str, lines: set[bytes]
) -> dict[bytes, Stamp]:
    """For each line, the latest commit up to `commit` that has it when no parent does."""
    found: dict[bytes, Stamp] = {}
    sought = set(lines)
    for stamp in history.select(Filter(path), at=commit) if sought else ():
        new = sought.intersection(_lines(history.git, stamp.id, path))
        new = new.difference(*(_lines(history.git, parent, path) for parent in stamp.parents))
        found |= dict.fromkeys(new, stamp)
        sought -= new
        if not sought:
            break
    return found


def _lines(git: Git, commit: str, path: str) -> list[bytes]:
    return [line.rstrip() for line in (git.blob(commit, path) or b"").split(b"\n")]
