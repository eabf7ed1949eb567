"""What the page's requests share."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias

from fastapi import Depends, Request

from analytics_agent.runtime.session import Session
from analytics_agent.runtime.workspace import Workspace
from analytics_agent.server.access import Access
from analytics_agent.settings import Settings
from analytics_agent.web.runs import Runs

if TYPE_CHECKING:
    from pydantic_ai.models import Model


class Page:
    def __init__(self, folder: Path, settings: Settings, model: "Model | None") -> None:
        self.folder, self.settings = folder, settings
        self.access = Access([folder], settings)
        self.access.warm_up()
        self.runs = Runs(self.access, model)
        self._sessions: dict[str, Session] = {}
        self._opening = asyncio.Lock()

    async def workspace(self) -> Workspace:
        return await (await self.access.open()).workspace()

    async def session(self, view: str) -> Session:
        """One for each view, so that a profile's probes do not bury the user's own queries."""
        async with self._opening:
            if view not in self._sessions:
                opened = await self.access.open()
                self._sessions[view] = await opened.create_session(client=f"web: {view}")
        return self._sessions[view]

    async def close(self) -> None:
        await self.runs.close()
        await self.access.close()


async def _page(request: Request) -> Page:
    page: Page = request.state.page
    return page


ThePage: TypeAlias = Annotated[Page, Depends(_page)]
