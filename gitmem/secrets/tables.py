"""Credentials in markdown, CSV and tab-separated tables, named by their column or their row."""

import re
from collections.abc import Iterator, Sequence

from gitmem.secrets import shapes
from gitmem.secrets.finding import Finding
from gitmem.secrets.labels import Label
from gitmem.secrets.page import Page, regex
from gitmem.secrets.values import fits

_Row = list[re.Match[str]]
_CELL_END = r"[*`\" ]{0,40}(?:\([^)\n]{1,20}\) *)?([|,;\t\r\n])"
_LONGEST_ROW = 1200


def find_in_tables(page: Page, labels: Sequence[Label]) -> Iterator[Finding]:
    read_to: dict[int, int] = {}
    for label in labels:
        if label.kind in ("login", "seed-phrase") or not (delimiter := _delimiter(page, label)):
            continue
        before = page.before(label.start, 200)
        header, column = _row(page, label.start - len(before), delimiter), before.count(delimiter)
        if len(header) <= max(1, column) or len(header[column][0].split()) > 4:
            continue
        if delimiter != "|" and not header[-1][0].strip():  # a list with one item on each line
            continue
        if delimiter == "|" and column + 1 < len(header):
            yield from _credential(label, header[column + 1], literal=False)
        is_header = not any(shapes.has_digit(cell[0]) for cell in header)
        # A table is read once for each column, however many of its cells hold a label.
        if label.start >= read_to.get(column, 0) and (is_header or delimiter == "|"):
            for row in _rows_below(page, header, delimiter):
                read_to[column] = row[-1].end()
                yield from _credential(label, row[column], literal=is_header and column > 1)


def _delimiter(page: Page, label: Label) -> str | None:
    """What separates the cells, if the label ends one."""
    cell_end = regex(_CELL_END).match(page.text, label.end)
    if not cell_end:
        return None
    before = page.before(label.start, 200)
    delimiter = cell_end[1].strip("\r\n") or max("|,;\t", key=before.rfind)
    if delimiter != "|":
        is_prose = ", " in before or page.text.startswith(", ", label.end)
        return None if is_prose else delimiter
    is_ruled = regex(r"\n[ :-]+\|").match(page.text, page.line_end(label.end, _LONGEST_ROW))
    return delimiter if is_ruled or before.lstrip(" \t-*>").startswith("|") else None


def _rows_below(page: Page, header: _Row, delimiter: str) -> Iterator[_Row]:
    row = header
    while page.text.startswith("\n", row[-1].end()):
        start = row[-1].end() + 1
        row = _row(page, start, delimiter)
        if len(row) != len(header) or row[-1][0].count('"') % 2:
            # In CSV, a cell in quotes may hold the delimiter and line breaks.
            cell = rf'"(?:[^"]|"")*+"\r?|[^{delimiter}\n]*'
            quoted = _cells(page.text, start, start + _LONGEST_ROW, cell, delimiter)
            row = quoted if len(quoted) == len(header) else row
        if len(row) != len(header):
            return
        yield row


def _row(page: Page, start: int, delimiter: str) -> _Row:
    end = page.line_end(start, _LONGEST_ROW)
    return _cells(page.text, start, end, f"[^{delimiter}]*", delimiter)


def _cells(text: str, start: int, end: int, cell: str, delimiter: str) -> _Row:
    cells = []
    while match := regex(cell).match(text, start, end):
        cells.append(match)
        if not text.startswith(delimiter, match.end(), end):
            break
        start = match.end() + 1
    return cells


def _credential(label: Label, cell: re.Match[str], *, literal: bool) -> Iterator[Finding]:
    value = cell[0].strip().strip('`"\\')
    if value.startswith("**"):
        value = value.strip("*")
    if regex(r'["\r\n]').search(value):
        return
    if fits(label.kind, value, literal=literal and " " not in value):
        start = cell.start() + cell[0].find(value)
        yield Finding(start, start + len(value), label.marker)
