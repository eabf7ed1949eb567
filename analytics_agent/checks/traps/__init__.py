"""The ways in which a query runs fine and is wrong: one file for each, the gravest first."""

from collections.abc import Callable, Iterator
from itertools import islice

from analytics_agent.checks.query.blocks import Block, Query
from analytics_agent.checks.traps.and_before_or import and_before_or
from analytics_agent.checks.traps.arbitrary_rows import arbitrary_rows
from analytics_agent.checks.traps.counted_conditions import counted_conditions
from analytics_agent.checks.traps.counted_gaps import counted_gaps
from analytics_agent.checks.traps.distinct_sum import distinct_sum
from analytics_agent.checks.traps.duplicated_rows import duplicated_rows
from analytics_agent.checks.traps.equals_null import equals_null
from analytics_agent.checks.traps.excluded_nulls import excluded_nulls
from analytics_agent.checks.traps.fan_out import fan_out
from analytics_agent.checks.traps.field_difference import field_difference
from analytics_agent.checks.traps.idle_conditions import idle_conditions
from analytics_agent.checks.traps.integer_division import integer_division
from analytics_agent.checks.traps.interval_field import interval_field
from analytics_agent.checks.traps.last_day import last_day
from analytics_agent.checks.traps.merged_years import merged_years
from analytics_agent.checks.traps.misnamed_mean import misnamed_mean
from analytics_agent.checks.traps.missing_join import missing_join
from analytics_agent.checks.traps.not_in_nulls import not_in_nulls
from analytics_agent.checks.traps.null_arithmetic import null_arithmetic
from analytics_agent.checks.traps.nulls_first import nulls_first
from analytics_agent.checks.traps.outer_join_undone import outer_join_undone
from analytics_agent.checks.traps.outside_the_data import outside_the_data
from analytics_agent.checks.traps.partial_key import partial_key
from analytics_agent.checks.traps.partial_periods import partial_periods
from analytics_agent.checks.traps.repeated_ids import repeated_ids
from analytics_agent.checks.traps.shared_names import shared_names
from analytics_agent.checks.traps.since_today import since_today
from analytics_agent.checks.traps.single_row_groups import single_row_groups
from analytics_agent.checks.traps.skipped_periods import skipped_periods
from analytics_agent.checks.traps.stray_last_date import stray_last_date
from analytics_agent.checks.traps.summed_distinct_counts import summed_distinct_counts
from analytics_agent.checks.traps.summed_ids import summed_ids
from analytics_agent.checks.traps.suspicion import Suspicion
from analytics_agent.checks.traps.text_order import text_order
from analytics_agent.checks.traps.time_against_date import time_against_date
from analytics_agent.checks.traps.uncounted_nulls import uncounted_nulls
from analytics_agent.checks.traps.unequal_spans import unequal_spans
from analytics_agent.checks.traps.unknown_as_no import unknown_as_no
from analytics_agent.checks.traps.unknown_value import unknown_value
from analytics_agent.checks.traps.unmatched_rows import unmatched_rows
from analytics_agent.checks.traps.unweighted_mean import unweighted_mean
from analytics_agent.checks.traps.variant_spellings import variant_spellings
from analytics_agent.checks.traps.wrong_join_key import wrong_join_key
from analytics_agent.checks.traps.wrong_scale import wrong_scale
from analytics_agent.checks.traps.zeros_in_means import zeros_in_means

MAX_OF_A_KIND = 30

Trap = Callable[[Block], Iterator[Suspicion]]

TRAPS: tuple[Trap, ...] = (
    missing_join,
    wrong_join_key,
    unknown_value,
    equals_null,
    idle_conditions,
    partial_key,
    fan_out,
    integer_division,
    not_in_nulls,
    and_before_or,
    counted_conditions,
    zeros_in_means,
    interval_field,
    field_difference,
    text_order,
    distinct_sum,
    summed_ids,
    outside_the_data,
    stray_last_date,
    unequal_spans,
    partial_periods,
    merged_years,
    skipped_periods,
    since_today,
    outer_join_undone,
    counted_gaps,
    single_row_groups,
    nulls_first,
    arbitrary_rows,
    last_day,
    time_against_date,
    unmatched_rows,
    repeated_ids,
    duplicated_rows,
    variant_spellings,
    wrong_scale,
    excluded_nulls,
    unknown_as_no,
    null_arithmetic,
    uncounted_nulls,
    summed_distinct_counts,
    unweighted_mean,
    misnamed_mean,
    shared_names,
)


def suspicions(trap: Trap, query: Query) -> list[Suspicion]:
    found = (one for block in query.blocks.values() for one in trap(block))
    return list({one.fact: one for one in islice(found, MAX_OF_A_KIND)}.values())
