"""Memory for AI agents that people can audit like code."""

__version__ = "0.2.0"
