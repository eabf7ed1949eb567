"""AND binds tighter than OR, so a condition meant for both alternatives holds for one."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.blocks import Block, Ref
from analytics_agent.checks.query.rewrites import replace
from analytics_agent.checks.query.syntax import operands, shown, sql
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def and_before_or(block: Block) -> Iterator[Suspicion]:
    for node in block.find(exp.Or):
        if isinstance(node.parent, exp.Or):
            continue
        written = list(node.flatten(unnest=False))
        arms = [operands(arm, exp.And) if isinstance(arm, exp.And) else [arm] for arm in written]
        if any(len(arm) > 1 for arm in arms[1:-1]) or len(arms[0]) + len(arms[-1]) == 2:
            continue
        # The alternatives are what stands next to an OR; the rest was meant for all of them.
        options = [arms[0][-1], *(arm[0] for arm in arms[1:])]
        before, after = arms[0][:-1], arms[-1][1:]
        subjects = [_subject(block, option) for option in options]
        if not subjects[0] or any(subject != subjects[0] for subject in subjects):
            continue
        common = [_subject(block, condition) for condition in before + after]
        if subjects[0] in common or (len(set(common)) < len(common) and before and after):
            continue
        either = f"({' OR '.join(map(sql, options))})"
        meant = " AND ".join(
            [*(f"({sql(c)})" for c in before), either, *(f"({sql(c)})" for c in after)]
        )
        yield Suspicion(
            "LIKELY_SLIP",
            f"AND binds before OR, so {shown((after or before)[0])} does not apply to "
            f"{shown(options[0 if after else -1])}.",
            "Put the alternatives in parentheses, or use IN.",
            changes("With parentheses", replace(node, meant)),
            sure=True,
        )


def _subject(block: Block, condition: exp.Expr) -> frozenset[Ref]:
    return frozenset(block.refs(condition))
