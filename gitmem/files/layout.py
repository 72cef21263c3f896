"""Where things live in a memory, and which paths are memory at all."""

import re
from datetime import date
from hashlib import blake2b

FORMAT = ".gitmem/format"
SETTINGS = ".gitmem/settings.json"
ALLOWED_SECRETS = ".gitmem/allowed-secrets"
LEDGER = ".gitmem/ledger"
PROMPTS = ".gitmem/prompts"
ACTIVE_CONTEXT = "memory/active_context.md"
TASKS = "memory/pending_tasks.json"
TRANSCRIPTS = "memory/transcripts"
CHANNEL_CONTEXT = "memory/channel_context"
CHANNEL_LOG = "memory/channel_log"
LONG_TERM_FILES = ("MEMORY.md", "memory.md", "memory/long_term.md")
DIA_LOG_FILES = ("index.md", "preferences.md", "template.md")

FOLDERS = ("memory", "topics", "summaries")
ROOT_FILES = ("MEMORY.md", "memory.md", *DIA_LOG_FILES)
PLACES = (*FOLDERS, *ROOT_FILES)  # what to name to git

_NAME = r"[^./\\\x00-\x1f][^/\\\x00-\x1f]*"
_IN_FOLDER = re.compile(
    rf"(?:{'|'.join(FOLDERS)})/(?:{_NAME}/)*{_NAME}\.(?i:md)|{TRANSCRIPTS}/{_NAME}\.txt|{TASKS}"
)
_DAY_FILE = re.compile(r"memory/(?:[-0-9]{10}\.md|transcripts/[-0-9]{10}\.(?:txt|md))")
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)(?!\d)", re.ASCII)
_KIND_BY_FOLDER = {
    f"{TRANSCRIPTS}/": "transcript",
    f"{CHANNEL_CONTEXT}/": "channel_context",
    f"{CHANNEL_LOG}/": "channel_log",
    "memory/topics/": "topic",
    "topics/": "topic",
    "memory/summaries/": "summary",
    "summaries/": "summary",
}
_KIND_BY_PATH = {ACTIVE_CONTEXT: "context", TASKS: "tasks"} | dict.fromkeys(
    LONG_TERM_FILES, "long_term"
)


def is_day_file(path: str) -> bool:
    """A plain daily log or transcript. After years they are nearly all files, so this is quick."""
    return _DAY_FILE.fullmatch(path) is not None


def is_memory(path: str) -> bool:
    return is_day_file(path) or path in ROOT_FILES or _IN_FOLDER.fullmatch(path) is not None


def is_setting(path: str) -> bool:
    """The files under .gitmem that people may edit. The ledger is not one of them."""
    return path in (SETTINGS, ALLOWED_SECRETS) or bool(re.fullmatch(rf"{PROMPTS}/\w+\.md", path))


def kind_of(path: str) -> str:
    """long_term, context, tasks, transcript, channel_context, channel_log, topic, summary,
    note (any other dated file) or page."""
    if path in _KIND_BY_PATH:
        return _KIND_BY_PATH[path]
    for folder, kind in _KIND_BY_FOLDER.items():
        if path.startswith(folder):
            return kind
    return "note" if day_of(path) else "page"


def day_of(path: str) -> date | None:
    found = _DATE.search(path, path.rfind("/") + 1)
    try:
        return date.fromisoformat(found[1] + found[3] + found[4]) if found else None
    except ValueError:
        return None


def daily_log(day: date) -> str:
    return f"memory/{day}.md"


def transcript(day: date) -> str:
    return f"{TRANSCRIPTS}/{day}.txt"


def ledger(day: date) -> str:
    return f"{LEDGER}/{day}.jsonl"


def channel_context(channel: str) -> str:
    return f"{CHANNEL_CONTEXT}/{channel_slug(channel)}.md"


def channel_log(channel: str, day: date) -> str:
    return f"{CHANNEL_LOG}/{channel_slug(channel)}/{day:%Y-%m}.md"


def is_of_channel(channel: str, path: str) -> bool:
    """Whether the file is the channel's context or one of its logs."""
    logs = f"{CHANNEL_LOG}/{channel_slug(channel)}/"
    return path == channel_context(channel) or path.startswith(logs)


def channel_slug(channel: str) -> str:
    """adaptive-memory's file name, plus a hash wherever two channels could end up sharing it."""
    slug = re.sub(r"[^\w-]", "-", channel.removeprefix("#").lower())
    if re.fullmatch(r"#?[\w -]{1,60}", channel) and slug != "readme":
        return slug
    digest = blake2b(channel.encode(errors="replace"), digest_size=4).hexdigest()
    return f"{slug[-48:].strip('-')}-{digest}".lstrip("-")
