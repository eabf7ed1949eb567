"""Files to typed Arrow batches."""
