"""Turn `--channel` and `--project` into an audience."""

import os

from gitmem.errors import UsageError
from gitmem.memory.audience import Audience, chosen, stored_name
from gitmem.memory.memory import Memory
from gitmem.memory.project import project_name
from gitmem.sources import is_private


def audience_for(
    memory: Memory, channel: str | None = None, project: str | None = None
) -> Audience:
    """`project` is a folder or a project's name. No channel at all means the owner."""
    project = project_for(memory, project) if project else ""
    if channel is None and project and chosen(memory).get(project) == "shared":
        channel = project
    if channel is None:
        return Audience(project=project)
    if not channel.strip():  # an unset variable in a script must not pass for the owner
        raise UsageError("The channel's name is empty. See: gitmem channel list")
    known = memory.ledger.channels()
    name = channel if channel in known else stored_name(memory, channel)
    seen = known.get(name)
    if (choice := chosen(memory).get(name)) in ("private", "shared"):
        shared = choice == "shared"
    elif (is_owners := _by_openclaws_config(memory, channel)) is not None:
        shared = not is_owners or (seen is not None and seen.shared)
    else:
        shared = seen is None or seen.shared
    everywhere = memory.settings["visibility"] == "everywhere"
    return Audience(
        name, "" if shared else project or (seen.project if seen else ""), shared, everywhere
    )


def _by_openclaws_config(memory: Memory, channel: str) -> bool | None:
    """Today's config decides: a second sender may have been let in since the last capture."""
    if not channel.startswith("agent:"):
        return None
    from gitmem.sources.intake import configured

    stores = [source for source in configured(memory) if source.kind == "openclaw"]
    verdicts = [is_private(store, channel, memory.settings.env) for store in stores]
    return any(verdicts) if verdicts else None


def project_for(memory: Memory, folder_or_name: str) -> str:
    known = {channel.project for channel in memory.ledger.channels().values()}
    if folder_or_name in known and not os.path.isdir(folder_or_name):
        return folder_or_name
    name = project_name(os.path.abspath(os.path.expanduser(folder_or_name)))
    return name if name in known else stored_name(memory, name)
