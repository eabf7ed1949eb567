"""A filter on dates that the data does not reach, mostly by `now()` on an old export."""

from collections.abc import Iterator
from datetime import date
from functools import partial

from analytics_agent.checks.query import calendar
from analytics_agent.checks.query.aggregates import aggregates
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.calendar import Days
from analytics_agent.checks.query.coverage import extent
from analytics_agent.checks.query.lineage import Origin
from analytics_agent.checks.query.periods import admitted, conditions_of, dates_in, mentions_now
from analytics_agent.checks.query.rewrites import count_days
from analytics_agent.checks.traps.suspicion import Suspicion, measures


def outside_the_data(block: Block) -> Iterator[Suspicion]:
    own = [[Term(block, c) for c in found.conditions] for found in aggregates(block)]
    for conditions in (conditions_of([block]), *own):
        for column in dates_in(conditions):
            asked, has = admitted(column, conditions), extent(column.profile)
            if asked and has and column.table.exact:
                relative = any(map(mentions_now, conditions))
                yield from _judge(column, asked, has, relative)


def _judge(column: Origin, asked: Days, has: Days, relative: bool) -> Iterator[Suspicion]:
    if relative and _is_stale(asked, has):
        time = f"the time from {calendar.first_day(asked)}"
        fix = "Count back from the data's last date, not from today."
    elif not relative and calendar.is_bounded(asked) and not asked & has:
        time, fix = calendar.stretch(asked), "That is no data, not a zero."
    else:
        return
    yield Suspicion(
        "PARTIAL_PERIOD",
        f"The filter asks for {time}, but {column.label} runs from {calendar.stretch(has)}.",
        fix,
        measures(
            partial(count_days, column, asked),
            lambda row: f"{row[0]:,} of its {row[1]:,} rows lie in that time.",
        ),
        sure=not asked & has,
    )


def _is_stale(asked: Days, has: Days) -> bool:
    """Whether the data ends well before the recent time that is asked for does."""
    today = date.today()
    # Looking for dates in the future is a test of the data, which hopes to find none.
    past = asked & calendar.before(today)
    if not past or calendar.first_day(past) == calendar.FIRST:
        return False
    current = asked & has and calendar.last_day(has) >= calendar.shifted(today, -1, "week")
    return not current and (past & has).bit_count() < 0.8 * past.bit_count()
