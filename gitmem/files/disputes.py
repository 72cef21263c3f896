"""Two versions of one fact, which a merge keeps and marks until somebody deletes one."""

import re

CLUE = "[two versions #"
_MARK = re.compile(r" ?\[two versions #(\d{1,9})\]")


def find(text: str) -> list[list[int]]:
    """The line numbers of each dispute's versions."""
    lines: dict[str, list[int]] = {}
    line, counted = 1, 0
    for found in _MARK.finditer(text) if CLUE in text else ():
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        lines.setdefault(found[1], []).append(line)
    return [versions for versions in lines.values() if len(versions) > 1]


def next_number(*texts: str) -> int:
    return 1 + max((int(number) for text in texts for number in _MARK.findall(text)), default=0)


def marked(text: str, number: int) -> str:
    """The mark ends the first line, before gitmem's marker. A version in dispute stays in it."""
    if _MARK.search(text):
        return text
    return re.sub(r"(?= <!-- gitmem |\r?\n|\Z)", f" {CLUE}{number}]", text, count=1)


def number_in(text: str) -> int | None:
    found = _MARK.search(text)
    return int(found[1]) if found else None


def describe(path: str, found: list[list[int]]) -> str:
    places = "; ".join(" and ".join(map(str, lines)) for lines in found)
    return (
        f"Two machines changed the same thing in {path} (lines {places}). Both versions are "
        "kept and marked. Delete the wrong one."
    )
