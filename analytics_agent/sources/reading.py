"""A source as typed Arrow batches, with its fingerprint and what was assumed on the way."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import chain

import pyarrow as pa

from analytics_agent.errors import AnalyticsError
from analytics_agent.sources.discovery import Source, current_files, stamp
from analytics_agent.sources.limits import bad_file
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.passes import Progress, Reader, Retyped

__all__ = ["Reading", "Retyped", "peek", "read"]

MAX_PASSES = 5
_CLOCK_TICK_SECONDS = 0.02


def read(source: Source, options: ReadOptions) -> "Reading":
    """Blocks while it reads the first rows."""
    return Reading(source, options)


def peek(source: Source, options: ReadOptions) -> list[str]:
    """The column names, without reading the rows."""
    with _naming(source):
        return _reader(source, options).names()


class Reading:
    """`schema` holds until `batches()` raises `Retyped`; the rest is final once it has ended."""

    schema: pa.Schema
    _batches: Iterator[pa.RecordBatch] | None

    def __init__(self, source: Source, options: ReadOptions) -> None:
        self._source, self._options = source, options
        self._passes = 0
        self.stamp = ""
        self._start()

    @property
    def fraction_read(self) -> float:
        return min(1.0, self._progress.fraction)

    @property
    def fingerprint(self) -> str:
        """SHA-256 of the file; for a folder of parts, of the list that `sha256sum` gives."""
        return self._progress.fingerprint

    @property
    def notices(self) -> list[str]:
        return self._progress.notices.texts()

    def batches(self) -> Iterator[pa.RecordBatch]:
        if self._batches is None:
            self._passes = 0
            self._start()
        started, self._batches = self._batches or iter(()), None
        try:
            with self._unchanged():
                yield from started
            if stamp(self._source) != self.stamp:
                raise Retyped
        except Retyped:
            self._start()
            raise

    def _start(self) -> None:
        """Begin a pass, and take its schema from its first batch."""
        while self._passes < MAX_PASSES:
            self._passes += 1
            with _naming(self._source):
                now = _settled_stamp(self._source)
            if now != self.stamp:
                self.stamp, self._reader = now, _reader(self._source, self._options)
            self._progress = Progress()
            rest = self._reader.batches(self._progress)
            try:
                with self._unchanged():
                    first = next(rest)
            except Retyped:
                continue
            self.schema = first.schema
            self._batches = chain([first], _one_ahead(rest))
            return
        with _naming(self._source):
            raise bad_file("it keeps changing while it is read. Try again once it is written.")

    @contextmanager
    def _unchanged(self) -> Iterator[None]:
        """A file that changed under the reader looks damaged, but only needs reading again."""
        try:
            with _naming(self._source):
                yield
        except AnalyticsError:
            if stamp(self._source) != self.stamp:
                raise Retyped from None
            raise


def _one_ahead(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Arrow releases the GIL, so the next batch is read while the caller works on this one."""
    thread = ThreadPoolExecutor(1)
    try:
        upcoming = thread.submit(next, batches, None)
        while (batch := upcoming.result()) is not None:
            upcoming = thread.submit(next, batches, None)
            yield batch
    finally:
        thread.shutdown(wait=False)


def _reader(source: Source, options: ReadOptions) -> Reader:
    # Each format's libraries are imported only when a file of that format is read.
    if source.format == "parquet":
        from analytics_agent.sources.formats.parquet import ParquetReader

        return ParquetReader(source, options)
    from analytics_agent.sources.tabular import TabularReader

    if source.format == "workbook":
        from analytics_agent.sources.formats.sheet import Sheet

        return TabularReader(source, options, partial(Sheet, source.sheet))
    from analytics_agent.sources.formats.delimited import DelimitedFile

    return TabularReader(source, options, DelimitedFile)


def _settled_stamp(source: Source) -> str:
    """File times move in ticks, so a write within the same tick as the last would go unseen."""
    now = stamp(source)
    if now is None:
        raise bad_file("it is gone, or no longer a regular file.")
    changed_at = max((file.stat().st_ctime for file in current_files(source)), default=0)
    if abs(time.time() - changed_at) < _CLOCK_TICK_SECONDS:
        time.sleep(_CLOCK_TICK_SECONDS)
    return now


@contextmanager
def _naming(source: Source) -> Iterator[None]:
    try:
        try:
            yield
        except (OSError, pa.ArrowException) as error:
            cause = getattr(error, "strerror", None) or str(error).partition("\n")[0][:200]
            raise bad_file(f"it cannot be read ({cause.rstrip('.')}).") from error
    except AnalyticsError as error:
        joint = "," if error.message.startswith("line ") else ":"
        raise AnalyticsError(error.code, f"`{source.path}`{joint} {error.message}") from error
