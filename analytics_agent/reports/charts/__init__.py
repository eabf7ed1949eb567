"""Draws a result with Vega-Lite: choose or check a spec, then render it in a worker."""
