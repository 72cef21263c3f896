"""Commit messages: a subject, a body, and trailers that say what kind of change and whose."""

import re
from collections.abc import Iterable

from gitmem.files.text import one_line, printable

KINDS = (
    "capture",
    "note",
    "topic",
    "task",
    "context",
    "remember",
    "distill",
    "edit",
    "undo",
    "forget",
    "merge",
)
ADOPTED = "adopted"  # the trailer of the commit that takes in existing files


def render(subject: str, body: str, trailers: Iterable[tuple[str, str]]) -> str:
    """The body is indented, so that nothing in it can pass for a trailer."""
    indented = "\n".join(f"  {line}".rstrip() for line in printable(body).splitlines())
    block = "\n".join(
        f"Gitmem-{name.title()}: {one_line(value)}" for name, value in trailers if value
    )
    return "\n\n".join(filter(None, (one_line(subject, 100), indented, block))) + "\n"


def parse(message: str) -> dict[str, list[str]]:
    """Trailers by lower-case name: kind, actor, model, channel."""
    _, gap, block = message.rstrip().rpartition("\n\n")
    trailers: dict[str, list[str]] = {}
    for name, value in re.findall(r"(?m)^Gitmem-([\w-]+): (.*)$", block if gap else ""):
        trailers.setdefault(name.lower(), []).append(value)
    return trailers
