"""Which tables a folder holds, and whether the files behind one have changed."""

import hashlib
import os
import re
import stat
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal, TypeAlias

from analytics_agent.errors import AnalyticsError
from analytics_agent.sources.files import open_inside
from analytics_agent.sources.names import snake_case

MAX_ENTRIES = 200_000
MAX_SOURCES = 5_000
MAX_DEPTH = 12

Format: TypeAlias = Literal["text", "parquet", "workbook"]

_DATA_FILE = re.compile(
    r"(?P<stem>.+?)\.(?:(?P<text>(?:csv|tsv|psv)(?:\.(?:gz|zst|zstd))?)"
    r"|(?P<parquet>(?:(?:snappy|gz|gzip|zstd|lz4)\.)?(?:parquet|pq))|(?P<workbook>xlsx|xlsm))",
    re.IGNORECASE | re.DOTALL,
)
# As Spark, Dask, DuckDB, Polars, Hive, pyarrow and Hugging Face name the parts of one table.
_PART = re.compile(
    r"(?:part|chunk)[-_.]?\d+(?:[-_.].*)?|0\d{2,}(?:[-_].*)?|[0-9a-f-]{32,}(?:[-_.].*)?"
    r"|(?P<split>.+)-\d{5}-of-\d{5}.*|(?:data_)?(?P<count>\d{1,3})"
)
_SKIPPED_FOLDERS = {"node_modules", "site-packages", "__pycache__", "__MACOSX", "_temporary"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}


@dataclass(frozen=True)
class Source:
    path: str
    """Its identity under the workspace: a file, a folder of parts, or `book.xlsx#Sheet`."""
    table: str
    """The name that it would like."""
    files: tuple[Path, ...]
    """As discovered; `current_files` also knows of parts added since."""
    root: Path
    format: Format
    sheet: str | None = None
    folder: Path | None = None
    """Of a table in parts."""


def discover(root: Path) -> list[Source]:
    """Every source under the folder, shallowest first, up to the limits above."""
    root = root.resolve()
    sources: list[Source] = []
    folders, entries_left = deque([(root, 0)]), MAX_ENTRIES
    while folders and entries_left > 0 and len(sources) < MAX_SOURCES:
        folder, depth = folders.popleft()
        files, subfolders, entries = _list(folder, root)
        entries_left -= entries
        if parts := _as_parts(folder, files, subfolders, root):
            path = folder.relative_to(root).as_posix()
            name = (path if depth else root.name).removesuffix(".parquet")
            sources.append(Source(path, _table(name), parts, root, "parquet", folder=folder))
            continue
        sources += (source for file in files for source in _sources_in(file, root))
        if depth < MAX_DEPTH:
            folders += ((subfolder, depth + 1) for subfolder in subfolders)
    return sources[:MAX_SOURCES]


def is_data_file(name: str) -> bool:
    return bool(_DATA_FILE.fullmatch(name))


def current_files(source: Source) -> tuple[Path, ...]:
    """Nothing, for a folder that has stopped being one table."""
    if source.folder is None:
        return source.files
    files, subfolders, _ = _list(source.folder, source.root)
    return _as_parts(source.folder, files, subfolders, source.root)


def stamp(source: Source) -> str | None:
    """A text that changes whenever the source's files do; None once they are gone."""
    try:
        if source.folder is None:
            return _file_stamp(source.files[0])
        stamps = [(file, _file_stamp(file)) for file in current_files(source)]
    except OSError:
        return None
    return hashlib.sha256(ascii(stamps).encode()).hexdigest() if stamps else None


