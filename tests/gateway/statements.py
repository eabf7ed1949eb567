"""The statements that every way into the data must accept, and must refuse: one a line."""

from pathlib import Path


def _read(name):
    lines = (Path(__file__).parent / name).read_text().splitlines()
    return [line.replace(" \\r ", " \r ") for line in lines]


ACCEPTED, REFUSED = _read("accepted.sql"), _read("refused.sql")
