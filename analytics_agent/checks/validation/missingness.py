import re
from collections.abc import AsyncIterator

from sqlglot import exp

from analytics_agent.checks.query.blocks import Query, Term
from analytics_agent.checks.query.lineage import origins, used_columns
from analytics_agent.checks.validation.analysis import Analysis
from analytics_agent.checks.validation.records import Issue

_NOTED_SHARE = 0.01
_WARNED_SHARE = 0.05
_ABSENCE = re.compile(
    r"\b(missing|unknown|blank|empty|null|lack\w*|without|no|un(recorded|reported)"
    r"|not (recorded|reported|known|given)|known|recorded)\b",
    re.IGNORECASE,
)


async def missingness(analysis: Analysis) -> AsyncIterator[Issue]:
    """A column that a figure uses is well filled, or the query or the text deals with its gaps."""
    caveats = [sentence.lower() for sentence in analysis.sentences if _ABSENCE.search(sentence)]
    for execution, query in analysis.queries():
        handled = _handled(query)
        for name, used in used_columns(query).items():
            table = analysis.catalog.tables[name]
            for column in (column for column in table.columns if column.name in used):
                label = f"{name}.{column.name}"
                share = (column.nulls or 0) / max(table.row_count, 1)
                found = Issue(
                    code="MISSING_VALUES",
                    severity="undecided",
                    source_id=analysis.source_of(name),
                    execution_id=execution.id,
                    message=f"It is unknown how many values `{label}` lacks.",
                )
                if column.nulls is None:
                    yield found
                elif share >= _NOTED_SHARE:
                    message = (
                        f"`{label}` is empty in {column.nulls:,} of {table.row_count:,} rows "
                        f"({share:.1%})."
                    )
                    known = label in handled or _disclosed(column.name, caveats)
                    warned = share >= _WARNED_SHARE and not known
                    advice = " Say so in the text, or deal with them in the query (IS NULL)."
                    yield found.model_copy(
                        update={
                            "severity": "warning" if warned else "note",
                            "message": message + advice * warned,
                        }
                    )


def _handled(query: Query) -> set[str]:
    """The columns whose NULLs the statement tests for, replaces or counts."""
    return {
        origin.label
        for block in query.blocks.values()
        for node in block.find(exp.Is, exp.Coalesce, exp.Count, exp.NullSafeEQ, exp.NullSafeNEQ)
        if node.this and not isinstance(node.this, exp.Distinct)
        for origin in origins(Term(block, node.this))
    }


def _disclosed(column: str, caveats: list[str]) -> bool:
    words = [word for word in column.split("_") if len(word) > 2] or [column]
    pattern = re.compile(rf"\b({'|'.join(re.escape(word[:6]) for word in words)})")
    return any(map(pattern.search, caveats))
