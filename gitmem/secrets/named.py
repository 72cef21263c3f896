"""Values that a label gives away. Each label is put to the rules for its kind."""

from collections.abc import Iterator

from gitmem.secrets.answers import answers
from gitmem.secrets.assignments import assigned
from gitmem.secrets.finding import Finding
from gitmem.secrets.labels import Label, find_labels
from gitmem.secrets.logins import login_passwords
from gitmem.secrets.page import Page
from gitmem.secrets.seed_phrases import seed_phrase
from gitmem.secrets.sentences import said_after, said_before
from gitmem.secrets.tables import find_in_tables
from gitmem.secrets.values import Value


def find_named(page: Page) -> Iterator[Finding]:
    labels = sorted(set(find_labels(page)))
    if not labels:
        return
    read_to = 0
    for label, limit in zip(labels, _limits(labels, len(page.text)), strict=True):
        if label.start < read_to:
            continue
        for value in _values(page, label, limit):
            if value.start - label.end < 4:
                read_to = value.end
            yield Finding(value.start, value.end, label.marker)
    yield from find_in_tables(page, labels)


def _limits(labels: list[Label], end: int) -> list[int]:
    """Where the next label of the same kind takes over, so that no stretch is read often."""
    limits, following = [], dict[str, int]()
    for label in reversed(labels):
        limits.append(following.get(label.kind, end))
        if not label.ambiguous:
            following[label.kind] = label.end
    return limits[::-1]


def _values(page: Page, label: Label, limit: int) -> Iterator[Value]:
    if label.kind == "seed-phrase":
        yield from seed_phrase(page, label, limit)
    elif label.kind == "login":
        yield from login_passwords(page, label, limit)
    elif value := assigned(page, label):
        yield value
    elif not label.in_address:
        yield from said_after(page, label, limit)
        if not label.ambiguous:
            yield from said_before(page, label)
            yield from answers(page, label, limit)
