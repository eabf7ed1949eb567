"""What the catalog knows of a workspace's tables, for the checks."""

from collections.abc import Sequence

from sqlglot import exp

from analytics_agent.catalog.records import Catalog
from analytics_agent.runtime.workspace import Workspace


async def catalog_of(
    workspace: Workspace, tables: Sequence[str], query: exp.Expr | None = None
) -> Catalog:
    """The facts about these admitted tables. A `query` that joins nothing waits for no joins."""
    return await workspace.tables.catalog(tables, query)
