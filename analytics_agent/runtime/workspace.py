"""A folder or an attached database, its tables, and the gateway to them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from analytics_agent.database import attached
from analytics_agent.database.readers import Login, login_for, reader_pool
from analytics_agent.gateway import scope
from analytics_agent.gateway.read import Gateway
from analytics_agent.gateway.statements import Statement
from analytics_agent.runtime.services import Services
from analytics_agent.runtime.tables.attached import AttachedTables
from analytics_agent.runtime.tables.files import Files
from analytics_agent.runtime.tables.folder import FolderTables
from analytics_agent.runtime.tables.protocol import Tables


@dataclass(frozen=True, eq=False)
class Workspace:
    id: str
    """Also the name of its schema and of its reader login."""
    location: str
    """What opens it again: its folder, or its database's URL without the password."""
    root: Path
    """Its folder; for an attached database, the folder of its notes."""
    services: Services
    files: Files
    """An attached database has none."""
    tables: Tables
    gateway: Gateway
    forbidden: scope.ForbiddenFunctions

    async def admit(self, statement: Statement) -> list[str]:
        """The tables that the statement reads, each up to date with its file."""
        scope.require_harmless_calls(statement, self.forbidden)
        return await self.tables.admit(statement)

    def qualified(self, table: str) -> str:
        return self.tables.qualified(table)


@asynccontextmanager
async def open_workspace(services: Services, root: Path) -> AsyncIterator[Workspace]:
    settings, database = services.settings, services.database
    login, forbidden = await _register(services, str(root))
    files = Files(database.owner, login.name, root, settings.home / "uploads" / login.name)
    tables = FolderTables(database.owner, login.name, root, files)
    readers = reader_pool(database, login, settings)
    gateway = Gateway(readers, settings)
    try:
        yield Workspace(login.name, str(root), root, services, files, tables, gateway, forbidden)
    finally:
        await tables.close()
        await files.close()
        await readers.close()


@asynccontextmanager
async def open_attached(services: Services, root: Path) -> AsyncIterator[Workspace]:
    """It connects only when first read, so it opens while that database is down."""
    settings, location = services.settings, attached.location(services.settings)
    login, forbidden = await _register(services, location)
    files = Files(services.database.owner, login.name, None, settings.home / "uploads" / login.name)
    readers = attached.reader_pool(settings)
    tables = AttachedTables(readers, services.ledger, login.name, root)
    gateway = Gateway(readers, settings)
    try:
        yield Workspace(login.name, location, root, services, files, tables, gateway, forbidden)
    finally:
        await readers.close()


async def _register(services: Services, location: str) -> tuple[Login, scope.ForbiddenFunctions]:
    async with services.database.owner.connection() as connection:
        login = await login_for(connection, location, services.settings)
        return login, await scope.forbidden_functions(connection)
