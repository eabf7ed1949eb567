"""Reads a file as the runtime does, without the database."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from analytics_agent.sources.discovery import discover
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.reading import Retyped, read


@dataclass
class Loaded:
    table: pa.Table
    notices: str
    fingerprint: str
    restarts: int

    @property
    def names(self):
        return self.table.column_names

    @property
    def rows(self):
        return [tuple(row.values()) for row in self.table.to_pylist()]

    def __getitem__(self, name):
        return self.table[name].to_pylist()


def exhaust(reading):
    restarts = 0
    while True:
        try:
            table = pa.Table.from_batches(list(reading.batches()), reading.schema)
            return Loaded(table, "\n".join(reading.notices), reading.fingerprint, restarts)
        except Retyped:
            restarts += 1


def load_folder(folder, **options):
    (source,) = discover(folder)
    return exhaust(read(source, ReadOptions.parse(options)))


def load(content, name="data.csv", **options):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_folder(Path(folder), **options)
