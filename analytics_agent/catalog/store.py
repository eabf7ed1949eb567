"""Profiles and overlaps in PostgreSQL, by source version, for every process to share."""

from collections.abc import Sequence
from contextlib import suppress

import psycopg

from analytics_agent.catalog.joins.overlap import Overlap
from analytics_agent.catalog.records import Link, TableProfile
from analytics_agent.database.pool import Connection


async def add_profile(connection: Connection, profile: TableProfile) -> None:
    await connection.execute(
        "INSERT INTO catalog.profiles VALUES (%s, %s) ON CONFLICT DO NOTHING",
        [profile.source_id, profile.to_json()],
    )


async def forget(connection: Connection, source_id: str | None) -> None:
    """A profile quotes its table's values, so it goes when the table does."""
    await connection.execute("DELETE FROM catalog.profiles WHERE source_id = %s", [source_id])


async def profiles(connection: Connection, source_ids: Sequence[str]) -> list[TableProfile]:
    cursor = await connection.execute(
        "SELECT profile::text FROM catalog.profiles WHERE source_id = ANY (%s)", [list(source_ids)]
    )
    return [TableProfile.model_validate_json(text) for (text,) in await cursor.fetchall()]


async def counted_profile(connection: Connection, source_id: str) -> TableProfile | None:
    """The profile, if some process has already tried to count what it lacked."""
    cursor = await connection.execute(
        "SELECT profile::text FROM catalog.profiles WHERE source_id = %s AND counted", [source_id]
    )
    row = await cursor.fetchone()
    return TableProfile.model_validate_json(row[0]) if row else None


async def mark_counted(connection: Connection, profile: TableProfile) -> None:
    await connection.execute(
        "UPDATE catalog.profiles SET profile = %s, counted = true WHERE source_id = %s",
        [profile.to_json(), profile.source_id],
    )


async def overlap(
    connection: Connection, link: Link, child: TableProfile, parent: TableProfile
) -> Overlap | None:
    cursor = await connection.execute(
        """
        SELECT overlap FROM catalog.overlaps
        WHERE (child_id, child_columns, parent_id, parent_columns) = (%s, %s, %s, %s)
        """,
        _identity(link, child, parent),
    )
    row = await cursor.fetchone()
    return Overlap.model_validate(row[0]) if row else None


async def add_overlap(
    connection: Connection, link: Link, child: TableProfile, parent: TableProfile, found: Overlap
) -> None:
    with suppress(psycopg.errors.ForeignKeyViolation):  # a table was replaced meanwhile
        await connection.execute(
            "INSERT INTO catalog.overlaps VALUES (%s, %s, %s, %s, %s) ON CONFLICT DO NOTHING",
            [*_identity(link, child, parent), found.to_json()],
        )


def _identity(link: Link, child: TableProfile, parent: TableProfile) -> list[object]:
    return [child.source_id, list(link.child_columns), parent.source_id, list(link.parent_columns)]
