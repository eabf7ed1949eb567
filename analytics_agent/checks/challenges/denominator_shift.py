"""A rate that moves between periods because its denominator does, while its numerator stands."""

import math
from itertools import pairwise

from analytics_agent.checks.challenges.rates import NotApplicable, Rate, compared_rates
from analytics_agent.checks.challenges.tallies import Group, groups, z_score
from analytics_agent.checks.query import names
from analytics_agent.checks.query.blocks import Term
from analytics_agent.checks.query.differences import figure, label
from analytics_agent.checks.query.kinds import TIMES
from analytics_agent.checks.query.lineage import origins
from analytics_agent.checks.query.probes import Effect, Probes

_PERIODS = "year quarter month week day date period season"


async def denominator_shift(probes: Probes) -> Effect | None:
    series = [rate for rate in compared_rates(probes.query) if _is_over_time(rate)]
    if not series:
        raise NotApplicable("needs a rate compared between periods")
    for rate in series:
        execution_id, found = await groups(probes, rate)
        shown = [group for group in found if group.is_shown and None not in group.key]
        steps = [step for step in pairwise(shown) if _is_shift(*step)]
        if steps:
            before, after = max(steps, key=lambda s: abs(z_score(s[0].tally, s[1].tally)))
            was, now = before.tally, after.tally
            return Effect(
                f"From {label(before.key)} to {label(after.key)}, {rate.name} goes from "
                f"{figure(was.rate * rate.scale)} to {figure(now.rate * rate.scale)} because its "
                f"denominator goes from {figure(was.b)} to {figure(now.b)}; the numerator only "
                f"goes from {figure(was.a)} to {figure(now.a)}. Check that both periods count the "
                "same population, and report the counts too.",
                execution_id,
            )
    return None


def _is_over_time(rate: Rate) -> bool:
    splits = rate.block.group or rate.parts[-1].conditions
    read = [origins(Term(rate.block, split)) for split in splits]
    return all(
        any(c.kind in TIMES or names.says(c.name, _PERIODS) for c in columns) for columns in read
    )


def _is_shift(before: Group, after: Group) -> bool:
    was, now = before.tally, after.tally
    if min(was.a, now.a, was.b, now.b) <= 0 or abs(z_score(was, now)) < 3:
        return False
    above, below = abs(math.log(now.a / was.a)), abs(math.log(now.b / was.b))
    return below > math.log(1.25) and above < below / 4
