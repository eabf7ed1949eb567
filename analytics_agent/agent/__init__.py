"""The analyst: answers questions, and reaches data only as an MCP client of our own server."""
