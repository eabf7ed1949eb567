"""MCP tools, resources and prompts over the runtime."""
