"""Arrow batches into a new table, by binary COPY."""

import asyncio
from collections.abc import Iterator
from decimal import Decimal

import psycopg
import pyarrow as pa
import pyarrow.compute as pc
from pgpq import ArrowToPostgresBinaryEncoder
from psycopg import sql
from psycopg.types.numeric import DecimalBinaryDumper

from analytics_agent.errors import AnalyticsError, Code

_POSTGRES_TYPES = {
    pa.bool_(): "boolean",
    pa.int16(): "smallint",
    pa.int32(): "integer",
    pa.int64(): "bigint",
    pa.float32(): "real",
    pa.float64(): "double precision",
    pa.string(): "text",
    pa.large_string(): "text",
    pa.binary(): "bytea",
    pa.large_binary(): "bytea",
    pa.date32(): "date",
    pa.time64("us"): "time without time zone",
    pa.duration("us"): "interval",
    pa.uuid(): "uuid",
    pa.json_(): "jsonb",
}


def postgres_type(arrow_type: pa.DataType) -> str:
    if pa.types.is_decimal(arrow_type):
        return "numeric"
    if pa.types.is_timestamp(arrow_type):
        return "timestamp with time zone" if arrow_type.tz else "timestamp without time zone"
    return _POSTGRES_TYPES[arrow_type]


async def copy_into(
    connection: psycopg.AsyncConnection,
    table: sql.Identifier,
    schema: pa.Schema,
    batches: Iterator[pa.RecordBatch],
) -> int:
    """Create the table and fill it, within the caller's transaction. Returns its rows."""
    columns = sql.SQL(", ").join(
        sql.SQL("{} {}").format(sql.Identifier(field.name), sql.SQL(postgres_type(field.type)))
        for field in schema
    )
    # Frozen rows need no later rewrite, and allow index-only scans at once.
    statement = sql.SQL("COPY {} FROM STDIN (FORMAT binary, FREEZE)").format(table)
    try:
        async with connection.cursor() as cursor:
            await cursor.execute(sql.SQL("CREATE TABLE {} ({})").format(table, columns))
            async with cursor.copy(statement) as copy:
                await _send(_encode(schema, batches), copy)
            return cursor.rowcount
    except psycopg.errors.ProgramLimitExceeded as error:
        cause = f"PostgreSQL cannot hold this table ({error.diag.message_primary})"
        raise AnalyticsError(
            Code.TOO_LARGE, f"{cause}; split its columns over two files."
        ) from None
    except psycopg.DataError as error:
        cause = f"{error.diag.message_primary} ({error.diag.context})"
        raise AnalyticsError(Code.BAD_FILE, f"PostgreSQL cannot hold a value: {cause}.") from None


async def _send(chunks: Iterator[bytes], copy: psycopg.AsyncCopy) -> None:
    """A thread prepares the next chunk while PostgreSQL takes in this one."""

    def prepare() -> asyncio.Task[bytes | None]:
        return asyncio.create_task(asyncio.to_thread(next, chunks, None))

    upcoming = prepare()
    try:
        while (chunk := await upcoming) is not None:
            upcoming = prepare()
            await copy.write(chunk)
    finally:
        upcoming.cancel()
        await asyncio.gather(upcoming, return_exceptions=True)


def _encode(schema: pa.Schema, batches: Iterator[pa.RecordBatch]) -> Iterator[bytes]:
    nothing = pa.RecordBatch.from_pylist([], schema)
    encoder = ArrowToPostgresBinaryEncoder(_for_wire(nothing).schema)
    yield encoder.write_header()
    for batch in batches:
        yield encoder.write_batch(_for_wire(batch))
    yield encoder.finish()


def _for_wire(batch: pa.RecordBatch) -> pa.RecordBatch:
    return pa.record_batch([_encodable(column) for column in batch.columns], batch.schema.names)


def _encodable(column: pa.Array) -> pa.Array:
    """Types that pgpq lacks go as bytes that are already in PostgreSQL's binary form."""
    if column.type == pa.uuid():
        return column.storage.cast(pa.binary())
    if column.type == pa.json_():
        return pc.binary_join_element_wise("\x01", column.storage, "")  # jsonb's version byte
    if pa.types.is_decimal256(column.type):
        dump = DecimalBinaryDumper(Decimal).dump
        cells = [None if cell is None else bytes(dump(cell) or b"") for cell in column.to_pylist()]
        return pa.array(cells, pa.binary())
    return column
