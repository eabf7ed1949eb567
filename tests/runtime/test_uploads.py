import io

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics_agent import runtime
from analytics_agent.errors import AnalyticsError
from analytics_agent.runtime.uploads import remove_upload, safe_name, upload
from tests.conftest import changed

BROKEN = b'a,b\n1,"never closed\n2,3\n'


async def chunks(*parts):
    for part in parts:
        if isinstance(part, Exception):
            raise part
        yield part


def stored(session):
    return [path.name for path in session.workspace.files.uploads.rglob("*") if path.is_file()]


async def rows(session, sql):
    return (await session.query(sql)).result.rows


async def test_an_upload_becomes_a_table_outside_the_workspace(session, folder):
    tables = await upload(session.workspace, "Q1 Sales.csv", chunks(b"n\n1", b"0\n5\n"))
    assert tables == ["q1_sales"]
    assert await rows(session, "SELECT max(n) FROM q1_sales") == [[10]]
    assert stored(session) == ["Q1 Sales.csv"]
    assert [path.name for path in folder.iterdir()] == ["items.csv"]


async def test_an_upload_does_not_take_a_tables_name(session):
    assert await upload(session.workspace, "items.csv", chunks(b"n\n1\n")) == ["items_2"]
    assert await rows(session, "SELECT count(*) FROM items") == [[3]]


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("bad.csv", [BROKEN]),
        ("bad.parquet", [b"n\n1\n"]),
        ("bad.xlsx", [b"n\n1\n"]),
        ("notes.docx", [b"n\n1\n"]),
        ("full.csv", [b"n\n1\n", OSError("No space left on device")]),
    ],
)
async def test_a_bad_upload_leaves_nothing_behind(session, name, parts):
    with pytest.raises(AnalyticsError, match=f"BAD_FILE.*{name}|No space"):
        await upload(session.workspace, name, chunks(*parts))
    assert stored(session) == []
    assert list(await session.workspace.files.scan()) == ["items"]


async def test_only_a_good_file_that_is_meant_to_replaces_an_upload(session):
    await upload(session.workspace, "n.csv", chunks(b"n\n1\n"))
    with pytest.raises(AnalyticsError, match="already uploaded"):
        await upload(session.workspace, "n.csv", chunks(b"n\n2\n"))
    with pytest.raises(AnalyticsError, match="BAD_FILE"):
        await upload(session.workspace, "n.csv", chunks(BROKEN), replace=True)
    assert await rows(session, "SELECT n FROM n") == [[1]]
    await upload(session.workspace, "n.csv", chunks(b"n\n3\n"), replace=True)
    assert await rows(session, "SELECT n FROM n") == [[3]]


async def test_uploads_named_like_parts_stay_separate_tables(session):
    file = io.BytesIO()
    pq.write_table(pa.table({"n": [1]}), file)
    for name in ("data_1", "data_2"):
        assert await upload(session.workspace, f"{name}.parquet", chunks(file.getvalue())) == [name]


async def test_a_workbook_gives_a_table_for_each_sheet(session):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for sheet in (book.active, book.create_sheet("More")):
        sheet.append(["n"])
        sheet.append([1])
    book.save(file)
    assert len(await upload(session.workspace, "book.xlsx", chunks(file.getvalue()))) == 2


async def test_an_attached_database_takes_no_upload(folder, settings, tmp_path):
    attached = changed(settings, attach=f"postgresql:///shop?host={tmp_path}")
    async with runtime.connect(folder, attached) as session:
        with pytest.raises(AnalyticsError, match=r"REFUSED.*attached"):
            await upload(session.workspace, "n.csv", chunks(b"n\n1\n"))


async def test_only_an_upload_can_be_removed(session, folder):
    await upload(session.workspace, "n.csv", chunks(b"n\n1\n"))
    await remove_upload(session.workspace, "n")
    assert stored(session) == []
    with pytest.raises(AnalyticsError, match="REFUSED"):
        await remove_upload(session.workspace, "items")
    assert (folder / "items.csv").exists()


@pytest.mark.parametrize(
    ("given_name", "name"),
    [
        ("../../up.csv", "up.csv"),
        ("C:\\Users\\me\\Übersicht.CSV", "Übersicht.CSV"),
        (".hidden.csv", "hidden.csv"),
        ("a\0b\n\u202e.csv", "a_b__.csv"),
    ],
)
def test_a_name_is_made_safe(given_name, name):
    assert safe_name(given_name) == name


@given(st.text(st.characters() | st.sampled_from("./\\~$ "), max_size=50))
def test_any_name_is_refused_or_is_one_visible_file(stem):
    try:
        name = safe_name(f"{stem}.csv")
    except AnalyticsError:
        return
    assert not set(name) & set("/\\\0") and not name.startswith((".", "~$"))
