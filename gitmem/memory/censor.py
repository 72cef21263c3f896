"""What a removal makes of each path, file and commit of the history."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from gitmem.files import layout, merge, names, seals, trailers
from gitmem.files.removal import MESSAGES, Removal
from gitmem.memory import survivors
from gitmem.memory.memory import Memory
from gitmem.memory.remote import FETCHED, SYNCED
from gitmem.store.graph import Commit
from gitmem.store.rewrite import Rewriter

_KEPT_TRAILERS = ("kind", "actor", "model", "channel", "adopted", "run")
# These quote the subject of the commit that a stash was made on.
_STASH_SUBJECT = r"\A((?:WIP|index|untracked files) on \S+): [0-9a-f]{4,} .*"


@dataclass
class Censor:
    memory: Memory
    removal: Removal

    def rewrite(self, tips: Collection[str]) -> dict[str, str]:
        """The new id of each commit that changes."""
        self.removal.spared |= survivors.tasks(self.memory, self.removal.ids, tips)
        return Rewriter(self.memory.git, self).rewrite(tips)

    @cached_property
    def _newly_sealed(self) -> set[str]:
        """The machine that gave these an alias did not know that they must keep working."""
        rename = self.removal.rename
        agreed = set(map(rename, sealed_at(self.memory, SYNCED)))
        latest = sealed_at(self.memory, "HEAD") | sealed_at(self.memory, FETCHED)
        return {name for name in latest if rename(name) not in {name, *agreed}}

    def path(self, path: str) -> str | None:
        return self.removal.rename_path(path) if is_in_reach(path) else None

    def file(self, path: str, data: bytes) -> tuple[bytes | None, object]:
        removal = self.removal
        if path == layout.SETTINGS:
            return seals.restored(removal.rename_in(path, data), data, self._newly_sealed), None
        if merge.is_ledger(path):  # its lines stay, but show which commits dealt with what goes
            data = removal.rename_in(path, data)
            lines = data.split(b"\n") if removal.is_named_in(data) else []
            kept = (line for line in lines if b'"type":"forgotten"' not in line)
            return data, frozenset(filter(removal.is_named_in, kept)) or None
        left, gone = removal.apply(path, data)
        return self.memory.redact_bytes(left) if left and removal.secrets else left, gone or None

    def commit(self, old: Commit, is_touched: bool = False) -> Commit:
        new = renamed(old, self.removal.rename) if self.removal.aliases else old
        message = re.sub(_STASH_SUBJECT, r"\1", new.message)
        # A subject may quote a part of what its commit wrote, cut anywhere.
        if is_touched or any(self.removal.has(MESSAGES, each.message) for each in (old, new)):
            found = trailers.parse(message)
            kept = [(name, value) for name in _KEPT_TRAILERS for value in found.get(name, [])]
            message = trailers.render("(forgotten)", "", kept)
        return new._replace(
            message=self.memory.redact(message) if self.removal.secrets else message
        )


def sealed_at(memory: Memory, ref: str) -> set[str]:
    return seals.names(memory.git.blob(memory.git.resolve(ref), layout.SETTINGS))


def is_in_reach(path: str) -> bool:
    return layout.is_memory(path) or merge.is_ledger(path) or path == layout.SETTINGS


def renamed(commit: Commit, rename: names.Rename) -> Commit:
    author, committer = (
        os.fsencode(names.in_signature(os.fsdecode(signature), rename))
        for signature in (commit.author, commit.committer)
    )
    return Commit(author, committer, names.in_message(commit.message, rename))
