"""`kill -9` at random moments. KILL_ROUNDS=100 gives the long run."""

import asyncio
import hashlib
import itertools
import os
import random
from contextlib import suppress

import psutil
import pytest
from mcp import MCPError

from analytics_agent import runtime
from analytics_agent.ledger.records import Artifact, Execution, SourceVersion
from tests.conftest import ToolFailure, over_stdio
from tests.processes import eventually, postmaster, postmasters, server_of

ROUNDS = int(os.environ.get("KILL_ROUNDS", 5))
ROWS = 60_000
SUMMARY = "SELECT min(edition), max(edition), count(*) FROM stock"
WORK = [SUMMARY, "SELECT * FROM stock", "SELECT count(DISTINCT md5(a::text)) FROM stock a"]

VICTIMS = {
    "server": lambda server, cluster: [server],
    "postmaster": lambda server, cluster: [cluster],
    "backends": lambda server, cluster: cluster.children(),
    "cluster": lambda server, cluster: [cluster, *cluster.children()],
    "everything": lambda server, cluster: [cluster, *cluster.children(), server],
}


@pytest.mark.timeout(120 + 30 * ROUNDS)
async def test_no_kill_loses_an_acknowledged_record_or_leaves_part_of_a_table(
    folder, own_settings, cli
):
    chance, editions, replies = random.Random(1), {}, []

    def publish():
        text = "edition,n\n" + "".join(f"{len(editions)},{n}\n" for n in range(ROWS))
        editions[hashlib.sha256(text.encode()).hexdigest()] = len(editions)
        (folder / "stock.draft").write_text(text)
        (folder / "stock.draft").replace(folder / "stock.csv")

    async def work(host):
        while True:
            if (sql := chance.choice(WORK)) == SUMMARY:
                publish()
            try:
                replies.append(await host("query_data", sql=sql))
            except ToolFailure as failure:
                assert str(failure).startswith("UNAVAILABLE: PostgreSQL"), failure
                return
            except MCPError:  # the server is dead
                return

    async def recovered(host):
        latest = len(editions) - 1
        replies.append(await host("query_data", sql=SUMMARY))
        assert replies[-1]["rows"] == [[latest, latest, ROWS]]

    publish()
    for victim in itertools.islice(itertools.cycle(VICTIMS), ROUNDS):
        async with over_stdio(folder, own_settings) as host:
            await recovered(host)
            working = asyncio.create_task(work(host))
            await asyncio.sleep(chance.uniform(0, 0.6))
            for process in VICTIMS[victim](server_of(folder), postmaster(own_settings)):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            await asyncio.wait([working], timeout=3)
            working.cancel()
            with suppress(asyncio.CancelledError):
                await working
            if victim not in ("server", "everything"):
                await recovered(host)

    async with runtime.connect(folder, own_settings) as session:
        for reply in replies:
            execution = await session.get(Execution, reply["execution_id"])
            assert execution.result.rows == reply["rows"]
            if execution.code == SUMMARY:
                version = await session.get(SourceVersion, *execution.source_ids)
                assert reply["rows"] == [[editions[version.fingerprint]] * 2 + [ROWS]]
            if "artifact_id" in reply:
                artifact = await session.get(Artifact, reply["artifact_id"])
                assert await session.services.artifacts.path(artifact)
    verified = cli("verify", folder, settings=own_settings)
    assert verified.returncode == 0, verified.stdout
    await eventually(lambda: not postmasters(own_settings))


async def test_a_kill_in_the_middle_of_a_load_leaves_the_old_table(folder, settings, session):
    await session.query("TABLE items")
    (folder / "items.csv").write_text("id,name\n" + "1,again\n" * 3_000_000)

    async def sql(statement):
        async with session.services.database.owner.connection() as connection:
            return await (await connection.execute(statement)).fetchall()

    async with over_stdio(folder, settings) as host:
        loading = asyncio.create_task(host.rows("SELECT count(*) FROM items"))
        await eventually(
            lambda: sql("SELECT 1 FROM pg_stat_progress_copy WHERE tuples_processed > 0")
        )
        server_of(folder).kill()
        with pytest.raises(MCPError):
            await loading

    assert await sql(f"SELECT count(*) FROM {session.workspace.id}.items") == [(3,)]
    async with over_stdio(folder, settings) as host:
        assert await host.rows("SELECT count(*) FROM items") == [[3_000_000]]
    tables = f"SELECT tablename FROM pg_tables WHERE schemaname = '{session.workspace.id}'"
    assert await sql(tables) == [("items",)]
