"""The one path from text cells to typed batches, for CSV files and sheets alike."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.sources.discovery import Source
from analytics_agent.sources.files import open_inside
from analytics_agent.sources.grid import Grid, Opened
from analytics_agent.sources.layout.body import Body
from analytics_agent.sources.layout.head import find_layout
from analytics_agent.sources.names import column_names
from analytics_agent.sources.notices import Notices, listed, quoted
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.passes import Progress, Retyped, named_field
from analytics_agent.sources.values.cells import Cells
from analytics_agent.sources.values.choices import Choice, choose, report
from analytics_agent.sources.values.columns import Column
from analytics_agent.sources.values.kinds import kinds, usual_kind

_SAMPLE_ROWS = 30


class TabularReader:
    """Types come from the first block. If a later one disagrees, a second pass uses all rows'."""

    def __init__(
        self,
        source: Source,
        options: ReadOptions,
        open_file: Callable[[BinaryIO, ReadOptions, Notices], Opened],
    ) -> None:
        self._source, self._options, self._open_file = source, options, open_file
        self._choices: list[Choice] | None = None

    def names(self) -> list[str]:
        with self._opened(Notices()) as opened:
            layout = find_layout(opened, self._options, Notices())
        used = [
            at for at, kind in enumerate(layout.kinds) if kind != "missing" or layout.headers[at]
        ]
        return column_names(layout.headers)[: max(used, default=0) + 1]

    def batches(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        with self._opened(progress.notices) as opened:
            layout = find_layout(opened, self._options, progress.notices)
            width = len(layout.headers)
            columns = self._columns(layout.headers, opened.trim)
            body = Body(layout, self._options, lambda: self._read_again(width))
            settled, agreed = self._choices is not None, True
            for count, grid in enumerate(body.grids(opened.grids(width))):
                if count == 0:
                    self._rule_out_spellings(columns, grid)
                seen = [
                    column.see(grid.columns[at], grid.lines) for at, column in enumerate(columns)
                ]
                choices = self._choose(columns, opened)
                used = self._choices = self._choices or choices
                agreed = agreed and (settled or choices == used)
                progress.fraction = opened.fraction_read
                # Once they disagree, empty batches still let the caller cancel and show progress.
                yield _batch(columns, used, seen if agreed else None)
            if not agreed or choices != used:
                self._choices = choices
                raise Retyped
            progress.fingerprint = opened.fingerprint()
        body.report(progress.notices)
        report(columns, choices, progress.notices)

    @contextmanager
    def _opened(self, notices: Notices) -> Iterator[Opened]:
        with open_inside(self._source.root, self._source.files[0]) as file:
            yield self._open_file(file, self._options, notices)

    def _read_again(self, width: int) -> Iterator[Grid]:
        with self._opened(Notices()) as opened:
            yield from opened.grids(width)

    def _columns(self, headers: list[str], trim: bool) -> list[Column]:
        names = column_names(headers)
        if unknown := sorted(set(self._options.types) - {*names, *headers}):
            raise AnalyticsError(
                Code.BAD_ARGUMENT,
                f"`types` names {quoted(unknown[0])}, but the columns are "
                f"{listed([quoted(name) for name in names])}.",
            )
        return [Column(*named, self._options, trim) for named in zip(names, headers, strict=True)]

    def _rule_out_spellings(self, columns: list[Column], grid: Grid) -> None:
        """One small sample of all columns spares trying every spelling on each of them."""
        spread = np.arange(0, len(grid), 1 + len(grid) // _SAMPLE_ROWS)
        samples = [column.take(spread).drop_null().to_pylist() for column in grid.columns]
        kind = kinds([cell for sample in samples for cell in sample], self._options)
        for column, sample in zip(columns, samples, strict=False):
            if usual_kind(kind[cell] for cell in sample) == "text":
                column.rule_out_spellings()

    def _choose(self, columns: list[Column], opened: Opened) -> list[Choice]:
        """Trailing separators make no column."""
        for at in opened.real_numbers & set(range(len(columns))):
            columns[at].has_real_numbers = True
        last = max((at for at, each in enumerate(columns) if each.header or each.filled), default=0)
        return choose(columns[: last + 1], opened.separator)


def _batch(
    columns: list[Column], choices: list[Choice], seen: list[Cells] | None
) -> pa.RecordBatch:
    fields, arrays = [], []
    for at, choice in enumerate(choices):
        fields.append(named_field(columns[at].name, columns[at].header, choice.type))
        arrays.append(choice.convert(seen[at]) if seen else pa.nulls(0, choice.type))
    return pa.record_batch(arrays, schema=pa.schema(fields))
