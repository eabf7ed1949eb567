import asyncio
import itertools
from decimal import Decimal

import pyarrow as pa
import pytest
from psycopg import sql

from analytics_agent.errors import AnalyticsError
from analytics_agent.gateway.load import copy_into
from analytics_agent.sources.reading import Retyped

BATCH = pa.record_batch({"n": range(1000)})


@pytest.fixture
async def connection(session):
    async with session.services.database.owner.connection() as opened:
        yield opened


@pytest.fixture
def table(session):
    return sql.Identifier(session.workspace.id, "staged")


async def copy(connection, table, schema, batches):
    async with connection.transaction():
        return await copy_into(connection, table, schema, iter(batches))


async def exists(connection, table):
    found = await connection.execute("SELECT to_regclass(%s)", [table.as_string()])
    return (await found.fetchone())[0] is not None


async def test_decimals_arrive_digit_for_digit_at_every_scale(connection, table):
    wholes = [0, 1, -1, 10, 9999, 10_000, -(10**8), 10**19 + 1, 10**37, -(10**38 - 1)]
    columns = {
        f"s{scale}": pa.array([Decimal(f"{n}e-{scale}") for n in wholes], pa.decimal128(38, scale))
        for scale in (*range(10), 18, 37, 38)
    }
    batch = pa.record_batch(columns)
    assert await copy(connection, table, batch.schema, [batch[:3], batch[:0], batch[3:]]) == 10
    texts = sql.SQL(", ").join(sql.SQL("{}::text").format(sql.Identifier(n)) for n in columns)
    rows = await (
        await connection.execute(sql.SQL("SELECT {} FROM {}").format(texts, table))
    ).fetchall()
    assert rows == [tuple(f"{cell:f}" for cell in row.values()) for row in batch.to_pylist()]


async def test_a_failure_of_the_reader_passes_through_and_leaves_nothing(connection, table):
    def batches():
        yield BATCH
        raise Retyped

    with pytest.raises(Retyped):
        await copy(connection, table, BATCH.schema, batches())
    assert not await exists(connection, table)


async def test_a_cancelled_load_stops_and_leaves_nothing(connection, table):
    taken = itertools.count()
    endless = (BATCH for _ in taken)
    load = asyncio.create_task(copy(connection, table, BATCH.schema, endless))
    while next(taken) < 50:
        await asyncio.sleep(0.02)
    load.cancel()
    with pytest.raises(asyncio.CancelledError):
        await load
    assert not await exists(connection, table)


async def test_a_row_too_wide_for_postgres_is_too_large(connection, table):
    batch = pa.record_batch({f"c{at}": [at] for at in range(1500)})
    with pytest.raises(AnalyticsError, match=r"TOO_LARGE.*split"):
        await copy(connection, table, batch.schema, [batch])
