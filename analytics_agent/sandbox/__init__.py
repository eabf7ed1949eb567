"""Runs an agent's Python where it can harm nothing."""
