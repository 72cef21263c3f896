"""From messages to entries, and from entries to long-term facts."""
