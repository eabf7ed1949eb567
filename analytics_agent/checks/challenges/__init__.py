"""Doubts about what a right query's result seems to say: one file for each, named for its code."""

from collections.abc import Awaitable, Callable

from analytics_agent.checks.challenges.denominator_shift import denominator_shift
from analytics_agent.checks.challenges.many_comparisons import many_comparisons
from analytics_agent.checks.challenges.missing_values import missing_values
from analytics_agent.checks.challenges.outliers import outliers
from analytics_agent.checks.challenges.simpsons_paradox import simpsons_paradox
from analytics_agent.checks.challenges.small_group import small_group
from analytics_agent.checks.query.probes import Effect, Probes

Challenge = Callable[[Probes], Awaitable[Effect | None]]

CHALLENGES: tuple[Challenge, ...] = (
    simpsons_paradox,
    denominator_shift,
    missing_values,
    outliers,
    small_group,
    many_comparisons,
)
