import asyncio
import subprocess
from contextlib import asynccontextmanager, suppress

import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from analytics_agent import runtime
from analytics_agent.database.embedded import Cluster
from analytics_agent.ledger.chain import breaks_in
from analytics_agent.ledger.records import Execution, SourceVersion
from tests.conftest import ITEMS, ToolFailure, changed, in_process, over_stdio
from tests.processes import eventually, postmasters, server_of

COUNT = "SELECT count(*) FROM items"
SLOW = "SELECT count(DISTINCT id) FROM (SELECT id, generate_series(1, {}::int) FROM items) slow"


@asynccontextmanager
async def proxy_to(socket_path):
    """Its port on loopback, and a function that cuts every connection through it."""
    ends = []

    async def pump(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(2**16):
                writer.write(data)
        writer.close()

    async def relay(near_reader, near):
        far_reader, far = await asyncio.open_unix_connection(socket_path)
        ends.extend([near, far])
        await asyncio.gather(pump(near_reader, far), pump(far_reader, near))

    def cut():
        while ends:
            ends.pop().transport.abort()

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as server:
        yield server.sockets[0].getsockname()[1], cut
        cut()


async def is_read(session):
    async with session.services.database.owner.connection() as connection:
        locks = "SELECT FROM pg_locks WHERE relation = to_regclass(%s)"
        return (await connection.execute(locks, [session.workspace.qualified("items")])).rowcount


async def test_a_dropped_connection_is_a_recorded_error_and_the_next_call_works(
    folder, own_settings
):
    async with runtime.connect(folder, own_settings) as session:
        cluster = Cluster(own_settings)
        url = cluster.join()
        cluster.leave()
        async with proxy_to(f"{conninfo_to_dict(url)['host']}/.s.PGSQL.5432") as (port, cut):
            remote = make_conninfo(url, host="127.0.0.1", port=port)
            async with over_stdio(folder, changed(own_settings, database_url=remote)) as host:
                assert await host.rows(COUNT) == [[3]]
                call = asyncio.create_task(host.rows(SLOW.format(2e9)))
                await eventually(lambda: is_read(session))
                cut()
                with pytest.raises(ToolFailure, match=r"^UNAVAILABLE: PostgreSQL failed"):
                    await call
                cut()
                assert await host.rows(COUNT) == [[3]]
        assert await session.ledger.count(Execution, status="failed") == 1


async def test_a_file_replaced_during_a_query_changes_only_the_next_one(session, folder):
    old = await session.query(COUNT)
    running = asyncio.create_task(session.query(SLOW.format(1e6)))
    await eventually(lambda: is_read(session))
    (folder / "items.csv").write_text(ITEMS + "4,fig,fruit,0.40\n")
    new, during = await session.query(COUNT), await running

    assert (during.result.rows, during.source_ids) == ([[3]], old.source_ids)
    assert new.result.rows == [[4]]
    assert (await session.get(SourceVersion, *new.source_ids)).row_count == 4


@pytest.fixture
def small_disk(own_settings):
    mount = ["mount", "-t", "tmpfs", "-o", "size=160m,mode=755", "tmpfs", own_settings.home]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("filling a disk needs the right to mount a small one")
    yield own_settings
    subprocess.run(["umount", "--lazy", own_settings.home], check=True)


async def test_a_full_disk_gives_clear_errors_and_work_goes_on_once_it_is_freed(folder, small_disk):
    (folder / "long.csv").write_text("n,words\n" + "".join(f"{n},w{n}\n" for n in range(200_000)))
    work = ["SELECT count(*) FROM long", "SELECT md5(n::text) FROM generate_series(1, 200000) n"]
    async with in_process(folder, small_disk) as host:
        session_id = (await host("create_session"))["session_id"]
        await host.rows(COUNT, session_id=session_id)
        with suppress(OSError), (small_disk.home / "ballast").open("wb", buffering=0) as ballast:
            while ballast.write(bytes(2**16)):
                pass
        for sql in work:
            with pytest.raises(ToolFailure, match=r"^UNAVAILABLE: .*No space left"):
                await host.rows(sql, session_id=session_id)

        (small_disk.home / "ballast").unlink()
        assert [len(await host.rows(sql, session_id=session_id)) for sql in work] == [1, 200]
    async with runtime.connect(folder, small_disk) as session:
        assert await breaks_in(session.ledger, session_id) == []


async def test_a_query_that_wants_all_memory_fails_alone(folder, own_settings):
    hog = "SELECT " + ", ".join(f"array_agg(repeat('x', 1000) || n + {k})" for k in range(30))
    async with in_process(folder, changed(own_settings, postgres_memory_mb=256)) as host:
        with pytest.raises(ToolFailure, match=r"^TOO_LARGE: out of memory"):
            await host.rows(f"{hog} FROM (SELECT generate_series(1, 1e9::int) AS n) numbers")
        assert await host.rows(COUNT) == [[3]]


async def test_eight_processes_share_one_new_home_and_one_session(folder, own_settings):
    opened, ready = asyncio.Future(), asyncio.Barrier(8)

    async def serve(number):
        async with over_stdio(folder, own_settings) as host:
            assert await host.rows(COUNT) == [[3]]
            if await ready.wait() == 0:
                opened.set_result((await host("create_session"))["session_id"])
            for _ in range(10):
                assert await host.rows(f"SELECT {number}", session_id=await opened) == [[number]]

    await asyncio.gather(*map(serve, range(8)))
    await eventually(lambda: not postmasters(own_settings))
    async with runtime.connect(folder, own_settings) as session:
        assert await session.ledger.count(SourceVersion) == 1
        assert await session.ledger.count(Execution, session_id=await opened) == 80
        assert await breaks_in(session.ledger, await opened) == []


async def test_ten_thousand_calls_leave_memory_flat(folder, settings):
    async def calls(host, numbers):
        for n in numbers:
            with suppress(ToolFailure):
                await host.rows(f"SELECT name, 1 / ({n} % 10) AS c{n} FROM items WHERE id < {n}")
        return server_of(folder).memory_info().rss

    async with over_stdio(folder, settings) as host:
        warm = await calls(host, range(1000))
        assert await calls(host, range(1000, 10_000)) - warm < 8 * 2**20
