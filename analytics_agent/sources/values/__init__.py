"""Each column's type, from the evidence of all its cells."""
