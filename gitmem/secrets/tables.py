"""Credentials in markdown, CSV and tab-separated tables, named by their column or their row."""

import re
from collections.abc import Iterator, Sequence

from gitmem.secrets import shapes
from gitmem.secrets.finding import Finding
from gitmem.secrets.labels import Label
from gitmem.secrets.page import Page, regex
from gitmem.secrets.values import fits

_LONGEST_ROW = 1000


def find_in_tables(page: Page, labels: Sequence[Label]) -> Iterator[Finding]:
    read_to: dict[int, int] = {}
    for label in labels:
        if label.kind in ("login", "seed-phrase"):
            continue
        cell_end = regex(r"[*`\" ]{0,40}(?:\([^)\n]{1,20}\) *)?([|,;\t\r\n])").match(
            page.text, label.end
        )
        if not cell_end:
            continue
        before = page.before(label.start, 200)
        delimiter = cell_end[1].strip("\r\n") or max("|,;\t", key=before.rfind)
        if delimiter != "|" and (", " in before or page.text.startswith(", ", label.end)):
            continue
        end = page.line_end(label.end, _LONGEST_ROW)
        header = _cells(page, label.start - len(before), end, delimiter)
        column = before.count(delimiter)
        is_markdown = before.lstrip().startswith("|") or regex(r"\n[ :-]+\|").match(page.text, end)
        if delimiter == "|" and not is_markdown:
            continue
        if delimiter != "|" and not header[-1][0].strip():  # a list with one item on each line
            continue
        if len(header) <= max(1, column) or len(header[column][0].split()) > 4:
            continue
        if delimiter == "|" and column + 1 < len(header):
            yield from _credential(label, header[column + 1], literal=False)
        # A table is read once for each column, however many of its cells hold a label.
        if label.start < read_to.get(column, 0):
            continue
        titles = page.text[header[0].start() : header[-1].end()]
        is_header = not shapes.has_digit(titles)
        while (is_header or delimiter == "|") and page.text.startswith("\n", end):
            start, end = end + 1, page.line_end(end + 1, _LONGEST_ROW)
            row = _cells(page, start, end, delimiter)
            if len(row) != len(header):
                break
            read_to[column] = end
            yield from _credential(label, row[column], literal=is_header and column > 1)


def _cells(page: Page, start: int, end: int, delimiter: str) -> list[re.Match[str]]:
    cell = regex(f"[^{delimiter}]*")
    cells = []
    while start <= end and (match := cell.match(page.text, start, end)):
        cells.append(match)
        start = match.end() + 1
    return cells


def _credential(label: Label, cell: re.Match[str], *, literal: bool) -> Iterator[Finding]:
    value = cell[0].strip().strip('`"\\')
    if value.startswith("**"):
        value = value.strip("*")
    if '"' not in value and fits(label.kind, value, literal=literal and " " not in value):
        start = cell.start() + cell[0].find(value)
        yield Finding(start, start + len(value), label.marker)
