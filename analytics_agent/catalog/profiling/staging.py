"""What a freshly copied table gets before it is swapped in: statistics, a profile and a key."""

import asyncio
from itertools import islice

import pyarrow as pa
from psycopg import sql

from analytics_agent.catalog.indexes import add_primary_key
from analytics_agent.catalog.profiling.keys import key_candidates
from analytics_agent.catalog.profiling.profiler import Profiler
from analytics_agent.catalog.records import TableProfile
from analytics_agent.database.pool import Connection

_MAX_KEY_ATTEMPTS = 3
_LIKELY_PERIODS = 1000


async def finish_table(
    connection: Connection, staged: sql.Identifier, profiler: Profiler, name: str, source_id: str
) -> TableProfile:
    _, profile = await asyncio.gather(
        connection.execute(_analysis(staged, profiler.schema)),
        asyncio.to_thread(profiler.profile, name, source_id),
    )
    candidates = islice(key_candidates(profile, profiler.kept_rows()), _MAX_KEY_ATTEMPTS)
    while key := await asyncio.to_thread(lambda: next(candidates, None)):
        if await add_primary_key(connection, staged, key):
            profile = profile.with_distinct({key[0]: profile.row_count} if len(key) == 1 else {})
            return profile.model_copy(update={"key": key, "duplicate_rows": 0})
    return profile


def _analysis(table: sql.Identifier, schema: pa.Schema) -> sql.Composed:
    """The planner expects as many months as timestamps, and would sort every row to group them."""
    hint = sql.SQL("ALTER TABLE {} ALTER {} SET (n_distinct = {})")
    hints = [
        hint.format(table, sql.Identifier(field.name), _LIKELY_PERIODS)
        for field in schema
        if pa.types.is_timestamp(field.type)
    ]
    return sql.SQL("; ").join([*hints, sql.SQL("ANALYZE {}").format(table)])
