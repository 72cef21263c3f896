"""Which pieces of a file somebody asks to have forgotten."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import cached_property
from itertools import accumulate
from pathlib import PurePosixPath
from unicodedata import normalize

from gitmem.files import context, items, layout, marker, removal, when
from gitmem.files.pieces import Piece
from gitmem.files.text import decode

_SHORT = 6  # characters; shorter text must be a whole word, or Ann would take planning with her
# gitmem's own ids, times and links, in which a PIN or a short word could turn up by chance.
_OWN = re.compile(rf"(?m){marker.PATTERN.pattern}|^# Captain's Log — [\d-]+|^Gitmem-[\w-]+: .*")
_OWN_IN_RECORD = re.compile(
    r"\A## [\d: -]{5,16} \S+|^\[(?:transcript|channel log)\]\(\S+\)(?= <!-- gitmem)"
    r"|\A[\d:]{8} \S+ \[\w+\](?P<speaker>[^|]*) \| .*",
    re.MULTILINE,
)
_OWN_IN_TASK = re.compile(
    r'"(?:id|entry|status|priority|\w+At|lastUpdated|channel|project|actor)": "[^"]*"|"\w+":'
)
# gitmem's own wording, through which a common word would take every entry with it.
_WORDING = re.compile(
    r"(?m)^\*Last updated: (?:never|[\d: -]+)\*"
    r"|^(?:- |(?:Capture|Summarise) [\d: -]+: )(?:(?:User|Assistant):)?"
    r"|^\d+ messages? in a shared channel\.|(?<=: )\d+ messages?(?= in |$)|→ no outcome yet"
    rf"|^# Active Context|^## (?:{context.IN_PROGRESS}|{context.BLOCKED}|{context.COMPLETED}"
    rf"|{context.TOPICS}|{context.DECISIONS}|{context.UNRESOLVED}|Timeline|Summary)(?=\r?$)"
)


@dataclass(frozen=True)
class Criteria:
    """A piece must meet all that are given."""

    text: str = ""
    channel: str = ""
    since: datetime | None = None
    until: datetime | None = None
    zone: tzinfo | None = None

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """Case, the form of accents and quotes, and how words are set apart make no difference."""

        def spelt(letter: str) -> str:
            forms = {letter, normalize("NFD", letter), *("'’" if letter in "'’" else "")}
            return f"(?:{'|'.join(map(re.escape, forms))})" if len(forms) > 1 else re.escape(letter)

        text = normalize("NFC", self.text).strip()
        words = (r"\\*".join(map(spelt, word)) for word in text.split())
        pattern = r"(?:[\s_*\\-]|(?<=\\)n)+".join(words)
        if len(text) < _SHORT:
            before = r"(?:(?<![a-z0-9])|(?<=\\n))" if text[0].isascii() else ""
            pattern = before + pattern + ("(?![a-z0-9])" if text[-1].isascii() else "")
        return re.compile(pattern, re.IGNORECASE)

    @property
    def is_only_text(self) -> bool:
        return not (self.channel or self.since or self.until)

    def is_in(self, text: str) -> bool:
        if not (self.text and self._pattern.search(text)):
            return False
        return bool(self._pattern.search(self._without_wording(bare(text))))

    def _without_wording(self, text: str) -> str:
        """Wording stays where it is only a part of what is sought, as in a line that was copied."""
        return _WORDING.sub(lambda own: "" if self._pattern.search(own[0]) else own[0], text)

    def select(self, path: str, data: bytes) -> list[Piece]:
        text = decode(data)
        is_named = self._names(path)
        # JSON may spell any letter as an escape, which only its pieces have undone.
        if self.text and not (is_named or path == layout.TASKS or self.is_in(text)):
            return []
        found = removal.parts(path, data)
        if self.text and not is_named:
            found = self._saying(path, found)
        return found if self.is_only_text else self._placed(path, text, found)

    def _names(self, path: str) -> bool:
        """A file that is named after the text goes whole, since its name is part of history."""
        kinds = ("topic", "summary", "page", "note")
        name = re.sub(r"\d{4}-\d\d-\d\d", "", PurePosixPath(path).stem)
        return layout.kind_of(path) in kinds and path not in layout.ROOT_FILES and self.is_in(name)

    def _saying(self, path: str, found: list[Piece]) -> list[Piece]:
        """The text may run across the lines of a paragraph."""
        if layout.kind_of(path) in ("channel_context", "channel_log") and self.is_only_text:
            # Its title is its name.
            found = [piece for piece in found if piece.line > 1 or piece.plain[:2] != "# "]
        texts = [self._without_wording(_said(piece)) + "\n" for piece in found]
        if path == layout.TASKS:
            texts = [_OWN_IN_TASK.sub("", text) for text in texts]
        ends = list(accumulate(map(len, texts)))
        hit: set[int] = set()
        for match in self._pattern.finditer("".join(texts)):
            first, last = bisect_left(ends, match.start() + 1), bisect_left(ends, match.end())
            hit.update(range(first, last + 1))
        return [found[at] for at in sorted(hit)]

    def _placed(self, path: str, text: str, found: list[Piece]) -> list[Piece]:
        if path == layout.TASKS:
            return [task for task in found if self._holds_task(task)]
        # Two channels can share a file, so its name speaks only for what names no channel.
        owner = self.channel if self.channel and layout.is_of_channel(self.channel, path) else ""
        if owner and not (self.since or self.until):
            return [piece for piece in found if (piece.fields.get("channel") or owner) == owner]
        lines = {
            line
            for item in items.parse(path, text, self.zone)
            if self._holds(item.channel or owner, item.time)
            for line in range(item.line, item.end + 1)
        }
        return [piece for piece in found if piece.line in lines]

    def _holds_task(self, task: Piece) -> bool:
        created = when.written(task.fields.get("createdAt", ""), self.zone)
        return self._holds(task.fields.get("channel"), created)

    def _holds(self, channel: str | None, time: datetime | None) -> bool:
        if self.channel and channel != self.channel:
            return False
        if time is None:
            return not (self.since or self.until)
        return (self.since or time) <= time <= (self.until or time)


def bare(text: str) -> str:
    """Without what gitmem wrote around it."""
    return _OWN.sub("", text)


def gist(piece: Piece) -> str:
    """What a person would recognise the piece by."""
    return piece.fields.get("title") or _said(piece).strip("-\r\n ")


def _said(piece: Piece) -> str:
    if piece.role == "record":
        return bare(_OWN_IN_RECORD.sub(r"\g<speaker>", piece.plain))
    return bare(piece.plain)
