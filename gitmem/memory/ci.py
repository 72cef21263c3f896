"""A pre-commit config and a CI workflow for the memory's own repository."""

import json
import re
from importlib.metadata import distribution

from gitmem.errors import GitmemError
from gitmem.memory.change import Change
from gitmem.memory.create import template
from gitmem.memory.memory import Memory
from gitmem.memory.write import rehearse, write

_FILES = {
    ".pre-commit-config.yaml": "pre-commit-config.yaml",
    ".github/workflows/gitmem.yml": "workflow.yml",
}


def install(memory: Memory, dry_run: bool) -> list[str]:
    """Returns the paths that are new. A file that exists is somebody's, and stays as it is."""

    def edit(change: Change) -> list[str]:
        written = []
        for path, name in _FILES.items():
            existing = memory.read(path)
            if existing is None:
                change.replace(path, template(name).replace("@SOURCE@", json.dumps(source())))
                written.append(path)
            elif b"gitmem" not in existing:
                raise GitmemError(f"{path} exists, and is left alone. Add to it:\n{template(name)}")
        change.commit("edit", "Scan for credentials in pre-commit and CI")
        return written

    return edit(rehearse(memory)) if dry_run else write(memory, edit)


def source() -> str:
    """The git URL that this gitmem was installed from, if others can reach it.

    The name on PyPI is a stranger's, so there is no default.
    """
    origin = json.loads(distribution("gitmem").read_text("direct_url.json") or "{}")
    if "vcs_info" in origin and origin["url"].startswith("https://"):
        url = re.sub(r"//[^/]*@", "//", origin["url"])
        return f"git+{url}@{origin['vcs_info']['commit_id']}"
    return ""
