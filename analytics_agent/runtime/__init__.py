"""The use cases, and the Python API."""
