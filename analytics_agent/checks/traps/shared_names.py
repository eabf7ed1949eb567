"""Grouping by a name lumps together the different things that bear it."""

from collections.abc import Iterator

from analytics_agent.catalog.words import stem, stems
from analytics_agent.checks.query import names
from analytics_agent.checks.query.aggregates import aggregates
from analytics_agent.checks.query.blocks import Block, Ref, Term
from analytics_agent.checks.query.grain import grain_of
from analytics_agent.checks.query.lineage import origin
from analytics_agent.checks.query.rewrites import append
from analytics_agent.checks.query.syntax import sql
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def shared_names(block: Block) -> Iterator[Suspicion]:
    # Alone, a table is grouped by name in order to find the namesakes.
    for key in block.group if len(block.sources) > 1 and aggregates(block) else ():
        column = origin(Term(block, key))
        if not column or column.repeats is False or len(column.table.key) != 1:
            continue
        # `name`, `track_title` or `last_name`, but not `category_name`.
        said = set(stems(column.name)) - {*names.entity(column.table), "first", "last", "full"}
        if said not in ({stem("name")}, {stem("title")}):
            continue
        source, keyed = column.ref.source, names.identified(column.table, column.table.key[0])
        if (keyed or ())[-1:] != names.entity(column.table):
            continue
        if source.block is block and source not in grain_of(block).settled(keys=block.group):
            identity = Ref(source, column.table.key[0])
            yield Suspicion(
                "WRONG_GRAIN",
                f"GROUP BY merges different rows of {source.label} that share a name.",
                f"Group by {identity.name} too.",
                changes("Kept apart", append(block.select.args["group"], sql(identity.term.node))),
            )
