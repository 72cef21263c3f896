"""The settings that keep a channel or project out or shared, which work only by its real name."""

import json
from collections.abc import Container
from typing import Any

from gitmem.files import merge_json, pieces


def names(settings: bytes | None) -> set[str]:
    document = _read(settings)
    return {*_channels(document), *_projects(document)}


def restored(renamed: bytes, original: bytes, wanted: Container[str]) -> bytes:
    """The renamed settings, with those of the `wanted` names also as they were."""
    old, new = _read(original), _read(renamed)
    channels = {name: choice for name, choice in _channels(old).items() if name in wanted}
    projects = [name for name in _projects(old) if name in wanted]
    if channels:
        new["channels"] |= channels
    if projects:
        new["excluded_projects"] = sorted({*_projects(new), *projects})
    return merge_json.render(new, sort_keys=True).encode() if channels or projects else renamed


def _read(settings: bytes | None) -> dict[str, Any]:
    try:
        document = json.loads(pieces.to_text(settings or b""))
    except ValueError:
        return {}
    return document if isinstance(document, dict) else {}


def _channels(document: dict[str, Any]) -> dict[str, str]:
    choices = document.get("channels")
    pairs = choices.items() if isinstance(choices, dict) else ()
    return {name: choice for name, choice in pairs if str(choice).lower() != "private"}


def _projects(document: dict[str, Any]) -> list[str]:
    projects = document.get("excluded_projects")
    return list(map(str, projects)) if isinstance(projects, list) else []
