"""Take items out of any memory file, tasks included, and leave the rest as it is."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from hashlib import blake2b
from random import randbytes

from gitmem.files import layout, merge_json, names, pieces
from gitmem.files.pieces import Piece
from gitmem.files.tasks import Task

MESSAGES = ""  # in place of a path, for commit messages
MESSAGE_ID = re.compile(r"[0-9a-f]{16}")
_ID = re.compile(rb"\b[0-9a-f]{8,16}\b")


def parts(path: str, data: bytes) -> list[Piece]:
    """The pieces with text. For the task file, they are its tasks and its other values."""
    text = pieces.to_text(data)
    if (document := _json(path, text)) is None:
        return [piece for piece in pieces.split(path, text) if piece.text]
    values = document.items() if isinstance(document, dict) else [("", document)]
    return [
        _as_piece(member)
        for name, value in values
        for member in (value if isinstance(value, list) else [{name: value}])
    ]


def without(path: str, data: bytes, unwanted: Callable[[Piece], bool]) -> bytes:
    text = pieces.to_text(data)
    if (document := _json(path, text)) is None:
        found = pieces.split(path, text)
        kept = [piece for piece in found if not (piece.text and unwanted(piece))]
        return data if len(kept) == len(found) else pieces.to_bytes(pieces.join(kept), data)

    def sifted(value: object) -> object:
        if not isinstance(value, list):
            return value
        return [member for member in value if not unwanted(_as_piece(member))]

    left = sifted(document)
    if isinstance(document, dict):
        left = {
            name: sifted(value)
            for name, value in document.items()
            if isinstance(value, list) or not unwanted(_as_piece({name: value}))
        }
    return data if left == document else merge_json.render(left).encode()


def _json(path: str, text: str) -> object:
    try:
        document = json.loads(text) if path == layout.TASKS else None
    except (ValueError, RecursionError):
        return None
    return document if isinstance(document, dict | list) else None


def _as_piece(value: object) -> Piece:
    fields = {}
    if isinstance(value, dict):
        task = Task(value, 0)
        fields = {name: task.get(name) for name in ("entry", "channel", "project")}
        fields |= {"title": task.title, "status": task.status}
        fields["createdAt"] = task.get("createdAt", "created_at", "created", "added_at")
        if _ID.fullmatch(task.get("id").encode(errors="replace")):  # others are used again
            fields["id"] = task.get("id")
    return Piece(0, "", json.dumps(value, ensure_ascii=False), "opening", fields)


def digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=10).hexdigest()


def _new_alias() -> str:
    return names.ALIAS + randbytes(4).hex()


@dataclass
class Removal:
    """What must go from every version of every file. It holds no text."""

    ids: set[str] = field(default_factory=set)  # with all that names one as its entry
    digests: dict[str, set[str]] = field(default_factory=dict)  # of pieces, by their path's digest
    secrets: bool = False  # every credential is redacted
    aliases: dict[str, str] = field(default_factory=dict)  # by the digest of the name they replace
    spared: set[str] = field(default_factory=set)  # tasks that outlive their entry

    def add_alias(self, name: str, alias: str = "") -> None:
        """The aliases of `#Studio` and `studio` differ in case, so they too share only files."""
        of_files = digest(layout.channel_slug(name))
        slug = self.aliases.setdefault(of_files, alias.lower() or _new_alias())
        spellings = (slug[:at].upper() + slug[at:] for at in range(1, len(names.ALIAS)))
        unused = (spelling for spelling in spellings if spelling not in self.aliases.values())
        self.aliases.setdefault(digest(name), alias or next(unused, _new_alias()))

    def rename(self, name: str) -> str:
        return self.aliases.get(digest(name), name) if self.aliases else name

    def rename_path(self, path: str) -> str:
        return names.in_path(path, self.rename) if self.aliases else path

    def rename_in(self, path: str, data: bytes) -> bytes:
        return names.in_file(path, data, self.rename) if self.aliases else data

    def add(self, path: str, texts: Iterable[str]) -> None:
        if found := set(map(digest, texts)):
            self.digests.setdefault(digest(path), set()).update(found)

    def has(self, path: str, text: str) -> bool:
        return digest(text) in self.digests.get(digest(path), ())

    def covers(self, path: str, piece: Piece) -> bool:
        is_derived = piece.fields.get("entry") in self.ids and piece.id not in self.spared
        return is_derived or piece.id in self.ids or self.has(path, piece.plain)

    def apply(self, path: str, data: bytes) -> tuple[bytes | None, frozenset[str]]:
        """What is left, or None if nothing is, and the pieces that went."""
        left, gone = self._sifted(path, data)
        if left and self.aliases:  # a piece may be known by its text before the renaming, or after
            left, more = self._sifted(self.rename_path(path), self.rename_in(path, left))
            gone |= more
        return left, gone

    def _sifted(self, path: str, data: bytes) -> tuple[bytes | None, frozenset[str]]:
        if digest(path) not in self.digests and not self.is_named_in(data):
            return data, frozenset()
        gone = set()

        def goes(piece: Piece) -> bool:
            if covered := self.covers(path, piece):
                gone.add(digest(piece.plain))
            return covered

        left = without(path, data, goes)
        return left if pieces.to_text(left).strip() or not gone else None, frozenset(gone)

    def is_named_in(self, data: bytes) -> bool:
        data = data.replace(b"\0", b"")  # UTF-16
        if len(self.ids) <= 50:
            return any(id_.encode() in data for id_ in self.ids)
        return not self.ids.isdisjoint(map(bytes.decode, _ID.findall(data)))

    def __or__(self, other: "Removal") -> "Removal":
        digests = {
            path: self.digests.get(path, set()) | other.digests.get(path, set())
            for path in self.digests | other.digests
        }
        aliases = other.aliases | self.aliases
        return Removal(self.ids | other.ids, digests, self.secrets or other.secrets, aliases)
