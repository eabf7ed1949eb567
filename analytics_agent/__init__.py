"""A read-only analytics MCP server on PostgreSQL."""
