"""A ranking, as the reply that a model writes its query from."""

from collections.abc import Mapping

from analytics_agent.catalog.joins.paths import JoinGraph
from analytics_agent.catalog.notes import Notes
from analytics_agent.catalog.records import TableProfile
from analytics_agent.catalog.search.ranking import Ranking
from analytics_agent.catalog.summaries import (
    ColumnSummary,
    ExampleSummary,
    JoinSummary,
    MetricSummary,
    column_outline,
    example_summary,
    join_summary,
    metric_summary,
    shortened,
)
from analytics_agent.records import Record, within

_MATCHING_COLUMNS = 8
_OTHER_COLUMNS = 30
_MATCHING_VALUES = 5
_MATCHING_NOTES = 3
_HITS_BYTES = 19_000
_NOTES_BYTES = 8_200


class Hit(Record):
    table: str
    score: float
    description: str = ""
    rows: int | None = None
    key: tuple[str, ...] = ()
    columns: tuple[ColumnSummary, ...] = ()
    """Those that match, best first, with the values that the question names."""
    other_columns: tuple[str, ...] = ()
    more_columns: int = 0
    metrics: tuple[str, ...] = ()
    join_path: tuple[JoinSummary, ...] = ()
    """From the nearest of the tables above it."""


class SearchReply(Record):
    tables: tuple[Hit, ...]
    metrics: tuple[MetricSummary, ...] = ()
    examples: tuple[ExampleSummary, ...] = ()
    notices: tuple[str, ...] = ()
    more: str | None = None


def search_reply(
    ranking: Ranking,
    tables: Mapping[str, TableProfile],
    graph: JoinGraph,
    notes: Notes,
    notices: tuple[str, ...],
) -> SearchReply:
    paths = graph.connect([name for name, _ in ranking.tables])
    metrics = [p for p in ranking.passages if p.kind == "metric"][:_MATCHING_NOTES]
    asked = [p.name for p in ranking.passages if p.kind == "example"][:_MATCHING_NOTES]
    examples = {example.question: example for example in notes.examples}
    hits = (
        _hit(tables[name], score, ranking, notes).model_copy(
            update={
                "metrics": tuple(metric.name for metric in metrics if name in metric.tables),
                "join_path": tuple(map(join_summary, paths[name])),
            }
        )
        for name, score in ranking.tables
    )
    shown = tuple(within(hits, _HITS_BYTES))
    more = None
    if left := len(ranking.tables) - len(shown):
        more = f"{left} more tables did not fit; ask a narrower question."
    elif not shown:
        more = "Nothing matches; list_sources shows every table."
    return SearchReply(
        tables=shown,
        metrics=tuple(
            within((metric_summary(m.name, notes.metrics[m.name]) for m in metrics), _NOTES_BYTES)
        ),
        examples=tuple(
            within((example_summary(examples[question]) for question in asked), _NOTES_BYTES)
        ),
        notices=notices,
        more=more,
    )


def _hit(table: TableProfile, score: float, ranking: Ranking, notes: Notes) -> Hit:
    noted = notes.on(table.table)
    values: dict[str, list[str]] = {}
    for value in ranking.values:
        if value.table == table.table:
            values.setdefault(value.column, []).append(value.text)
    named = [p.name for p in ranking.passages if p.kind == "column" and table.table in p.tables]
    matching = list(dict.fromkeys([*values, *named]))[:_MATCHING_COLUMNS]
    columns = {column.name: column for column in table.columns}
    others = [name for name in columns if name not in matching]
    return Hit(
        table=table.table,
        score=round(score, 2),
        description=shortened(noted.description or table.description),
        rows=table.known_rows,
        key=table.key,
        columns=tuple(
            column_outline(columns[name], noted.columns.get(name, "")).model_copy(
                update={"matching_values": tuple(values.get(name, ())[:_MATCHING_VALUES])}
            )
            for name in matching
        ),
        other_columns=tuple(others[:_OTHER_COLUMNS]),
        more_columns=len(others[_OTHER_COLUMNS:]),
    )
