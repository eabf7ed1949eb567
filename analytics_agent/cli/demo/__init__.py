"""`analytics-agent demo`: a synthetic shop, and a tour of the server on it."""
