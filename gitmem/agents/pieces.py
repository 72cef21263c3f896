"""A piece of an installation: something in a text that can be checked, added and removed."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal, Protocol

from gitmem.errors import GitmemError
from gitmem.files.marker import new_id
from gitmem.memory import git_hook
from gitmem.memory.memory import Memory
from gitmem.sources.openclaw_config import section
from gitmem.store.disk import write_atomically

Server = Mapping[str, Any]  # how an agent starts an MCP server


class Place(Protocol):
    """Where a text is kept. One that does not exist is empty."""

    def read(self) -> str: ...

    def write(self, text: str) -> None: ...


@dataclass(frozen=True)
class Piece:
    """`add` and `remove` change nothing when their work is done, and raise to refuse a text."""

    name: str
    place: Place
    add: Callable[[str], str]
    remove: Callable[[str], str]
    lines: str = ""  # what is added, to show or to add by hand

    def state(self) -> Literal["in place", "out of date", "missing"]:
        text = self.place.read()
        if self.add(text) == text:
            return "in place"
        return "missing" if self.remove(text) == text else "out of date"


@dataclass(frozen=True)
class File:
    path: Path
    mode: int | None = None

    def __str__(self) -> str:
        return str(self.path)

    def read(self) -> str:
        try:
            return self.path.read_bytes().decode() if self.path.exists() else ""
        except UnicodeDecodeError:
            raise GitmemError("it is not UTF-8") from None

    def write(self, text: str) -> None:
        if text or self.path.is_symlink():  # a link into somebody's dotfiles stays a link
            write_atomically(self.path.resolve(), text.encode(), self.mode)
            return
        self.path.unlink()
        folder = self.path.parent
        if folder.name.startswith("gitmem") and not any(folder.iterdir()):
            folder.rmdir()


def command(memory: Memory, *arguments: str) -> list[str]:
    return [*git_hook.command(), "-C", str(memory.root), *arguments]


def signature(memory: Memory) -> str:
    """Tells this memory's pieces from another's, and from the user's own."""
    return f"gitmem-{new_id(str(memory.root))}"


def own_folder(memory: Memory, parent: Path, signed_file: str) -> Path:
    """The first memory gets the plain name, which is what people type."""
    plain, own = parent / "gitmem", parent / signature(memory)
    signed = plain / signed_file
    is_taken = signed.is_file() and signature(memory).encode() not in signed.read_bytes()
    return own if is_taken or own.exists() else plain


def server_name(memory: Memory, server: Server, servers: Mapping[str, Any]) -> str:
    """The same rule as for folders, among the `servers` that an agent has."""
    is_ours = section(servers, "gitmem").get("args") == server["args"]
    is_free = "gitmem" not in servers and signature(memory) not in servers
    return "gitmem" if is_ours or is_free else signature(memory)


def own_file(memory: Memory, name: str, path: Path, template: str, **values: str) -> Piece:
    """A whole file, made from `PACKAGE/NAME` with each @KEY@ filled in."""
    package, _, resource = template.partition("/")
    values |= {"SIGNATURE": signature(memory), "NAME": path.parent.name}
    source = (files(f"gitmem.{package}") / resource).read_text(encoding="utf-8")
    content = re.sub(r"@([A-Z]+)@", lambda key: values[key[1]], source)

    def remove(text: str) -> str:
        return "" if signature(memory) in text else text

    def add(text: str) -> str:
        if remove(text):
            raise GitmemError("gitmem did not write it")
        return content

    return Piece(name, File(path), add, remove)


def signed_lines(memory: Memory, text: str) -> list[str]:
    return [line for line in text.split("\n") if line.rstrip().endswith(f" # {signature(memory)}")]


def with_lines(memory: Memory, text: str, lines: Sequence[str]) -> str:
    """The text with these as its only signed lines."""
    old = signed_lines(memory, text)
    new = [f"{line} # {signature(memory)}" for line in lines]
    if [line.rstrip() for line in old] == new:
        return text
    rest = "\n".join(line for line in text.split("\n") if line not in old)
    if new and rest and not rest.endswith("\n"):
        rest += "\n"
    return rest + "".join(f"{line}\n" for line in new)


def skill(memory: Memory, folder: Path, place: str) -> Piece:
    """`place` tells the agent which option says where it is."""
    path = own_folder(memory, folder, "SKILL.md") / "SKILL.md"
    start = shlex.join(command(memory))
    return own_file(memory, "skill", path, "templates/SKILL.md", COMMAND=start, PLACE=place)
