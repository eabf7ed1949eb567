"""The benchmark that measures the analyst agent against reference SQL."""
