"""A mean or total that a few rows carry."""

import math

from analytics_agent.checks.challenges.rates import NotApplicable, rates
from analytics_agent.checks.challenges.tallies import EXTREMES, Group, groups
from analytics_agent.checks.query.differences import figure
from analytics_agent.checks.query.probes import Effect, Probes

_MIN_ROWS = 10
_MIN_SHIFT = 0.2
_MIN_DEVIATIONS = 8


async def outliers(probes: Probes) -> Effect | None:
    measured = [rate for rate in rates(probes.query, "mean", "total") if rate.measure]
    if not measured:
        raise NotApplicable("needs a mean or total of a quantity")
    for rate in measured:
        execution_id, found = await groups(probes, rate)
        shown = [group for group in found if group.is_shown and group.tally.b >= _MIN_ROWS]
        # In a long list some small group always has one; those at the top get quoted.
        shown.sort(key=lambda g: -abs(g.tally.rate if rate.form == "mean" else g.tally.a))
        for group in shown[:10]:
            if far := _far_out(group):
                tally = group.tally
                was, now = tally.a, tally.a - sum(far)
                if rate.form == "mean":
                    was, now = was / tally.b, now / (tally.b - len(far))
                return Effect(
                    f"Without {len(far)} of its {figure(tally.b)} rows "
                    f"({'; '.join(map(figure, far))}), {rate.name}{group.named} is "
                    f"{figure(now * rate.scale)} instead of {figure(was * rate.scale)}. "
                    "Check those rows, or give the median too.",
                    execution_id,
                )
    return None


def _far_out(group: Group) -> list[float]:
    """The fewest values at one end that lie far from all others and move the mean."""
    tally = group.tally
    for count in range(1, min(EXTREMES, int(tally.b) // _MIN_ROWS) + 1):
        for far in (group.extremes[:count], group.extremes[EXTREMES:][:count]):
            rows = tally.b - count
            mean = (tally.a - sum(far)) / rows
            variance = max((tally.aa - sum(value**2 for value in far)) / rows - mean**2, 0)
            apart = abs(far[-1] - mean) > _MIN_DEVIATIONS * math.sqrt(variance)
            if apart and mean and abs(mean - tally.rate) > _MIN_SHIFT * abs(tally.rate):
                return far
    return []
