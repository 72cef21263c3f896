"""A topic's Summary. gitmem replaces only what it wrote itself and nobody has edited."""

from datetime import datetime

from gitmem.files import markdown, marker, topic

GIVEN = "text"  # in place of a summariser's name, for a summary that somebody supplied


def read(text: str) -> str:
    found = (
        topic.unhang(block.text) if block.fields else block.text
        for _, start, end in topic.sections(text, "summary")
        for block in markdown.blocks(text[start:end])
    )
    return "\n".join(found)


def written(text: str, summary: str, time: datetime, by: str) -> str:
    """A summariser's work never replaces a summary that was given."""
    at = time.isoformat(timespec="microseconds")
    plain, _ = marker.split(topic.hanging("", summary, at=at))
    block = topic.hanging("", summary, id=marker.new_id(at, plain), at=at, by=by)
    if not topic.sections(text, "summary"):
        text = _with_section(text)
    _, start, end = topic.sections(text, "summary")[0]
    body = text[start:end]
    old = [found for found in markdown.blocks(body) if _gives_way(found, by)]
    if old:
        edits = [(found.line, found.end, block if found is old[0] else None) for found in old]
        body = markdown.splice(body, edits)
    elif body.strip():
        body = topic.with_blank_line(body) + f"{block}\n\n"
    else:
        body = ("" if text[start - 1] == "\n" else "\n") + f"{block}\n" + (body or "\n")
    return text[:start] + body + text[end:]


def _gives_way(block: markdown.Block, by: str) -> bool:
    is_unedited = block.fields.get("id") == marker.new_id(block.fields.get("at", ""), block.text)
    return is_unedited and (by == GIVEN or block.fields.get("by") != GIVEN)


def _with_section(text: str) -> str:
    for heading, start, _ in topic.sections(text, "timeline"):
        at = text.rindex(heading, 0, start)
        return f"{text[:at]}## Summary\n{text[at:]}"
    return topic.with_blank_line(text) + "## Summary\n\n"
