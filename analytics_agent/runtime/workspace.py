"""A folder, its tables and the gateway to them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from psycopg import sql

from analytics_agent.database.readers import login_for, reader_pool
from analytics_agent.gateway import scope
from analytics_agent.gateway.read import Gateway
from analytics_agent.gateway.statements import Statement
from analytics_agent.runtime.files import Files
from analytics_agent.runtime.services import Services


@dataclass(frozen=True, eq=False)
class Workspace:
    id: str
    """Also the name of its schema and of its reader login."""
    root: Path
    services: Services
    files: Files
    gateway: Gateway
    forbidden: scope.ForbiddenFunctions

    async def admit(self, statement: Statement) -> list[str]:
        """The tables that the statement reads, each up to date with its file."""
        scope.require_harmless_calls(statement, self.forbidden)
        known = self.files.tables
        if any(schema == scope.INFORMATION_SCHEMA for schema, _ in statement.relations):
            known = await self.files.scan()
            await self.files.refresh(known.values())
        elif not all(name in known and known[name].is_fresh() for name in statement.tables):
            known = await self.files.scan()
        else:
            return scope.tables_read(statement, self.id, known)
        names = scope.tables_read(statement, self.id, known)
        await self.files.require([known[name] for name in names])
        return names

    def qualified(self, table: str) -> str:
        return sql.Identifier(self.id, table).as_string()


@asynccontextmanager
async def open_workspace(services: Services, root: Path) -> AsyncIterator[Workspace]:
    settings, database = services.settings, services.database
    async with database.owner.connection() as connection:
        login = await login_for(connection, root, settings)
        forbidden = await scope.forbidden_functions(connection)
    files = Files(database.owner, login.name, root, settings.home / "uploads" / login.name)
    readers = reader_pool(database, login, settings)
    try:
        yield Workspace(login.name, root, services, files, Gateway(readers, settings), forbidden)
    finally:
        await files.close()
        await readers.close()
