"""Find the sentences in a message, leaving out code, logs, quotations and markdown marks."""

import re
from collections.abc import Iterator

from gitmem.files.prose import ENDINGS, split_sentences

_FENCE = re.compile(r"(?:[-*] )?(`{3,}|~{3,})[^`]*$")
_LIST_MARK = re.compile(r"(?:[-*+•]|\d{1,3}[.)]) +(?:\[[ xX]\] +)?")
_NOT_PROSE = re.compile(
    r"""
      [>|] (?!\d) | [<{}$@] (?!\w) | </?\w+[ >] | \#+[ !] | // | /\*           # markup, comments
    | \[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d: | \[?\d\d:\d\d:\d\d                    # log lines
    | \[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|PASSED|FAILED)\b | npm\ (?:ERR|WARN)
    | Traceback\ \( | \w+(?:Error|Exception)$ | File\ " | at\ \S+\ ?\(.*\)$ | E\ {3} | diff\ --git
    | \+\+\+ | --- | ===
    | (?:def|class|function|func|fn)\ \w+[(:] | (?:from\ [\w.]+\ )?import\ [\w.]+$
    | (?:const\ |let\ |var\ )?[\w.\[\]]+\ [+:]?=\ \S*[(\[{"'] | "[\w-]+":\s    # code, JSON
    | [\w.]+\(.*\);?$ | \*\*[^*.!?]{1,30}\*\*:?$ | [!-~]{200} | [\W_]+$
    """,
    re.VERBOSE,
)
_CODE_ENDINGS = ("{", ");", "];", "};")
_EMPHASIS = re.compile(r"\*\*(?<!\w\*\*)(?=[^\s/])([^*]+)\*\*")
_LINK = re.compile(r"\[([^\[\]]+)\]\(([^()\s]+)\)")


def sentences(text: str) -> list[str]:
    """The prose sentences of `text`, in order and word for word, each on one line."""
    return [sentence for line in _prose_lines(text) for sentence in split_sentences(line)]


def clip(sentence: str, characters: int) -> str:
    if len(sentence) <= characters:
        return sentence
    head = sentence[:characters]
    whole_words = head.rpartition(" ")[0]
    return (whole_words if len(whole_words) > characters // 2 else head).rstrip(",;: ") + "…"


def _prose_lines(text: str) -> Iterator[str]:
    fence = ""
    held: list[str] = []
    for raw in text.removeprefix("\ufeff").splitlines():
        line = raw.strip()
        if fence:
            fence = "" if line.startswith(fence) and not line.strip(fence[0]) else fence
            continue
        if held and not (len(held[-1]) > 55 and held[-1][-1] not in ENDINGS and line[:1].islower()):
            yield " ".join(held)
            held = []
        if not line:
            continue
        if opening := _FENCE.match(line):
            fence = opening[1]
        elif mark := _LIST_MARK.match(line):
            held += _plain(line[mark.end() :])
        elif held or not raw.startswith(("    ", "\t")):
            held += _plain(line)
    if held:
        yield " ".join(held)


def _plain(line: str) -> list[str]:
    """The line without its markdown, or nothing if it is not prose."""
    if not line or _NOT_PROSE.match(line) or line.endswith(_CODE_ENDINGS):
        return []
    if "**" in line:
        line = _EMPHASIS.sub(r"\1", line)
    if "](" in line:
        line = _LINK.sub(
            lambda link: f"{link[1]} ({link[2]})" if "://" in link[2] else link[1], line
        )
    return [line]
