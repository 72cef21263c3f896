"""A wallet's recovery phrase: twelve or more short words with no grammar between them."""

from collections.abc import Iterator

from gitmem.secrets import words
from gitmem.secrets.labels import Label
from gitmem.secrets.page import Page, regex, word_set
from gitmem.secrets.values import Value

_IN_BIP39 = word_set(
    "this that what when where you they have can will must very only also just same into any van"
)
_GRAMMAR = words.FUNCTION_WORDS - _IN_BIP39
_SHORTEST = 12
_REACH = 100


def seed_phrase(page: Page, label: Label, limit: int) -> Iterator[Value]:
    run: list[Value] = []
    if limit - label.end < 16:
        return
    for word in regex(r"[^\W\d]+|[^\w\s,.)-]").finditer(page.text, label.end, label.end + 600):
        if regex(r"[a-z]{3,8}").fullmatch(word[0]) and word[0] not in _GRAMMAR:
            run.append(Value(word.start(), word[0], quoted=False))
        elif len(run) >= _SHORTEST or word.start() - label.end > _REACH:
            break
        else:
            run = []
    inflected = sum(word.text.endswith(("ed", "s", "ing")) for word in run)
    if len(run) < _SHORTEST or inflected * 4 > len(run):
        return
    for line in regex(r"[a-z][^\r\n]*(?<=[a-z])").finditer(page.text, run[0].start, run[-1].end):
        yield Value(line.start(), line[0], quoted=False)
