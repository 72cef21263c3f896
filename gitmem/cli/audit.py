"""log, blame, why, diff, show and undo."""

import sys
from typing import Annotated

import typer

from gitmem.cli import audit_text as text
from gitmem.cli.common import (
    Actor,
    At,
    Channel,
    DryRun,
    Json,
    Yes,
    confirm,
    group,
    open_memory,
    page,
    print_json,
    warn,
)
from gitmem.memory import past
from gitmem.memory.memory import Memory
from gitmem.memory.read import View, commit_at
from gitmem.sources.asker import audience_for

app = group()

Patch = Annotated[bool, typer.Option("--patch", "-p", help="Show the changed lines.")]
Since = Annotated[str | None, typer.Option(metavar="WHEN", help="Start at this time or commit.")]
Until = Annotated[str | None, typer.Option(metavar="WHEN", help="Stop at this time or commit.")]
_OTHER_MATCHES = 5


def _for_owner(channel: str | None, actor: str = "") -> Memory:
    memory = open_memory(actor)
    audience_for(memory, channel).require_private("see or change the history")
    return memory


@app.command(epilog='Example: gitmem log MEMORY.md --kind distill --since "3 weeks ago"')
def log(
    path: Annotated[
        str | None, typer.Argument(metavar="[PATH]", help="Only this file or folder.")
    ] = None,
    kind: Annotated[str, typer.Option(help="Only capture, note, distill, edit, undo, …")] = "",
    actor: Annotated[
        str, typer.Option(metavar="NAME", help="Only by this person, agent or model.")
    ] = "",
    channel: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only from this channel.")
    ] = None,
    since: Since = None,
    until: Until = None,
    grep: Annotated[
        str, typer.Option(metavar="TEXT", help="Only with this in the message or a changed line.")
    ] = "",
    limit: Annotated[
        int,
        typer.Option("--limit", "-n", min=0, max=10**9, metavar="N", help="At most N; 0 for all."),
    ] = 20,
    patch: Patch = False,
    json: Json = False,
) -> None:
    """List the changes to memory, newest first."""
    from gitmem.recall import log as timeline
    from gitmem.store.history import Filter

    memory = open_memory()
    asker = audience_for(memory, channel)
    if path or actor or grep or patch:
        asker.require_private("look into the history")
    path = past.memory_path(memory, path, folders=True) if path else ""
    (start, after), (end, at) = timeline.bound(memory, since), timeline.bound(memory, until, True)
    wanted = Filter(path, kind.lower(), actor, asker.channel, start, end, after)
    commits = timeline.log(memory, wanted, limit and limit + 1, grep, at)
    commits = [timeline.as_seen_by(asker, commit) for commit in commits]
    has_more, commits = 0 < limit < len(commits), commits[: limit or None]
    patches = [_patch_of(memory, commit, path) if patch else "" for commit in commits]
    if json:
        extras = ({"patch": each} if patch else {} for each in patches)
        print_json([text.plain(c) | extra for c, extra in zip(commits, extras, strict=True)])
    else:
        pairs = zip(text.timeline(commits), map(text.patch, patches), strict=True)
        page("\n".join(f"{line}\n{lines}\n" if lines else line for line, lines in pairs))
        if has_more and sys.stdout.isatty():
            warn("There is more. To see it all, add -n 0.")
        elif not commits:
            warn("No change matches.")
    if not has_more and past.history(memory).cut_off():
        warn(past.SHALLOW)


def _patch_of(memory: Memory, commit: past.Commit, under: str = "") -> str:
    from gitmem.recall import diff

    span = diff.of_commit(memory, commit)
    return diff.patch(memory, span._replace(paths=[p for p in span.paths if p.startswith(under)]))


@app.command(epilog="Example: gitmem blame MEMORY.md")
def blame(
    path: Annotated[str, typer.Argument(help="A memory file.")],
    at: At = None,
    channel: Channel = None,
    json: Json = False,
) -> None:
    """Show who wrote each line of a file, and when."""
    from gitmem.recall.blame import blame

    memory = _for_owner(channel)
    lines = blame(memory, past.memory_path(memory, path), _commit_at(memory, at))
    if json:
        print_json(text.plain(lines))
    else:
        page("\n".join(text.margins(lines)))
    if any(line.is_cut_off for line in lines):
        warn(f"Lines marked ^ may be older. {past.SHALLOW}")


def _commit_at(memory: Memory, at: str | None) -> str | None:
    return None if at is None else past.commit_named(memory, commit_at(memory, at)).commit


