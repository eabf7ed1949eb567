"""In a share or an ELSE, a row whose answer is unknown is silently counted as a no."""

import re
from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.aggregates import Aggregate, aggregate, aggregates
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.filters import is_narrowed
from analytics_agent.checks.query.kinds import NUMBERS, Kind
from analytics_agent.checks.query.lineage import Origin, definition, origin
from analytics_agent.checks.query.nulls import missing, tests_for_null
from analytics_agent.checks.query.rewrites import keep_filled
from analytics_agent.checks.query.syntax import branches, comparisons, core, number, string
from analytics_agent.checks.traps.suspicion import Suspicion, changes

_NOTABLE = 0.005
_ANY = ((">", 0), (">=", 1), ("<>", 0))


def unknown_as_no(block: Block) -> Iterator[Suspicion]:
    for division in block.find(exp.Div):
        above, below = (
            definition(Term(block, side), core) for side in (division.this, division.expression)
        )
        part, whole = aggregate(above.node), aggregate(below.node)
        if not part or not whole or not part.is_additive or not _counts_all(below.block, whole):
            continue
        if whole.conditions or above.block is not below.block:
            continue
        summed = [part.argument] if isinstance(part.call, exp.Sum) and part.argument else []
        for node in part.conditions or summed:
            flag = definition(above.at(node), core)
            if isinstance(flag.node, exp.Case) and number(branches(flag.node)[-1]) == 0:
                yield from _judge_case(flag, flag.node)
            yield from _judge(above.at(node), "are in the denominator, but never in the numerator")
    for mean in aggregates(block, exp.Avg):
        value = definition(Term(block, mean.argument), core) if mean.argument else None
        if (
            value
            and isinstance(value.node, exp.Case)
            and number(branches(value.node)[-1]) is not None
        ):
            yield from _judge_case(value, value.node)
    for key in block.group:
        value = definition(Term(block, key))
        # A last label such as 'other' or 'unknown' is meant to take what is left.
        if isinstance(value.node, exp.Case) and not _is_leftover(branches(value.node)[-1]):
            yield from _judge_case(value, value.node)


def _counts_all(block: Block, found: Aggregate) -> bool:
    """`count(*)`, or the count of an id that every row has."""
    counted = found.argument if isinstance(found.call, exp.Count) else None
    column = origin(Term(block, counted)) if counted else None
    return found.counts_rows or bool(column and column.repeats is False and not column.nulls)


def _is_leftover(default: exp.Expr) -> bool:
    leftover = "other|unknown|missing|rest|none|n/?a$|pending|undefined|not "
    return isinstance(default, exp.Null) or bool(
        re.match(leftover, (string(default) or "").lower())
    )


def _judge_case(term: Term, case: exp.Case) -> Iterator[Suspicion]:
    for branch in case.args["ifs"][:1]:
        yield from _judge(term.at(case.this or branch.this), "fall into the CASE's ELSE")


def _asks_for_any(test: Term, column: Origin) -> bool:
    """`photos > 0` asks for a value, where having none is written as NULL and never as 0."""
    block, node = definition(test)
    for subject, operator, value in comparisons(node):
        if (operator, 0 if string(value) == "" else number(value)) in _ANY:
            if column.kind is Kind.TEXT:
                return bool(subject.find(exp.Length)) or string(value) == ""
            plain = origin(Term(block, subject)) and column.kind in NUMBERS
            return bool(plain) and float(column.profile.min or 0) > 0
    return False


def _judge(term: Term, fate: str) -> Iterator[Suspicion]:
    for column in missing(term):
        if tests_for_null(term.block, column) or _asks_for_any(term, column):
            continue
        nulls, rows = column.nulls, column.table.row_count
        # A row without a category is plainly not of a given one; without a date, it is unknown,
        # as it is without one of two answers.
        measured, either = column.kind is not Kind.TEXT, len(column.profile.values or ()) == 2
        yield Suspicion(
            "NULL_LOGIC",
            f"Rows where {column.label} is NULL ({nulls:,} of the table's {rows:,}) {fate}.",
            "Leave them out with IS NOT NULL, or show them apart.",
            changes(
                "Without them", keep_filled(column), by=_NOTABLE if measured or either else 0.05
            ),
            sure=measured and nulls >= 0.01 * rows and not is_narrowed(term.block),
        )
