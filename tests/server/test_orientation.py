import pytest

from analytics_agent.runtime.tables import folder as folder_tables
from tests.catalog.workspaces import arrows, by_table, write
from tests.conftest import ToolFailure


async def test_one_call_shows_keys_values_ranges_and_joins(shop_host):
    reply = await shop_host("list_sources")
    sources = by_table(reply)
    orders = {column["name"]: column for column in sources["olist_orders_dataset"]["columns"]}
    assert sources["olist_order_items_dataset"]["key"] == ["order_id", "order_item_id"]
    assert orders["order_status"]["values"][0] == "delivered"
    assert orders["order_estimated_delivery_date"]["always_midnight"]
    assert [orders["order_purchase_timestamp"]["range"]] == await shop_host.rows(
        "SELECT min(order_purchase_timestamp), max(order_purchase_timestamp)"
        " FROM olist_orders_dataset"
    )
    assert "olist_orders_dataset.customer_id > olist_customers_dataset.customer_id" in arrows(
        reply["joins"]
    )
    assert "more" not in reply


async def test_a_large_workspace_is_paged_and_not_loaded(folder, host):
    for number in range(450):
        write(folder, f"table_{number:03}", "id", [(1,)])
    seen, offset = [], 0
    while offset is not None:
        page = await host("list_sources", offset=offset)
        seen += page["sources"]
        offset = page.get("next_offset")
    assert len({source["table"] for source in seen}) == len(seen) == page["total"] == 451
    assert all("bytes" in source and "rows" not in source for source in seen)
    narrowed = await host("list_sources", pattern="TABLE_00*")
    assert [source["rows"] for source in narrowed["sources"]] == [1] * 10
    assert "None of the 451" in (await host("list_sources", pattern="absent"))["more"]


async def test_a_large_file_shows_its_columns_and_likely_joins_unloaded(folder, host, monkeypatch):
    monkeypatch.setattr(folder_tables, "SMALL_BYTES", 1000)
    write(folder, "sales", "id item_id", [(n, 1) for n in range(1000)])
    reply = await host("list_sources")
    assert (by_table(reply)["items"]["rows"], by_table(reply)["sales"]["columns"]) == (
        3,
        ["id", "item_id"],
    )
    assert arrows(reply["likely_joins"]) == {"sales.item_id > items.id"}
    await host.rows("SELECT count(*) FROM sales")
    assert arrows((await host("list_sources"))["joins"]) == {"sales.item_id > items.id"}


async def test_detail_falls_until_every_table_fits(folder, host):
    for table in range(5):
        header = " ".join(
            f"answer_{table}_to_the_rather_long_winded_question_{n}_in_words" for n in range(100)
        )
        write(folder, f"poll_{table}", header, [["yes"] * 100])
    reply = await host("list_sources")
    assert len(reply["sources"]) == 6
    assert by_table(reply)["poll_0"]["more_columns"] == 60
    assert "left out" in reply["more"]


async def test_a_bad_file_is_named_and_hides_no_other(folder, host):
    (folder / "broken.parquet").write_text("not parquet")
    sources = by_table(await host("list_sources"))
    assert sources["broken"]["error"].startswith("BAD_FILE")
    assert sources["items"]["rows"] == 3


async def test_an_edit_shows_in_the_next_call(folder, host):
    before = by_table(await host("list_sources"))["items"]
    write(folder, "items", "id kind", [(1, "nut"), (1, "nut")])
    after = by_table(await host("list_sources"))["items"]
    assert (before["key"], after.get("key"), after["duplicate_rows"]) == (["id"], None, 1)


async def test_a_negative_offset_is_refused(host):
    with pytest.raises(ToolFailure, match="BAD_ARGUMENT"):
        await host("list_sources", offset=-1)