@app.command(epilog='Example: gitmem why MEMORY.md:12, or gitmem why "firing day"')
def why(
    what: Annotated[list[str], typer.Argument(metavar="PATH:LINE|WORDS", help="What to explain.")],
    everything: Annotated[
        bool, typer.Option("--all", help="Quote whole conversations, uncut.")
    ] = False,
    at: At = None,
    channel: Channel = None,
    json: Json = False,
) -> None:
    """Trace a fact to its commit and to the words that were said."""
    from gitmem.recall.why import explain, matches

    memory = _for_owner(channel)
    commit = _commit_at(memory, at)
    item, *others = matches(memory, " ".join(what), commit)
    explanation = explain(memory, item, commit)
    if json:
        print_json(text.plain(explanation))
        return
    lines = list(text.explanation(explanation, everything))
    if others:
        places = ", ".join(f"{other.path}:{other.line}" for other in others[:_OTHER_MATCHES])
        lines.append(f"\nThese words are also at {places}")
    page("\n".join(lines))


@app.command(epilog='Example: gitmem diff --since "1 week ago"')
def diff(
    since: Since = None,
    until: Until = None,
    patch: Patch = False,
    channel: Channel = None,
    json: Json = False,
) -> None:
    """Show what memory learned, changed and dropped, by default since yesterday."""
    from gitmem.recall import diff

    memory = _for_owner(channel)
    start = memory.redact(since) if since else "yesterday"
    span = diff.since(memory, start, until)
    if json:
        print_json([text.flat(each) for each in diff.changes(memory, span)])
    elif patch:
        page(text.patch(diff.patch(memory, span)))
    else:
        found = diff.changes(memory, span)
        page("\n".join([f"Since {start}: {text.totals(found)}.", *text.changes(found)]))
    if span.is_cut_off:
        warn(past.SHALLOW)


@app.command(epilog="Example: gitmem show yesterday, or gitmem show MEMORY.md --at 2027-01-02")
def show(
    what: Annotated[
        str, typer.Argument(metavar="[DAY|PATH|COMMIT]", help="Today, if left out.")
    ] = "today",
    at: At = None,
    patch: Patch = False,
    channel: Channel = None,
    json: Json = False,
) -> None:
    """Show a day's notes, a file or a commit."""
    from gitmem.recall.show import show

    memory = open_memory()
    view = View(memory, audience_for(memory, channel), _commit_at(memory, at))
    shown = show(view, what)
    if isinstance(shown, past.Commit):
        _show_commit(memory, shown, patch, json)
    elif json:
        print_json([text.plain(item) for each in shown for item in each.items])
    elif len(shown) == 1:
        page(shown[0].text.removesuffix("\n"))
    else:
        page("\n".join(f"==> {each.path} <==\n{each.text}" for each in shown).removesuffix("\n"))
    for problem in view.problems:
        warn(problem)


def _show_commit(memory: Memory, commit: past.Commit, patch: bool, json: bool) -> None:
    from gitmem.recall import diff

    found = diff.changes(memory, diff.of_commit(memory, commit))
    if json:
        print_json(text.plain(commit) | {"changes": [text.flat(each) for each in found]})
    else:
        lines = "" if found and not patch else text.patch(_patch_of(memory, commit))
        parts = (text.headline(commit), commit.body, lines or "\n".join(text.changes(found)))
        page("\n\n".join(filter(None, parts)))
    if commit.is_cut_off:
        warn(past.SHALLOW)


@app.command(epilog="Example: gitmem undo 3fa91c07")
def undo(
    revision: Annotated[
        str | None, typer.Argument(metavar="[COMMIT]", help="The last change, if left out.")
    ] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    channel: Channel = None,
    actor: Actor = "",
) -> None:
    """Take back one change in a new commit. Later work stays."""
    from gitmem.memory import undo

    memory = _for_owner(channel, actor)
    commit = undo.target(memory, revision, dry_run)
    undone = undo.preview(memory, commit)
    for warning in undone.warnings:
        warn(warning)
        confirm("Undo it all the same?", yes or dry_run or not sys.stdin.isatty())
    if not dry_run:
        undone = undo.undo(memory, commit)
    print("Would undo:" if dry_run else "Undid:", end=" ")
    typer.echo("\n".join(text.outcome(undone)))
    if not dry_run:
        print(f"To take this back: gitmem undo {str(memory.git.resolve('HEAD'))[:8]}")
