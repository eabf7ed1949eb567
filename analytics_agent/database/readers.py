"""The second wall: for each workspace a schema, and a login that can only read that schema."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path

from psycopg import sql

from analytics_agent.database.pool import Connection, Pool
from analytics_agent.database.server import Database
from analytics_agent.settings import Settings

READER_CONNECTIONS = 8


@dataclass(frozen=True)
class Login:
    name: str
    """Of the workspace, its schema and its role alike."""
    password: str = field(repr=False)


async def login_for(connection: Connection, root: Path | str, settings: Settings) -> Login:
    """The workspace's login, created with its schema on first use."""
    async with connection.transaction():
        await connection.execute("LOCK TABLE catalog.workspaces IN SHARE ROW EXCLUSIVE MODE")
        cursor = await connection.execute(
            "SELECT id, password FROM catalog.workspaces WHERE root = %s", [str(root)]
        )
        known = await cursor.fetchone()
        login = Login(*known) if known else await _create(connection, str(root))
        await connection.execute(
            sql.SQL("ALTER ROLE {} SET temp_file_limit = {}").format(
                sql.Identifier(login.name), f"{settings.max_temp_file_mb}MB"
            )
        )
    return login


async def roots(connection: Connection) -> dict[str, str]:
    """Every known workspace's folder, by its id."""
    cursor = await connection.execute("SELECT id, root FROM catalog.workspaces")
    return dict(await cursor.fetchall())


def reading_session(settings: Settings) -> dict[str, str]:
    """What every connection that runs a caller's SQL starts with."""
    return {
        "default_transaction_read_only": "on",
        "default_transaction_isolation": r"read\ committed",
        "statement_timeout": str(round(settings.query_timeout_seconds * 1000)),
    }


def reader_pool(database: Database, login: Login, settings: Settings) -> Pool:
    session = reading_session(settings) | {"search_path": login.name}
    return Pool(
        lambda: database.connect(session, user=login.name, password=login.password),
        READER_CONNECTIONS,
    )


async def _create(connection: Connection, root: str) -> Login:
    login = Login(f"ws_{secrets.token_hex(5)}", secrets.token_hex(24))
    verifier = connection.pgconn.encrypt_password(
        login.password.encode(), login.name.encode(), b"scram-sha-256"
    )
    await connection.execute(
        sql.SQL(
            """
            CREATE ROLE {name} LOGIN NOINHERIT PASSWORD {verifier};
            GRANT CONNECT ON DATABASE {database} TO {name};
            CREATE SCHEMA {name};
            GRANT USAGE ON SCHEMA {name} TO {name};
            ALTER DEFAULT PRIVILEGES IN SCHEMA {name} GRANT SELECT ON TABLES TO {name}
            """
        ).format(
            name=sql.Identifier(login.name),
            verifier=verifier.decode(),
            database=sql.Identifier(connection.info.dbname),
        )
    )
    await connection.execute(
        "INSERT INTO catalog.workspaces (id, root, password) VALUES (%s, %s, %s)",
        [login.name, root, login.password],
    )
    return login
