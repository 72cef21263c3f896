"""Entries that somebody has edited, which another summary of their messages cannot replace."""

from collections.abc import Iterable
from datetime import timedelta

from gitmem.files import pieces, removal, summaries, trailers
from gitmem.files.ledger import Record
from gitmem.store.git import Git

_NOT_OUTSIDE = "|".join(kind for kind in trailers.KINDS if kind != "edit")
ONLY_OUTSIDE_EDITS = (
    "--no-merges",
    "--extended-regexp",
    "--invert-grep",
    f"--grep=^Gitmem-(Kind: ({_NOT_OUTSIDE})$|Adopted: )",
)


def among(git: Git, tips: Iterable[str], records: list[Record]) -> set[str]:
    """The ids of the edited entries in the logs of these records."""
    days = [day for record in records if (day := summaries.day_of(record))]
    paths = {path for record in records for path in summaries.logs_of(record)}
    revisions = [f"--since={min(days) - timedelta(days=2)}", *tips] if days else []
    return {id_ for path in paths for id_ in _originals(git, path, revisions)}


def common_ground(git: Git, path: str, base: str | None, ours: str, theirs: str) -> bytes | None:
    """The base's file, with the entries that both sides wrote and one edited, as first written."""
    data = git.blob(base, path)
    twins = _entries(git, ours, path).keys() & _entries(git, theirs, path).keys()
    if not (twins := twins - _entries(git, base, path).keys()):
        return data
    originals = _originals(git, path, [ours, theirs, f"^{base}"] if base else [ours, theirs])
    if not (added := "".join(f"\n{text}\n" for id_, text in originals.items() if id_ in twins)):
        return data
    return pieces.to_bytes(pieces.to_text(data or b"") + added, like=data or b"")


def _originals(git: Git, path: str, revisions: list[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    commits = git.text("rev-list", "--full-history", *ONLY_OUTSIDE_EDITS, *revisions, "--", path)
    for commit in commits.split():
        old, new = _entries(git, f"{commit}^", path), _entries(git, commit, path)
        found |= {id_: text for id_, text in old.items() if new.get(id_, text) != text}
    return found


def _entries(git: Git, commit: str | None, path: str) -> dict[str, str]:
    found = removal.parts(path, git.blob(commit, path) or b"")
    return {piece.id: piece.plain for piece in found if piece.id and piece.role == "record"}
