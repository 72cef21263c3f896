"""Make a folder a memory, without changing a byte of the files that it has."""

from importlib.resources import files
from pathlib import Path

from gitmem.errors import GitmemError
from gitmem.files import layout
from gitmem.files.text import plural
from gitmem.files.trailers import ADOPTED
from gitmem.memory import git_hook, outside, settings
from gitmem.memory.change import Change
from gitmem.memory.memory import FORMAT_VERSION, Memory
from gitmem.memory.write import write
from gitmem.store.git import Git


def template(name: str) -> str:
    return (files("gitmem.templates") / name).read_text(encoding="utf-8")


def has_memory_files(folder: Path) -> bool:
    patterns = ("MEMORY.md", "memory.md", "memory/*.md", "topics/*.md", layout.FORMAT)
    return any(any(folder.glob(pattern)) for pattern in patterns)


def risks(folder: Path) -> list[str]:
    """Ways in which conversations kept here could drift into somebody's public code."""
    found = []
    if (folder / ".git").exists() and (remotes := Git(folder).text("remote").split()):
        found.append(
            f"The repository in {folder} has a remote ({', '.join(remotes)}). "
            "A plain `git push` would publish your conversations there."
        )
    if outer := next((parent for parent in folder.parents if (parent / ".git").exists()), None):
        found.append(
            f"{folder} lies inside the repository {outer}. The memory gets a repository of its "
            "own; have the outer one ignore this folder."
        )
    return found


def create(folder: Path, shared_settings: dict[str, str], actor: str) -> Memory:
    """Safe to repeat: a memory that exists only gets what this machine lacks."""
    if folder.exists() and not folder.is_dir():
        raise GitmemError(f"{folder} is a file. Name a folder.")
    is_empty = not folder.exists() or all(entry.name == ".git" for entry in folder.iterdir())
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    if not (folder / ".git").exists():
        Git(folder).run("init", "--quiet", "--initial-branch=main")
    memory = Memory(folder, actor=actor)
    prepare_machine(memory)
    write(memory, lambda change: _adopt(change, is_empty, shared_settings), commit_edits=False)
    memory.ledger.channels()
    memory.git.run("commit-graph", "write", "--reachable")  # keeps --at quick in a long history
    return Memory(folder)


def prepare_machine(memory: Memory) -> None:
    """What a clone does not bring along."""
    exclude = memory.root / memory.git.text("rev-parse", "--git-path", "info/exclude")
    if not exclude.exists() or b"/.env" not in exclude.read_bytes().splitlines():
        exclude.parent.mkdir(exist_ok=True)
        with exclude.open("ab") as file:
            file.write(b"\n/.env\n")
    git_hook.install(memory)
    if "initialised" not in memory.settings.local:
        memory.settings.store_locally(initialised=memory.now().isoformat(timespec="seconds"))


def _adopt(change: Change, is_empty: bool, shared_settings: dict[str, str]) -> None:
    if change.data(layout.FORMAT):
        return
    existing = outside.take_in(change, outside.survey(change.memory).changed)
    change.put(layout.FORMAT, b"%d\n" % FORMAT_VERSION)
    if change.data(layout.SETTINGS) is None:
        change.replace(layout.SETTINGS, settings.render(shared_settings))
    if is_empty:
        change.replace(".gitignore", template("gitignore"))
        change.replace(layout.ACTIVE_CONTEXT, template("active_context.md"))
        if "long_term_file" not in shared_settings:
            change.replace("MEMORY.md", template("MEMORY.md"))
    subject = f"Adopt {plural(len(existing), 'memory file')}" if existing else "Start this memory"
    actor = outside.ACTOR if existing else ""
    change.commit("edit", subject, actor=actor, extra=[(ADOPTED, "yes")])
