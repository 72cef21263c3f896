"""Getting memory back out: the briefing, search and provenance."""
