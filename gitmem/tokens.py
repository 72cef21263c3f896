"""Exact o200k_base token counts, from the bundled vocabulary.

Loading tiktoken takes longer than a whole search may. So a process begins by looking up only the
tokens that it meets, and changes to tiktoken once that is the quicker way.
"""

import re
import sqlite3
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tiktoken import Encoding

VOCABULARY = Path(__file__).parent / "data" / "o200k_base.sqlite"

_LOOKUPS_WORTH_A_LOAD = 40_000
_BULK_CHARACTERS = 256_000
_LONG_PIECE = 1_000
_NO_TOKEN = 1 << 30

# tiktoken's pattern, with its Unicode classes left open.
_PATTERN = (
    r"[^\r\n{letter}{digit}]?[{upper}]*[{lower}]+(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
    r"|[^\r\n{letter}{digit}]?[{upper}]+[{lower}]*(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
    r"|[{digit}]{{1,3}}| ?[^\s{letter}{digit}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# `re` has no such classes, so it splits a copy in which one character stands for each.
_STAND_INS = {"Lu": "A", "Lt": "A", "Ll": "a", "Lm": "ª", "Lo": "ª", "M": "¨", "N": "0", "Z": "\t"}

_lock = Lock()


def count(text: str) -> int:
    """The tokens in `text`. The spelling of a special token is ordinary text."""
    if len(text) < _BULK_CHARACTERS and _rank.cache_info().currsize < _LOOKUPS_WORTH_A_LOAD:
        pieces = _split(text)
        if pieces is not None and max(map(len, pieces), default=0) < _LONG_PIECE:
            return sum(map(_count_piece, pieces))
    return sum(len(_encoding().encode_ordinary(part)) for part in _parts(text))


def rank(word: str) -> int | None:
    """Where a word that is one token stands in the vocabulary. Common words come first."""
    found = _rank(f" {word}".encode(errors="replace"))
    return None if found == _NO_TOKEN else found


def _split(text: str) -> list[str] | None:
    """None when a character is newer than this Python's Unicode tables, or half of one."""
    if text.isascii():
        return _splitter().findall(text)
    stand_ins = {ord(char): _stand_in(char) for char in set(text)}
    if "" in stand_ins.values():
        return None
    shape = text.translate(stand_ins)
    return [text[match.start() : match.end()] for match in _splitter().finditer(shape)]


@cache
def _stand_in(char: str) -> str:
    if char.isascii():
        return char
    category = unicodedata.category(char)
    is_emoji = "\U0001f300" <= char <= "\U0001faff"
    if category in ("Cn", "Cs") and not is_emoji:
        return ""
    exception = {"\x85": "\t", "ſ": "s"}.get(char)
    return exception or _STAND_INS.get(category) or _STAND_INS.get(category[0], "!")


@cache
def _splitter() -> re.Pattern[str]:
    pattern = _PATTERN.format(letter="A-Za-zª", digit="0-9", upper="A-Zª¨", lower="a-zª¨")
    return re.compile(pattern, re.ASCII)


@cache
def _count_piece(piece: str) -> int:
    """Byte-pair encoding: join the neighbours with the lowest rank until none form a token."""
    data = piece.encode()
    if _rank(data) != _NO_TOKEN:
        return 1
    parts = [data[at : at + 1] for at in range(len(data))]
    ranks = [_rank(data[at : at + 2]) for at in range(len(data) - 1)]
    while (lowest := min(ranks)) != _NO_TOKEN:
        at = ranks.index(lowest)
        parts[at] += parts.pop(at + 1)
        del ranks[at]
        if at > 0:
            ranks[at - 1] = _rank(parts[at - 1] + parts[at])
        if at < len(ranks):
            ranks[at] = _rank(parts[at] + parts[at + 1])
    return len(parts)


@cache
def _rank(token: bytes) -> int:
    with _lock:
        row = _cursor().execute("SELECT rank FROM ranks WHERE token = ?", (token,)).fetchone()
    return row[0] if row else _NO_TOKEN


@cache
def _cursor() -> sqlite3.Cursor:
    address = f"{VOCABULARY.as_uri()}?immutable=1"
    cursor = sqlite3.connect(address, uri=True, check_same_thread=False).cursor()
    cursor.execute("PRAGMA mmap_size = 8000000")
    return cursor.execute("BEGIN")


@cache
def _encoding() -> "Encoding":
    from tiktoken import Encoding

    pattern = _PATTERN.format(
        letter=r"\p{L}",
        digit=r"\p{N}",
        upper=r"\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}",
        lower=r"\p{Ll}\p{Lm}\p{Lo}\p{M}",
    )
    with _lock:
        ranks = dict(_cursor().execute("SELECT token, rank FROM ranks"))
    return Encoding("o200k_base", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})


def _parts(text: str) -> Iterator[str]:
    """tiktoken panics on a million spaces, so a blank run that long is counted in parts."""
    start = 0
    if len(text) > _BULK_CHARACTERS:
        for run in re.finditer(r"\s\s+", text):
            for cut in range(run.start() + _BULK_CHARACTERS, run.end(), _BULK_CHARACTERS):
                yield text[start:cut]
                start = cut
    yield text[start:]
