"""A claim's text as sentences and tokens, before any result is looked at."""
