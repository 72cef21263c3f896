"""The read-only page that `gitmem browse` serves."""
