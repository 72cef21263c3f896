"""A text prepared for the rules, with the cheap searches that keep them off ordinary text."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

# Patterns are compiled on first use: compiling them all would cost more than a whole scan.
regex = cache(re.compile)

REDACTED = "\0"
MARKER = r"\[REDACTED:[a-z-]{3,30}\]"

_ASCII = bytes(range(128))
_LETTERS_ONLY = bytes(byte if 97 <= byte <= 122 else 32 for byte in range(256))
_CLASSES = {
    "a": "abcdefghijklmnopqrstuvwxyzßàáâãäåæçèéêëìíîïñòóôõöøùúûüý",
    "A": "ABCDEFGHIJKLMNOPQRSTUVWXYZÄÅÉÖØÜ!@#$%^&*£",
    "0": "0123456789",
    "_": "_-.",
}
_CLASS_OF = {ord(member): ord(name) for name, members in _CLASSES.items() for member in members}
_OUTLINE = bytes(_CLASS_OF.get(byte, 32) for byte in range(256))
# A transcript's header, or a marker.
_OWN = r"\d\d:\d\d:\d\d [+-]\d{4} \[[^\n]*|<!-- gitmem [^>\n]*"
_BREAK = rf"\n\r?\n|\n---|\n[-*#]+ |-->|\| [\da-f]{{16}}\r?\n|{_OWN}"
_ESCAPE = r"\\(?<!\\\\)\\*+(?:[nrt]|u001b\[[\d;]{0,20}m|u[\da-fA-F]{4})"
_FULL_WIDTH = "[０-９Ａ-Ｚａ-ｚ]"  # as East Asian keyboards type them
_ACCOUNT = r"(?:user|login|mail|wifi|ssid|network).*(?:[,/] |\n\s*| with )$"
_SLICE = 1 << 16
_LONGEST_WORD = 32


class Page:
    """Offsets into `text`, `lower` and `outline` are offsets into the original."""

    def __init__(self, original: str) -> None:
        self.text = _mask(original)
        # The one letter whose lower case is two characters long.
        self.lower = self.text.replace("İ", "I").lower()
        # Each character as its class, in which shapes are quick to search for.
        self.outline = self.text.encode("latin-1", "replace").translate(_OUTLINE)
        data = self.lower.encode("utf-8", "replace")
        self._foreign = b"" if data.isascii() else data.translate(None, _ASCII)
        self._words: set[bytes] = set()
        for start in range(0, len(data), _SLICE):
            letters = data[start : start + _SLICE + _LONGEST_WORD].translate(_LETTERS_ONLY)
            self._words.update(letters.split())
        self._vocabulary = b" ".join(self._words).decode()

    def mentions(self, parts: Iterable[str]) -> list[str]:
        """Those of the lower-case ASCII letter sequences that occur, also inside words."""
        return [part for part in parts if part in self._vocabulary]

    def present(self, words: frozenset[str]) -> list[str]:
        """Those of the lower-case words that may occur: ASCII ones whole, others anywhere."""
        whole = self._words & _encoded(words)
        found = sorted(map(bytes.decode, whole)) if whole else []
        if self._foreign:
            for first, group in _foreign(words).items():
                if first in self._foreign:
                    found += [word for word, letters in group if letters in self._foreign]
        return found

    def occurrences(self, literals: Iterable[str]) -> Iterator[tuple[int, str]]:
        for literal in literals:
            start = self.lower.find(literal)
            while start >= 0:
                yield start, literal
                start = self.lower.find(literal, start + len(literal))

    def before(self, position: int, reach: int) -> str:
        """The text that leads up to a position on its line."""
        return self.text[max(0, position - reach) : position].rpartition("\n")[2]

    def line_end(self, position: int, reach: int) -> int:
        """Where the line ends, or gitmem's note on it begins: no label speaks of that."""
        line = self.text[position : position + reach].partition("\n")[0]
        return position + len(line.partition("<!-- gitmem ")[0])

    def follows_account(self, position: int) -> bool:
        """Whether a user or a network was named just before, so that a password is due."""
        return bool(regex(_ACCOUNT).search(self.passage(position, position, 80)[0].lower()))

    def passage(self, start: int, end: int, reach: int) -> tuple[str, str]:
        """The text before and after a span, within its paragraph, list item or message."""
        above = regex(_BREAK).split(self.text[max(0, start - reach) : start])[-1]
        return above, regex(_BREAK).split(self.text[end : end + reach], maxsplit=1)[0]

    def is_own(self, position: int) -> bool:
        """Whether gitmem wrote this, in a header or a marker."""
        return bool(regex(rf"(?:{_OWN})$").search(self.before(position, 600)))


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@cache
def _encoded(words: frozenset[str]) -> frozenset[bytes]:
    return frozenset(map(str.encode, words))


@cache
def _foreign(words: frozenset[str]) -> dict[int, list[tuple[str, bytes]]]:
    """Words with their bytes outside ASCII, under the first of those, which tells the script."""
    groups: dict[int, list[tuple[str, bytes]]] = {}
    for word in sorted(word for word in words if not word.isascii()):
        letters = word.encode().translate(None, _ASCII)
        groups.setdefault(letters[0], []).append((word, letters))
    return groups


def _mask(text: str) -> str:
    """Blank out markers, escapes and colour codes, so that no finding starts or ends in one.

    Wide letters become plain ones. Every character keeps its place.
    """
    if "[REDACTED:" in text:
        text = regex(MARKER).sub(lambda match: REDACTED * len(match[0]), text)
    if "\\" in text:
        text = regex(_ESCAPE).sub(_blank_escape, text)
    if "\x1b" in text:
        text = regex(r"\x1b\[[\d;]{0,20}m").sub(lambda match: " " * len(match[0]), text)
    if not text.isascii() and b"\xff" in text.encode("utf-16-le", "replace"):  # U+FFxx
        text = regex(_FULL_WIDTH).sub(lambda match: chr(ord(match[0]) - 0xFEE0), text)
    return text.replace("\ufeff", " ")


def _blank_escape(match: re.Match[str]) -> str:
    escape = match[0]
    if escape[-1] in "nrtm":
        return ("\n" if escape[-1] == "n" else " ").rjust(len(escape))
    return "ª" * len(escape)
