"""Which view has which address, and what a failure looks like."""

import re
import traceback
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import bottle

from gitmem import __version__
from gitmem.errors import GitmemError, UsageError
from gitmem.files import when
from gitmem.files.text import cut_middle, one_line, plural, printable
from gitmem.secrets import redact
from gitmem.web import changes, files, recall, timeline, work
from gitmem.web.kept import ServedMemory
from gitmem.web.links import Links
from gitmem.web.markup import compared, markup
from gitmem.web.visit import NotFoundError, Screen, Visit

_FOLDER = Path(__file__).parent
_ASSETS = {"style.css": "text/css; charset=utf-8", "icon.svg": "image/svg+xml"}
_TOOLS = {
    "ago": when.ago,
    "compared": compared,
    "cut": partial(cut_middle, limit=4_000),
    "one_line": one_line,
    "plural": plural,
    "undated": partial(re.sub, r" \(\d{4}-\d\d-\d\d\)$", ""),
}
_VIEWS: dict[str, Callable[..., Screen]] = {
    "/": timeline.days,
    "/day/<name>": timeline.day,
    "/change/<revision>": changes.change,
    "/memory": files.long_term,
    "/file/<path:path>": files.file,
    "/tasks": work.tasks,
    "/topics": work.topics,
    "/search": recall.search,
    "/briefing": recall.briefing,
    "/health": recall.health,
}


def build(root: Path, base: str, warn: Callable[[str], None]) -> Any:
    """A WSGI application for the paths below `base`."""

    def answer(view: Callable[..., Screen], **parts: str) -> Any:
        query = bottle.request.query
        asked = {name: printable(query.getunicode(name, "")).strip() for name in query}
        links = Links(base, bottle.request.path[1:], asked)
        try:
            visit = Visit(ServedMemory(root), links)  # anew, since settings and files change
            screen = view(visit, **parts)
            return _render(screen, root, links, visit.moment(), visit.problems())
        except UsageError as error:
            status, message = 400, str(error)
        except GitmemError as error:
            status, message = 404, str(error)
        except OSError as error:
            status, message = 404, f"{error.filename}: {error.strerror}."
        except Exception:
            warn(f"This is a bug in gitmem {__version__}. Report it.\n{traceback.format_exc()}")
            status, message = 500, "This is a bug in gitmem. The terminal has the details."
        bottle.response.status = status
        screen = Screen("error", "Nothing to show", "", {"message": redact(printable(message))})
        return _render(screen, root, links, moment=None, problems=[])

    app = bottle.Bottle()
    for name in _ASSETS:
        app.get(f"/{name}", callback=partial(_asset, name))
    for rule, view in (_VIEWS | {"/<path:path>": _nowhere}).items():
        app.get(rule, callback=partial(answer, view))
    app.default_error_handler = lambda error: error.status_line
    return app


def _asset(name: str) -> bytes:
    bottle.response.content_type = _ASSETS[name]
    return (_FOLDER / name).read_bytes()


def _nowhere(visit: Visit, path: str) -> Screen:
    raise NotFoundError("There is no such page.")


def _render(screen: Screen, root: Path, links: Links, moment: object, problems: list[str]) -> Any:
    frame = {"name": redact(printable(root.name)), "moment": moment, "problems": problems}
    tools = _TOOLS | {"to": links, "markup": partial(markup, links)}
    page = _template(screen.template).render(screen.values, screen=screen, **frame, **tools)
    return page.encode(errors="replace")


@cache
def _template(name: str) -> Any:
    return bottle.SimpleTemplate(name=name, lookup=[str(_FOLDER / "templates")])
