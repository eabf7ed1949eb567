import asyncio

import pytest

from analytics_agent.ledger.records import Execution
from tests.conftest import ToolFailure, changed, in_process, over_stdio
from tests.processes import eventually, server_of

ENDLESS = "SELECT count(*) FROM (SELECT generate_series(id, 1e12::bigint) FROM items) t -- {}"


@pytest.mark.parametrize(
    ("limit", "sql", "message"),
    [
        ({"query_timeout_seconds": 0.2}, ENDLESS, "TIMEOUT: Stopped after 0.2 s"),
        ({"max_result_rows": 1000}, "SELECT generate_series(1, 1e9)", "TOO_LARGE: .* 1,000 rows"),
        ({"max_result_mb": 1}, "SELECT generate_series(1, 1e9)", "TOO_LARGE: .* 1 MB"),
        ({"max_temp_file_mb": 1}, "SELECT * FROM generate_series(1, 1e9)", "TOO_LARGE: temporary"),
        ({}, "SELECT repeat('x', 2e9::int)", "TOO_LARGE"),
    ],
)
async def test_a_limit_stops_the_query_and_the_next_one_runs(folder, settings, limit, sql, message):
    async with in_process(folder, changed(settings, **limit)) as host:
        with pytest.raises(ToolFailure, match=message):
            await host.rows(sql)
        assert await host.rows("SELECT 1") == [[1]]
    assert not list(settings.home.glob("artifacts/*.draft"))


async def test_huge_cells_and_statements_are_refused_and_memory_is_given_back(folder, settings):
    async with over_stdio(folder, settings) as host:
        await host.rows("SELECT generate_series(1, 1000)")
        server = server_of(folder)
        before = server.memory_info().rss

        with pytest.raises(ToolFailure, match=r"TOO_LARGE: A row holds more than 8 MB"):
            await host.rows("SELECT repeat('x', 100 * 1000 * 1000)")
        with pytest.raises(ToolFailure, match=r"TOO_LARGE: The statement has 10,000,009 bytes"):
            await host.rows(f"SELECT '{'x' * 10_000_000}'")

        assert await host.rows("SELECT 1") == [[1]]
        assert server.memory_info().rss - before < 60 * 2**20


async def test_cancelling_a_call_stops_postgresql_and_is_recorded(folder, settings, session):
    sql = ENDLESS.format(session.id)
    await session.query("TABLE items")

    async def is_running():
        async with session.services.database.owner.connection() as connection:
            cursor = await connection.execute(
                "SELECT FROM pg_locks WHERE relation = to_regclass(%s)",
                [session.workspace.qualified("items")],
            )
            return cursor.rowcount > 0

    async def has_ended():
        return not await is_running() and await session.ledger.count(Execution, code=sql)

    async with over_stdio(folder, settings) as host:
        call = asyncio.create_task(host.rows(sql))
        await eventually(is_running, 60)
        call.cancel()
        await eventually(has_ended)
        assert await host.rows("SELECT 1") == [[1]]

    (execution,) = await session.ledger.find(Execution, code=sql)
    assert execution.status == "cancelled"
