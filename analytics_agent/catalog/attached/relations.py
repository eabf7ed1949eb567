"""The tables and views that the login may read."""

from collections.abc import Collection
from typing import NamedTuple

from psycopg.rows import args_row

from analytics_agent.database.pool import Connection


class Stored(NamedTuple):
    """A relation, as of one look."""

    oid: int
    schema: str
    own_name: str
    visible: bool
    """Whether its bare name finds it, by the login's `search_path`."""
    path: str
    """As SQL spells it."""
    kind: str
    rows: int | None
    """PostgreSQL's estimate."""
    comment: str
    revision: str
    """Changes with its columns, constraints, comments and grants."""

    @property
    def name(self) -> str:
        return self.own_name if self.visible else f"{self.schema}.{self.own_name}"


_RELATIONS = """
SELECT c.oid, nspname::text, relname::text, pg_catalog.pg_table_is_visible(c.oid),
       pg_catalog.format('%%I.%%I', nspname, relname), relkind::text,
       CASE WHEN reltuples >= 0 AND relkind <> 'v' THEN reltuples::bigint
            WHEN relkind = 'p' THEN (
                WITH RECURSIVE parts (oid) AS (
                    SELECT c.oid UNION ALL
                    SELECT inhrelid FROM pg_catalog.pg_inherits JOIN parts ON inhparent = parts.oid)
                SELECT CASE WHEN min(reltuples) >= 0 THEN sum(reltuples::bigint)::bigint END
                FROM parts JOIN pg_catalog.pg_class USING (oid) WHERE relkind <> 'p')
       END,
       coalesce((SELECT description FROM pg_catalog.pg_description
                 WHERE (objoid, classoid, objsubid) = (c.oid, c.tableoid, 0)), ''),
       pg_catalog.concat_ws(' ', c.xmin,
           (SELECT sum(xmin::text::bigint) FROM pg_catalog.pg_attribute
            WHERE attrelid = c.oid AND attnum > 0),
           (SELECT sum(oid::bigint) FROM pg_catalog.pg_constraint WHERE conrelid = c.oid),
           (SELECT sum(xmin::text::bigint) FROM pg_catalog.pg_description WHERE objoid = c.oid))
FROM pg_catalog.pg_class AS c JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^pg_|^information_schema$'
  AND pg_catalog.has_schema_privilege(n.oid, 'USAGE')
  AND pg_catalog.has_any_column_privilege(c.oid, 'SELECT')
  AND NOT (relkind = 'v' AND EXISTS (  -- an extension's view is a function in disguise
      SELECT FROM pg_catalog.pg_depend WHERE (classid, objid, deptype) = (c.tableoid, c.oid, 'e')))
"""


async def listed(connection: Connection) -> list[Stored]:
    """A partitioned table stands for its parts."""
    return await _fetch(connection, "AND NOT relispartition ORDER BY 4 DESC, 2, 3", [])


async def named(connection: Connection, names: Collection[str]) -> list[Stored]:
    """Those of these names, in any schema."""
    return await _fetch(connection, "AND relname = ANY (%s::name[])", [list(names)])


async def _fetch(connection: Connection, rest: str, given: list[object]) -> list[Stored]:
    async with connection.cursor(row_factory=args_row(Stored)) as cursor:
        await cursor.execute(_RELATIONS + rest, given)
        return await cursor.fetchall()
