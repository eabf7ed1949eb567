"""What an Excel workbook holds, learnt from its zip entries without loading a sheet."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO
from xml.etree import ElementTree

from analytics_agent.sources.limits import (
    MAX_SHEET_CELLS,
    MAX_WORKBOOK_BYTES,
    ZIP_EXPANSION,
    bad_file,
    check_columns,
    too_large,
)

_MAX_INDEX_BYTES = 16 << 20
_SMALL_SHEET_BYTES = 8_192
_CELL = re.compile(rb"<(?:\w+:)?c\s[^>]*?\br=[\"']([A-Za-z]+)(\d+)[^>]*(?<!/)>")
_UNSAVED_FORMULA = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


@contextmanager
def _unzipped(file: BinaryIO) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(file) as archive:
            yield archive
    except (
        zipfile.BadZipFile,
        zlib.error,
        ElementTree.ParseError,
        LookupError,
        EOFError,
        RuntimeError,
        ValueError,
    ):
        raise bad_file(
            "it is damaged, protected by a password, or no .xlsx workbook. Save it again."
        ) from None


def sheet_names(file: BinaryIO) -> list[str]:
    """The visible sheets that have any cells."""
    with _unzipped(file) as archive:
        return [
            name
            for name, entry in _entries(archive).items()
            if entry.file_size > _SMALL_SHEET_BYTES
            or re.search(rb"[<:](v|is)>", archive.read(entry))
        ]


def check_sheet(file: BinaryIO, sheet: str) -> int:
    """Refuse a sheet too large to load. Returns how many of its formulas have no saved value."""
    with _unzipped(file) as archive:
        size_bytes = sum(entry.file_size for entry in archive.infolist())
        ZIP_EXPANSION.check(sum(entry.compress_size for entry in archive.infolist()), size_bytes)
        if size_bytes > MAX_WORKBOOK_BYTES:
            raise too_large(f"it expands to over {MAX_WORKBOOK_BYTES >> 30} GB. Save it as CSV.")
        entry = _entries(archive).get(sheet)
        if entry is None:
            raise bad_file("the workbook no longer has this sheet.")
        # The sheet is loaded as one rectangle, which a single far-off cell would make enormous.
        columns = rows = unsaved = 0
        with archive.open(entry) as xml:
            rest = b""
            while chunk := xml.read(1 << 20):
                text, row_end, rest = (rest[-1 << 20 :] + chunk).rpartition(b"row>")
                cells = _CELL.findall(text if row_end else rest)
                columns = max([columns, *map(_column_number, {letters for letters, _ in cells})])
                rows = max([rows, *map(int, {number for _, number in cells})])
                unsaved += len(_UNSAVED_FORMULA.findall(text))
                check_columns(columns)
                if columns * rows > MAX_SHEET_CELLS:
                    raise too_large(
                        f"the sheet spans over {MAX_SHEET_CELLS:,} cells. Save it as CSV."
                    )
        return unsaved


def _entries(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    def elements(name: str, tag: str) -> list[ElementTree.Element]:
        with archive.open(name) as xml:
            return ElementTree.fromstring(xml.read(_MAX_INDEX_BYTES)).findall(f".//{{*}}{tag}")

    targets = {
        link.attrib["Id"]: "xl/" + link.attrib["Target"].removeprefix("/").removeprefix("xl/")
        for link in elements("xl/_rels/workbook.xml.rels", "Relationship")
        if link.attrib["Type"].endswith("/worksheet")
    }
    return {
        sheet.attrib["name"]: archive.getinfo(targets[link])
        for sheet in elements("xl/workbook.xml", "sheet")
        for attribute, link in sheet.items()
        if attribute.endswith("}id") and link in targets
        if sheet.get("state", "visible") == "visible"
    }


def _column_number(letters: bytes) -> int:
    return sum((byte - 64) * 26**place for place, byte in enumerate(reversed(letters.upper()[:4])))
