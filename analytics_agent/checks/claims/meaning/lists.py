"""Deal a list of rows, periods or columns to a list of figures: "A and B had 1 and 2"."""

from collections.abc import Iterator
from itertools import pairwise

from analytics_agent.checks.claims.meaning.clauses import Clause
from analytics_agent.checks.claims.prose.tokens import Token
from analytics_agent.checks.claims.results.table import Table
from analytics_agent.checks.claims.vocabulary import comparing, listed, plain

_JOINTS = listed(", and or vs versus against compared with from to - – → ( )")


def deal_lists(clauses: list[Clause], table: Table) -> None:
    for run in _runs(clauses):
        if len(run) > 1:
            _deal_rows(run)
            _deal_periods(run)
            _deal_columns(run, table)


def _runs(clauses: list[Clause]) -> Iterator[list[Clause]]:
    """Figures that are listed one after another, as in "4.29 vs 2.27"."""
    run = clauses[:1]
    for last, clause in pairwise(clauses):
        joined = all(token.word in _JOINTS for token in clause.head) and not clause.is_aside
        bare = len(last.tail) <= 2 and not any(token.is_mention for token in last.tail)
        starts_anew = clause.preposition == "from" and last.preposition != "to"
        starts_anew |= run[0].is_aside and any(token.word == ")" for token in last.tail)
        if not joined or not bare or starts_anew or last.quantity.kind != clause.quantity.kind:
            yield run
            run = []
        run.append(clause)
    yield run


def _around(run: list[Clause]) -> list[Token]:
    """The words before and after a run, without spans such as "Jan–Aug", which are no list."""
    tokens = [*run[0].head, *run[-1].tail, *run[-1].remark]
    dashes = [
        at
        for at, token in enumerate(tokens)
        if token.word in ("-", "–")
        or (token.word in plain.THROUGH and at > 1 and tokens[at - 2].word in ("for", "in", "over"))
    ]
    return [
        t for at, t in enumerate(tokens) if t.period is None or not {at - 1, at + 1} & {*dashes}
    ]


def _in_time_order(run: list[Clause]) -> list[Clause]:
    return run[::-1] if run[-1].preposition == "from" else run


def _deal_rows(run: list[Clause]) -> None:
    first = run[0]
    hosts = [_around(run), *(clause.own for clause in first.earlier), first.setting]
    for name in {name for host in hosts for token in host for name in token.rows}:
        mentions = next(found for host in hosts if (found := [t for t in host if name in t.rows]))
        if len(mentions) == len(run):
            straddles = mentions[0] in first.head and mentions[-1] not in first.head
            for clause, mention in zip(
                run if straddles else _in_time_order(run), mentions, strict=True
            ):
                clause.assigned[name] = mention


def _deal_periods(run: list[Clause]) -> None:
    """Periods that no row stands for go to the figures' own words."""
    dates = [token for token in _around(run) if token.period and not token.rows]
    if len(dates) == len(run):
        run[0].head = [token for token in run[0].head if token not in dates]
        run[-1].tail = [token for token in run[-1].tail if token not in dates]
        for clause, date in zip(_in_time_order(run), dates, strict=True):
            clause.tail.append(date)


def _deal_columns(run: list[Clause], table: Table) -> None:
    names = frozenset().union(*(measure.names for measure in table.measures))
    groups: list[list[Token]] = [[]]
    for token in run[0].head:
        if token.word in (",", "and", "vs"):
            groups.append([])
        elif token.key in names or token.word in comparing.SUPERLATIVES:
            groups[-1].append(token)
    groups = [group for group in groups if group][-len(run) :]
    is_list = any(token.word in ("and", "vs") for token in run[0].head)
    if is_list and len(groups) == len(run) and run[0].preposition != "from":
        for clause, group in zip(run[1:], groups[1:], strict=True):
            run[0].head = [token for token in run[0].head if token not in group]
            clause.head = [*group, *clause.head]
