"""The words in a message's content, which every agent stores as text or a list of blocks."""

from typing import Any

import msgspec


class Block(msgspec.Struct):
    type: str = ""
    text: Any = None
    name: Any = None
    arguments: Any = None


Content = str | list[Block | str] | None


def texts(content: Content) -> list[str]:
    """Leaves out thinking, tool calls, tool results and images."""
    blocks = [content] if isinstance(content, str) else content or []
    found = (
        block if isinstance(block, str) else block.text
        for block in blocks
        if isinstance(block, str) or block.type.lower() == "text"
    )
    return [text for text in found if isinstance(text, str)]


def join(parts: list[str]) -> str:
    return "\n\n".join(filter(None, map(str.strip, parts)))


def without_blocks(text: str, start: str, end: str) -> str:
    """Drop each closed block that starts a line. A tag inside a sentence is someone's words."""
    if end not in text:
        return text
    first, *blocks = f"\n{text}".replace(end + start, f"{end}\n{start}").split(f"\n{start}")
    rests = (block.partition(end) for block in blocks)
    return first + "".join(
        after if closed else f"\n{start}{inside}" for inside, closed, after in rests
    )
