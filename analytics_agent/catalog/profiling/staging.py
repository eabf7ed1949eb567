"""What a freshly copied table gets before it is swapped in: statistics, a profile and a key."""

import asyncio
from itertools import islice

from psycopg import sql

from analytics_agent.catalog.indexes import add_primary_key
from analytics_agent.catalog.profiling.keys import key_candidates
from analytics_agent.catalog.profiling.profiler import Profiler
from analytics_agent.catalog.records import TableProfile
from analytics_agent.database.pool import Connection

_MAX_KEY_ATTEMPTS = 3


async def finish_table(
    connection: Connection, staged: sql.Identifier, profiler: Profiler, name: str, source_id: str
) -> TableProfile:
    _, profile = await asyncio.gather(
        connection.execute(sql.SQL("ANALYZE {}").format(staged)),
        asyncio.to_thread(profiler.profile, name, source_id),
    )
    candidates = islice(key_candidates(profile, profiler.kept_rows()), _MAX_KEY_ATTEMPTS)
    while key := await asyncio.to_thread(lambda: next(candidates, None)):
        if await add_primary_key(connection, staged, key):
            profile = profile.with_distinct({key[0]: profile.row_count} if len(key) == 1 else {})
            return profile.model_copy(update={"key": key, "duplicate_rows": 0})
    return profile
