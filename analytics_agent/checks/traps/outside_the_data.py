"""A filter on dates that the data does not reach, mostly by `now()` on an old export."""

from collections.abc import Iterator
from datetime import date

from analytics_agent.checks.query import calendar
from analytics_agent.checks.query.aggregates import aggregates
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.calendar import Days
from analytics_agent.checks.query.coverage import extent
from analytics_agent.checks.query.lineage import Origin
from analytics_agent.checks.query.periods import admitted, conditions_of, dates_in, mentions_now
from analytics_agent.checks.query.rewrites import within
from analytics_agent.checks.query.syntax import sql
from analytics_agent.checks.traps.suspicion import Suspicion, measures


def outside_the_data(block: Block) -> Iterator[Suspicion]:
    own = [[Term(block, c) for c in found.conditions] for found in aggregates(block)]
    for conditions in (conditions_of([block]), *own):
        for column in dates_in(conditions):
            asked, has = admitted(column, conditions), extent(column.column)
            if asked and has and column.table.exact:
                relative = any(mentions_now(condition.node) for condition in conditions)
                yield from _judge(column, asked, has, relative)


def _judge(column: Origin, asked: Days, has: Days, relative: bool) -> Iterator[Suspicion]:
    start, today = calendar.first_day(asked), date.today()
    if relative:
        # Looking for dates in the future is a test of the data, which hopes to find none.
        past = asked & calendar.before(today)
        if (
            start >= today
            or start == calendar.FIRST
            or (past & has).bit_count() >= 0.8 * past.bit_count()
        ):
            return
        if calendar.last_day(has) >= calendar.shifted(today, -1, "week") and asked & has:
            return
    elif asked & has or not calendar.is_bounded(asked):
        return
    yield Suspicion(
        "PARTIAL_PERIOD",
        f"The filter asks for {f'the time from {start}' if relative else calendar.stretch(asked)}"
        f", but {column.label} runs from {calendar.stretch(has)}.",
        "Count back from the data's last date, not from today."
        if relative
        else "That is no data, not a zero.",
        measures(
            lambda: (
                f"""
                SELECT count(*) FILTER (WHERE {within(column, asked)}), count(*)
                FROM {sql(column.ref.source.node)}"""
            ),
            lambda row: f"{row[0]:,} of its {row[1]:,} rows lie in that time.",
        ),
        sure=not asked & has,
    )
