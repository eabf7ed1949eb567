"""The web page: a JSON API over the runtime, and the static files that show it."""
