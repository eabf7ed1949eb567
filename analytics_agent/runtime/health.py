"""Tries each part of an installation, and says what to do about those that fail."""

import shutil
import tempfile
from pathlib import Path

from analytics_agent import extras
from analytics_agent.errors import AnalyticsError, unavailable_disk
from analytics_agent.records import Record
from analytics_agent.reports.wording import counted
from analytics_agent.runtime.services import Services, open_services
from analytics_agent.runtime.workspace import open_attached
from analytics_agent.sandbox.backends import HOW_TO_GET_DOCKER, MONTY, active_backend
from analytics_agent.settings import Settings

_LITTLE_SPACE_BYTES = 500 * 2**20


class Symptom(Record):
    part: str
    finding: str
    healthy: bool = True


async def examine(settings: Settings) -> list[Symptom]:
    disk = _disk(settings.home)
    try:
        with unavailable_disk():
            # Opening checks that the second wall stands, and applies the migrations.
            async with open_services(settings) as services:
                database = await _database(services)
                if settings.attach:
                    database.append(await _attached(services))
    except AnalyticsError as error:
        database = [Symptom(part="PostgreSQL", finding=error.message, healthy=False)]
    backend = active_backend(settings)
    advice = f". {HOW_TO_GET_DOCKER}" if backend is MONTY else ""
    return [
        disk,
        *database,
        Symptom(part="Python sandbox", finding=backend.name + advice),
        Symptom(part="Agent", finding=extras.missing("agent") or _model(settings)),
        Symptom(part="Web page", finding=extras.missing("web") or "installed"),
    ]


def _disk(home: Path) -> Symptom:
    try:
        home.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        finding = f"{error}. Set ANALYTICS_AGENT_HOME to a folder that you can write to."
        return Symptom(part="Home", finding=finding, healthy=False)
    free = shutil.disk_usage(home).free
    finding = f"{home}, {free / 2**30:,.1f} GB free"
    return Symptom(part="Home", finding=finding, healthy=free > _LITTLE_SPACE_BYTES)


async def _database(services: Services) -> list[Symptom]:
    async with services.database.owner.connection() as connection:
        cursor = await connection.execute(
            """
            SELECT current_setting('server_version'), extversion,
                   pg_size_pretty(pg_database_size(current_database()))
            FROM pg_extension WHERE extname = 'vector'
            """
        )
        ((version, vector, size),) = await cursor.fetchall()
    settings = services.settings
    where = "external" if settings.database_url else "embedded"
    stored_mb, limit_mb = await services.artifacts.stored_bytes() / 2**20, settings.max_artifacts_mb
    return [
        Symptom(part="PostgreSQL", finding=f"{where} {version}, pgvector {vector}, {size}"),
        Symptom(
            part="Artifacts",
            finding=f"{stored_mb:,.0f} of {limit_mb:,} MB; `analytics-agent prune` frees old ones",
            healthy=stored_mb < 0.95 * limit_mb,
        ),
    ]


async def _attached(services: Services) -> Symptom:
    try:
        workspace = await services.shared(open_attached, services, Path.cwd())
        tables = await workspace.tables.scan()
    except AnalyticsError as error:
        return Symptom(part="Attached", finding=error.message, healthy=False)
    return Symptom(part="Attached", finding=f"the login can read {counted(len(tables), 'table')}")


def _model(settings: Settings) -> str:
    return settings.model or "no model is set; `ask` and `chat` need ANALYTICS_AGENT_MODEL"
