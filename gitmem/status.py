"""The health of a memory, gathered from each feature."""

from collections.abc import Callable, Iterable, Iterator

from gitmem.agents import health as agents
from gitmem.capture import distill_due
from gitmem.capture import health as capture
from gitmem.errors import GitmemError
from gitmem.files import layout
from gitmem.memory import backup, git_hook, outside, topics, vanished
from gitmem.memory.health import Check
from gitmem.memory.memory import Memory
from gitmem.memory.read import View
from gitmem.memory.write import check_writable


def _repository(memory: Memory) -> Iterator[Check]:
    yield Check("Memory", str(memory.root))
    check_writable(memory, memory.git.status(layout.FORMAT))
    if (memory.root / ".env").exists() and memory.git.text("ls-files", "--", ".env"):
        text = ".env is tracked by git, so it is ignored. Run: git rm --cached .env"
        yield Check("Settings", text, "warning")
    yield from (Check("Problem", fault, "error") for fault in memory.settings.faults())
    view = View(memory)
    view.items(layout.TASKS)
    yield from (Check("Tasks", problem, "warning") for problem in view.problems)


def _working_files(memory: Memory) -> Iterator[Check]:
    status = outside.survey(memory)
    yield from outside.health(memory, status)
    yield from vanished.health(memory, status)


_FEATURES: list[Callable[[Memory], Iterable[Check]]] = [
    _repository,
    capture.health,
    distill_due.health,
    backup.health,
    agents.health,
    _working_files,
    git_hook.health,
    topics.health,
]


def checks(memory: Memory) -> list[Check]:
    found: list[Check] = []
    for feature in _FEATURES:
        try:
            for check in feature(memory):
                found.append(check)
        except GitmemError as error:
            found.append(Check("Problem", str(error), "error"))
    return [check._replace(text=memory.redact(check.text)) for check in dict.fromkeys(found)]
