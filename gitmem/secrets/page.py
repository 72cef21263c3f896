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
_SLICE = 1 << 16
_LONGEST_WORD = 32


class Page:
    """Offsets into `text` and `lower` are offsets into the original."""

    def __init__(self, original: str) -> None:
        self.text = _mask(original)
        # The one letter whose lower case is two characters long.
        self.lower = self.text.replace("İ", "I").lower()
        data = self.lower.encode("utf-8", "replace")
        self._foreign = b"" if data.isascii() else data.translate(None, _ASCII)
        self._words: set[str] = set()
        for start in range(0, len(data), _SLICE):
            letters = data[start : start + _SLICE + _LONGEST_WORD].translate(_LETTERS_ONLY)
            self._words.update(letters.decode().split())

    def present(self, words: frozenset[str]) -> list[str]:
        """Those of the lower-case words that may occur: ASCII ones whole, others anywhere."""
        found = sorted(self._words & words)
        if self._foreign:
            found += [word for word, letters in _foreign(words) if letters in self._foreign]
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


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@cache
def _foreign(words: frozenset[str]) -> list[tuple[str, bytes]]:
    return [(w, w.encode().translate(None, _ASCII)) for w in sorted(words) if not w.isascii()]


def _mask(text: str) -> str:
    """Blank out markers, escapes and colour codes, so that no finding starts or ends in one."""
    if "[REDACTED:" in text:
        text = regex(MARKER).sub(lambda match: REDACTED * len(match[0]), text)
    if "\\" in text:
        text = regex(r"\\(?<!\\\\)\\*+(?:[nrt]|u001b\[[\d;]{0,20}m|u[\da-fA-F]{4})").sub(
            _blank_escape, text
        )
    if "\x1b" in text:
        text = regex(r"\x1b\[[\d;]{0,20}m").sub(lambda match: " " * len(match[0]), text)
    return text.replace("\ufeff", " ")


def _blank_escape(match: re.Match[str]) -> str:
    escape = match[0]
    if escape[-1] in "nrtm":
        return ("\n" if escape[-1] == "n" else " ").rjust(len(escape))
    return "ª" * len(escape)
