import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics_agent import runtime
from analytics_agent.catalog import study
from analytics_agent.catalog.joins import overlap
from analytics_agent.catalog.joins.guesses import MAX_PARENTS, guess_links
from analytics_agent.catalog.records import TableProfile
from tests.catalog.workspaces import arrows, outlines, write


def best_guesses(tables):
    return {
        f"{link.child}.{link.child_columns[0]} > {link.parent}.{link.parent_columns[0]}"
        for link, *_ in guess_links(tables.values())
    }


@pytest.mark.parametrize(
    ("child", "parent"),
    [
        ("orders.customer_id", "customers.customer_id"),
        ("orders.customer_id", "dim_customers_2024.id"),
        ("orders.cust_id", "customers.id"),
        ("orders.customerid", "customers.id"),
        ("orders.ship_to_customer_id", "customers.customer_id"),
        ("pedidos.id_cliente", "clientes.id"),
        ("cities.country_code", "countries.code"),
        ("games.home_team", "teams.id"),
        ("tickets.support_rep_id", "employees.employee_id"),
        ("tickets.created_by", "users.id"),
    ],
)
def test_names_suggest_a_parent(child, parent):
    ends = (end.split(".") for end in (child, parent))
    tables = outlines(**{table: f"{column} {table}_remark" for table, column in ends})
    assert best_guesses(tables) == {f"{child} > {parent}"}


def test_a_prefix_that_every_column_has_is_ignored():
    tables = outlines(
        orders="o_orderkey o_custkey",
        customer="c_custkey c_name",
        part="p_partkey p_name",
        partsupp="ps_partkey ps_cost",
    )
    assert best_guesses(tables) == {
        "orders.o_custkey > customer.c_custkey",
        "partsupp.ps_partkey > part.p_partkey",
    }


def test_guesses_stay_few_when_thousands_of_tables_share_a_name():
    tables = outlines(**{f"shop{n}_customers": f"customer_id c{n}" for n in range(1000)})
    tables |= outlines(**{f"shop{n}_orders": "order_id customer_id" for n in range(1000)})
    guesses = {links[0].child: links for links in guess_links(tables.values())}
    assert max(map(len, guesses.values())) <= MAX_PARENTS
    assert guesses["shop512_orders"][0].parent == "shop512_customers"


names = st.text("abdi_1é语 ", min_size=1, max_size=8) | st.sampled_from(["id", "to", "parent_id"])


@given(st.dictionaries(names, st.lists(names, unique=True, max_size=4), max_size=4))
def test_any_names_give_links_between_real_columns(named):
    tables = {name: TableProfile.unread(name, columns) for name, columns in named.items()}
    assert all(link.fits(tables) for links in guess_links(tables.values()) for link in links)


async def test_a_join_has_its_cardinality_orphans_and_childless_rows(folder, host):
    write(folder, "customers", "id name", [(n, f"c{n}") for n in range(10)])
    write(folder, "orders", "id customer_id", enumerate([1, 1, 2, 3, 4, 77, 77, ""]))
    write(folder, "wallets", "customer_id balance", [(n, 5) for n in range(10)])
    orders, wallets = (await host("list_sources"))["joins"]
    to = {"to": "customers.id"}
    assert orders == to | {
        "from": "orders.customer_id",
        "cardinality": "many_to_one",
        "orphans": 2,
        "childless": 6,
    }
    assert wallets == to | {
        "from": "wallets.customer_id",
        "cardinality": "one_to_one",
        "orphans": 0,
    }


async def test_counters_measures_and_disjoint_ids_are_no_joins(folder, host):
    counted = range(1, 400)
    write(folder, "ratings", "id row_number stars", [(n, n, n % 5) for n in counted])
    write(
        folder,
        "films",
        "id row_number rating total_ratings",
        [(n, n, n % 5 + 1, n) for n in counted],
    )
    write(folder, "invoices", "invoice_id film_id", [(10_000 + n, 9000 + n) for n in counted])
    write(folder, "parcels", "parcel_id depot_id", [(10_000 + n, 10_001 + n % 9) for n in counted])
    for year in (2023, 2024):
        write(folder, f"sales_{year}", "sale_id amount", [(n, 1) for n in counted])
    assert "joins" not in await host("list_sources")


async def test_roles_composites_distinctive_values_and_mixed_types_are_joins(folder, host):
    tokens = [hashlib.md5(bytes(n)).hexdigest() for n in range(20)]
    write(folder, "staff", "staff_id reports_to", [(n, n // 2 or "") for n in range(1, 9)])
    write(folder, "devices", "serial model", [(token, "m") for token in tokens])
    write(folder, "stock", "part_id depot_id", [(p, d) for p in range(4) for d in range(4)])
    moves = [(n, n % 4, n % 3, tokens[n % 9], n % 8 + 1 if n else "temp") for n in range(40)]
    write(folder, "moves", "id part_id depot_id scanner staff_id", moves)
    joins = (await host("list_sources"))["joins"]
    assert arrows(joins) == {
        "staff.reports_to > staff.staff_id",
        "moves.(part_id, depot_id) > stock.(part_id, depot_id)",
        "moves.scanner > devices.serial",
        "moves.staff_id > staff.staff_id",
    }
    assert [(j["from"], j["orphans"]) for j in joins if "cast_to" in j] == [("moves.staff_id", 1)]


async def test_a_parent_with_repeated_rows_makes_a_many_to_many_join(folder, host):
    write(folder, "products", "product_id name", [(1, "a"), (1, "a"), (2, "b")])
    write(folder, "sales", "sale_id product_id", enumerate([1, 1, 2]))
    [join] = (await host("list_sources"))["joins"]
    assert (join["to"], join["cardinality"]) == ("products.product_id", "many_to_many")


def write_sales(folder):
    write(folder, "stores", "store_id city", [(n, "x") for n in range(500)])
    write(folder, "sales", "sale_id store", [(n, n % 500) for n in range(5000)])


async def test_a_join_is_indexed_for_its_first_query_and_again_after_a_reload(folder, host):
    for _ in range(2):
        write_sales(folder)
        plan = await host.rows(
            "EXPLAIN SELECT * FROM sales JOIN stores ON store = store_id WHERE store_id = 7"
        )
        assert "Seq Scan on sales" not in str(plan)


async def test_another_process_measures_nothing_again(folder, settings, session, monkeypatch):
    write_sales(folder)
    first = await runtime.list_sources(session)
    monkeypatch.delattr(study, "measure")
    async with runtime.connect(folder, settings) as second:
        assert (await runtime.list_sources(second)).joins == first.joins != ()


async def test_a_join_too_slow_to_count_rests_on_a_sample(folder, host, monkeypatch):
    write_sales(folder)
    monkeypatch.setattr(overlap, "_SAMPLED_FROM_ROWS", 0)
    monkeypatch.setattr(overlap, "_OVERLAP", "SELECT pg_sleep(60)")
    monkeypatch.setattr(overlap, "PROBE_SECONDS", 0.5)
    [join] = (await host("list_sources"))["joins"]
    assert join == {"from": "sales.store", "to": "stores.store_id", "cardinality": "many_to_one"}
