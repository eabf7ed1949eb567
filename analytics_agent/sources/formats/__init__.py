"""Each kind of file, down to grids of text or to Arrow arrays."""
