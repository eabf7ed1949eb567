"""Opens the runtime on its allowed folders, and sessions on the runtime."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from analytics_agent.database import attached
from analytics_agent.database.readers import roots
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.ledger.records import Design, Mode, SessionRecord, new_id
from analytics_agent.runtime.services import Services, open_services
from analytics_agent.runtime.session import Session
from analytics_agent.runtime.workspace import Workspace, open_attached, open_workspace
from analytics_agent.settings import Settings

_REMEMBERED_SESSIONS = 1000


@dataclass(frozen=True)
class Runtime:
    services: Services
    folders: tuple[Path, ...]
    """These, and the folders within them, may be workspaces."""
    _sessions: dict[str, Session] = field(default_factory=dict)

    async def workspace(self, root: Path | str | None = None) -> Workspace:
        """The attached database or else the first folder; or another, relative to the first."""
        folder = self.folders[0]
        if self._attached and root in (None, self._attached):
            return await self.services.shared(open_attached, self.services, folder)
        if root is not None:
            wanted = os.path.expanduser(str(root).replace("\0", ""))  # noqa: PTH111 (never raises)
            folder = Path(os.path.realpath(folder / wanted))
        if not self._allows(folder):
            allowed = ", ".join(map(str, self.folders))
            raise AnalyticsError(Code.REFUSED, f"A workspace must lie within: {allowed}.")
        return await self.services.shared(open_workspace, self.services, _existing(folder))

    async def create_session(
        self,
        workspace_root: Path | str | None = None,
        mode: Mode = "strict",
        analysis_design: Design = "observational",
        client: str = "python",
    ) -> Session:
        workspace = await self.workspace(workspace_root)
        record = SessionRecord(
            id=new_id("ses"),
            workspace_id=workspace.id,
            mode=mode,
            analysis_design=analysis_design,
            client=client[:100],
        )
        return Session(await self.services.ledger.append(record), workspace)

    async def session(self, session_id: str) -> Session:
        """Any session of an allowed workspace, whichever process opened it."""
        if session_id not in self._sessions:
            if len(self._sessions) >= _REMEMBERED_SESSIONS:
                self._sessions.clear()
            self._sessions[session_id] = await self._stored_session(session_id)
        return self._sessions[session_id]

    async def _stored_session(self, session_id: str) -> Session:
        for record in await self.services.ledger.find(SessionRecord, id=session_id):
            async with self.services.database.owner.connection() as connection:
                location = (await roots(connection))[record.workspace_id]
            if location == self._attached:
                return Session(record, await self.workspace())
            if self._allows(root := Path(location)):
                workspace = await self.services.shared(open_workspace, self.services, root)
                return Session(record, workspace)
        advice = "`create_session` opens one, and `analytics-agent sessions` lists them."
        raise AnalyticsError(Code.NOT_FOUND, f"No session {session_id[:40]} is here. {advice}")

    @property
    def _attached(self) -> str | None:
        settings = self.services.settings
        return attached.location(settings) if settings.attach else None

    def _allows(self, folder: Path) -> bool:
        return any(folder.is_relative_to(allowed) for allowed in self.folders)


@asynccontextmanager
async def open_runtime(
    folders: Sequence[Path | str], settings: Settings | None = None
) -> AsyncIterator[Runtime]:
    allowed = tuple(_existing(Path(folder).expanduser().resolve()) for folder in folders)
    async with open_services(settings or Settings()) as services:
        yield Runtime(services, allowed)


@asynccontextmanager
async def connect(
    folder: Path | str,
    settings: Settings | None = None,
    *,
    mode: Mode = "strict",
    analysis_design: Design = "observational",
    client: str = "python",
) -> AsyncIterator[Session]:
    """A new session on one folder."""
    async with open_runtime([folder], settings) as runtime:
        yield await runtime.create_session(None, mode, analysis_design, client)


def _existing(folder: Path) -> Path:
    if not os.path.isdir(folder):  # noqa: PTH112 (never raises)
        message = f"{str(folder)[:300]} is not a folder. Name the folder that holds the files."
        raise AnalyticsError(Code.NOT_FOUND, message)
    return folder
