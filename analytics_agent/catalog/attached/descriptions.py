"""Columns, comments, declared keys and PostgreSQL's own statistics, as inexact profiles."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from psycopg.rows import namedtuple_row

from analytics_agent.catalog.attached.estimates import Statistics, estimated
from analytics_agent.catalog.attached.relations import Stored
from analytics_agent.catalog.records import ColumnProfile, TableProfile
from analytics_agent.database.pool import Connection
from analytics_agent.ledger.records import new_id

# pg_stats shows only what the login may read. A parent's statistics include its children's.
_COLUMNS = """
SELECT attrelid AS oid, a.attname::text AS name,
       pg_catalog.format_type(coalesce(nullif(typbasetype, 0), atttypid), NULL) AS type,
       typname::text AS type_name, attnotnull AS required,
       coalesce(pg_catalog.col_description(attrelid, attnum), '') AS comment, s.*
FROM pg_catalog.pg_attribute AS a
JOIN pg_catalog.pg_class AS c ON c.oid = attrelid
JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
JOIN pg_catalog.pg_type AS t ON t.oid = atttypid
LEFT JOIN LATERAL (
    SELECT null_frac, n_distinct, most_common_freqs AS frequencies,
           CASE WHEN avg_width < 100 THEN most_common_vals::text::text[] END AS common,
           CASE WHEN typcategory IN ('N', 'D') THEN histogram_bounds::text::text[] END AS bounds
    FROM pg_catalog.pg_stats
    WHERE (schemaname, tablename, attname) = (nspname, relname, a.attname) AND typcategory <> 'A'
    ORDER BY inherited DESC LIMIT 1
) AS s ON true
WHERE attrelid = ANY (%s::oid[]) AND attnum > 0 AND NOT attisdropped
  AND pg_catalog.has_column_privilege(attrelid, attnum, 'SELECT')
ORDER BY attrelid, attnum
"""

_CONSTRAINTS = """
SELECT conrelid, contype::text, confrelid,
       ARRAY(SELECT attname::text FROM unnest(conkey) WITH ORDINALITY AS k (attnum, place)
             JOIN pg_catalog.pg_attribute USING (attnum) WHERE attrelid = conrelid ORDER BY place),
       ARRAY(SELECT attname::text FROM unnest(confkey) WITH ORDINALITY AS k (attnum, place)
             JOIN pg_catalog.pg_attribute USING (attnum) WHERE attrelid = confrelid ORDER BY place)
FROM pg_catalog.pg_constraint
WHERE conrelid = ANY (%s::oid[]) AND contype IN ('p', 'u', 'f') ORDER BY contype, oid
"""


class ForeignKey(NamedTuple):
    columns: tuple[str, ...]
    parent_oid: int
    parent_columns: tuple[str, ...]
    unique: bool
    """Whether its own columns are unique too."""


class Description(NamedTuple):
    stored: Stored
    profile: TableProfile
    foreign_keys: tuple[ForeignKey, ...]
    type_names: frozenset[str]
    has_statistics: bool
    sampled_at: float | None = None


async def describe(
    connection: Connection, workspace_id: str, relations: Sequence[Stored]
) -> list[Description]:
    oids = [relation.oid for relation in relations]
    columns, constraints = defaultdict(list), defaultdict(list)
    async with connection.cursor(row_factory=namedtuple_row) as cursor:
        for row in await (await cursor.execute(_COLUMNS, [oids])).fetchall():
            columns[row[0]].append(row)
    for oid, *constraint in await (await connection.execute(_CONSTRAINTS, [oids])).fetchall():
        constraints[oid].append(constraint)
    return [_description(workspace_id, r, columns[r.oid], constraints[r.oid]) for r in relations]


def _description(
    workspace_id: str, stored: Stored, rows: list[Any], constraints: list[list[Any]]
) -> Description:
    readable, required = {row.name for row in rows}, {row.name for row in rows if row.required}
    unique = [tuple(own) for kind, _, own, _ in constraints if kind != "f"]
    keys = (key for key in unique if required.issuperset(key))  # the primary key comes first
    foreign_keys = tuple(
        ForeignKey(tuple(own), parent, tuple(theirs), any(set(key) <= set(own) for key in unique))
        for kind, parent, own, theirs in constraints
        if kind == "f" and readable.issuperset(own)
    )
    profile = TableProfile(
        table=stored.name,
        # Its rows are not ours to know, so a version is a name with its columns.
        source_id=new_id(
            "src", workspace_id, stored.path, stored.name, repr([r[1:3] for r in rows])
        ),
        row_count=stored.rows or 0,
        columns=tuple(_column(row, stored.rows or 0) for row in rows),
        key=next(keys, ()),
        exact=False,
        description=stored.comment,
    )
    analysed = any(row.null_frac is not None for row in rows)
    return Description(
        stored, profile, foreign_keys, frozenset(r.type_name for r in rows), analysed
    )


def _column(row: Any, row_count: int) -> ColumnProfile:
    column = ColumnProfile(name=row.name, type=row.type, description=row.comment)
    if row.null_frac is not None:
        # A negative count is a share of the rows.
        distinct = round(-row.n_distinct * row_count if row.n_distinct < 0 else row.n_distinct)
        common = dict(zip(row.common or (), row.frequencies or (), strict=False))
        found = Statistics(row.null_frac, distinct or None, common, row.bounds or [])
        column = estimated(column, found, row_count)
    return column.model_copy(update={"nulls": 0}) if row.required else column
