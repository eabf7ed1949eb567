"""A condition that is true for every row, or for none, whatever the data; or a part of one."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from sqlglot import exp

from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.lineage import definition
from analytics_agent.checks.query.periods import moment
from analytics_agent.checks.query.rewrites import over_rows, replace
from analytics_agent.checks.query.syntax import (
    bare,
    choices,
    number,
    operands,
    shown,
    sql,
    string,
    uncast,
)
from analytics_agent.checks.traps.suspicion import Suspicion, measures

_NO_SUNDAY = {"dow": 7, "isodow": 0}


def idle_conditions(block: Block) -> Iterator[Suspicion]:
    for node in block.find(exp.EQ):
        if (ref := block.resolve(node.this)) and ref == block.resolve(node.expression):
            yield _idle(block, node, "compares a column with itself", "Qualify both sides.")
    for between in block.find(exp.Between):
        low, high = (Term(block, between.args[end]) for end in ("low", "high"))
        if not between.args.get("symmetric") and _descends(low, high):
            yield _idle(block, between, "is never true", "Put the lower bound first.")
    for chain in block.find(exp.Or, exp.And):
        if type(chain.parent) is not type(chain):
            test = exp.NEQ if isinstance(chain, exp.Or) else exp.EQ
            tests = [t for t in operands(chain, type(chain))[:50] if isinstance(t, test)]
            if any(_conflict(block, a, b) for a, b in combinations(tests, 2)):
                always = test is exp.NEQ
                verdict = "is true for every value" if always else "is never true"
                yield _idle(block, chain, verdict, "Use NOT IN." if always else "Use IN.")
    for member in block.find(exp.In):
        subquery, ref = member.args.get("query"), block.resolve(member.this)
        for arm, listed in block.selected(subquery) if subquery and ref else ():
            if arm.resolve(listed) == ref:
                verdict = "selects the outer row's own column, which its table lacks"
                yield _idle(block, member, verdict, "Qualify the subquery's column.")
    if block.find(exp.Extract):
        yield from _missed_sundays(block)


def _missed_sundays(block: Block) -> Iterator[Suspicion]:
    for node in block.find(exp.EQ, exp.In, exp.Between):
        subject, values = choices(node) or (node.this, list(node.iter_expressions())[1:])
        field, days = definition(Term(block, subject), uncast).node, set(map(number, values))
        unit = field.name.lower() if isinstance(field, exp.Extract) else ""
        # A list with both numbers is right either way.
        if unit in _NO_SUNDAY and days & {0, 7} == {_NO_SUNDAY[unit]}:
            verdict = f"does not match Sundays: {unit} is never {_NO_SUNDAY[unit]}"
            yield _idle(block, node, verdict, "Sunday is 0 in dow, and 7 in isodow.")


def _descends(low: Term, high: Term) -> bool:
    start, end = number(low.node), number(high.node)
    first, last = moment(low), moment(high)
    return (start is not None and end is not None and start > end) or bool(
        first and last and first > last
    )


def _conflict(block: Block, a: exp.Expr, b: exp.Expr) -> bool:
    values = [bare(test.expression) for test in (a, b)]
    if not all(isinstance(value, exp.Literal) for value in values) or not block.refs(a.this):
        return False
    first, second = (number(value) if value.is_number else string(value) for value in values)
    return bool(a.this == b.this) and type(first) is type(second) and first != second


def _idle(block: Block, node: exp.Expr, verdict: str, fix: str) -> Suspicion:
    outputs = f"count(*) FILTER (WHERE {sql(node)}), count(*)"
    return Suspicion(
        "LIKELY_SLIP",
        f"{shown(node)} {verdict}.",
        fix,
        measures(
            partial(over_rows, block, outputs, [replace(node, "TRUE")]),
            lambda row: f"It holds for {row[0]:,} of {row[1]:,} rows.",
        ),
        sure=True,
    )
