"""Find the sentences in a message, leaving out code, logs, quotations and markdown marks."""

import re
from collections.abc import Iterator

ENDINGS = ".!?…。！？؟।۔"

_FENCE = re.compile(r"(?:[-*] )?(`{3,}|~{3,})[^`]*$")
_LIST_MARK = re.compile(r"(?:[-*+•]|\d{1,2}[.)]) +(?:\[[ xX]\] +)?")
_NOT_PROSE = re.compile(
    r"""
      [>|<{}$@] (?!\w) | \#+[ !] | // | /\* | </?\w+[ >] | \+\+\+ | --- | ===  # markup, comments
    | \[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d: | \[?\d\d:\d\d:\d\d                    # log lines
    | \[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|PASSED|FAILED)\b | npm\ (?:ERR|WARN)
    | Traceback\ \( | File\ " | at\ \S+\ ?\(.*\)$ | E\ {3} | diff\ --git       # traces, diffs
    | (?:def|class|function|func|fn)\ \w+[(:] | (?:from\ [\w.]+\ )?import\ [\w.]+$
    | (?:const\ |let\ |var\ )?[\w.\[\]]+\ [+:]?=\ \S*[(\[{"'] | "[\w-]+":\s    # code, JSON
    | [\w.]+\(.*\);?$ | \*\*[^*]{1,30}\*\*:?$ | [!-~]{200} | [\W_]+$
    """,
    re.VERBOSE,
)
_CODE_ENDINGS = ("{", "}", ");", "];", "};")
_EMPHASIS = re.compile(r"\*\*(?<!\w\*\*)(?=[^\s/])([^*]+)\*\*")
_LINK = re.compile(r"\[([^\[\]]+)\]\(([^()\s]+)\)")
_BREAK = re.compile(r"""[.!?…؟।۔]["'”’)]? +|[。！？][」』”）]? *""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:Mrs?|Ms|Dr|Prof|St|Mt|vs|approx|ca|cf|bzw|Nr|[A-HJ-Z])|\b[a-zA-Z]\.[a-zA-Z])\.$"
)


def sentences(text: str) -> list[str]:
    """The prose sentences of `text`, in order and word for word, each on one line."""
    return [sentence for line in _prose_lines(text) for sentence in _split(line)]


def clip(sentence: str, characters: int) -> str:
    if len(sentence) <= characters:
        return sentence
    head = sentence[:characters]
    whole_words = head.rpartition(" ")[0]
    return (whole_words if len(whole_words) > characters // 2 else head).rstrip(",;: ") + "…"


def _prose_lines(text: str) -> Iterator[str]:
    fence = ""
    held: list[str] = []
    for raw in text.splitlines():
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


def _split(line: str) -> Iterator[str]:
    start = 0
    in_code = False
    checked = 0
    for gap in _BREAK.finditer(line):
        stop, end = gap.span()
        in_code ^= line.count("`", checked, stop) % 2 == 1
        checked = stop
        if in_code or (line[stop] == "." and _goes_on(line, stop, end)):
            continue
        yield line[start:end].rstrip()
        start = end
    if start < len(line):
        yield line[start:]


def _goes_on(line: str, stop: int, end: int) -> bool:
    """Whether the full stop at `stop` belongs to an abbreviation or an ellipsis."""
    if line[end : end + 1].islower() and line.endswith(("..", "etc."), 0, stop + 1):
        return True
    return _ABBREVIATION.search(line, max(stop - 6, 0), stop + 1) is not None
