import re
from collections.abc import AsyncIterator, Iterator
from itertools import pairwise

from sqlglot import exp

from analytics_agent.checks.claims import BoundCell, Figure
from analytics_agent.checks.query.aggregates import aggregate
from analytics_agent.checks.query.blocks import Query, Term
from analytics_agent.checks.query.lineage import definition, origin
from analytics_agent.checks.query.syntax import choices, negated, shown, string
from analytics_agent.checks.validation.analysis import Analysis
from analytics_agent.checks.validation.claims import Claim, Statement, bound_to, quoted
from analytics_agent.checks.validation.records import Issue

_SMALL_BASE = 30
_LARGE_TABLE = 10 * _SMALL_BASE
_PERCENT = re.compile(r"%|per ?cent\b")
_OF = re.compile(r"( \w+)? (out )?of (the |all )?")
_ASIDE = re.compile(r"( \w+){0,3}( \(|, or )")
_WHOLE = re.compile(r"\W* of (all|the total|total|every)\b")


async def denominators(analysis: Analysis) -> AsyncIterator[Issue]:
    """A percentage is taken of what its sentence says, and of enough rows to mean something."""
    for index, claim in enumerate(analysis.claims):
        for said in claim.statements:
            rates = [one for one in said.figures if one.cells and _PERCENT.search(one.text)]
            issues = list(_mismatched(claim, said))
            for rate in (rate for rate in rates if rate.status == "bound"):
                issues += _narrowed(analysis, claim, rate)
                issues += await _thin(analysis, said, rate)
            for issue in issues:
                yield issue.model_copy(update={"claim": index})


def _mismatched(claim: Claim, said: Statement) -> Iterator[Issue]:
    """In "3 of 10 (40%)" each figure may have its cell, and the three still disagree."""
    single = [one for one in said.figures if len(one.cells) == 1 and not one.derivation]
    for (part, whole), rate in zip(pairwise(single), single[2:], strict=False):
        if not (
            _OF.fullmatch(claim.text[part.end : whole.start])
            and _ASIDE.fullmatch(claim.text[whole.end : rate.start])
            and _PERCENT.search(rate.text)
        ):
            continue
        top, bottom, stated = (_number(one.cells[0]) for one in (part, whole, rate))
        share = 100 * top / bottom if bottom else 0
        if min(abs(share - stated), abs(share - 100 * stated)) > 0.5:
            yield Issue(
                code="WRONG_DENOMINATOR",
                severity="warning",
                execution_id=rate.cells[0].execution_id,
                message=f"{part.text} of {whole.text} is {share:.1f}%, not {rate.text}: that rate "
                "has another denominator. Give the counts that it was computed from.",
            )


def _narrowed(analysis: Analysis, claim: Claim, rate: Figure) -> Iterator[Issue]:
    """ "Of all orders", where the query kept only some and the text never says which."""
    if not _WHOLE.match(claim.text, rate.end):
        return
    text = " ".join(analysis.sentences).casefold()
    for execution_id in bound_to([rate]):
        for statement, query in analysis.queries(execution_id):
            for condition, values in _filters(query):
                if not any(re.search(rf"\b{re.escape(_spoken(v))}", text) for v in values):
                    yield Issue(
                        code="FILTERED_DENOMINATOR",
                        severity="warning",
                        execution_id=statement.id,
                        message=f"“{rate.text}” is said to be of the whole, but its query keeps "
                        f"only rows where {shown(condition)}. Name that base in the text.",
                    )


def _filters(query: Query) -> Iterator[tuple[exp.Expr, list[str]]]:
    """Conditions that hold a table's column to named values, in every reading of that table."""
    blocks = list(query.blocks.values())
    tables = [source.table.table for block in blocks for source in block.sources if source.table]
    for block in blocks:
        for condition in block.conditions:
            chosen = choices(condition.this if isinstance(condition, exp.Not) else condition)
            found = origin(Term(block, chosen[0])) if chosen else None
            # A second reading of the table may well be the unfiltered denominator.
            if not chosen or not found or tables.count(found.table.table) > 1:
                continue
            # A filter on a subquery's result picks a row, whose denominator may be whole.
            if len(found.path) == 1 and (values := list(filter(None, map(string, chosen[1])))):
                yield condition, values + ["exclud", "except"] * negated(condition)


async def _thin(analysis: Analysis, said: Statement, rate: Figure) -> list[Issue]:
    """A rate from a handful of a large table's rows, by the counts that stand beside it."""
    cell = rate.cells[0]
    execution = analysis.grounds.executions[cell.execution_id]
    if execution.kind != "sql" or rate.derivation or not execution.result:
        return []
    rows = [analysis.grounds.sources[id].row_count or 0 for id in execution.source_ids]
    ((_, query),) = analysis.queries(execution.id)
    counts = _row_counts(query, len(execution.result.columns))
    if max(rows, default=0) < _LARGE_TABLE or not counts:
        return []
    result = execution.result
    if cell.row >= len(result.rows):
        result = await analysis.reader.result(execution)
    base = max(result.rows[cell.row][position] or 0 for position in counts)
    if base >= _SMALL_BASE or re.search(rf"(?<![\d.,]){base}(?![\d%]|[.,]\d)", said.text):
        return []
    return [
        Issue(
            code="SMALL_DENOMINATOR",
            severity="warning",
            execution_id=execution.id,
            message=f"“{rate.text}” in {quoted(said.text)} rests on {base} rows. "
            "Give that count beside it.",
        )
    ]


def _row_counts(query: Query, width: int) -> list[int]:
    """The positions of the outputs that are a plain `count(*)`."""
    block, *others = query.arms
    if others or len(block.outputs) != width:
        return []
    found = (aggregate(definition(Term(block, node)).node) for _, node in block.outputs)
    return [
        position
        for position, one in enumerate(found)
        if one and isinstance(one.call, exp.Count) and one.counts_rows and not one.conditions
    ]


def _spoken(value: str) -> str:
    """Its start, so that "canceled" is found in "cancelled" and "cancellations"."""
    return value.replace("_", " ").casefold()[:6]


def _number(cell: BoundCell) -> float:
    try:
        return float(cell.value or 0)
    except ValueError:
        return float("nan")
