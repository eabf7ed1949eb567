"""Side-by-side timings. Each module is run with `python -m benchmarks.NAME`."""
