"""The backend that needs no set-up: Monty, a Python subset with no way out of its interpreter."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
import pydantic_monty as monty

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.sandbox.backends import HOW_TO_GET_DOCKER
from analytics_agent.sandbox.files import MAX_FILES_MB, File, check_totals, checked_file
from analytics_agent.sandbox.runs import OUTPUT_FOLDER, Job, Outcome, RunFailed
from analytics_agent.sandbox.values import from_object
from analytics_agent.settings import Settings

# Each cell is a Python object here and again in the worker.
MAX_CELLS = 5_000_000
# Every write to a file counts as one.
_MAX_HOST_CALLS = 1_000_000
_WITHOUT_LIBRARIES = (
    "This server runs Monty, a subset of Python. SQL has corr, regr_slope, stddev and "
    "percentile_cont, and create_chart draws."
)


class MontySandbox:
    def __init__(self, settings: Settings) -> None:
        self._memory_bytes = settings.sandbox_memory_mb << 20

    def prepare(self) -> None:
        """A worker starts in milliseconds."""

    async def aclose(self) -> None:
        """Each run ends its own worker."""

    async def run(self, job: Job) -> Outcome:
        with TemporaryDirectory(prefix="analytics-agent-") as folder:
            try:
                async with _time_and_output_limits(job) as on_print:
                    value = await self._evaluate(job, folder, on_print)
            except monty.MontyError as error:
                raise RunFailed(_explain(error)) from None
            return await asyncio.to_thread(lambda: Outcome(from_object(value), _files(folder)))

    async def _evaluate(self, job: Job, folder: str, on_print: monty.PrintCallback) -> object:
        limits = monty.ResourceLimits(
            max_memory=self._memory_bytes,
            max_suspensions=_MAX_HOST_CALLS,
            # Ends the worker even if this process is killed.
            max_feed_duration_secs=job.timeout_seconds + 1,
        )
        with monty.MountDir(
            host_path=folder,
            virtual_path=OUTPUT_FOLDER,
            mode="read-write",
            write_bytes_limit=MAX_FILES_MB << 20,
        ) as mount:
            async with monty.AsyncMonty() as pool, pool.checkout(limits=limits) as session:
                step = await session.feed_start(
                    job.code,
                    external_lookup={"sql": sql},
                    print_callback=on_print,
                    mount=mount,
                )
                # Stepping by hand lets the code call `sql()` without `await`.
                while not isinstance(step, monty.MontyComplete):
                    if (
                        isinstance(step, monty.AsyncFunctionSnapshot)
                        and step.function_name == "sql"
                    ):
                        step = await step.resume(await _answer(job, step))
                    else:
                        step = await step.resume_auto()
        assert isinstance(step, monty.MontyComplete)
        return step.output


@asynccontextmanager
async def _time_and_output_limits(job: Job) -> AsyncIterator[monty.PrintCallback]:
    """Monty runs on when its print callback raises, so too much output ends the time instead."""
    loop, failures = asyncio.get_running_loop(), list[RunFailed]()

    def expire() -> None:
        with suppress(RuntimeError):  # the run has ended meanwhile
            deadline.reschedule(0)

    def on_print(_: str, text: str) -> None:
        try:
            job.print(text.encode())
        except RunFailed as failure:
            failures[:] = [failure]
            loop.call_soon_threadsafe(expire)

    try:
        async with asyncio.timeout(job.timeout_seconds) as deadline:
            yield on_print
    except TimeoutError:
        if not failures:
            raise
    if failures:
        raise failures[0]


def sql(query: object) -> str:
    """The signature of the sandbox's `sql()`."""
    if not isinstance(query, str):
        raise TypeError("sql() takes one statement, as a string")
    return query


async def _answer(job: Job, call: monty.AsyncFunctionSnapshot) -> monty.ExternalResult:
    try:
        query = sql(*call.args, **call.kwargs)
    except TypeError as error:
        return {"exception": error}
    try:
        return {"return_value": await asyncio.to_thread(_rows, await job.read(query))}
    except AnalyticsError as error:
        return {"exception": RuntimeError(str(error))}


def _rows(table: pa.Table) -> list[dict[str, Any]]:
    if table.num_rows * table.num_columns > MAX_CELLS:
        raise AnalyticsError(
            Code.TOO_LARGE,
            f"Without Docker, sql() returns at most {MAX_CELLS:,} cells. Aggregate in SQL, "
            f"or select fewer columns. {HOW_TO_GET_DOCKER}",
        )
    rows: list[dict[str, Any]] = table.to_pylist()
    for name in [field.name for field in table.schema if pa.types.is_decimal(field.type)]:
        for row in rows:
            row[name] = None if row[name] is None else int(row[name])
    return rows


def _explain(error: monty.MontyError) -> str:
    if not isinstance(error, monty.MontyRuntimeError | monty.MontySyntaxError):
        return f"The interpreter stopped: {error}"
    text = re.sub(r'File "<python-input-\d+>"', 'File "<code>"', error.display())
    if isinstance(error.exception(), ImportError):
        return f"{text}\n{_WITHOUT_LIBRARIES} {HOW_TO_GET_DOCKER}"
    return text


def _files(folder: str) -> list[File]:
    paths = sorted(p for p in Path(folder).rglob("*") if p.is_file() and not p.is_symlink())
    check_totals(len(paths), sum(path.stat().st_size for path in paths))
    return [checked_file(str(path.relative_to(folder)), path.read_bytes()) for path in paths]
