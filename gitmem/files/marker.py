"""The comment that carries an item's id and origin: `<!-- gitmem id=3fa9 channel=studio -->`."""

import re
from functools import lru_cache
from hashlib import blake2b
from urllib.parse import quote, unquote

PATTERN = re.compile(r" ?<!-- gitmem((?: \w+=\S+)+) -->")


def render(**fields: str) -> str:
    pairs = "".join(f" {name}={_encode(value)}" for name, value in fields.items() if value)
    return f"<!-- gitmem{pairs} -->"


def _encode(value: str) -> str:
    return re.sub(r"[\s%<>|\x00-\x1f]", lambda found: quote(found[0]), value)


def split(text: str) -> tuple[str, dict[str, str]]:
    """The text without its marker, and the marker's fields."""
    found = PATTERN.search(text) if "<!-- gitmem" in text else None
    if not found:
        return text, {}
    return text[: found.start()] + text[found.end() :], dict(_fields(found[1]))


@lru_cache(maxsize=1024)  # files are parsed again after each edit
def _fields(listing: str) -> dict[str, str]:
    pairs = (pair.partition("=") for pair in listing.split())
    return {name: unquote(value) for name, _, value in pairs}


def escape(text: str) -> str:
    """Keep stored text from opening a comment, and so from forging a marker."""
    return text.replace("<!--", "<\\!--")


def unescape(text: str) -> str:
    return text.replace("<\\!--", "<!--")


def new_id(*parts: str) -> str:
    """Never pass stored text alone: ids outlive `forget`, and must not give the text away."""
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=6).hexdigest()
