"""What init and clone tell the owner of a new memory."""

import shlex

from gitmem.memory import locate
from gitmem.memory.memory import Memory
from gitmem.sources import intake
from gitmem.sources.base import Source


def describe_sources(memory: Memory, found: list[Source]) -> None:
    sources = intake.configured(memory)
    for source in sources:
        print(f"Reads {intake.describe(source)}")
    if not sources:
        print("Reads no conversations" + (" yet." if found else ". See: gitmem source add --help"))
    for other in found:
        if other not in sources and other._replace(agent="") not in sources:
            flag = ["--agent", other.agent] if other.agent else []
            command = shlex.join(["gitmem", "source", "add", f"{other.kind}:{other.path}", *flag])
            print(f"Found, and not read. To add it: {command}")


def describe_next(memory: Memory, found: list[Source]) -> None:
    if len(locate.registered()) > 1:
        option = shlex.join(["-C", str(memory.root)])
        print(f"You have several memories, so start each command with: gitmem {option}")
    if intake.configured(memory):
        first = "gitmem capture, then gitmem bootstrap"
    elif found:
        first = "add a source as above, then gitmem capture"
    else:
        first = "gitmem bootstrap"
    print(f"Next: {first}. To keep it running: gitmem install")
