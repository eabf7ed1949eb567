"""A join on columns that do not refer to each other matches nothing, or matches by accident."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from sqlglot import exp

from analytics_agent.catalog.records import Catalog, Join
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.joins import link
from analytics_agent.checks.query.lineage import Origin, origin, traced
from analytics_agent.checks.query.rewrites import identifier, table_of
from analytics_agent.checks.traps.suspicion import Suspicion, measures


def wrong_join_key(block: Block) -> Iterator[Suspicion]:
    catalog = block.query.catalog
    ties = [tie for predicate in block.predicates if (tie := link(block, predicate))]
    ends = [(traced(tie.near), traced(tie.far)) for tie in ties]
    for member in block.find(exp.In):
        listed = block.selected(subquery) if (subquery := member.args.get("query")) else []
        ends += [(origin(Term(block, member.this)), origin(value)) for value in listed]
    pairs = [(a, b) for a, b in ends if a and b and a.label != b.label]
    for a, b in pairs:
        # A second condition between two tables that are properly joined is a filter.
        same = [p for p in pairs if {c.ref.source for c in p} == {a.ref.source, b.ref.source}]
        if any(_relatives(catalog, one) & _relatives(catalog, other) for one, other in same):
            continue
        usual = _usual_join(catalog, a, b)
        yield Suspicion(
            "DROPPED_ROWS",
            f"{a.label} and {b.label} are not known to refer to each other.",
            f"The tables join on {_written(usual)}." if usual else "See the joins in list_sources.",
            measures(partial(_question, a, b), partial(_effect, usual is not None)),
            sure=usual is not None and a.table.exact,
        )


def _relatives(catalog: Catalog, column: Origin) -> set[str]:
    """A column and all that it refers to, directly or in steps."""
    found = {column.label}
    steps = [
        (f"{join.child}.{child}", f"{join.parent}.{parent}")
        for join in catalog.joins
        for child, parent in zip(join.child_columns, join.parent_columns, strict=True)
    ]
    while more := {parent for child, parent in steps if child in found} - found:
        found |= more
    return found


def _usual_join(catalog: Catalog, a: Origin, b: Origin) -> Join | None:
    """The tables' own join, if the query has half of it and the wrong other half."""
    for join in catalog.joins if a.name != b.name else ():
        for child, parent in ((a, b), (b, a)):
            tables = (join.child, join.parent) == (child.table.table, parent.table.table)
            half = child.name in join.child_columns or parent.name in join.parent_columns
            stray = parent if child.name in join.child_columns else child
            elsewhere = stray.repeats is False or len(_relatives(catalog, stray)) > 1
            if tables and half and (stray is parent or elsewhere):
                return join
    return None


def _written(join: Join) -> str:
    pairs = zip(join.child_columns, join.parent_columns, strict=True)
    return " AND ".join(f"{join.child}.{child} = {join.parent}.{key}" for child, key in pairs)


def _question(a: Origin, b: Origin) -> str:
    # As sets of values: a join that matches nothing can take minutes to find that out.
    left, right = (f"SELECT DISTINCT {identifier(c.name)} AS v FROM {table_of(c)}" for c in (a, b))
    return f"""
        SELECT count(*) FILTER (WHERE sides = 2), count(*)
        FROM (SELECT count(*) AS sides FROM (
                  SELECT v::text FROM ({left}) a UNION ALL SELECT v::text FROM ({right}) b) two
              WHERE v IS NOT NULL GROUP BY v) counted"""


def _effect(misjoined: bool, row: Sequence[Any]) -> str | None:
    shared, values = row
    if values and (misjoined or not shared):
        return f"They share {shared:,} of their {values:,} values."
    return None
