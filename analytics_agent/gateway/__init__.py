"""The only way to a user's tables: SQL text in to read, Arrow batches in to load."""
