"""Life inside the agents: hooks, installers and the MCP server."""
