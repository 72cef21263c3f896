"""See a forgetting through, here and on the remote, and check that nothing is left."""

from contextlib import suppress

from gitmem.errors import GitmemError
from gitmem.files.ledger import Record
from gitmem.memory import erasure, findings
from gitmem.memory.findings import Plan
from gitmem.memory.memory import Memory
from gitmem.memory.remote import FETCHED, Remote, Warn, lock_path
from gitmem.memory.sync import Sync
from gitmem.memory.write import turn, write
from gitmem.store.disk import lock

_NAMED = 5


def look_ahead(memory: Memory) -> None:
    """Let the plan see what other machines have pushed. Forgetting works offline too."""
    with lock(lock_path(memory)), suppress(GitmemError):
        if (remote := Remote.of(memory)) and remote.branch:
            remote.connect(memory).fetch(remote.branch, FETCHED)


def forget(memory: Memory, agreed: Plan, warn: Warn) -> None:
    """If the remote fails, this raises after all is gone here, and the next sync goes on."""
    with lock(lock_path(memory)):
        with turn(memory):
            write(memory, lambda _: None)
            if memory.git.resolve("HEAD") != agreed.head:
                agreed = findings.plan(memory, agreed.wanted)
            ids = tuple(sorted(agreed.removal.ids))
            time = memory.now().isoformat(timespec="microseconds")
            erasure.begin(memory, agreed.removal, [Record("forgotten", time, ids)])
        _finish(memory, warn)


def finish(memory: Memory, warn: Warn) -> None:
    """Complete a forgetting that was cut short."""
    with lock(lock_path(memory)):
        _finish(memory, warn)


def require_gone(memory: Memory, left: Plan) -> None:
    """`left` is a search made afterwards, so that success is never claimed on trust."""
    places = [f"the name {hit.text}" if hit.why == "renamed" else hit.path for hit in left.hits]
    if places := left.out_of_reach + places:
        listed = "; ".join(list(dict.fromkeys(places))[:_NAMED])
        raise GitmemError(
            f"It is not wholly forgotten. It is still in: {memory.redact(listed)}. "
            "Take it out of there, then run forget again."
        )


def _finish(memory: Memory, warn: Warn) -> None:
    with turn(memory):
        erasure.apply(memory)
    if (remote := Remote.of(memory)) is None:
        for warning in erasure.sweep(memory):
            warn(warning)
        erasure.close(memory)
        return
    try:
        Sync(memory, remote, warn).run()
    except GitmemError as error:
        raise GitmemError(
            f"It is forgotten here, but the remote still has it. {error} "
            "The next capture or `gitmem sync` tries again."
        ) from None
