"""What the page calls, one module for each of its jobs."""
