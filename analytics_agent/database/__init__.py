"""The embedded server, connections, roles and migrations."""