def _file_stamp(file: Path) -> str | None:
    status = file.stat()
    if not stat.S_ISREG(status.st_mode):
        return None
    return f"{status.st_size}:{status.st_ino}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _list(folder: Path, root: Path) -> tuple[list[Path], list[Path], int]:
    """A folder's data files, its subfolders, and how many entries it took to find them."""
    files: list[Path] = []
    subfolders: list[Path] = []
    count = 0
    try:
        with os.scandir(folder) as entries:
            for count, entry in enumerate(entries, 1):
                name = entry.name
                if count > MAX_ENTRIES or (name in _ENVIRONMENT_MARKS and folder != root):
                    return [], [], count
                # `~$` starts Excel's lock files. A name that is not UTF-8 cannot be stored.
                if name.startswith((".", "~$")) or re.search("[\ud800-\udfff]", name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    if name not in _SKIPPED_FOLDERS:
                        subfolders.append(folder / name)
                elif is_data_file(name) and _is_file_inside(entry, root):
                    files.append(folder / name)
    except OSError:
        pass  # A folder that cannot be listed must not hide the others.
    return sorted(files, key=str), sorted(subfolders, key=str), count


def _is_file_inside(entry: os.DirEntry[str], root: Path) -> bool:
    if not entry.is_symlink():
        return entry.is_file()
    target = Path(os.path.realpath(entry.path))
    return target.is_relative_to(root) and os.path.isfile(target)  # noqa: PTH113 (never raises)


def _files_below(folder: Path, root: Path, depth: int = 0) -> Iterator[Path]:
    files, subfolders, _ = _list(folder, root)
    yield from files
    for subfolder in subfolders:
        if "=" in subfolder.name and depth < MAX_DEPTH:
            yield from _files_below(subfolder, root, depth + 1)


def _as_parts(
    folder: Path, files: list[Path], subfolders: list[Path], root: Path
) -> tuple[Path, ...]:
    """The folder's files if their names show them to be one table; else nothing."""
    if any("=" not in sub.name and not sub.name.startswith("_") for sub in subfolders):
        return ()
    found = list(_files_below(folder, root)) if subfolders else files
    if not found or any(_format(file) != "parquet" for file in found):
        return ()
    partitioned = len(found) > len(files) == 0
    if folder.suffix == ".parquet" or (
        len({_family(file) for file in found}) == 1
        and (partitioned or (_are_numbered(found) and (folder != root or len(found) > 1)))
    ):
        return tuple(found)
    return ()


def _are_numbered(files: list[Path]) -> bool:
    """Programs count their parts from 0; `data_1` and `data_2` are a person's two tables."""
    parts = [_PART.fullmatch(file.stem) for file in files]
    return all(parts) and any(int(part["count"] or 0) == 0 for part in parts if part)


def _family(file: Path) -> str:
    """What is left of a file's name without its part number."""
    part = _PART.fullmatch(file.stem)
    return (part["split"] or "") if part else re.sub(r"\d+", "0", file.stem)


def _format(file: Path) -> str | None:
    match = _DATA_FILE.fullmatch(file.name)
    return match and match.lastgroup


def _sources_in(file: Path, root: Path) -> Iterator[Source]:
    path = str(file)[len(str(root)) :].lstrip("/")
    match = _DATA_FILE.fullmatch(path)
    assert match
    table = _table(match["stem"])
    if not match["workbook"]:
        yield Source(path, table, (file,), root, "text" if match["text"] else "parquet")
        return
    whole = Source(path, table, (file,), root, "workbook")
    sheets = _sheets(whole, stamp(whole))
    if len(sheets) < 2:
        yield whole
        return
    for sheet in sheets:
        yield replace(whole, path=f"{path}#{sheet}", table=_table(f"{table} {sheet}"), sheet=sheet)


@lru_cache(maxsize=MAX_SOURCES)
def _sheets(workbook: Source, stamp: str | None) -> list[str]:
    """The stamp is part of the cache's key. A damaged workbook says so when it is read."""
    from analytics_agent.sources.formats.workbook import sheet_names

    try:
        with open_inside(workbook.root, workbook.files[0]) as file:
            return sheet_names(file)
    except (OSError, AnalyticsError):
        return []


def _table(name: str) -> str:
    return snake_case(name) or "data"
