"""What every use case of one process shares."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from typing import Any, TypeVar

from analytics_agent.database.server import Database, open_database
from analytics_agent.ledger.artifacts import Artifacts
from analytics_agent.ledger.store import Ledger
from analytics_agent.settings import Settings

T = TypeVar("T")


class Services:
    def __init__(self, settings: Settings, database: Database, resources: AsyncExitStack) -> None:
        self.settings = settings
        self.database = database
        self.ledger = Ledger(database.owner)
        self.artifacts = Artifacts(self.ledger, settings)
        self._resources = resources
        self._shared: dict[Hashable, Any] = {}
        self._openings: defaultdict[Hashable, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def shared(
        self, opener: Callable[..., AbstractAsyncContextManager[T]], *arguments: Hashable
    ) -> T:
        """`opener(*arguments)`, opened on first use and closed with the runtime."""
        key = (opener, *arguments)
        if key not in self._shared:
            async with self._openings[key]:
                if key not in self._shared:
                    self._shared[key] = await self._resources.enter_async_context(
                        opener(*arguments)
                    )
        resource: T = self._shared[key]
        return resource


@asynccontextmanager
async def open_services(settings: Settings) -> AsyncIterator[Services]:
    async with open_database(settings) as database, AsyncExitStack() as resources:
        yield Services(settings, database, resources)
