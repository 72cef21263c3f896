"""scan."""

import os
from pathlib import Path
from typing import Annotated

import typer

from gitmem.cli.common import GLOBALS, Json, group, open_memory, print_json, warn
from gitmem.errors import UsageError
from gitmem.files import layout
from gitmem.files.text import one_line, plural
from gitmem.memory import scan as scanner
from gitmem.memory.locate import is_memory
from gitmem.memory.memory import parse_fingerprints
from gitmem.memory.scan import Leak
from gitmem.store.git import Git

app = group()


@app.command(epilog="Example: gitmem scan notes/ MEMORY.md")
def scan(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Files or folders; all memory by default."),
    ] = None,
    staged: Annotated[bool, typer.Option("--staged", help="What git has staged.")] = False,
    history: Annotated[
        bool, typer.Option("--history", help="Every commit, with its message.")
    ] = False,
    fix: Annotated[bool, typer.Option("--fix", help="Redact the files in place.")] = False,
    json: Json = False,
) -> None:
    """Look for credentials, without printing them. Exits 1 if there are any."""
    if (staged or history) and (paths or fix):
        raise UsageError("--staged and --history take no paths and no --fix.")
    root = _root(wants_repository=staged or history, has_paths=bool(paths))
    listing = root / layout.ALLOWED_SECRETS
    allowed = parse_fingerprints(listing.read_bytes() if listing.is_file() else b"")
    leaks: list[Leak] = []
    unreadable = 0
    if staged:
        index = os.environ.get("GIT_INDEX_FILE")
        leaks += scanner.in_staged(Git(root), allowed, os.path.abspath(index) if index else "")
    if history:
        if not is_memory(root):
            warn(f"Scanning {root}, which is not a memory. For another, use -C DIR.")
        leaks += scanner.in_commits(Git(root), allowed, "--all")
    for name, path in {} if staged or history else _files(root, paths).items():
        try:
            found = scanner.in_file(path, name, allowed)
            leaks += found
            if found and fix:
                scanner.fix(path, allowed)
        except OSError as error:
            warn(f"Cannot scan {name}: {error.strerror}.")
            unreadable += 1
    _print(leaks, json, fix, is_complete=not (unreadable or staged))
    remaining = [leak for leak in leaks if not fix or leak.line == scanner.FILE_NAME]
    raise typer.Exit(bool(remaining or unreadable))


def _root(wants_repository: bool, has_paths: bool) -> Path:
    """Only scanning all memory needs a memory. The rest works in any folder or repository."""
    here = GLOBALS.directory or Path(os.environ.get("GITMEM_DIR", "."))
    if wants_repository or has_paths:
        for folder in (here.resolve(), *here.resolve().parents):
            if (folder / ".git").exists():
                return folder
    return here if has_paths else open_memory().root


def _files(root: Path, paths: list[Path] | None) -> dict[str, Path]:
    if not paths:
        return {name: root / name for name, _ in sorted(open_memory().working_files())}
    start = GLOBALS.directory or Path()
    typed = (path if path.exists() else start / path for path in paths)
    return {str(path): path for path in scanner.files_under(typed)}


def _print(leaks: list[Leak], json: bool, fixed: bool, is_complete: bool) -> None:
    if json:
        print_json([leak._asdict() for leak in leaks])
        return
    for leak in leaks:
        place = f"{leak.commit[:10]} {one_line(leak.path)}:{leak.line or 'name'}".lstrip()
        print(f"{place}: {leak.kind} (fingerprint {leak.fingerprint})")
    if not leaks:
        if is_complete:
            print("No credentials found.")
    elif fixed:
        warn(f"Redacted {plural(len(leaks), 'credential')}.")
    else:
        remedy = "gitmem forget --secrets" if leaks[0].commit else "gitmem scan --fix PATH"
        warn(
            f"Found {plural(len(leaks), 'credential')}. To remove: {remedy}. "
            f"For a false alarm, add its fingerprint to {layout.ALLOWED_SECRETS}."
        )
