"""Which of the names that hold a forgotten text get an alias, and why the others do not."""

import re
from collections.abc import Iterable

from gitmem.files import layout, names, seals, trailers
from gitmem.files.criteria import Criteria
from gitmem.files.removal import Removal
from gitmem.memory import censor, outside
from gitmem.memory.memory import Memory
from gitmem.memory.remote import FETCHED, SYNCED

_OWN = (
    *("gitmem", "gitmem@localhost", outside.ACTOR, "built-in", "Captain's Logs"),
    *("claude-code", "codex", "openclaw", "chat", "main", "master"),
)
_KEY_WORDS = r"(?<![^:])(?:agent|main|default|direct|dm|group|channel|thread|topic)(?![^:])"
_SEPARATOR = r"[/\\:]"
_PARTED = r"^agent:|[/\\]"  # a session key, path or address
_SEALED = "which a setting keeps out or shared (to lift that: gitmem source exclude --lift)"
_IN_PASSING = "which is not named after it (to give it an alias, forget that whole name)"


class Aliasing:
    def __init__(self, memory: Memory, wanted: Criteria, removal: Removal) -> None:
        self._memory, self._wanted, self._removal = memory, wanted, removal
        self._seen: set[str] = set()
        self._fixed: set[str] = set()
        self._sealed: set[str] = set()
        self.kept: list[str] = []  # the names that still hold the text, each with its reason

    def begin(self, commit_messages: Iterable[str]) -> None:
        """Channels come first, since the names of their files follow theirs."""
        self._fixed.update(_models(commit_messages))
        sealed = _sealed(self._memory)
        self._sealed.update(map(layout.channel_slug, sealed))
        channels = {*sealed, *self._memory.ledger.channels()}
        for name in sorted(channels):
            self.rename(name)
        self._fixed.update(set(map(layout.channel_slug, channels)) - channels)
        self._judge(self._memory.actor)  # who will sign the forget itself

    def rename(self, name: str) -> str:
        if name not in self._seen:
            self._seen.add(name)
            self._judge(name)
        return self._removal.rename(name)

    def is_in(self, name: str) -> bool:
        """gitmem's own names, models and the fixed words of a session key are not searched."""
        wanted = self._wanted
        if not (wanted.is_only_text and wanted.is_in(name)) or names.is_alias(name):
            return False
        if name in self._fixed or layout.channel_slug(name) in map(layout.channel_slug, _OWN):
            return False
        return self._is_spelt_out() or ":" not in name or wanted.is_in(re.sub(_KEY_WORDS, "", name))

    def renamed(self) -> list[str]:
        found = self._seen - self._fixed
        return sorted(name for name in found if self._removal.rename(name) != name)

    def _judge(self, name: str) -> None:
        if not self.is_in(name):
            return
        if layout.channel_slug(name) in self._sealed:
            self.kept.append(f"the name {name}, {_SEALED}")
        elif self._is_spelt_out() or self._wanted.is_in(_last_part(name)):
            self._removal.add_alias(name)
        else:
            self.kept.append(f"the name {name}, {_IN_PASSING}")

    def _is_spelt_out(self) -> bool:
        return bool(re.search(_SEPARATOR, self._wanted.text))


def _last_part(name: str) -> str:
    """The parts before it, such as a home folder, are those of many other names too."""
    return re.split(_SEPARATOR, name)[-1] if re.search(_PARTED, name) else name


def _models(commit_messages: Iterable[str]) -> set[str]:
    """An actor who distilled is recorded as the model too."""
    found = list(map(trailers.parse, commit_messages))
    actors = {name for each in found for name in each.get("actor", [])}
    return {name for each in found for name in each.get("model", [])} - actors


def _sealed(memory: Memory) -> set[str]:
    """Here, or on the remote since the last sync."""
    theirs = censor.sealed_at(memory, FETCHED) - censor.sealed_at(memory, SYNCED)
    return seals.names(memory.read(layout.SETTINGS)) | theirs
