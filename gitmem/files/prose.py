"""Where the sentences of a line end."""

import re

QUESTION_MARKS = "?？؟"
ENDINGS = QUESTION_MARKS + ".!…。！।۔"

_ABBREVIATIONS = ("[MD]r|Ms|St|Mt|vs|ca|cf|Nr", "Mrs|bzw", "Prof", "approx", "[A-HJ-Z]")
_NO_ABBREVIATION = "".join(rf"(?<!\b(?:{short})\.)" for short in _ABBREVIATIONS)
# A sentence's end, or inline code, which is matched only to be stepped over.
_END = re.compile(
    rf"""[`{ENDINGS}] (?:
      (?<=`) [^`]{{1,200}}`
    | (?<=[。！？]) [。！？」』”）]* (\ *)
    | (?<!`) ["'”’)]? (?=\ ) {_NO_ABBREVIATION} (?<!\b[a-zA-Z]\.[a-zA-Z]\.)
      (?! \ \d (?<=\b(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Fig)\.\ \d) )
      (?! (?<=\d\.) \ (?:Januar|Februar|März|April|Mai|Ju[nl]i|August|Oktober
                        |(?:Sept|Nov|Dez)ember)\b )
      (?! (?:(?<=\.\.)|(?<=etc\.)|(?<=…)) \ [a-z] ) (\ +)
    )""",
    re.VERBOSE,
)


def split_sentences(line: str) -> list[str]:
    found, start = [], 0
    for end in _END.finditer(line):
        if end.lastindex:
            found.append(line[start : end.start(end.lastindex)])
            start = end.end()
    if start < len(line):
        found.append(line[start:])
    return found
