"""The warnings on a query's result. Whatever goes wrong here, the query still answers."""

import logging

from sqlglot import exp

from analytics_agent.catalog.records import Catalog
from analytics_agent.checks.query.blocks import Query, TooComplex
from analytics_agent.checks.query.plain import only_fetches
from analytics_agent.checks.traps import TRAPS, suspicions
from analytics_agent.checks.traps.suspicion import Suspicion
from analytics_agent.gateway.results import Result
from analytics_agent.ledger.records import Finding

MAX_WARNINGS = 3
CPU_SECONDS = 0.25

logger = logging.getLogger(__name__)


def suspect(tree: exp.Expr, catalog: Catalog) -> list[Suspicion]:
    """Needs no result, so it can run while PostgreSQL works."""
    found: list[Suspicion] = []
    if not catalog.tables:
        return found
    with _Surviving():
        query = Query(tree, catalog, CPU_SECONDS)
        for trap in () if only_fetches(query) else TRAPS:
            with _Surviving():
                found += suspicions(trap, query)
    return found


def warn(suspected: list[Suspicion], result: Result) -> list[Finding]:
    """The gravest sure ones, one of each code."""
    warnings: dict[str, Finding] = {}
    for one in suspected:
        with _Surviving():
            if one.code not in warnings and one.is_sure(result):
                warnings[one.code] = one.warning
    return list(warnings.values())[:MAX_WARNINGS]


class _Surviving:
    """Not a `contextmanager`, which would cost more than most checks do."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if isinstance(error, Exception) and not isinstance(error, TooComplex | RecursionError):
            logger.error("A check of a query failed", exc_info=error)
        return isinstance(error, Exception)
