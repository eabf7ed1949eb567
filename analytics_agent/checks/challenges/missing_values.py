"""A mean or total that skips so many missing values that they could change it."""

from analytics_agent.checks.challenges.rates import NotApplicable, Rate, rates
from analytics_agent.checks.challenges.tallies import key_list, shown_keys
from analytics_agent.checks.query.differences import figure, label
from analytics_agent.checks.query.lineage import ancestry
from analytics_agent.checks.query.nulls import missing
from analytics_agent.checks.query.probes import Effect, Probes
from analytics_agent.checks.query.rewrites import over_rows
from analytics_agent.checks.query.syntax import shown, sql

_MIN_SHARE = 0.05
_MIN_ROWS = 5
_MIN_EFFECT = 0.02


async def missing_values(probes: Probes) -> Effect | None:
    gappy = [rate for rate in rates(probes.query, "mean", "total") if _has_gaps(rate)]
    if not gappy:
        raise NotApplicable("needs a mean or total of a column with missing values")
    for rate in gappy:
        assert rate.measure
        execution_id, rows = await probes.rows(_question(rate, sql(rate.measure.node)))
        is_shown = await shown_keys(probes, rate)
        worst = max((row for row in rows if is_shown(row[5:])), key=lambda r: r[1], default=None)
        if worst is None:
            continue
        present, absent, total, low, high = (float(cell or 0) for cell in worst[:5])
        if absent * (high - low if rate.form == "mean" else abs(high)) < _MIN_EFFECT * abs(total):
            continue
        divisor, old = (present + absent, present) if rate.form == "mean" else (1, 1)
        was = figure(rate.scale * total / old) if present else "NULL"
        least, most = (figure(rate.scale * (total + absent * end) / divisor) for end in (low, high))
        return Effect(
            f"{shown(rate.measure.node)} is missing in {figure(absent)} of "
            f"{figure(present + absent)} rows{f' for {label(worst[5:])}' if rate.keys else ''}. "
            f"Were they low or high (the 10th or 90th percentile), {rate.name} would be {least} "
            f"or {most} instead of {was}. Say how many rows it rests on.",
            execution_id,
        )
    return None


def _has_gaps(rate: Rate) -> bool:
    if not rate.measure:
        return False
    # A sum over no matches is rightly nothing; a mean over some rows is not the mean of all.
    unmatched = rate.form == "mean" and any(ref.source.optional for ref in ancestry(rate.measure))
    return unmatched or bool(missing(rate.measure))


def _question(rate: Rate, value: str) -> str:
    wanted = " AND ".join(f"({sql(condition)})" for condition in rate.parts[0].conditions)
    outputs = [f"{key} AS k{n}" for n, key in enumerate(rate.keys)]
    outputs += [f"({value})::float8 AS v", f"{wanted or 'TRUE'} AS wanted"]
    keys = key_list(rate)
    ends = (f"(SELECT percentile_disc({p}) WITHIN GROUP (ORDER BY v) FROM r)" for p in (0.1, 0.9))
    return f"""
        WITH r AS (SELECT * FROM ({over_rows(rate.block, ", ".join(outputs))}) c WHERE wanted)
        SELECT count(v), count(*) - count(v), sum(v), {", ".join(filter(None, [*ends, keys]))}
        FROM r {f"GROUP BY {keys}" if keys else ""}
        HAVING count(*) - count(v) >= greatest({_MIN_ROWS}, {_MIN_SHARE} * count(*))"""
