"""The words in a message's content, which every agent stores as text or a list of blocks."""

from typing import Any

import msgspec


class Block(msgspec.Struct):
    type: str = ""
    text: Any = None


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
