import asyncio
import hashlib
import os
import shutil

import pytest

from analytics_agent import runtime
from analytics_agent.errors import AnalyticsError
from analytics_agent.ledger.records import SourceVersion
from tests.conftest import ITEMS, ToolFailure

TABLES = (
    "SELECT table_name::text FROM information_schema.tables WHERE table_schema = current_schema"
)


def replace_file(path, text):
    draft = path.with_suffix(".draft")
    draft.write_text(text)
    draft.replace(path)


async def test_an_edit_that_keeps_size_and_time_is_still_a_new_version(session, folder):
    file = folder / "items.csv"
    old = await session.query("SELECT sum(price) FROM items")
    before = file.stat()
    file.write_text(ITEMS.replace("0.10", "0.90"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    new = await session.query("SELECT sum(price) FROM items")

    assert (old.result.rows, new.result.rows) == ([["0.60"]], [["1.40"]])
    for execution, text in ((old, ITEMS), (new, file.read_text())):
        version = await session.get(SourceVersion, *execution.source_ids)
        assert version.fingerprint == hashlib.sha256(text.encode()).hexdigest()


async def test_while_a_file_keeps_changing_no_answer_is_old_or_under_the_wrong_version(
    session, folder, settings
):
    file, editions = folder / "stock.csv", {}

    def publish(edition):
        text = "edition,n\n" + "".join(f"{edition},{n}\n" for n in range(500))
        editions[hashlib.sha256(text.encode()).hexdigest()] = edition
        replace_file(file, text)

    async def edit():
        for edition in range(1, 12):
            await asyncio.sleep(0.04 * edition)
            publish(edition)

    async def read(reader):
        seen = set()
        while not editor.done():
            published = len(editions) - 1
            try:
                execution = await reader.query(
                    "SELECT min(edition), max(edition), count(*) FROM stock"
                )
            except AnalyticsError as error:  # on a slow machine no read may fit between two edits
                assert "keeps changing" in error.message
                continue
            edition = editions[(await reader.get(SourceVersion, *execution.source_ids)).fingerprint]
            assert execution.result.rows == [[edition, edition, 500]]
            assert edition >= published
            seen.add(edition)
        return seen

    publish(0)
    async with runtime.connect(folder, settings) as elsewhere:
        editor = asyncio.create_task(edit())
        seen = await asyncio.gather(*map(read, [session, session, elsewhere, elsewhere]))
    assert len(set().union(*seen)) > 1


async def test_a_file_that_turns_bad_is_not_answered_from_its_old_rows(host, folder):
    await host.rows("TABLE items")
    (folder / "items.csv").write_text('id,name\n1,"never closed\n2,b\n')
    with pytest.raises(ToolFailure, match=r"BAD_FILE: .*items.csv"):
        await host.rows("TABLE items")
    (folder / "items.csv").write_text(ITEMS)
    assert await host.rows("SELECT count(*) FROM items") == [[3]]


async def test_tables_come_and_go_with_their_files_and_keep_their_names(host, folder):
    await host.rows("TABLE items")
    (folder / "Items.csv").write_text("n\n7\n")
    (folder / "pg_class.csv").write_text("n\n8\n")
    assert await host.rows(f"{TABLES} ORDER BY 1") == [["items"], ["items_2"], ["pg_class_2"]]
    assert await host.rows("TABLE items_2") == [[7]]

    (folder / "items.csv").unlink()
    with pytest.raises(ToolFailure, match="No table `items`"):
        await host.rows("TABLE items")
    assert await host.rows(f"{TABLES} ORDER BY 1") == [["items_2"], ["pg_class_2"]]


async def test_clean_frees_the_copies_and_a_running_server_loads_them_again(session, folder, cli):
    first = await session.query("TABLE items")
    assert cli("clean", folder).stdout == "Loaded tables dropped: 1.\n"
    second = await session.query("TABLE items")
    assert (second.result, second.source_ids) == (first.result, first.source_ids)


async def test_a_workspace_is_never_written_to_and_may_vanish_and_return(host, folder):
    folder.chmod(0o555)
    await host("list_sources")
    assert [path.name for path in folder.iterdir()] == ["items.csv"]
    folder.chmod(0o755)

    shutil.move(folder, folder.with_name("away"))
    with pytest.raises(ToolFailure, match=r"NOT_FOUND: The workspace .* is gone"):
        await host.rows("TABLE items")
    shutil.move(folder.with_name("away"), folder)
    assert await host.rows("SELECT count(*) FROM items") == [[3]]


async def test_a_workspace_stays_inside_the_allowed_folders(folder, settings, tmp_path):
    (folder / "inner").mkdir()
    (tmp_path / "secrets.csv").write_text(ITEMS)
    (folder / "way_out").symlink_to(tmp_path)
    (folder / "linked.csv").symlink_to(tmp_path / "secrets.csv")
    async with runtime.open_runtime([folder], settings) as opened:
        assert (await opened.workspace("inner")).root == folder / "inner"
        for outside in ("..", "way_out", tmp_path):
            with pytest.raises(AnalyticsError, match="REFUSED"):
                await opened.create_session(outside)
        assert (await (await opened.create_session()).query(TABLES)).result.rows == [["items"]]


async def test_a_file_of_another_kind_is_told_how_to_become_a_table(host, folder):
    (folder / "export.txt").write_text("a\tb\n1\t2\n")
    with pytest.raises(ToolFailure, match=r"^NOT_FOUND: .* saved as \.csv"):
        await host("inspect_source", source="export.txt")
