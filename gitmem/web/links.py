"""The addresses of views. Each keeps the moment that is being shown."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote, urlencode

from gitmem.files.items import Item

_LASTING = ("q", "kind", "actor", "channel", "history", "budget", "until")


class Links(NamedTuple):
    base: str
    path: str  # of the view that is being made
    asked: Mapping[str, str]  # its query

    def __call__(self, path: str = "", **query: object) -> str:
        """A parameter without a value is left out."""
        given = {"at": self.asked.get("at"), **query}
        encoded = urlencode({name: value for name, value in given.items() if value})
        return self.bare(path) + (f"?{encoded}" if encoded else "")

    def bare(self, path: str) -> str:
        return self.base + quote(path, errors="replace")

    def again(self, **changed: object) -> str:
        """This view, with other parameters."""
        kept = {name: self.asked[name] for name in self.kept()}
        return self(self.path, **{**kept, **changed})

    def kept(self) -> list[str]:
        """The parameters that still mean the same on another page or at another moment."""
        return [name for name in _LASTING if self.asked.get(name)]

    def item(self, item: Item, **query: object) -> str:
        """By its id too, since lines move while the page is open."""
        return self(f"file/{item.path}", line=item.line, id=item.id, **query) + "#here"

    def why(self, item: Item, **query: object) -> str:
        return self.item(item, why=1, **query)
