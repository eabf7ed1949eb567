"""Our own database, embedded or external, ready to use."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import psycopg

from analytics_agent.database import migrations
from analytics_agent.database.pool import Connection, Pool
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.settings import Settings

_OWNER_CONNECTIONS = 12

# Cells are PostgreSQL's own text, so its spelling must not depend on a server's configuration.
_SESSION = {
    "client_encoding": "UTF8",
    "timezone": "UTC",
    "datestyle": "ISO,MDY",
    "intervalstyle": "postgres",
    "extra_float_digits": "1",
    "bytea_output": "hex",
    "standard_conforming_strings": "on",
    "client_connection_check_interval": "1s",
}


async def connect(url: str, settings: dict[str, str] | None = None, **login: Any) -> Connection:
    options = " ".join(
        f"-c {name}={value}" for name, value in (_SESSION | (settings or {})).items()
    )
    try:
        return await psycopg.AsyncConnection.connect(
            url,
            autocommit=True,
            options=options,
            application_name="analytics-agent",
            connect_timeout=10,
            **login,
        )
    except psycopg.ProgrammingError:  # its text can quote the password
        message = "The database URL is not of the form postgresql://user:password@host/database."
        raise AnalyticsError(Code.BAD_ARGUMENT, message) from None


class Database:
    def __init__(self, settings: Settings) -> None:
        self._url = settings.database_url.get_secret_value() if settings.database_url else ""
        self._cluster = None
        if not self._url:
            from analytics_agent.database.embedded import Cluster  # POSIX only

            self._cluster = Cluster(settings)
        self.owner = Pool(self.connect, _OWNER_CONNECTIONS)

    async def connect(self, settings: dict[str, str] | None = None, **login: Any) -> Connection:
        """A new connection, as the owner unless a `user` and `password` are given."""
        if self._cluster:
            self._url = await asyncio.to_thread(self._cluster.join)
        return await connect(self._url, settings, **login)

    async def migrate(self) -> None:
        async with self.owner.connection() as connection:
            await _require_preparation(connection)
            if await migrations.is_current(connection):
                return
        await asyncio.to_thread(migrations.upgrade, self._url)

    async def close(self) -> None:
        await self.owner.close()
        if self._cluster:
            await asyncio.to_thread(self._cluster.leave)


@asynccontextmanager
async def open_database(settings: Settings) -> AsyncIterator[Database]:
    database = Database(settings)
    try:
        await database.migrate()
        yield database
    finally:
        await database.close()


async def _require_preparation(connection: Connection) -> None:
    """Only a superuser can build the second wall, so refuse to run where nobody has."""
    cursor = await connection.execute(
        """
        SELECT current_setting('server_version_num')::int >= 160000
           AND current_setting('server_encoding') = 'UTF8'
           AND EXISTS (SELECT FROM pg_extension WHERE extname = 'vector')
           AND NOT has_database_privilege('public', current_database(), 'TEMPORARY, CREATE')
           AND NOT has_schema_privilege('public', 'public', 'CREATE')
           AND NOT EXISTS (
                 SELECT FROM pg_proc
                 WHERE proname IN ('pg_sleep', 'set_config', 'lo_create', 'table_to_xml')
                   AND has_function_privilege('public', oid, 'EXECUTE'))
        """
    )
    if await cursor.fetchone() != (True,):
        raise AnalyticsError(
            Code.UNAVAILABLE,
            "This database is not prepared. It must be PostgreSQL 16 or later with pgvector, where "
            "a superuser has run db_init/init.sql. Connect to `analytics` as `analytics_owner`.",
        )
