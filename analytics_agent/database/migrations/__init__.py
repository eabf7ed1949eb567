"""Alembic migrations. A revision's id is the number that starts its file's name."""

from pathlib import Path

import psycopg

from analytics_agent.database.pool import Connection
from analytics_agent.errors import AnalyticsError, Code

_FOLDER = Path(__file__).parent


async def is_current(connection: Connection) -> bool:
    """Answered without Alembic, whose import would cost every start a third of a second."""
    head = max(path.name.partition("_")[0] for path in _FOLDER.glob("versions/[0-9]*.py"))
    try:
        cursor = await connection.execute("SELECT version_num FROM public.alembic_version")
    except psycopg.errors.UndefinedTable:
        return False
    (stored,) = await cursor.fetchone() or ("",)
    if stored > head:
        message = "This database was written by a newer analytics-agent. Upgrade to open it."
        raise AnalyticsError(Code.UNAVAILABLE, message)
    return bool(stored == head)


def upgrade(url: str) -> None:
    """Apply what is missing in one transaction, while other processes wait their turn."""
    import sqlalchemy
    from alembic import command, config

    engine = sqlalchemy.create_engine(
        "postgresql+psycopg://", creator=lambda: psycopg.connect(url), poolclass=sqlalchemy.NullPool
    )
    with engine.begin() as connection:
        connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('migrations'))")
        options = config.Config(attributes={"connection": connection})
        options.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
        command.upgrade(options, "head")
