"""Edit one value in JSON or JSON5 text, and keep every other byte, comments included.

pyjson5 parses, but keeps no positions. Of the libraries that do, json5kit refuses valid JSON, and
json-five installs itself as `json5`, another package's name, and leaves the layout to its caller.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pyjson5

from gitmem.errors import GitmemError

Keys = Sequence[str | int]

_BOM = "\ufeff"
_BLANK = re.compile(r"(?:[\s\ufeff]+|//[^\r\n]*|/\*.*?\*/)*", re.DOTALL)
_TOKEN = re.compile(
    r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[{}\[\],:]|[^\s{}\[\],:/]+""", re.DOTALL
)


class _Member(NamedTuple):
    key: str | int
    start: int
    value: int
    end: int
    comma: int | None


def parse(text: str, json5: bool = False) -> dict[str, Any]:
    try:
        value = (pyjson5.decode if json5 else json.loads)(text.lstrip(_BOM).strip() or "{}")
    except (ValueError, RecursionError, pyjson5.Json5Exception):
        # The parser's own message may quote the file, which holds tokens.
        raise GitmemError(f"it is not valid {'JSON5' if json5 else 'JSON'}") from None
    if not isinstance(value, dict):
        raise GitmemError("it does not hold an object")
    return value


def put(text: str, keys: Keys, value: Any) -> str:
    """Missing objects and arrays are created. An index past the end appends."""
    if not text.lstrip(_BOM).strip():
        text = "{}\n"
    at = _skip(text, 0)
    for depth, key in enumerate(keys):
        if text[at] != ("[" if isinstance(key, int) else "{"):
            raise GitmemError(f"{'.'.join(map(str, keys[:depth]))} has an unexpected shape")
        members = list(_members(text, at))
        member = _last(members, key)
        if member is None:
            return _insert(text, at, members, key, nested(keys[depth + 1 :], value), depth + 1)
        at, end = member.value, member.end
    if pyjson5.decode(text[at:end]) == value:
        return text
    return text[:at] + _render(text, value, len(keys)) + text[end:]


def drop(text: str, keys: Keys) -> str:
    """Also drops each object or array that this leaves empty, down to the whole text."""
    if not keys:
        return "" if re.fullmatch(r"\s*\{\s*\}\s*", text) else text
    inside = at = _skip(text, 0)
    for key in keys:
        inside = at
        members = list(_members(text, at)) if text.startswith(("{", "["), at) else []
        if (member := _last(members, key)) is None:
            return text
        at = member.value
    assert member is not None
    before = text[: member.start]
    rest_of_line = text[member.comma + 1 if member.comma else member.end :].split("\n")[0]
    if not rest_of_line.strip():
        before = before.rstrip()  # the member had its lines to itself
    if member.comma:
        return _pruned(before + text[member.comma + 1 :], inside, keys)
    if len(members) > 1 and (comma := members[-2].comma):
        before = before[:comma] + before[comma + 1 :]
    return _pruned(before + text[member.end :], inside, keys)


def nested(keys: Keys, value: Any) -> Any:
    for key in reversed(keys):
        value = [value] if isinstance(key, int) else {key: value}
    return value


def _pruned(text: str, container: int, keys: Keys) -> str:
    is_empty = text[container + 1 :].lstrip().startswith(("}", "]"))
    return drop(text, keys[:-1]) if is_empty else text


def _insert(
    text: str, at: int, members: list[_Member], key: str | int, value: Any, depth: int
) -> str:
    """First in an object, where it parts no comment from its line; last in an array."""
    is_empty = text[at + 1] in "}]"
    is_inline = not is_empty and bool(text[at + 1 :].split("\n")[0].strip())
    label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    if is_inline:
        member = label + json.dumps(value, ensure_ascii=False)
    else:
        member = _line_start(text, depth) + label + _render(text, value, depth)
    if members and isinstance(key, int):
        return f"{text[: members[-1].end]},{member}{text[members[-1].end :]}"
    ending = "," if members else _line_start(text, depth - 1) if is_empty else ""
    return f"{text[: at + 1]}{member}{ending}{text[at + 1 :]}"


def _render(text: str, value: Any, depth: int) -> str:
    rendered = json.dumps(value, indent=_indent(text), ensure_ascii=False)
    return rendered.replace("\n", _line_start(text, depth))


def _line_start(text: str, depth: int) -> str:
    return ("\r\n" if "\r\n" in text else "\n") + _indent(text) * depth


def _indent(text: str) -> str:
    found = re.search(r"\n([ \t]+)[\"'\w]", text)
    return found[1] if found else "  "


def _last(members: list[_Member], key: str | int) -> _Member | None:
    """Of two equal keys, the later one counts."""
    return next((member for member in reversed(members) if member.key == key), None)


def _members(text: str, opening: int) -> Iterator[_Member]:
    at, index = _skip(text, opening + 1), 0
    while text[at] not in "}]":
        start = at
        key: str | int = index
        if text[opening] == "{":
            end = _end(text, at)
            key = next(iter(pyjson5.decode(f"{{{text[at:end]}:0}}")))
            at = _skip(text, _skip(text, end) + 1)
        end = _end(text, at)
        after = _skip(text, end)
        comma = after if text[after] == "," else None
        yield _Member(key, start, at, end, comma)
        at, index = _skip(text, after + 1) if comma else after, index + 1


def _end(text: str, at: int) -> int:
    depth = 0
    while token := _TOKEN.match(text, at):
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
        if not depth:
            return token.end()
        at = _skip(text, token.end())
    raise GitmemError("it ends too early")


def _skip(text: str, at: int) -> int:
    blank = _BLANK.match(text, at)
    return blank.end() if blank else at
