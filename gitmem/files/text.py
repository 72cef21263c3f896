"""Text as gitmem reads and stores it."""

import codecs
import json
import re

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def decode(data: bytes) -> str:
    """For reading only: the result has no byte-order mark and plain line ends."""
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if utf16 else "utf-8-sig", "replace")
    return text.replace("\r\n" if "\n" in text else "\r", "\n")


def is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return b"\0" not in data


def printable(text: str) -> str:
    """Replace what a terminal would obey or UTF-8 cannot hold."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n").replace("\r", "\n"))


def one_line(text: str, limit: int | None = None) -> str:
    line = " ".join(printable(text).split())
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def cut_middle(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    half = limit // 2
    cut = len(text) - 2 * half
    return f"{text[:half]}\n[… {cut:,} characters cut …]\n{text[len(text) - half :]}"


def words(text: str) -> list[str]:
    """What is left to compare once case and punctuation are set aside."""
    return re.findall(r"\w+", text.casefold())


def plural(number: int, noun: str, nouns: str = "") -> str:
    return f"{number:,} {noun if number == 1 else nouns or noun + 's'}"


def to_json(document: object, indent: int | str = 2, sort_keys: bool = False) -> str:
    """Half a surrogate pair, which JavaScript leaves when it cuts an emoji, stays an escape."""
    text = json.dumps(document, indent=indent, ensure_ascii=False, sort_keys=sort_keys)
    return text.encode(errors="backslashreplace").decode()
