import asyncio
import os
import signal

import psutil
import psycopg
import pytest

from analytics_agent import runtime
from analytics_agent.database import locks, migrations, programs
from analytics_agent.database.server import open_database
from analytics_agent.errors import AnalyticsError
from analytics_agent.settings import Settings, is_root
from benchmarks.stock import free_port, stock_postgres
from tests.conftest import changed, over_stdio
from tests.processes import eventually, postmaster, postmasters, server_of

COUNT = "SELECT count(*) FROM items"


async def test_servers_started_at_once_share_one_cluster_and_the_last_stops_it(
    folder, own_settings
):
    ready, early_one_left = asyncio.Barrier(2), asyncio.Event()

    async def serve(leaves_first):
        async with over_stdio(folder, own_settings) as host:
            assert await host.rows(COUNT) == [[3]]
            await ready.wait()
            assert len(postmasters(own_settings)) == 1
            if not leaves_first:
                await early_one_left.wait()
                assert await host.rows(COUNT) == [[3]]
        early_one_left.set()

    await asyncio.gather(serve(True), serve(False))
    await eventually(lambda: not postmasters(own_settings))


async def test_the_cluster_is_private_and_stops_when_its_last_user_is_killed(folder, own_settings):
    async with over_stdio(folder, own_settings) as host:
        await host.rows(COUNT)
        cluster = postmaster(own_settings)
        assert cluster.uids().effective != 0
        assert cluster.net_connections("inet") == []
        assert (own_settings.home / "postgres" / "cluster").stat().st_mode & 0o077 == 0
        assert (own_settings.home / "postgres" / "owner.password").stat().st_mode & 0o077 == 0
        server_of(folder).send_signal(signal.SIGKILL)
    await eventually(lambda: not locks.is_held(own_settings.home / "postgres" / locks.ALIVE))


async def test_a_long_home_with_spaces_works_and_a_stale_pid_file_blocks_nothing(
    folder, own_settings
):
    settings = changed(own_settings, home=own_settings.home / ("it's a long, long name " * 4))
    async with runtime.connect(folder, settings) as session:
        first = await session.query(COUNT)
    assert not postmasters(settings)

    pid_file = settings.home / "postgres" / "cluster" / "data" / "postmaster.pid"
    pid_file.write_text(f"{os.getpid()}\n")
    async with runtime.open_runtime([folder], settings) as reopened:
        again = await reopened.session(session.id)
        assert await again.get(type(first), first.id) == first


@pytest.mark.skipif(not is_root(), reason="only root runs PostgreSQL as another user")
async def test_a_home_that_postgresql_cannot_reach_is_explained(folder, own_settings):
    own_settings.home.chmod(0o700)
    with pytest.raises(AnalyticsError, match=r"UNAVAILABLE: .* runs as `nobody`"):
        async with runtime.connect(folder, own_settings):
            pass


def test_an_interrupted_download_is_made_again(own_settings):
    cache = own_settings.home / "cache"
    (programs.prefix(cache) / "bin").mkdir(parents=True)
    (programs.prefix(cache) / "bin" / "postgres").write_text("half a program")
    programs.install(Settings().cache)
    (cache / "conda").symlink_to(Settings().cache / "conda")

    assert not programs.is_installed(cache)
    version = psutil.Popen([programs.install(cache) / "postgres", "-V"], stdout=-1).communicate()[0]
    assert b"(PostgreSQL) 18" in version


async def test_a_database_that_no_superuser_prepared_is_refused(own_settings):
    with stock_postgres() as plain, pytest.raises(AnalyticsError, match=r"db_init/init.sql"):
        async with open_database(changed(own_settings, database_url=plain.url())):
            pass


@pytest.mark.parametrize("url", ["postgresql://me:s3cret@127.0.0.1:{}/db", "s3cret@127.0.0.1:{}"])
async def test_a_bad_url_is_an_error_without_its_password(own_settings, url):
    with pytest.raises(AnalyticsError) as failure:
        async with open_database(changed(own_settings, database_url=url.format(free_port()))):
            pass
    assert "s3cret" not in str(failure.value)


async def test_a_database_from_a_newer_release_is_left_alone(session):
    async with session.services.database.owner.connection() as connection:
        assert await migrations.is_current(connection)
        async with connection.transaction():
            await connection.execute("UPDATE public.alembic_version SET version_num = '9999'")
            with pytest.raises(AnalyticsError, match="newer"):
                await migrations.is_current(connection)
            raise psycopg.Rollback
