"""Charts and exported reports."""
