"""Runs one statement through libpq itself, in two round trips.

The first only parses it, which proves that it is one whole statement, gives its columns and locks
its tables. The second runs it inside `COPY (…) TO STDOUT`, which keeps parallel plans and hands
over each row as one line, so a large result costs no Python object for each cell.
"""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import NamedTuple

from psycopg.pq import DiagnosticField, ExecStatus
from psycopg.pq.abc import PGconn, PGresult

from analytics_agent.gateway.cells import line_of
from analytics_agent.gateway.explanations import DatabaseFailure

_COPY = b"COPY ("
_BATCH_BYTES = 2**18

# A loaded table's comment is its source version. Read under the statement's own locks, it is the
# version that the statement sees.
_VERSION = b"SELECT pg_catalog.obj_description($1::regclass, 'pg_class')"


class Description(NamedTuple):
    columns: list[str]
    type_oids: list[int]
    versions: list[str]


async def begin(
    connection: PGconn, text: str, tables: Sequence[str], timeout_ms: int
) -> Description:
    connection.enter_pipeline_mode()
    connection.send_query_params(b"BEGIN READ ONLY", None)
    connection.send_query_params(b"SET LOCAL statement_timeout = %d" % timeout_ms, None)
    connection.send_prepare(b"", text.encode())
    connection.send_describe_prepared(b"")
    for table in tables:
        connection.send_query_params(_VERSION, [table.encode()])
    connection.pipeline_sync()
    await _flush(connection)
    results: list[PGresult] = []
    while not results or results[-1].status != ExecStatus.PIPELINE_SYNC:
        results += filter(None, [await _result(connection)])
    connection.exit_pipeline_mode()
    _raise_failure(results)
    shape, fields = results[3], range(results[3].nfields)
    return Description(
        [(shape.fname(field) or b"").decode() for field in fields],
        [shape.ftype(field) for field in fields],
        [(result.get_value(0, 0) or b"").decode() for result in results[4:-1]],
    )


async def send_copy(connection: PGconn, text: str) -> None:
    """Only for a text that `begin` has parsed alone, which so cannot close the parenthesis."""
    connection.send_query(_COPY + text.encode() + b"\n) TO STDOUT; ROLLBACK")
    await _flush(connection)


async def copied_lines(connection: PGconn) -> AsyncIterator[list[memoryview]]:
    first = await _result(connection)
    if first and first.status == ExecStatus.COPY_OUT:
        read, size = connection.get_copy_data, 0
        while size != -1:
            lines, left = [], _BATCH_BYTES
            while left > 0:
                size, line = read(1)
                if size <= 0:
                    break
                lines.append(line)
                left -= size
            if lines:
                yield lines
            if size == 0:
                await _receive(connection)
    _raise_failure([*filter(None, [first]), *await _rest(connection)], shift=len(_COPY))


async def plan_lines(connection: PGconn, text: str) -> AsyncIterator[list[memoryview]]:
    """EXPLAIN cannot stand inside COPY."""
    connection.send_query(text.encode() + b"\n; ROLLBACK")
    await _flush(connection)
    results = await _rest(connection)
    _raise_failure(results)
    yield [line_of(results[0].get_value(row, 0) or b"") for row in range(results[0].ntuples)]


def _raise_failure(results: list[PGresult], shift: int = 0) -> None:
    for result in results:
        if result.status == ExecStatus.FATAL_ERROR:
            state, message, hint, position = (
                (result.error_field(field) or b"").decode(errors="replace")
                for field in (
                    DiagnosticField.SQLSTATE,
                    DiagnosticField.MESSAGE_PRIMARY,
                    DiagnosticField.MESSAGE_HINT,
                    DiagnosticField.STATEMENT_POSITION,
                )
            )
            place = int(position) - 1 - shift if position else None
            raise DatabaseFailure(state, message or result.get_error_message(), hint, place)


async def _rest(connection: PGconn) -> list[PGresult]:
    results = []
    while result := await _result(connection):
        results.append(result)
    return results


async def _result(connection: PGconn) -> PGresult | None:
    while connection.is_busy():
        await _receive(connection)
    return connection.get_result()


async def _receive(connection: PGconn) -> None:
    loop, socket = asyncio.get_running_loop(), connection.socket
    ready = asyncio.Event()
    loop.add_reader(socket, ready.set)
    try:
        await ready.wait()
    finally:
        loop.remove_reader(socket)
    connection.consume_input()


async def _flush(connection: PGconn) -> None:
    while connection.flush():
        await asyncio.sleep(0.001)  # only a statement larger than the socket's buffer waits
        connection.consume_input()
