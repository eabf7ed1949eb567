"""Joins: guessed from names, confirmed on the data."""
