"""The two sides of a change, gap or multiple: its subject, and what that is measured against."""

from analytics_agent.checks.claims.meaning.clauses import Clause
from analytics_agent.checks.claims.meaning.rows import (
    PICKED,
    Selection,
    at_end,
    baseline,
    is_other_side,
    mentions,
    word_before,
)
from analytics_agent.checks.claims.prose.periods import PARTS
from analytics_agent.checks.claims.prose.tokens import Token
from analytics_agent.checks.claims.results.table import Table
from analytics_agent.checks.claims.vocabulary import comparing

_BEFORE_BASE = comparing.AGAINST | {"from", "as", "over", "since"}


def pair(clause: Clause, table: Table) -> tuple[Selection, Selection] | None:
    found = mentions(clause)
    subject = Selection({name: tokens[0].rows[name] for name, tokens in found.items()}, table.rows)
    for name, tokens in found.items():
        tokens = tokens if tokens[1:] else _with_counterpart(tokens[0], name, clause)
        if tokens[1:]:
            mine, theirs = _sides(tokens, name, clause, table)
            return subject.narrowed(name, mine), subject.narrowed(name, theirs)
    if table.calendar.parts and not subject.times:
        first, last = at_end(subject, table, 0), at_end(subject, table, -1)
        spans_all = clause.says("period") or any(
            c.preposition == "from" for c in (*clause.earlier, *clause.later)
        )
        return (last, first) if spans_all or first.rows | last.rows == subject.rows else None
    if subject.times and _is_base(found[subject.times[0]][0], clause):
        return at_end(subject.without(*subject.times), table, -1), subject
    if not found and len(table.rows) == 2 and clause.says("gap", "difference"):
        one, other = (subject.narrowed(PICKED, frozenset([row])) for row in table.rows)
        return one, other
    base = baseline(clause, subject, table)
    if base and all(is_other_side(tokens[0], clause.sentence) for tokens in found.values()):
        return base, subject
    return (subject, base) if base else None


def _is_base(token: Token, clause: Clause) -> bool:
    return word_before(token, clause.sentence) in _BEFORE_BASE


def _ends_comparison(token: Token, clause: Clause) -> bool:
    """Whether a mention ends "… twice that of 2018", which makes it the base even if later."""
    between = {other.word for other in clause.before(token)}
    return token in clause.tail and not between & {"between", "from", "to", "in", "and"}


def _sides(
    tokens: list[Token], name: str, clause: Clause, table: Table
) -> tuple[frozenset[int], frozenset[int]]:
    is_base = [_is_base(token, clause) for token in tokens]
    sets = [token.rows[name] for token in tokens]
    if len(tokens) > 2:
        # "A sold more than B and C together".
        cut = is_base.index(True) if True in is_base[1:] else 1
        return frozenset().union(*sets[:cut]), frozenset().union(*sets[cut:])
    if is_base == [True, False]:
        sets.reverse()
    elif name in PARTS and all(sets) and not is_base[1] and not _ends_comparison(tokens[1], clause):
        sets.sort(key=lambda rows: table.calendar.order(min(rows)), reverse=True)
    return sets[0], sets[1]


def _with_counterpart(token: Token, name: str, clause: Clause) -> list[Token]:
    """The other row of "2018 brought 7M, up 137% on 2017" or "from 3M in 2017 to 7M in 2018"."""
    rows = token.rows[name]
    others = [other for other in clause.sentence if other.rows.get(name, rows) != rows]
    if not others:
        return [token]
    if _is_base(token, clause) or _ends_comparison(token, clause):
        before = [other for other in others if other.start < token.start]
        return [before[-1], token] if before else [token, others[0]]
    if token not in clause.own and len({other.rows[name] for other in others}) == 1:
        return sorted([others[0], token], key=lambda mention: mention.start)
    starts = (c for c in clause.later[:1] if c.preposition in ("from", "than"))
    return [token, others[0]] if any(others[0] in start.own for start in starts) else [token]
