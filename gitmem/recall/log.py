"""The timeline of a memory."""

import re

from gitmem.errors import UsageError
from gitmem.files import layout, trailers, when
from gitmem.files.text import one_line
from gitmem.memory import past
from gitmem.memory.audience import Audience
from gitmem.memory.memory import Memory
from gitmem.memory.past import Commit
from gitmem.memory.read import View, revision
from gitmem.store.history import Filter, Stamp, log_of, pathspecs

_FIRST_BATCH = 200


def log(
    memory: Memory, wanted: Filter, limit: int = 20, text: str = "", at: str | None = None
) -> list[Commit]:
    """Newest first; a limit of 0 is none. `text` is sought in messages and in changed lines."""
    if wanted.kind and wanted.kind not in trailers.KINDS:
        raise UsageError(f'There is no kind "{wanted.kind}". Try: {", ".join(trailers.KINDS)}')
    stamps = past.history(memory).select(wanted, -1 if text else limit or -1, at)
    if text:
        stamps = _mentioning(memory, stamps, one_line(text), wanted.path, limit or len(stamps))
    return past.described(memory, stamps)


def as_seen_by(audience: Audience, commit: Commit) -> Commit:
    """One commit may hold several channels. A shared one learns only that it had a part."""
    if not audience.shared:
        return commit
    return commit._replace(
        summary=f"{commit.kind.capitalize()} in {audience.channel}",
        body="",
        paths=[path for path in commit.paths if layout.is_of_channel(audience.channel, path)],
        channels=[audience.channel],
    )


def bound(
    memory: Memory, typed: str | None, is_end: bool = False
) -> tuple[float | None, str | None]:
    """One end of a span, as either a time or a commit."""
    if typed is None:
        return None, None
    if revision(memory, typed):
        return None, past.commit_named(memory, typed).commit
    return when.parse(typed, memory.zone, end_of_day=is_end).timestamp(), None


def _mentioning(
    memory: Memory, stamps: list[Stamp], text: str, path: str, limit: int
) -> list[Stamp]:
    """In growing batches, so that a recent match does not wait for all of history."""
    pattern = re.sub(r"[][\\.*+?^$(){}|]", r"\\\g<0>", text)
    locale = "C" if text.isascii() else "C.UTF-8"

    def matching(among: list[Stamp], *test: str) -> list[str]:
        ids = [stamp.id for stamp in among]
        return log_of(memory.git, ids, "--format=%H", "-s", "-i", *test, locale=locale).split()

    found: list[Stamp] = []
    suspects: set[str] = set()
    places = [path] if path else layout.PLACES
    start, size = 0, _FIRST_BATCH
    while start < len(stamps) and len(found) < limit:
        batch = likely = stamps[start : start + size]
        if start == _FIRST_BATCH:
            suspects = {each for each in _suspects(memory, text) if each.startswith(path)}
        if start:
            likely = [stamp for stamp in batch if not suspects.isdisjoint(stamp.paths)]
        within = pathspecs(suspects, or_else=places)
        matches = set(matching(batch, "-F", f"--grep={text}"))
        matches.update(matching(likely, f"-G{pattern}", "--no-textconv", "--", *within))
        found += [stamp for stamp in batch if stamp.id in matches]
        start, size = start + size, size * 4
    return found[:limit]


def _suspects(memory: Memory, text: str) -> set[str]:
    """A file that once had the text has it still, or has lost a line."""
    from gitmem.recall.evidence import holding
    from gitmem.store import history_shortened

    uncommitted = memory.git.status(*layout.PLACES).changed
    shortened = history_shortened.paths(past.history(memory))
    return shortened.union(uncommitted, holding(View(memory), text))
