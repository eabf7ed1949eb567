"""One analysis of a query, shared by every check: its names, lineage, types and grain."""
