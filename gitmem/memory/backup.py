"""What happens by itself after a capture, and what `status` says about it."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from gitmem.errors import GitmemError
from gitmem.files import disputes, layout, when
from gitmem.files.text import decode, plural
from gitmem.memory.health import Check
from gitmem.memory.memory import Memory
from gitmem.memory.remote import SYNCED, Remote, erasure_path
from gitmem.store import packing

_BUT_DATED_NOTES = ":!memory/[12][0-9][0-9][0-9]-*"  # years of them take long to read


def after_capture(memory: Memory) -> list[str]:
    """Returns warnings and raises nothing, since the capture stands. Call it outside `turn`."""
    warnings: list[str] = []
    try:
        if Remote.of(memory):
            from gitmem.memory.sync import sync

            sync(memory, warnings.append)
        elif erasure_path(memory).exists():
            from gitmem.memory.forget import finish

            finish(memory, warnings.append)
    except (GitmemError, OSError) as error:
        warnings.append(f"The backup failed, and the next capture tries again. {error}")
    packing.pack_if_due(memory.git)
    return warnings


def health(memory: Memory) -> Iterator[Check]:
    remote = Remote.of(memory)
    yield _backup(memory, remote) if remote else Check("Backup", "none. See: gitmem remote --help")
    if erasure_path(memory).exists():
        command = "sync" if remote else "capture"
        yield Check("Forget", f"not finished, so copies remain. Run: gitmem {command}", "error")
    places = ["*.md", f":!{layout.TRANSCRIPTS}"]
    if not remote:
        places.append(_BUT_DATED_NOTES)
    for path in memory.git.paths("grep", "-lzF", disputes.CLUE, "--", *places, ok=(0, 1)):
        with suppress(GitmemError):
            if memory.holds(path) and (found := disputes.find(decode(memory.read(path) or b""))):
                yield Check("Sync", disputes.describe(path, found), "warning")


def _backup(memory: Memory, remote: Remote) -> Check:
    age = when.ago(datetime.fromisoformat(remote.backed_up)) if remote.backed_up else "never"
    text = f"{remote.name}, last good backup: {age}"
    if remote.failure:
        return Check("Backup", f"{text}. The last try failed: {remote.failure}", "error")
    if not (remote.backed_up and memory.git.resolve(SYNCED)):
        return Check("Backup", f"{text}. Run: gitmem sync", "warning")
    unsent = int(memory.git.text("rev-list", "--count", "HEAD", f"^{SYNCED}", "--"))
    return Check("Backup", f"{text}, {plural(unsent, 'commit')} since" if unsent else text)
