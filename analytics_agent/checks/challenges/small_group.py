"""A mean or rate, most often the best or the worst, that rests on a handful of rows."""

from analytics_agent.checks.challenges.rates import NotApplicable, rates
from analytics_agent.checks.challenges.tallies import groups
from analytics_agent.checks.query.aggregates import is_aggregated
from analytics_agent.checks.query.differences import figure
from analytics_agent.checks.query.lineage import levels
from analytics_agent.checks.query.probes import Effect, Probes

_FEW_ROWS = 10
_ENOUGH_ROWS = 30


async def small_group(probes: Probes) -> Effect | None:
    if not (averaged := rates(probes.query, "mean", "ratio")):
        raise NotApplicable("needs a mean or rate")
    for rate in averaged:
        # One figure over a few subtotals rests on all the rows behind those.
        if not rate.keys and any(map(is_aggregated, levels(rate.block)[1:])):
            continue
        execution_id, found = await groups(probes, rate)
        shown = [group for group in found if group.is_shown]
        solid = [group for group in found if group.tally.rows >= _ENOUGH_ROWS]
        for end, pick in (("highest", max), ("lowest", min)):
            # Of groups that tie, the largest speaks for all.
            extreme = pick((group.tally.rate for group in found), default=None)
            tied = [group for group in shown if group.tally.rate == extreme]
            group = max(tied, key=lambda one: one.tally.rows, default=None)
            if not group or group.tally.rows >= _FEW_ROWS:
                continue
            told = (
                f"The {f'{end} ' if len(found) > 1 else ''}{rate.name.removeprefix('the ')}, "
                f"{figure(group.tally.rate * rate.scale)}{group.named}, rests on "
                f"{figure(group.tally.rows)} {'row' if group.tally.rows == 1 else 'rows'}."
            )
            if solid:
                best = pick(solid, key=lambda one: one.tally.rate)
                told += (
                    f" Among groups of {_ENOUGH_ROWS} or more it is "
                    f"{figure(best.tally.rate * rate.scale)}{best.named}."
                )
            return Effect(f"{told} Show the counts, or require a least size.", execution_id)
    return None
