"""The Data view: tables, joins, profiles and uploads."""

from typing import Annotated

from fastapi import APIRouter, Body, Request
from pydantic import JsonValue

from analytics_agent import runtime
from analytics_agent.catalog.records import Join, TableProfile
from analytics_agent.ledger.records import SourceVersion
from analytics_agent.records import Record
from analytics_agent.runtime.inspection import Inspection
from analytics_agent.runtime.tables.files import UPLOADED
from analytics_agent.runtime.tables.protocol import SMALL_TABLES, State
from analytics_agent.runtime.uploads import remove_upload, upload
from analytics_agent.web.page import ThePage

_SAMPLE_ROWS = 20

router = APIRouter()


class Folder(Record):
    name: str
    path: str
    max_upload_mb: int


class TableSummary(Record):
    name: str
    path: str
    uploaded: bool
    size_bytes: int | None
    loading: float | None
    error: str | None
    rows: int | None
    exact: bool
    """False where `rows` is an attached database's estimate."""
    columns: int
    notices: int


class Relations(Record):
    description: str = ""
    joins: tuple[Join, ...] = ()
    notices: tuple[str, ...]


class Profile(Record):
    inspection: Inspection
    profile: TableProfile
    """Every column, where a reply to a model holds only those that fit."""


@router.get("/folder")
async def folder(page: ThePage) -> Folder:
    limit_mb = page.settings.max_upload_mb
    return Folder(name=page.folder.name, path=str(page.folder), max_upload_mb=limit_mb)


@router.get("/tables")
async def tables(page: ThePage) -> list[TableSummary]:
    """As they are now: this loads nothing."""
    workspace = await page.workspace()
    paths = await workspace.tables.scan()
    profiles = (await workspace.tables.glance(list(paths))).tables
    ids = [profile.source_id for profile in profiles.values() if profile.source_id]
    versions = await workspace.services.ledger.find(SourceVersion, id=ids)
    notices = {version.table_name: len(version.notices) for version in versions}
    return [
        _summary(paths[name], workspace.tables.state(name), profile, notices.get(name, 0))
        for name, profile in sorted(profiles.items())
    ]


@router.get("/joins")
async def joins(page: ThePage) -> Relations:
    """Loads a small workspace, and measures its joins."""
    workspace = await page.workspace()
    names = list(await workspace.tables.scan())
    if len(names) > SMALL_TABLES:
        return Relations(notices=(f"Joins are drawn for up to {SMALL_TABLES} tables.",))
    # A survey soon gives up, as a model's call would time out. The page can wait to the end.
    await workspace.tables.survey(names)
    await workspace.files.refresh([one for one in workspace.files.tables.values() if one.load])
    known = (await workspace.tables.glance(names)).tables
    await workspace.tables.catalog([name for name in known if known[name].source_id], None)
    found = await workspace.tables.survey(names)
    return Relations(description=found.notes.description, joins=found.joins, notices=found.notices)


@router.get("/profile")
async def profile(page: ThePage, table: str) -> Profile:
    session = await page.session("data")
    inspection = await runtime.inspect_source(session, table, sample_rows=_SAMPLE_ROWS)
    return Profile(inspection=inspection, profile=await session.workspace.tables.profile(table))


@router.get("/columns")
async def columns(page: ThePage, table: str) -> TableProfile:
    return await (await page.workspace()).tables.profile(table)


@router.get("/distribution")
async def distribution(page: ThePage, table: str, column: str) -> Inspection:
    return await runtime.inspect_source(await page.session("data"), table, column)


@router.put("/options")
async def reread(
    page: ThePage, table: str, options: Annotated[dict[str, JsonValue], Body()]
) -> None:
    await runtime.inspect_source(await page.session("data"), table, sample_rows=0, options=options)


@router.post("/uploads")
async def add(page: ThePage, request: Request, name: str, replace: bool = False) -> list[str]:
    """The body is the file itself."""
    return await upload(await page.workspace(), name, request.stream(), replace=replace)


@router.delete("/uploads")
async def remove(page: ThePage, table: str) -> None:
    await remove_upload(await page.workspace(), table)


def _summary(path: str, state: State, profile: TableProfile, notices: int) -> TableSummary:
    loaded = bool(profile.source_id)
    return TableSummary(
        name=profile.table,
        path=path.removeprefix(UPLOADED),
        uploaded=path.startswith(UPLOADED),
        size_bytes=state.size_bytes,
        loading=state.loading,
        error=state.failure.message if state.failure and not loaded else None,
        rows=profile.row_count if loaded else None,
        exact=profile.exact,
        columns=len(profile.columns),
        notices=notices,
    )
