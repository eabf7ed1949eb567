"""Defog ships each database as a PostgreSQL dump; a workspace is a folder of files."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from psycopg import sql

from analytics_agent.database.pool import Pool

_NEW_SCHEMA = re.compile(r"CREATE SCHEMA (?:IF NOT EXISTS )?(\w+)\s*;", re.IGNORECASE)


def without_schemas(statement: str, dump: str) -> str:
    """A workspace has one schema, so the dump's own are dropped from names."""
    schemas = "|".join(["public", *_NEW_SCHEMA.findall(dump)])
    return re.sub(rf"(?<![\w.@/'])({schemas})\.(?=\w)", "", _NEW_SCHEMA.sub("", statement))


async def unpack(dump: str, folder: Path, scratch: Pool) -> None:
    """Run the dump in a transaction that is rolled back, and keep each table as Parquet."""
    folder.mkdir(parents=True)
    async with scratch.connection() as connection, connection.transaction(force_rollback=True):
        await connection.execute("CREATE SCHEMA dump; SET LOCAL search_path = dump")
        await connection.execute(without_schemas(dump, dump).encode())
        tables = await connection.execute(
            "SELECT tablename FROM pg_tables WHERE schemaname = 'dump'"
        )
        for (name,) in await tables.fetchall():
            cursor = await connection.execute(sql.SQL("TABLE {}").format(sql.Identifier(name)))
            rows = await cursor.fetchall()
            columns = {
                column.name: [row[place] for row in rows]
                for place, column in enumerate(cursor.description or ())
            }
            pq.write_table(pa.table(columns), folder / f"{name}.parquet")
