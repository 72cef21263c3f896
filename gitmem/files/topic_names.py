"""Topics' names and paths, and the index that lists them."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable
from urllib.parse import unquote

from gitmem.errors import UsageError
from gitmem.files import layout, topic
from gitmem.files.text import one_line

FOLDERS = ("topics", "memory/topics")
_NOT_TOPICS = ("index", "template", "readme")
_WINDOWS_DEVICE = r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?"
_LONGEST_BYTES = 200
_MENTION = re.compile(r"(?m)(?<!\\)\]\(<?([^)>\n]+)|(?:^[-*+] |\||\[\[)([^|:(\[\]\n]+)")


def key(name: str) -> str:
    """What two spellings of a name share. It is also the stem of a new topic's file."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    return re.sub(r'[\s_<>:"/\\|?*-]+', "-", folded.strip().removesuffix(".md")).strip("-.")


def is_topic(path: str) -> bool:
    return (
        layout.kind_of(path) == "topic"
        and layout.is_memory(path)
        and posixpath.basename(path)[:-3].lower() not in _NOT_TOPICS
    )


def folder_of(path: str) -> str:
    return next(folder for folder in FOLDERS if path.startswith(f"{folder}/"))


def name_of(path: str) -> str:
    return path[len(folder_of(path)) + 1 : -len(".md")]


def checked(name: str) -> str:
    """The name as a new topic's title has it."""
    name = one_line(name).removesuffix(".md")
    if re.search(r"^[./~]|\\|\.\./|/\.\.|^\w:/", unicodedata.normalize("NFKC", name)):
        problem = "looks like a path"
    elif not key(name) or "\ufffd" in name or "<!--" in name:
        problem = "cannot be a file's name"
    elif key(name) in _NOT_TOPICS or re.fullmatch(_WINDOWS_DEVICE, key(name)):
        problem = "is reserved"
    elif len(key(name).encode()) > _LONGEST_BYTES:
        problem = f"is over {_LONGEST_BYTES} bytes long"
    else:
        return name
    raise UsageError(f'The name "{one_line(name, 60)}" {problem}. Choose another for the topic.')


def suggestion(typed: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence with a space before it, or nothing."""
    from difflib import get_close_matches

    by_key = {key(name): name for name in known}
    close = get_close_matches(key(typed), by_key, 1, cutoff)
    return f' Did you mean "{by_key[close[0]]}"?' if close else ""


def _target(index_path: str, path: str) -> str:
    relative = path.removeprefix(posixpath.dirname(index_path) + "/")
    return re.sub(r"[ #%()]", lambda found: f"%{ord(found[0]):02X}", relative)


def _link(index_path: str, path: str) -> str:
    label = re.sub(r"([\[\]])", r"\\\1", name_of(path))
    return f"[{label}]({_target(index_path, path)})"


def indexed(index: str, index_path: str, paths: Iterable[str]) -> str:
    """The index with a line for each topic that it does not name in a link, bullet or cell."""
    named = {
        key(re.sub(r"^(?:\./)?(?:topics/)?", "", unquote(link) or re.split(" [-–—] ", cell)[0]))
        for link, cell in _MENTION.findall(index)
    }
    lines = [f"- {_link(index_path, path)}" for path in paths if key(name_of(path)) not in named]
    if not lines:
        return index
    index = index or "# Topics\n"
    links = [*re.finditer(r"(?m)^[-*+] \[.*\.md>?\).*(?:\n[ \t]+\S.*)*", index)]
    if links:
        return "\n".join([index[: links[-1].end()], *lines]) + (index[links[-1].end() :] or "\n")
    return topic.with_blank_line(index) + "\n".join(lines) + "\n"


def relinked(index: str, index_path: str, old: str, new: str) -> str:
    """Links to a renamed topic follow it. A label changes only if it was the old name."""

    def follow(link: re.Match[str]) -> str:
        if unquote(link[2]).removeprefix("./") != unquote(_target(index_path, old)):
            return link[0]
        if key(link[1]) == key(name_of(old)):
            return _link(index_path, new)
        return f"[{link[1]}]({_target(index_path, new)})"

    return re.sub(r"\[([^\[\]\n]*)\]\(<?([^)>\n]+)>?\)", follow, index)
