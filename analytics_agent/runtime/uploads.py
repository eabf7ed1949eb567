"""Files that a user hands over. They are kept under our home, never in the workspace."""

import asyncio
import os
import shutil
import tempfile
import time
import unicodedata
from collections.abc import AsyncIterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from analytics_agent.errors import AnalyticsError, Code, unavailable_disk
from analytics_agent.runtime.tables.files import Files
from analytics_agent.runtime.workspace import Workspace
from analytics_agent.sources.discovery import is_data_file

_MAX_NAME_BYTES = 240
_ABANDONED_SECONDS = 24 * 3600


def safe_name(given: str) -> str:
    """The last part of the path, without what would hide the file or disguise its name."""
    name = unicodedata.normalize("NFC", given.replace("\\", "/").rpartition("/")[2])
    name = "".join("_" if unicodedata.category(char)[0] == "C" else char for char in name)
    name = name.lstrip(".~ ").rstrip()
    if len(name.encode()) > _MAX_NAME_BYTES:
        message = f"A file's name has at most {_MAX_NAME_BYTES} bytes. Rename it."
        raise AnalyticsError(Code.BAD_ARGUMENT, message)
    if not is_data_file(name):
        message = f"`{name}` is not named as a CSV, TSV, Parquet or Excel (.xlsx) file."
        raise AnalyticsError(Code.BAD_FILE, message)
    return name


async def upload(
    workspace: Workspace, name: str, chunks: AsyncIterable[bytes], *, replace: bool = False
) -> list[str]:
    """Store and load a file, and name its tables. One that cannot be read changes nothing."""
    if workspace.location != str(workspace.root):
        raise AnalyticsError(Code.REFUSED, "An attached database takes no uploads. Open a folder.")
    files = workspace.files
    target = files.uploads / safe_name(name)
    with unavailable_disk(), _draft_folder(files.uploads) as folder:
        new, old = folder / "new", folder / "old"
        await _receive(chunks, new)
        if target.exists():
            if not replace:
                message = f"`{target.name}` is already uploaded. Replace it, or rename this file."
                raise AnalyticsError(Code.BAD_ARGUMENT, message)
            old.hardlink_to(target)
        new.replace(target)
        try:
            return await _load(files, target)
        except BaseException:
            if old.exists():
                old.replace(target)
            else:
                target.unlink(missing_ok=True)
            await files.scan()
            raise


async def remove_upload(workspace: Workspace, table: str) -> None:
    """Delete the uploaded file behind a table. The ledger keeps what was computed from it."""
    files = workspace.files
    file = (await files.find(table)).source.files[0]
    if file.parent != files.uploads.resolve():
        raise AnalyticsError(Code.REFUSED, "Only an uploaded file can be removed from here.")
    with unavailable_disk():
        file.unlink(missing_ok=True)
    await files.scan()


@contextmanager
def _draft_folder(uploads: Path) -> Iterator[Path]:
    """Hidden from discovery. Its parent stays: beside a folder, files are never taken as parts."""
    uploads.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    drafts = uploads / "drafts"
    drafts.mkdir(parents=True, exist_ok=True)
    for draft in drafts.iterdir():  # left by a process that was killed
        with suppress(FileNotFoundError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(draft)
    with tempfile.TemporaryDirectory(prefix=".", dir=drafts) as folder:
        yield Path(folder)


async def _receive(chunks: AsyncIterable[bytes], path: Path) -> None:
    with path.open("wb") as file:
        async for chunk in chunks:
            await asyncio.to_thread(file.write, chunk)
        file.flush()
        await asyncio.to_thread(os.fsync, file.fileno())


async def _load(files: Files, file: Path) -> list[str]:
    """A workbook is good enough if one of its sheets is."""
    tables = [one for one in (await files.scan()).values() if file.resolve() in one.source.files]
    await files.refresh(tables)
    if loaded := [table.name for table in tables if not table.failure]:
        return loaded
    failure = tables[0].failure if tables else None
    raise failure or AnalyticsError(Code.BAD_FILE, f"`{file.name}` holds no table.")
