"""Recognise what gitmem wrote, so that it never remembers its own words."""

BRIEFING_START = "<gitmem-briefing>"
BRIEFING_END = "</gitmem-briefing>"
SUMMARISER_MARK = "[gitmem summariser]"


def strip_briefings(text: str) -> str:
    """Remove each block that opens and closes on lines of its own. A mere mention stays."""
    if BRIEFING_START not in text:
        return text.strip()
    kept: list[str] = []
    start = None
    for line in text.split("\n"):
        if line.strip() == BRIEFING_START:
            start = len(kept)
        kept.append(line)
        if start is not None and line.strip() == BRIEFING_END:
            del kept[start:]
            start = None
    return "\n".join(kept).strip()
