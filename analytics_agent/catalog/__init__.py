"""What is known about the tables: profiles, keys, joins, notes and search."""
