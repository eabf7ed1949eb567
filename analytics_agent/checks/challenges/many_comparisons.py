"""Among many groups one is always on top, by chance if by nothing else."""

import math

from analytics_agent.checks.challenges.rates import NotApplicable, rates
from analytics_agent.checks.challenges.tallies import groups, total, z_score
from analytics_agent.checks.query.differences import figure, label
from analytics_agent.checks.query.probes import Effect, Probes

_MIN_GROUPS = 8
_LEVEL = 0.05


async def many_comparisons(probes: Probes) -> Effect | None:
    top = probes.query.arms[0]
    order = top.select.args.get("order")
    first = order.expressions[0] if order else None
    compared = [rate for rate in rates(probes.query, "mean", "ratio") if rate.keys]
    if not compared:
        raise NotApplicable("needs a mean or rate for each of many groups")
    for rate in compared:
        ranked = (
            first is not None and top.meaning(first.this) == top.outputs[rate.position or 0].node
        )
        execution_id, found = await groups(probes, rate)
        shown = [group for group in found if group.is_shown]
        if len(found) < _MIN_GROUPS or not shown:
            continue
        whole = total(group.tally for group in found)
        scores = {group.key: z_score(group.tally, whole.without(group.tally)) for group in shown}
        if first and ranked:
            pick = max if first.args.get("desc") else min
            best = pick(shown, key=lambda group: group.tally.rate)
        else:
            best = max(shown, key=lambda group: abs(scores[group.key]))
        alone = math.erfc(abs(scores[best.key]) / math.sqrt(2))
        among = 1 - (1 - alone) ** len(found)
        # Unranked, only a group that looks significant invites a story.
        if among > _LEVEL and (ranked or alone < _LEVEL):
            return Effect(
                f"For {label(best.key)}, {rate.name} is {figure(best.tally.rate * rate.scale)} "
                f"against {figure(whole.without(best.tally).rate * rate.scale)} for the rest, but "
                f"it is one of {len(found):,} groups: p is {alone:.2g} alone and {among:.2g} "
                "allowing for them all. It may stand out by chance; confirm it on other data.",
                execution_id,
            )
    return None
