import duckdb
import pytest

from analytics_agent.cli.demo.shop import generate

TRAITS = {
    "several payments": "FROM order_payments WHERE payment_sequential > 1",
    "several items": "FROM order_items WHERE order_item_id > 1",
    "orders with no items": "FROM orders ANTI JOIN order_items USING (order_id)",
    "repeated reviews": "SELECT 1 FROM order_reviews GROUP BY order_id HAVING count(*) > 1",
    "repeated review ids": "SELECT 1 FROM order_reviews GROUP BY review_id HAVING count(*) > 1",
    "returning people": "SELECT 1 FROM customers GROUP BY customer_unique_id HAVING count(*) > 1",
    "leading zeros": "FROM customers WHERE customer_zip_code_prefix LIKE '0%'",
    "duplicate points": "SELECT * FROM geolocation GROUP BY ALL HAVING count(*) > 1",
    "no category": "FROM products WHERE product_category_name IS NULL",
    "multi-line text": "FROM order_reviews WHERE contains(review_comment_message, chr(10))",
    "a thin last month": "SELECT 1 FROM orders WHERE order_purchase_timestamp >= '2018-09-01'"
    " HAVING count(*) BETWEEN 1 AND 30",
}


@pytest.fixture(scope="module")
def shop_tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    generate(folder)
    with duckdb.connect() as database:
        for file in folder.glob("olist_*"):
            database.read_csv(file).create(file.stem[len("olist_") : -len("_dataset")])
        yield database


@pytest.mark.parametrize("trait", TRAITS)
def test_the_shop_has_the_awkward_trait(shop_tables, trait):
    assert shop_tables.sql(TRAITS[trait]).fetchall()


def test_a_seed_fixes_every_byte(tmp_path):
    def files(name, seed):
        generate(tmp_path / name, orders=40, seed=seed)
        return {file.name: file.read_bytes() for file in (tmp_path / name).iterdir()}

    assert files("a", 1) == files("b", 1) != files("c", 2)
