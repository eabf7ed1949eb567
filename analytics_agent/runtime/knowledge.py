"""What the catalog knows of a workspace's loaded tables."""

from collections.abc import Sequence

from analytics_agent.catalog.records import Catalog
from analytics_agent.runtime.workspace import Workspace


async def catalog_of(workspace: Workspace, tables: Sequence[str]) -> Catalog:
    return Catalog({})
