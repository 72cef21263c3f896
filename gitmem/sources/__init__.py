"""One reader for each agent."""
