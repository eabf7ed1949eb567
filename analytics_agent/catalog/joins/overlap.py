"""How far two tables' columns share their values, and whether that makes a join."""

from psycopg import sql

from analytics_agent.catalog.probes import PROBE_SECONDS, attempt, listed
from analytics_agent.catalog.records import Join, Link, TableProfile
from analytics_agent.database.pool import Connection
from analytics_agent.records import Record

MIN_SHARED_VALUES = 5
"""For a join that only the values suggest."""
_SAMPLE_ROWS = 2_000
_SAMPLED_FROM_ROWS = 200_000

_OVERLAP = """
SELECT coalesce(sum(child.rows), 0), count(child.rows),
       coalesce(sum(parent.rows), 0), count(parent.rows),
       coalesce(sum(child.rows) FILTER (WHERE parent.rows IS NOT NULL), 0),
       coalesce(sum(parent.rows) FILTER (WHERE child.rows IS NOT NULL), 0),
       count(child.rows + parent.rows)
FROM (
    SELECT {child_columns}, count(*) FROM {child}
    WHERE ({child_columns}) IS NOT NULL GROUP BY {child_columns}
) AS child ({parts}, rows)
FULL JOIN (
    SELECT {parent_columns}, count(*) FROM {parent}
    WHERE ({parent_columns}) IS NOT NULL GROUP BY {parent_columns}
) AS parent ({parts}, rows) USING ({parts})
"""

_SAMPLE = """
SELECT count(*), count(DISTINCT ({parts})), count(*) FILTER (WHERE found),
       count(DISTINCT ({parts})) FILTER (WHERE found)
FROM (
    SELECT *, EXISTS (
        SELECT FROM {parent} AS parent WHERE ({parent_columns}) = ({child_parts})
    ) AS found
    FROM (
        SELECT {child_columns} FROM {child} WHERE ({child_columns}) IS NOT NULL LIMIT {limit}
    ) AS child ({parts})
) AS sample
"""


class Overlap(Record):
    """Counts of the rows and different values that are not NULL."""

    child_rows: int = 0
    child_values: int = 0
    parent_rows: int = 0
    parent_values: int = 0
    matched_child_rows: int = 0
    matched_parent_rows: int = 0
    shared_values: int = 0
    whole: bool = True
    """False if only the child's first rows were looked up, and the parent is not counted."""


async def measure(
    connection: Connection, schema: str, link: Link, child: TableProfile, parent: TableProfile
) -> Overlap:
    as_text = _types_differ(link, child, parent)

    def compared(columns: tuple[str, ...]) -> sql.Composed:
        spelling = sql.SQL("{}::text" if as_text else "{}")
        return sql.SQL(", ").join(spelling.format(sql.Identifier(column)) for column in columns)

    parts = tuple(f"part_{number}" for number, _ in enumerate(link.child_columns))
    names: dict[str, sql.Composable] = {
        "child": sql.Identifier(schema, link.child),
        "child_columns": compared(link.child_columns),
        "child_parts": sql.SQL(", ").join(sql.Identifier("child", part) for part in parts),
        "parent": sql.Identifier(schema, link.parent),
        "parent_columns": compared(link.parent_columns),
        "parts": listed(parts),
        "limit": sql.Literal(_SAMPLE_ROWS),
    }
    # On a large table a glance rejects a wrong guess, and stands in if the full count times out.
    glance = Overlap(whole=False)
    if child.row_count > _SAMPLED_FROM_ROWS and parent.key == link.parent_columns and not as_text:
        if rows := await attempt(connection, sql.SQL(_SAMPLE).format(**names), PROBE_SECONDS):
            fields = ("child_rows", "child_values", "matched_child_rows", "shared_values")
            glance = glance.model_copy(update=dict(zip(fields, rows[0], strict=True)))
        if link.basis != "name" and not confirms(glance, link):
            return glance
    if rows := await attempt(connection, sql.SQL(_OVERLAP).format(**names), PROBE_SECONDS):
        return Overlap.model_validate(dict(zip(Overlap.model_fields, rows[0], strict=False)))
    return glance


def confirms(overlap: Overlap, link: Link) -> bool:
    if link.basis == "declared":
        return True
    if not overlap.shared_values:
        return False
    found = overlap.shared_values / overlap.child_values
    used = overlap.shared_values / overlap.parent_values if overlap.whole else None
    if link.basis == "name":
        # The parent may be an extract, all of whose values are used by a much larger child.
        is_extract = (used or 0) >= 0.9 and found >= 0.05
        return is_extract or max(found, overlap.matched_child_rows / overlap.child_rows) >= 0.5
    if link.basis == "noun" and used is not None and used < 0.02:
        return False  # a `rating` from 1 to 5 is found among any table of ratings' ids
    return found >= 0.9 and (link.basis != "values" or overlap.shared_values >= MIN_SHARED_VALUES)


def as_join(overlap: Overlap, link: Link, child: TableProfile, parent: TableProfile) -> Join:
    if overlap.whole:
        one_parent = overlap.parent_rows == overlap.parent_values
        one_child = overlap.child_rows == overlap.child_values
    else:
        one_parent, one_child = parent.key == link.parent_columns, child.key == link.child_columns
    if one_child and not one_parent and overlap.whole:  # it points the other way
        turned = overlap.model_copy(
            update={
                "child_rows": overlap.parent_rows,
                "child_values": overlap.parent_values,
                "matched_child_rows": overlap.matched_parent_rows,
                "parent_rows": overlap.child_rows,
                "parent_values": overlap.child_values,
                "matched_parent_rows": overlap.matched_child_rows,
            }
        )
        back = Link(link.parent, link.parent_columns, link.child, link.child_columns, link.basis)
        return as_join(turned, back, parent, child)
    return Join(
        child=link.child,
        child_columns=link.child_columns,
        parent=link.parent,
        parent_columns=link.parent_columns,
        cardinality=("one_to_one" if one_child else "many_to_one")
        if one_parent
        else "many_to_many",
        orphans=overlap.child_rows - overlap.matched_child_rows if overlap.whole else None,
        childless=parent.row_count - overlap.matched_parent_rows if overlap.whole else None,
        declared=link.basis == "declared",
        as_text=_types_differ(link, child, parent),
    )


def _types_differ(link: Link, child: TableProfile, parent: TableProfile) -> bool:
    ours, theirs = ({c.name: c.family or c.type for c in t.columns} for t in (child, parent))
    pairs = zip(link.child_columns, link.parent_columns, strict=True)
    return any(ours[mine] != theirs[other] for mine, other in pairs)
