"""The statements that only fetch rows, of which no trap would warn."""

from sqlglot import exp

from analytics_agent.checks.query.blocks import Block, Query
from analytics_agent.checks.query.lineage import traced

_CLAUSES = {"expressions", "from_", "where", "limit", "offset"}


def only_fetches(query: Query) -> bool:
    """Whether it shows columns of one table as they are: of any rows, or of those with an id."""
    if len(query.blocks) != 1 or not isinstance(select := query.tree, exp.Select):
        return False
    block = query.arms[0]
    return (
        all(clause in _CLAUSES or not value for clause, value in select.args.items())
        and all(source.stored for source in block.sources)
        and all(isinstance(output, exp.Column | exp.Star) for output in select.expressions)
        and len(block.where) <= 1
        and all(_is_lookup(block, condition) for condition in block.where)
    )


def _is_lookup(block: Block, condition: exp.Expr) -> bool:
    if not isinstance(condition, exp.EQ) or not isinstance(condition.expression, exp.Literal):
        return False
    found = traced(block.resolve(condition.this))
    if not found or found.identifies is None:
        return False
    # Where all of a text's values are known, a misspelt one is warned of.
    return found.profile.family in ("number", "uuid") or (
        found.profile.family == "text" and found.profile.values is None
    )
