import re
from collections.abc import AsyncIterator

from sqlglot import exp

from analytics_agent.catalog.records import ColumnProfile, TableProfile
from analytics_agent.checks.query.blocks import Query, Term
from analytics_agent.checks.query.lineage import origins, used_columns
from analytics_agent.checks.validation.analysis import Analysis
from analytics_agent.checks.validation.records import Issue, Severity

_NOTED_SHARE = 0.01
_WARNED_SHARE = 0.05
_ABSENCE = (
    r"\b(missing|blank|empty|null|lack\w*|without|(ha(s|ve|d)|with) no|(un)?(known|recorded)"
    r"|unreported|not (reported|given))\b"
)
_NEARBY = r"(\W+\w+){0,4}?\W+"


async def missingness(analysis: Analysis) -> AsyncIterator[Issue]:
    """A column that a figure uses is well filled, or the query or the text deals with its gaps."""
    for execution, query in analysis.queries():
        handled = _handled(query)
        for name, used in used_columns(query).items():
            table = analysis.catalog.tables[name]
            for column in (column for column in table.columns if column.name in used):
                if gap := _gap(table, column, handled, analysis.sentences):
                    yield Issue(
                        code="MISSING_VALUES",
                        severity=gap[0],
                        source_id=analysis.source_of(name),
                        execution_id=execution.id,
                        message=gap[1],
                    )
    analysis.require_profiles()


def _gap(
    table: TableProfile, column: ColumnProfile, handled: set[str], sentences: list[str]
) -> tuple[Severity, str] | None:
    label = f"{table.table}.{column.name}"
    if column.nulls is None:
        return "undecided", f"It is unknown how many values `{label}` lacks."
    if (share := column.nulls / max(table.row_count, 1)) < _NOTED_SHARE:
        return None
    rows = f"{'' if table.exact else 'about '}{column.nulls:,} of {table.row_count:,} rows"
    fact = f"`{label}` is empty in {rows} ({share:.1%})."
    if share < _WARNED_SHARE or label in handled or _disclosed(column.name, sentences):
        return "note", fact
    return "warning", f"{fact} Say so in the text, or deal with them in the query (IS NULL)."


def _handled(query: Query) -> set[str]:
    """The columns whose NULLs the statement tests for, replaces or counts."""
    return {
        origin.label
        for block in query.blocks.values()
        for node in block.find(exp.Is, exp.Coalesce, exp.Count, exp.NullSafeEQ, exp.NullSafeNEQ)
        if node.this and not isinstance(node.this, exp.Distinct)
        for origin in origins(Term(block, node.this))
    }


def _disclosed(column: str, sentences: list[str]) -> bool:
    """Whether a word for absence stands near a word of the column's name."""
    words = [word for word in column.split("_") if len(word) > 2] or [column]
    name = rf"\b({'|'.join(re.escape(word[:6]) for word in words)})\w*"
    pattern = re.compile(f"{_ABSENCE}{_NEARBY}{name}|{name}{_NEARBY}{_ABSENCE}", re.IGNORECASE)
    return any(map(pattern.search, sentences))
