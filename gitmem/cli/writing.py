"""bootstrap."""

from gitmem.cli.common import group

app = group()
