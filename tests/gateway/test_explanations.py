import pytest

from tests.conftest import ToolFailure

MESSAGES = {
    "SELECT id,\n  prise FROM items": ["line 2, column 3", "Did you mean `price`?"],
    "SELECT i.Nme FROM items i": ["Did you mean `name`?"],
    "SELECT * FROM item": ["No table `item`", "`items`", "column 15"],
    'SELECT * FROM items WHERE name = "quince"': ["single quotes", "id, name, kind, price"],
    "SELECT price * 2 AS twice FROM items WHERE twice > 1": ["use a subquery"],
    "SELECT * FROM items WHERE": ["line 1"],
    "SELECT 'open": ["never closed"],
    "SELEC 1": ["starts with SELECT"],
    "SELECT 1 / (id - 1) FROM items": ["division by zero"],
    "SELECT strftime('%Y', now())": ["to_char"],
    "SELECT median(price) FROM items": ["percentile_cont"],
    "SELECT ifnull(name, '') FROM items": ["coalesce"],
    "SELECT `name` FROM items": ["backticks"],
    "SELECT TOP 2 name FROM items": ["LIMIT n"],
    "SELECT kind, count(*) FROM items GROUP BY ALL": ["list the columns"],
    "SELECT * FROM items QUALIFY rank() OVER (ORDER BY id) = 1": ["subquery"],
    "SELECT round(random(), 2)": ["::numeric"],
    "SELECT * FROM read_csv('items.csv')": ["already a table"],
    "SELECT * FROM 'items.csv'": ["already a table"],
    "SELECT 1\0; DROP TABLE items": ["NUL"],
    " -- nothing": ["empty"],
}


async def test_a_mistake_is_placed_and_its_fix_is_named(host):
    for sql, parts in MESSAGES.items():
        with pytest.raises(ToolFailure, match=r"^INVALID_SQL: ") as failure:
            await host.rows(sql)
        assert [part for part in parts if part not in str(failure.value)] == [], failure.value
    assert await host.rows("SELECT count(*) FROM items") == [[3]]


async def test_an_unknown_table_is_placed_where_it_is_read_and_gets_no_other_advice(host):
    with pytest.raises(ToolFailure) as failure:
        await host.rows("SELECT count(*) AS item FROM item")
    assert str(failure.value).endswith("Did you mean `items`? At line 1, column 30: `item`.")
