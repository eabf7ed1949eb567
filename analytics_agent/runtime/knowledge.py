"""What the catalog knows of a workspace's loaded tables."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from sqlglot import exp

from analytics_agent.catalog import store
from analytics_agent.catalog.notes import notes_in
from analytics_agent.catalog.records import Catalog, TableProfile
from analytics_agent.catalog.study import Study
from analytics_agent.catalog.tables import Listing
from analytics_agent.catalog.tasks import SharedTasks
from analytics_agent.runtime.workspace import Workspace


class Knowledge:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._owner = workspace.services.database.owner
        self.tasks = SharedTasks()
        self.study = Study(self._owner, workspace.id, self.tasks)
        self._profiles: dict[str, tuple[str | None, TableProfile]] = {}
        """By table, with the stamp of the copy that it describes."""

    async def profiles(self, names: Sequence[str]) -> dict[str, TableProfile]:
        """Of those tables that are loaded."""
        listings = self._loaded(names)
        if new := {one.source_id or "": one for one in listings if not self._knows(one)}:
            if any(listing.name in self._profiles for listing in new.values()):
                self.tasks.forget_finished()  # a reloaded table has lost its indexes
            async with self._owner.connection() as connection:
                for profile in await store.profiles(connection, list(new)):
                    self._profiles[profile.table] = new[profile.source_id].stamp, profile
        return {one.name: self._profiles[one.name][1] for one in listings if self._knows(one)}

    def catalog(self, names: Sequence[str]) -> asyncio.Task[Catalog]:
        """Those tables with every count, their joins confirmed and their indexes built."""
        declared = notes_in(self._workspace.root).joins
        versions = frozenset((one.source_id, one.stamp) for one in self._loaded(names))

        async def study() -> Catalog:
            profiles = list((await self.profiles(sorted(names))).values())
            return await self.study.catalog(profiles, (join.link for join in declared))

        return self.tasks.start((versions, declared), study)

    def _loaded(self, names: Sequence[str]) -> list[Listing]:
        known = self._workspace.files.tables
        listings = (known[name].listing for name in names if name in known)
        return [listing for listing in listings if listing.source_id]

    def _knows(self, listing: Listing) -> bool:
        return self._profiles.get(listing.name, (None,))[0] == listing.stamp


@asynccontextmanager
async def _open_knowledge(workspace: Workspace) -> AsyncIterator[Knowledge]:
    knowledge = Knowledge(workspace)
    try:
        yield knowledge
    finally:
        await knowledge.tasks.close()


async def knowledge_of(workspace: Workspace) -> Knowledge:
    return await workspace.services.shared(_open_knowledge, workspace)


async def catalog_of(
    workspace: Workspace, tables: Sequence[str], query: exp.Expr | None = None
) -> Catalog:
    """The facts about these loaded tables. A query that joins nothing waits for no joins."""
    knowledge = await knowledge_of(workspace)
    if query is not None and not _relates_rows(query):
        return Catalog(await knowledge.profiles(tables))
    return await asyncio.shield(knowledge.catalog(tables))


def _relates_rows(query: exp.Expr) -> bool:
    """Whether it has a join, or a subquery that may be one."""
    return any(
        not isinstance(node, exp.EQ) or (node.left.find(exp.Column) and node.right.find(exp.Column))
        for node in query.find_all(exp.Join, exp.EQ, exp.In)
        if not isinstance(node, exp.In) or node.args.get("query")
    )
