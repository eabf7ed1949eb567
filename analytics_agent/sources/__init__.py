"""Files to typed Arrow batches.

`discovery` finds the sources, and `reading` reads one. Parquet brings its own types. A CSV file or
a sheet becomes grids of text (`formats`), of which `tabular` keeps the rows of data (`layout`) and
types the columns (`values`).
"""
