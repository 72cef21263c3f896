"""Wherever a channel, project, actor or file is named, so that forget can put an alias there.

Each function passes every name through `rename`, and leaves all else as it is.
"""

import json
import re
from collections.abc import Callable
from pathlib import PurePosixPath

from gitmem.files import layout, marker, merge, pieces

Rename = Callable[[str], str]
ALIAS = "forgotten-"  # a random number follows

_FIELDS = ("channel", "project", "actor")
_STRING = r'"(?:[^"\\\n]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
_JSON_FIELD = rf'("(?:{"|".join(_FIELDS)}|by)"\s*:\s*)({_STRING})'
_CITATION = r'(?<=[\[,]")([^"\\]+)(?=:\d+"[,\]])'
_HEADER = r"(?m)^([\d:]{8} \S+ \[\w+\][^|\n]* \| )(.+)(?= \| [0-9a-f]{16}\r?$)"
_POINTER = r"(?m)(?<=^\[channel log\]\()\S+(?=\) <!-- gitmem)"
_CHANNEL_TITLE = r"(?<=\A# )[^\r\n]+?(?=(?: — \d{4}-\d\d)?(?:[\r\n]|\Z))"
_TRAILER = r"(?m)^(Gitmem-(?:Actor|Model|Channel): )(.+)"
_PATH = rf"(?<= )(?:{'|'.join(layout.FOLDERS)})/.+?\.(?i:md)\b"
_BESIDE_DATES = r"(\d{4}-\d\d(?:-\d\d)?-?)|((?:(?!\d{4}-\d\d).)+)"
_OWN_FOLDERS = (
    layout.TRANSCRIPTS,
    layout.CHANNEL_CONTEXT,
    layout.CHANNEL_LOG,
    "memory/topics",
    "memory/summaries",
    *layout.FOLDERS,
)
_OWN_FILES = (layout.ACTIVE_CONTEXT, layout.TASKS, *layout.LONG_TERM_FILES, *layout.ROOT_FILES)


def is_alias(name: str) -> bool:
    return name.lower().startswith(ALIAS)


def in_path(path: str, rename: Rename) -> str:
    """Dates stay, and so do the names that gitmem itself gives to files and folders."""
    if layout.is_day_file(path) or path in _OWN_FILES or not layout.is_memory(path):
        return path
    root = next(folder for folder in _OWN_FOLDERS if path.startswith(f"{folder}/"))
    below = PurePosixPath(path).relative_to(root)
    folders = map(rename, below.parent.parts)
    if root == layout.CHANNEL_CONTEXT:
        stem = rename(below.stem)
    else:
        stem = re.sub(_BESIDE_DATES, lambda found: found[1] or rename(found[2]), below.stem)
    return "/".join([root, *folders, stem + below.suffix])


def in_file(path: str, data: bytes, rename: Rename) -> bytes:
    text = pieces.to_text(data)
    renamed = in_text(path, text, rename)
    if layout.kind_of(path) in ("channel_context", "channel_log"):
        renamed = re.sub(_CHANNEL_TITLE, lambda found: rename(found[0]), renamed)
    return data if renamed == text else pieces.to_bytes(renamed, like=data)


def in_text(path: str, text: str, rename: Rename) -> str:
    """`text` may be any one piece of the file."""
    if path == layout.SETTINGS:
        return _in_settings(text, rename)
    if merge.is_ledger(path):
        text = re.sub(_CITATION, lambda found: in_path(found[0], rename), text)
    if merge.is_ledger(path) or path == layout.TASKS:
        return re.sub(_JSON_FIELD, lambda found: found[1] + _in_string(found[2], rename), text)
    if layout.kind_of(path) == "transcript":
        return re.sub(_HEADER, lambda found: found[1] + rename(found[2]), text)
    if "[channel log](" in text:
        text = re.sub(_POINTER, lambda found: _in_link(found[0], rename), text)
    return marker.PATTERN.sub(lambda found: _in_marker(found[0], rename), text)


def in_message(message: str, rename: Rename) -> str:
    """An edit names its files, and a capture its channels, in the subject and the body too."""
    renamed = re.sub(_TRAILER, lambda found: found[1] + rename(found[2]), message)
    for name in re.findall(r"(?m)^Gitmem-Channel: (.+)", message):
        if (alias := rename(name)) != name:
            renamed = re.sub(rf"(?<= ){re.escape(name)}(?=: \d|\n)", alias, renamed)
    return re.sub(_PATH, lambda found: in_path(found[0], rename), renamed)


def in_signature(signature: str, rename: Rename) -> str:
    """Of an author, committer or tagger: `NAME <ADDRESS> TIME`."""
    found = re.fullmatch(r"(.*) <(.*)> (.*)", signature)
    return f"{rename(found[1])} <{rename(found[2])}> {found[3]}" if found else signature


def _in_marker(comment: str, rename: Rename) -> str:
    fields = marker.split(comment)[1]
    renamed = fields | {name: rename(fields[name]) for name in _FIELDS if name in fields}
    if renamed == fields:
        return comment
    return comment[: comment.index("<")] + marker.render(**renamed)


def _in_link(target: str, rename: Rename) -> str:
    return in_path(f"memory/{target}", rename).removeprefix("memory/")


def _in_string(literal: str, rename: Rename) -> str:
    name = json.loads(literal, strict=False)
    return literal if (alias := rename(name)) == name else json.dumps(alias)


def _in_settings(text: str, rename: Rename) -> str:
    def in_list(found: re.Match[str]) -> str:
        # A string behind a colon is a channel's choice.
        name = rf"(: ?{_STRING})|{_STRING}"
        return found[1] + re.sub(name, lambda s: s[1] or _in_string(s[0], rename), found[2])

    lists = rf'("(?:channels|excluded_projects)":\s*[\[{{])((?:{_STRING}|[\s:,])*)'
    return re.sub(lists, in_list, text)
