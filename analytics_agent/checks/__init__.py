"""Claims, query traps, validation and challenges."""
