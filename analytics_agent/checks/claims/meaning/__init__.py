"""What a sentence says of each figure, in the terms of one result: its rows, column and role."""
