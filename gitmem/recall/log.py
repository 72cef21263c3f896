"""The timeline of a memory."""

import re

from gitmem.errors import UsageError
from gitmem.files import layout, trailers, when
from gitmem.files.text import one_line
from gitmem.memory import past
from gitmem.memory.audience import Audience
from gitmem.memory.memory import Memory
from gitmem.memory.past import Commit
from gitmem.memory.read import revision
from gitmem.store.history import Filter, Stamp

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
    slug = layout.channel_slug(audience.channel)
    own = (f"{layout.CHANNEL_LOG}/{slug}/", layout.channel_context(audience.channel))
    return commit._replace(
        summary=f"{commit.kind.capitalize()} in {audience.channel}",
        body="",
        paths=[path for path in commit.paths if path.startswith(own)],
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
    paths = [f":(literal){path}"] if path else [*layout.FOLDERS, *layout.ROOT_FILES]
    pattern = re.sub(r"[][\\.*+?^$(){}|]", r"\\\g<0>", text)
    searches = (("-F", f"--grep={text}"), (f"-G{pattern}", "--no-textconv", "--", *paths))
    found: list[Stamp] = []
    start, size = 0, _FIRST_BATCH
    while start < len(stamps) and len(found) < limit:
        batch = stamps[start : start + size]
        ids = "".join(f"{stamp.id}\n" for stamp in batch).encode()
        matches = {
            id_
            for search in searches
            for id_ in memory.git.run(
                *("log", "--no-walk", "--stdin", "--format=%H", "-s", "-i", *search),
                stdin=ids,
                env={"LC_ALL": "C" if text.isascii() else "C.UTF-8"},
            )
            .decode()
            .split()
        }
        found += [stamp for stamp in batch if stamp.id in matches]
        start, size = start + size, size * 4
    return found[:limit]
