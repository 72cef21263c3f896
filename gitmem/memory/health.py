"""One line of `status`. Each feature reports its own from a function `health(memory)`."""

from typing import Literal, NamedTuple


class Check(NamedTuple):
    name: str
    text: str
    level: Literal["ok", "warning", "error"] = "ok"
