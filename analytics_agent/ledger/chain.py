"""Checks a hash chain: each link is the SHA-256 of the link before it and its record's digest."""

import hashlib

from psycopg import sql
from psycopg.rows import dict_row
from psycopg.types.string import TextLoader

from analytics_agent.database.pool import Connection
from analytics_agent.ledger.store import TABLES, Ledger, chain_column, digest, table_of
from analytics_agent.records import Record


class Head(Record):
    """A chain's end. Kept elsewhere, it shows a cut tail or a full rewrite."""

    chain_id: str
    position: int
    hash: str


async def head_of(ledger: Ledger, chain_id: str) -> Head:
    async with ledger.pool.connection() as connection:
        cursor = await connection.execute(
            """
            SELECT position, hash FROM ledger.links
            WHERE chain_id = %s ORDER BY position DESC LIMIT 1
            """,
            [chain_id],
        )
        position, link = await cursor.fetchone() or (0, b"")
    return Head(chain_id=chain_id, position=position, hash=link.hex())


async def breaks_in(ledger: Ledger, chain_id: str, known: Head | None = None) -> list[str]:
    """What is wrong with a session's or a workspace's chain; nothing, where it is whole."""
    async with ledger.pool.connection() as connection, connection.transaction():
        await connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        digests = await _digests(connection, chain_id)
        cursor = await connection.execute(
            "SELECT position, record_id, hash FROM ledger.links WHERE chain_id = %s ORDER BY 1",
            [chain_id],
        )
        links = await cursor.fetchall()

    breaks, last_position, last_hash = [], 0, b""
    for position, record_id, link in links:
        content = digests.pop(record_id, None)
        if position != last_position + 1:
            breaks.append(f"Links before {record_id} were removed.")
        elif content is None:
            breaks.append(f"{record_id} was removed.")
        elif hashlib.sha256(last_hash + content).digest() != link:
            breaks.append(f"{record_id} was edited.")
        last_position, last_hash = position, link
    breaks += [f"{record_id} is in no link of the chain." for record_id in digests]
    held = {(0, ""), *((position, link.hex()) for position, _, link in links)}
    if known and (known.position, known.hash) not in held:
        breaks.append(f"The chain of {chain_id} no longer holds the known head: cut or rewritten.")
    return breaks


async def _digests(connection: Connection, chain_id: str) -> dict[str, bytes]:
    digests: dict[str, bytes] = {}
    for kind in TABLES:
        async with connection.cursor("records", row_factory=dict_row) as cursor:
            cursor.adapters.register_loader("json", TextLoader)
            statement = sql.SQL("SELECT * FROM {} WHERE {} = %s")
            await cursor.execute(
                statement.format(table_of(kind), sql.Identifier(chain_column(kind))), [chain_id]
            )
            digests |= {row["id"]: digest(row) async for row in cursor}
    return digests
