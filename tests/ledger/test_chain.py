import asyncio

import psycopg
import pytest

from analytics_agent import runtime
from analytics_agent.errors import AnalyticsError
from analytics_agent.ledger.chain import breaks_in, head_of
from analytics_agent.ledger.records import Execution, SourceVersion
from analytics_agent.ledger.store import TABLES


async def tamper(session, table, statement, *values):
    """As the tables' owner could, by taking the guards down first."""
    async with session.ledger.pool.connection() as connection, connection.transaction():
        await connection.execute(
            f"GRANT UPDATE, DELETE ON ledger.{table} TO CURRENT_USER;"
            f"ALTER TABLE ledger.{table} DISABLE TRIGGER append_only"
        )
        await connection.execute(statement, values)
        await connection.execute(
            f"REVOKE UPDATE, DELETE ON ledger.{table} FROM CURRENT_USER;"
            f"ALTER TABLE ledger.{table} ENABLE TRIGGER append_only"
        )


async def test_every_statement_is_recorded_with_how_it_ended(session):
    read = await session.query("SELECT sum(price), E'a\\u00e9' FROM items")
    for sql in ("DROP TABLE items", "SELECT nothing", "SELECT '\0\ud800'"):
        with pytest.raises(AnalyticsError):
            await session.query(sql)

    recorded = await session.ledger.find(Execution, session_id=session.id)
    assert [one.status for one in recorded] == ["succeeded", "refused", "failed", "failed"]
    assert recorded[0] == read
    assert recorded[1].error.startswith("REFUSED")
    assert (await session.get(SourceVersion, *read.source_ids)).path == "items.csv"
    assert await breaks_in(session.ledger, session.id) == []
    assert await breaks_in(session.ledger, session.workspace.id) == []


async def test_parallel_calls_do_not_fork_the_chain(session):
    await asyncio.gather(*(session.query(f"SELECT {n}") for n in range(40)))
    assert (await head_of(session.ledger, session.id)).position == 41
    assert await breaks_in(session.ledger, session.id) == []


@pytest.mark.parametrize("change", ["DELETE FROM {}", "TRUNCATE {}", "UPDATE {} SET {} = ''"])
async def test_the_ledger_is_append_only_by_privilege_and_by_trigger(session, change):
    async with session.ledger.pool.connection() as connection:
        for table in [*TABLES.values(), "links"]:
            statement = change.format(f"ledger.{table}", "chain_id" if table == "links" else "id")
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                await connection.execute(statement)
            with pytest.raises(psycopg.errors.RaiseException, match="append-only"):
                await connection.execute(
                    f"GRANT ALL ON ledger.{table} TO CURRENT_USER; {statement}"
                )


async def test_an_edited_or_removed_record_breaks_the_chain(session):
    first, second, _ = [await session.query(f"SELECT {n}.5") for n in range(3)]
    edit = "UPDATE ledger.executions SET result = replace(result::text, '0.5', '0.6')::json"
    await tamper(session, "executions", f"{edit} WHERE id = %s", first.id)
    await tamper(session, "executions", "DELETE FROM ledger.executions WHERE id = %s", second.id)

    assert await breaks_in(session.ledger, session.id) == [
        f"{first.id} was edited.",
        f"{second.id} was removed.",
    ]


async def test_a_cut_tail_shows_only_against_a_head_kept_elsewhere(session):
    last = await session.query("SELECT 1")
    head = await head_of(session.ledger, session.id)
    await tamper(session, "executions", "DELETE FROM ledger.executions WHERE id = %s", last.id)
    await tamper(session, "links", "DELETE FROM ledger.links WHERE record_id = %s", last.id)

    assert await breaks_in(session.ledger, session.id) == []
    assert "cut or rewritten" in (await breaks_in(session.ledger, session.id, head))[0]


async def test_ids_do_not_reach_into_another_workspace(session, settings, tmp_path):
    execution = await session.query("SELECT 1")
    (tmp_path / "other").mkdir()
    async with runtime.open_runtime([tmp_path / "other"], settings) as elsewhere:
        other = await elsewhere.create_session()
        with pytest.raises(AnalyticsError, match="NOT_FOUND"):
            await other.get(Execution, execution.id)
        with pytest.raises(AnalyticsError, match="NOT_FOUND"):
            await elsewhere.session(session.id)
