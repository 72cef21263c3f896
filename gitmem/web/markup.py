"""Stored text as HTML that does nothing: no tags of its own, no images, no odd links."""

import posixpath
import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from html import escape
from typing import Any
from urllib.parse import unquote

import mistune

from gitmem.files import layout
from gitmem.web.links import Links

# Longer text is a pasted log more often than prose, and some of it would keep a parser busy.
_LONGEST_MARKDOWN = 8_000
_LONGEST_COMPARED = 2_000
_LINE_OF_PROSE = re.compile(r"[^\W\d][^\n*_`\[\]<>~|\\&]*")


class _Renderer(mistune.HTMLRenderer):
    links: Links | None = None
    folder = ""

    def link(self, text: str, url: str, title: str | None = None) -> str:
        path = posixpath.normpath(posixpath.join(self.folder, unquote(url.partition("#")[0])))
        if self.links and re.match(r"(?i)https?://", url):
            return f'<a href="{self.safe_url(url)}" rel="noreferrer">{text}</a>'
        if self.links and ":" not in url and layout.is_memory(path):
            return f'<a href="{escape(self.links(f"file/{path}"))}">{text}</a>'
        return text

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return f"[image: {text or escape(url)}]"

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        return f"<p><strong>{text}</strong></p>"


_renderer = _Renderer(escape=True)  # one thread makes all pages
_render = mistune.create_markdown(
    renderer=_renderer, hard_wrap=True, plugins=["table", "strikethrough"]
)


def markup(links: Links, text: str, path: str = "") -> str:
    """`path` is the file that the text is from. Without it, no link is made."""
    if _LINE_OF_PROSE.fullmatch(text):
        return f"<p>{escape(text)}</p>"
    if len(text) > _LONGEST_MARKDOWN:
        return f'<p class="verbatim">{escape(text)}</p>'
    _renderer.links = links if path else None
    _renderer.folder = posixpath.dirname(path)
    return str(_render(text))


def marked(text: str, spans: Iterable[tuple[int, int]], tag: str = "mark") -> str:
    parts, at = [], 0
    for start, end in spans:
        parts.append(f"{escape(text[at:start])}<{tag}>{escape(text[start:end])}</{tag}>")
        at = end
    return "".join(parts) + escape(text[at:])


def compared(old: str, new: str) -> tuple[str, str]:
    """Both texts, with the words marked that the other lacks."""
    if max(len(old), len(new)) > _LONGEST_COMPARED:
        return escape(old), escape(new)
    was, now = list(re.finditer(r"\S+", old)), list(re.finditer(r"\S+", new))
    gone, come = [], []
    edits = SequenceMatcher(None, old.split(), new.split()).get_opcodes()
    for edit, old_start, old_end, new_start, new_end in edits:
        if edit in ("delete", "replace"):
            gone.append((was[old_start].start(), was[old_end - 1].end()))
        if edit in ("insert", "replace"):
            come.append((now[new_start].start(), now[new_end - 1].end()))
    return marked(old, gone, "del"), marked(new, come, "ins")
