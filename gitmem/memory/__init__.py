"""A memory, and its two doors: one for writing and one for reading."""
