"""Connections to somebody else's database, under a login that is shown to be unable to write."""

import psycopg
from psycopg import pq, sql
from psycopg.conninfo import conninfo_to_dict

from analytics_agent.database.pool import Connection, Pool
from analytics_agent.database.readers import READER_CONNECTIONS, reading_session
from analytics_agent.database.server import connect
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.settings import Settings

# What the login can do, or could after SET ROLE, beyond reading.
_POWERS = r"""
WITH roles AS MATERIALIZED (
    SELECT * FROM pg_catalog.pg_roles WHERE pg_catalog.pg_has_role(session_user, oid, 'MEMBER')
), schemas AS MATERIALIZED (
    SELECT * FROM pg_catalog.pg_namespace WHERE nspname !~ '^pg_|^information_schema$'
)
SELECT 'is a superuser' FROM roles WHERE rolsuper
UNION ALL SELECT 'can create roles or databases' FROM roles WHERE rolcreaterole OR rolcreatedb
UNION ALL SELECT 'is a member of ' || rolname FROM roles
WHERE rolname ~ '^pg_(write_all_data|.*_server_.*|signal_backend|maintain|database_owner)$'
UNION ALL SELECT 'can create schemas' FROM roles
WHERE pg_catalog.has_database_privilege(oid, pg_catalog.current_database(), 'CREATE')
UNION ALL SELECT 'can create tables in ' || nspname FROM roles, schemas
WHERE nspowner = roles.oid OR pg_catalog.has_schema_privilege(roles.oid, schemas.oid, 'CREATE')
UNION ALL SELECT 'can write to ' || nspname || '.' || relname
FROM roles, schemas JOIN pg_catalog.pg_class AS class ON relnamespace = schemas.oid
WHERE relkind IN ('r', 'p', 'v', 'm', 'f', 'S') AND (
    relowner = roles.oid
    OR pg_catalog.has_table_privilege(roles.oid, class.oid, 'DELETE, TRUNCATE, TRIGGER')
    OR pg_catalog.has_any_column_privilege(roles.oid, class.oid, 'INSERT, UPDATE')
)
LIMIT 1
"""

_PROPER_READER = """
CREATE ROLE analytics_reader LOGIN PASSWORD '...';
GRANT CONNECT ON DATABASE {database} TO analytics_reader;
GRANT USAGE ON SCHEMA public TO analytics_reader;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO analytics_reader;
ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON TABLES TO analytics_reader;
"""


def location(settings: Settings) -> str:
    """The URL without its password or parameters, and with what PGHOST and its like add to it."""
    defaults = pq.Conninfo.get_defaults()
    parts = {one.keyword.decode(): one.val.decode() for one in defaults if one.val}
    parts |= _parts(settings)
    host = parts.get("host") or parts.get("hostaddr") or parts.get("service", "")
    user, port, name = (parts.get(key, "") for key in ("user", "port", "dbname"))
    return f"postgresql://{user}@{host}:{port}/{name}"


def reader_pool(settings: Settings) -> Pool:
    async def connect_as_reader() -> Connection:
        try:
            connection = await connect(_url(settings), reading_session(settings))
        except psycopg.OperationalError as error:
            cause = str(error).strip().partition("\n")[0]
            message = f"The attached database {location(settings)} cannot be reached: {cause}."
            raise AnalyticsError(Code.UNAVAILABLE, f"{message} Try again later.") from None
        try:
            await _require_reader(connection)
        except BaseException:
            await connection.close()
            raise
        return connection

    return Pool(connect_as_reader, READER_CONNECTIONS)


def _url(settings: Settings) -> str:
    assert settings.attach
    return settings.attach.get_secret_value()


def _parts(settings: Settings) -> dict[str, str]:
    try:
        parts = {key: str(value) for key, value in conninfo_to_dict(_url(settings)).items()}
    except psycopg.ProgrammingError:  # its text can quote the password
        parts = {}
    # An unescaped @ or / in a password spills the rest of it into these, which messages show.
    shown = "".join(parts.get(key, "") for key in ("host", "port", "dbname"))
    if not parts or "@" in shown or parts.get("port", "").strip("0123456789,"):
        raise AnalyticsError(
            Code.BAD_ARGUMENT,
            "`attach` is not of the form postgresql://user:password@host/database. "
            "In the password, write @ as %40, / as %2F and % as %25.",
        )
    if "options" in parts:
        message = "`attach` cannot carry `options`. Set them with ALTER ROLE ... SET instead."
        raise AnalyticsError(Code.BAD_ARGUMENT, message)
    return parts


async def _require_reader(connection: Connection) -> None:
    """Nothing can be revoked there, so the login itself has to be the second wall."""
    if power := await (await connection.execute(_POWERS)).fetchone():
        database = sql.Identifier(connection.info.dbname)
        raise AnalyticsError(
            Code.REFUSED,
            f"The login `{connection.info.user}` {power[0]}. Attach with one that can only read; "
            "if every login has this right, revoke it from PUBLIC. An administrator creates a "
            "reader like this, with the last three lines for each schema:"
            + sql.SQL(_PROPER_READER).format(database=database).as_string().rstrip(),
        )
