"""Finding the tables that a question needs."""
