"""Find the files that changed, at the cost of one stat for each."""

import os
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import NamedTuple

from gitmem.sources.base import Cursor, Reading, Source, SourceUnreachable

UNREAD = Cursor("")


class Layout(NamedTuple):
    parser: str
    folders: tuple[str, ...]
    depth: int
    suffixes: tuple[str, ...]


LAYOUTS = {
    # Deeper folders hold subagents.
    "claude-code": Layout("claude_code", ("projects",), 1, (".jsonl",)),
    "codex": Layout("codex", ("sessions", "archived_sessions"), 3, (".jsonl", ".jsonl.zst")),
    "jsonl": Layout("jsonl", ("",), 16, (".jsonl", ".ndjson", ".jsonl.zst")),
}


def read_files(
    source: Source, cursors: Mapping[str, Cursor], env: Mapping[str, str]
) -> Iterator[Reading]:
    require(source)
    layout = LAYOUTS[source.kind]
    for path in _transcripts(source, layout):
        key = f"{source.kind}:{path}"
        cursor = cursors.get(key, UNREAD)
        if (now := stamp(path)) and now != cursor.stamp:
            from gitmem.sources.lines import Lines

            lines = Lines(path, cursor.position)
            parser = import_module(f"gitmem.sources.{layout.parser}")
            messages = list(parser.parse(lines, env))
            yield Reading(key, Cursor(now, lines.position), messages, lines.problems)
    yield from vanished(f"{source.kind}:", source.path, cursors)


def vanished(prefix: str, folder: str, cursors: Mapping[str, Cursor]) -> Iterator[Reading]:
    """A broken file keeps no position. Once it is deleted, an empty reading clears its problems."""
    for key, cursor in list(cursors.items()):
        suspect = cursor.position is None and cursor.stamp and key.startswith(prefix + folder)
        if suspect and not stamp(key.removeprefix(prefix)):
            yield Reading(key, cursor._replace(stamp=""))


def require(source: Source) -> None:
    try:
        os.stat(source.path)
    except OSError as error:
        raise unreachable(source.path, error.strerror) from None


def unreachable(place: str, cause: object) -> SourceUnreachable:
    return SourceUnreachable(f"Cannot read {place}: {cause}. Check `gitmem source list`.")


def stamp(path: str) -> str:
    """Empty if the file is gone. The change time shows repaired permissions too."""
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        return f"error {error.errno}"
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def database_stamp(path: str) -> str:
    """New rows go to the -wal file first. Merely opening that can alter its change time."""
    main = stamp(path)
    return main and f"{main} {stamp(f'{path}-wal').rpartition(':')[0]}"


def walk(folder: str, depth: int) -> Iterator[str]:
    """Paths of the visible files, in order. A folder that cannot be listed comes as `path/`."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted((entry.name, entry.path, entry.is_dir()) for entry in listing)
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError:
        yield os.path.join(folder, "")
        return
    for name, path, is_folder in entries:
        if name.startswith("."):
            continue
        if not is_folder:
            yield path
        elif depth:
            yield from walk(path, depth - 1)


def _transcripts(source: Source, layout: Layout) -> list[str]:
    if os.path.isfile(source.path):
        return [source.path]
    # Opening an unlistable folder fails in turn, which names it as a problem.
    wanted = (*layout.suffixes, os.sep)
    return [
        path
        for folder in layout.folders
        for path in walk(os.path.join(source.path, folder), layout.depth)
        if path.lower().endswith(wanted)
    ]
