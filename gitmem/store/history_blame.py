"""The commit behind each line. Git is asked only about what happened since the last answer."""

import os
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable

from gitmem.store.git import Git
from gitmem.store.history import Filter, History, Stamp

_RUN = re.compile(rb"(?ms)^([0-9a-f]{40,64}) (\d+) (\d+) (\d+)\n(.*?)^filename ([^\n]*)")
_NEAREST = """
SELECT tip, origins FROM blames JOIN commits ON id = tip
WHERE path = ? AND (rank, number) <= (SELECT rank, number FROM commits WHERE id = ?)
ORDER BY rank DESC, number DESC LIMIT 1
"""


def origins(history: History, path: str, commit: str) -> list[str]:
    """As `git blame` has it, except that a line which a distillation only moved keeps its own."""
    nearest = history.consult(lambda db, _: db.execute(_NEAREST, (path, commit)).fetchone())
    base, known = (nearest[0], nearest[1].split()) if nearest else ("", [])
    if base == commit:
        return known
    found = _blame(history.git, path, commit, base, known) or _blame(history.git, path, commit)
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


def _blame(
    git: Git, path: str, commit: str, base: str = "", known: Iterable[str] = ()
) -> list[str]:
    """`known` is the answer at `base`. Empty if a line leads past it, by a merge or a rename."""
    at_base = list(known)
    output = git.run(
        *("blame", "--incremental", "--root", "--no-textconv", "--no-ignore-revs-file", commit),
        *([f"^{base}"] if base else []),
        *("--", path),
    )
    found: dict[int, str] = {}
    for id_, was, now, count, details, name in _RUN.findall(output):
        ids = [id_.decode()] * int(count)
        if (id_.decode(), os.fsdecode(name)) == (base, path):
            ids = at_base[int(was) - 1 :][: int(count)]
        elif id_.decode() == base or b"\nboundary\n" in details:
            return []
        found.update(enumerate(ids, int(now)))
    return [found[line] for line in sorted(found)]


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
