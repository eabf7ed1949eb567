"""Which outputs of a statement come from the data, and which its author merely typed."""

from sqlglot import exp

from analytics_agent.checks.query.aggregates import aggregate
from analytics_agent.checks.query.blocks import Block, Query, Ref, Term
from analytics_agent.checks.query.lineage import beneath
from analytics_agent.checks.query.syntax import bare, branches, is_nothing, number, uncast

_RANKS = (exp.RowNumber, exp.Rank, exp.DenseRank, exp.PercentRank, exp.CumeDist, exp.Ntile)


def grounded_outputs(query: Query, width: int) -> list[bool]:
    """For each of a result's `width` columns: does it derive from a table in every arm?"""
    arms = [_arm(arm, width) for arm in query.arms]
    return [False not in flags and True in flags for flags in zip(*arms, strict=True)]


def _arm(block: Block, width: int) -> list[bool | None]:
    """None stands for the NULL that pads an arm of a union."""
    flags = [
        None if isinstance(uncast(node), exp.Null) else _grounded(Term(block, node), False)
        for _, node in block.outputs
    ]
    # The `*` of a table without a profile hides which column is which.
    return flags if len(flags) == width else [all(flags)] * width


def _grounded(term: Term, tallied: bool) -> bool:
    """Under a sum or a mean (`tallied`), constants that the data chooses between are data."""
    block, node = term.block, bare(term.node)
    block.query.step()
    if isinstance(node, exp.Column):
        ref = block.resolve(node)
        return ref is not None and _column(ref, tallied)
    if isinstance(node, exp.Query):
        firsts = block.selected(node)
        return bool(firsts) and all(_grounded(first, tallied) for first in firsts)
    if isinstance(node, exp.Exists):
        return any(map(_has_table, block.subqueries.get(id(node.this.unnest()), [])))
    if found := aggregate(node):
        if found.counts_rows or isinstance(found.call, exp.Count):
            return _has_table(block)
        tallied = isinstance(found.call, exp.Sum | exp.Avg)
        return found.argument is not None and _grounded(term.at(found.argument), tallied)
    if isinstance(node, exp.Window):
        ranks = isinstance(node.this, _RANKS)
        return _has_table(block) if ranks else _grounded(term.at(node.this), tallied)
    if _cancels(node):
        return False
    if not tallied and (options := _options(node)):
        values = [option for option in options if not is_nothing(option)]
        return bool(values) and all(_grounded(term.at(value), False) for value in values)
    return any(_grounded(term.at(part), tallied) for part in node.iter_expressions())


def _column(ref: Ref, tallied: bool) -> bool:
    source = ref.source
    if source.stored:
        return True
    if not source.arms:
        arguments = [name for name in source.block.refs(source.node) if name.source is not source]
        return any(_column(argument, tallied) for argument in arguments)
    terms = ref.definitions()
    if len(terms) < len(source.arms):
        named = [(arm, out) for arm in source.arms for out in arm.outputs]
        terms = [Term(arm, out.node) for arm, out in named if out.name in (ref.name, "*")]
    # A union is often padded with zeros or NULLs, which put no figure into it.
    values = [term for term in terms if not is_nothing(term.node)]
    return bool(values) and all(_grounded(term, tallied) for term in values)


def _has_table(block: Block) -> bool:
    return any(source.stored for source in beneath(block))


def _options(node: exp.Expr) -> list[exp.Expr]:
    """The values of which an expression gives one."""
    if isinstance(node, exp.Case):
        return branches(node)
    if isinstance(node, exp.Coalesce | exp.Greatest | exp.Least):
        return [node.this, *node.expressions]
    return [node.this] if isinstance(node, exp.Nullif | exp.Round) else []


def _cancels(node: exp.Expr) -> bool:
    """`x * 0`, `x - x`, `x / x` and their like are the same for every x."""
    if not isinstance(node, exp.Mul | exp.Div | exp.Sub | exp.Pow | exp.Mod):
        return False
    left, right = uncast(node.this), uncast(node.expression)
    if isinstance(node, exp.Mul):
        return 0 in (number(left), number(right))
    if isinstance(node, exp.Pow):
        return number(right) == 0 or number(left) in (0, 1)
    return left == right or (not isinstance(node, exp.Sub) and number(left) == 0)
