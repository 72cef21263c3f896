"""Change stored settings. The shared ones are committed; the rest stay on this machine."""

from collections.abc import Callable
from datetime import datetime
from difflib import get_close_matches
from typing import Any

from gitmem.errors import UsageError
from gitmem.files import layout
from gitmem.memory import settings
from gitmem.memory.audience import chosen
from gitmem.memory.change import Change
from gitmem.memory.memory import Memory
from gitmem.memory.write import write


def known_name(typed: str) -> str:
    name = typed.lower().replace("-", "_").removeprefix("gitmem_")
    if name in settings.SETTINGS:
        return name
    if name.endswith(("key", "token")):
        raise UsageError("Keys are not stored as settings. Put GITMEM_API_KEY=… in the .env file.")
    close = get_close_matches(name, settings.SETTINGS, 1)
    hint = f"Did you mean {close[0]}?" if close else "See: gitmem config"
    raise UsageError(f"There is no setting {typed}. {hint}")


def set_value(memory: Memory, name: str, value: str) -> None:
    """An empty value restores the default."""
    stored = settings.checked(name, value) if value.strip() else None
    if memory.redact(value) != value:
        raise UsageError("That value holds a credential. Put it in the .env file instead.")
    if settings.SETTINGS[name].shared:
        _share(memory, f"Set {name} to {stored or 'its default'}", lambda _: {name: stored})
        stored = None
    memory.settings.store_locally(**{name: stored})


def set_channel(memory: Memory, name: str, choice: str | None) -> None:
    def values(stored: dict[str, Any]) -> dict[str, Any]:
        return {"channels": settings.updated(stored.get("channels", {}), {name: choice}) or None}

    chosen(memory)
    _share(memory, f"Set channel {name} to {choice or 'its default'}", values)


def exclude_project(memory: Memory, name: str, excluded: bool) -> None:
    def values(stored: dict[str, Any]) -> dict[str, Any]:
        others = set(stored.get("excluded_projects", [])) - {name}
        return {"excluded_projects": sorted(others | {name} if excluded else others) or None}

    _share(memory, f"{'Leave out' if excluded else 'Capture'} project {name}", values)


def exclude_before(memory: Memory, time: datetime | None) -> None:
    subject = f"Leave out all before {time:%Y-%m-%d %H:%M}" if time else "Capture every date"
    _share(memory, subject, lambda _: {"excluded_before": time and time.isoformat()})


def _share(
    memory: Memory, subject: str, values: Callable[[dict[str, Any]], dict[str, Any]]
) -> None:
    def edit(change: Change) -> dict[str, Any]:
        stored = settings.parse(change.text(layout.SETTINGS) or "", layout.SETTINGS)
        if (wanted := settings.updated(stored, values(stored))) != stored:
            change.replace(layout.SETTINGS, settings.render(wanted))
            change.commit("edit", subject)
        return wanted

    memory.settings.shared = write(memory, edit)
