"""The warnings on a query's result."""

from sqlglot import exp

from analytics_agent.catalog.records import Catalog
from analytics_agent.gateway.results import Result
from analytics_agent.ledger.records import Finding


def suspect(tree: exp.Expr, catalog: Catalog) -> list[Finding]:
    return []


def warn(suspicions: list[Finding], result: Result) -> list[Finding]:
    return suspicions
