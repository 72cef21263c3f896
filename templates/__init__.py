"""Files that gitmem writes out for people."""
