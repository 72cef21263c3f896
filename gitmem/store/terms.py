"""Text as the index sees it: one spelling for each word, in any script."""

import re
import sqlite3
import unicodedata
from collections.abc import Sequence
from contextlib import closing

TOKENIZER = "porter ascii"  # `fold` has dealt with all that is not ASCII

# Scripts that run words, or words and particles, together. Each character is a token.
_UNSPACED = ("CJK", "IDEOGRAPH", "HIRAGANA", "KATAKANA", "HANGUL S", "THAI", "LAO", "KHMER", "MYAN")
_OPTIONAL_MARKS = ("COMBINING", "HEBREW", "ARABIC", "VARIATION")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_TOKEN = re.compile(r"[^\x00-/:-@\[-`{-\x7f]+")

Span = tuple[int, int]


class _Folding(dict[int, str]):
    """A table for `str.translate` that learns each character when it first meets it."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        category = unicodedata.category(char)
        if category == "So" or (category[0] in "LMN" and is_unspaced(char)):
            folded = f" {char} "
        elif category[0] in "LMN":
            parts = unicodedata.normalize("NFD", char.casefold()).translate(_PLAIN_LETTERS)
            folded = "".join(part for part in parts if not _is_optional_mark(part))
        else:
            folded = char if char.isascii() else {"’": "'", "\xad": ""}.get(char, " ")
        self[code] = folded
        return folded


_FOLDING = _Folding()


def is_unspaced(char: str) -> bool:
    return unicodedata.name(char, "").startswith(_UNSPACED)


def _is_optional_mark(char: str) -> bool:
    name = unicodedata.name(char, "")
    return unicodedata.category(char)[0] == "M" and name.startswith(_OPTIONAL_MARKS)


def fold(text: str) -> str:
    """What the tokenizer is given. It lowers and splits ASCII by itself."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_FOLDING)
    if "++" in text or "#" in text:  # C++ and C# are not C
        text = re.sub(r"\b([A-Za-z])\+\+", r"\1plusplus", text)
        text = re.sub(r"\b([A-Za-z])#", r"\1sharp", text)
    return text


def tokens(text: str) -> list[str]:
    """As the tokenizer finds them, before stemming."""
    return _TOKEN.findall(fold(text).lower())


def spans(texts: Sequence[str], expression: str) -> list[list[Span]]:
    """Where an FTS5 expression matches in each text."""
    pieces = [_pieces(text) for text in texts]
    rows = [
        (number, "\x1f".join(fold(text[start:end]) for start, end in pieces[number]))
        for number, text in enumerate(texts)
    ]
    found: list[list[Span]] = [[] for _ in texts]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE VIRTUAL TABLE t USING fts5(text, tokenize = '{TOKENIZER}')")
        database.executemany("INSERT INTO t (rowid, text) VALUES (?, ?)", rows)
        query = "SELECT rowid, highlight(t, 0, char(2), char(3)) FROM t(?)"
        for number, marked in database.execute(query, [expression]):
            found[number] = _marked(marked, pieces[number])
    return found


def _pieces(text: str) -> list[Span]:
    """The words of a text as it is written, each of which can be folded alone."""
    if not text.isascii():
        text = text.translate({ord(char): _stand_in(char) for char in set(text)})
    return [word.span() for word in re.finditer(r"[A-Za-z0-9]+(?:\+\+|#)?|\x00", text)]


def _stand_in(char: str) -> str:
    folded = fold(char)
    if char.isascii() or (folded and not _TOKEN.search(folded)):
        return char
    return "\x00" if folded.startswith(" ") else "a"


def _marked(marked: str, pieces: list[Span]) -> list[Span]:
    found: list[Span] = []
    at = 0
    for number, part in enumerate(re.split("[\x02\x03]", marked)):
        first, at = at, at + part.count("\x1f")
        if number % 2:
            start = pieces[first][0]
            if found and start <= found[-1][1]:
                start = found.pop()[0]
            found.append((start, pieces[at][1]))
    return found
