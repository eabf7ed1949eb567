"""The append-only record of sessions, sources, executions, artifacts and evidence."""
