from collections import Counter
from datetime import UTC, date, datetime, time
from decimal import Decimal
from unittest.mock import patch
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics_agent.catalog.profiling import distinct, profiler
from analytics_agent.catalog.profiling.profiler import Profiler
from tests.catalog.workspaces import by_table, write


def profile_of(table, batch_rows=1000):
    watcher = Profiler(table.schema)
    list(watcher.watch(iter(table.to_batches(batch_rows))))
    return watcher.profile("things", "src_1")


@given(
    st.lists(st.tuples(st.none() | st.integers(-3, 3), st.none() | st.datetimes()), min_size=1),
    st.integers(1, 7),
)
def test_a_profile_is_exact_however_the_rows_are_batched(rows, batch_rows):
    numbers, moments = zip(*rows, strict=True)
    table = pa.table(
        [pa.array(numbers, "int64"), pa.array(moments, pa.timestamp("us"))], ["n", "at"]
    )
    profile = profile_of(table, batch_rows)
    number, moment = profile.columns
    present, dated = [n for n in numbers if n is not None], list(filter(None, moments))
    assert profile.duplicate_rows == len(rows) - len(set(rows))
    assert number.nulls == len(rows) - len(present)
    assert number.values == Counter(map(str, present))
    assert (number.min, number.max) == (
        (str(min(present)), str(max(present))) if present else (None, None)
    )
    assert moment.months == Counter(at.isoformat()[:7] for at in dated)
    assert moment.always_midnight == (all(at.time() == time() for at in dated) if dated else None)


@given(
    st.lists(
        st.tuples(
            st.sampled_from([None, "", "a", "é", "same start 1 same end", "same start 2 same end"]),
            st.sampled_from([None, Decimal(0), Decimal(2**64), Decimal(-1)]),
            st.sampled_from([None, date(2020, 1, 1), date(2020, 1, 2)]),
            st.none() | st.booleans(),
        ),
        min_size=1,
    ),
    st.integers(1, 7),
)
def test_different_rows_are_counted_exactly_whatever_their_digests(rows, batch_rows):
    rows += rows[::2]
    types = ["string", pa.decimal128(38), "date32", "bool"]
    table = pa.table(list(map(pa.array, zip(*rows, strict=True), types)), list("abcd"))
    table = pa.Table.from_batches(table.to_batches(batch_rows))
    with patch.multiple(distinct, _FEW_ROWS=0, _PART_ROWS=5):
        assert distinct.count_distinct(table, table.column_names) == len(set(rows))


def test_a_column_that_turns_out_to_have_many_values_lists_none():
    [column] = profile_of(
        pa.table({"word": ["same"] * 5000 + [f"w{n}" for n in range(200)]})
    ).columns
    assert column.values is None
    assert column.common[0] == "same"


async def test_values_and_ranges_are_spelt_as_postgresql_spells_them(folder, session):
    columns = {
        "flag": [True, False],
        "amount": pa.array([Decimal("0E-8"), Decimal("-1.5")], pa.decimal128(20, 8)),
        "wide": pa.array([Decimal(10**45), Decimal(1)], pa.decimal256(50, 0)),
        "ratio": [float("inf"), 2.0],
        "day": [date(1, 1, 1), date(9999, 12, 31)],
        "at": [datetime(2020, 1, 1, 0, 0, 10), datetime(1960, 1, 1, 1, 2, 3, 500000)],
        "zoned": [datetime(2020, 1, 1, tzinfo=UTC), datetime(2021, 1, 1, 5, tzinfo=UTC)],
        "clock": [time(1, 2), time(23, 59, 50)],
    }
    others = {"nested": [{"a": 1}, None], "uuid": pa.array([UUID(int=1).bytes] * 2, pa.uuid())}
    pq.write_table(pa.table(columns | others), folder / "kinds.parquet")
    texts = ", ".join(f'"{name}"::text' for name in columns)
    rows = (await session.query(f"SELECT {texts} FROM kinds")).result.rows
    profile = (await session.workspace.tables.catalog(["kinds"])).tables["kinds"]
    assert [set(c.values) for c in profile.columns[:8]] == list(map(set, zip(*rows, strict=True)))


@pytest.fixture(params=["within the budget", "over the budget"])
def any_size(request, monkeypatch):
    if request.param == "over the budget":
        monkeypatch.setattr(profiler, "MAX_KEPT_BYTES", 0)
        monkeypatch.setattr(profiler, "SAMPLE_ROWS", 100)


async def test_an_id_that_is_nearly_unique_is_no_key(folder, host, any_size):
    rows = [(n, n % 7) for n in range(994)]
    write(folder, "reviews", "review_id score", rows + rows[:4] + [(7, 99), (8, 99)])
    reply = await host("inspect_source", source="reviews")
    assert "key" not in reply
    assert (reply["columns"][0]["distinct"], reply["duplicate_rows"]) == (994, 4)


async def test_keys_become_primary_keys_without_list_sources(folder, host, any_size):
    write(folder, "orders", "customer_id order_id note", [(n, n, "x") for n in range(300)])
    lines = [(n // 3, n * 7 % 250, n % 3, n) for n in range(600)]
    write(folder, "lines", "order_id product_id line_no amount", lines)
    assert len(await host.rows("SELECT note FROM orders GROUP BY order_id LIMIT 2")) == 2
    assert await host.rows(
        "SELECT amount FROM lines GROUP BY order_id, line_no ORDER BY 1 LIMIT 1"
    ) == [[0]]


async def test_a_panel_has_a_composite_key_and_measures_are_never_keys(folder, host):
    panel = [(f"land {c}", 2000 + y, c * 31.5 + y) for c in range(20) for y in range(10)]
    write(folder, "gdp", "country year value", panel)
    write(folder, "weights", "grams kind", [(n + 0.5, "a") for n in range(50)])
    write(folder, "essays", "id", [("x" * 5000 + str(n),) for n in range(5)])
    sources = by_table(await host("list_sources"))
    assert {name: source.get("key") for name, source in sources.items()} == {
        "gdp": ["country", "year"],
        "weights": None,
        "essays": None,
    }


async def test_a_profile_goes_when_its_file_does(folder, session):
    async def stored():
        async with session.services.database.owner.connection() as connection:
            statement = (
                "SELECT count(*) FROM catalog.profiles WHERE profile::text LIKE '%zq-secret%'"
            )
            return (await (await connection.execute(statement)).fetchone())[0]

    for version in ("zq-secret", "zq-secret 2"):
        write(folder, "people", "id name", [(1, version)])
        await session.query("SELECT * FROM people")
        assert await stored() == 1
    (folder / "people.csv").unlink()
    await session.workspace.files.scan()
    assert await stored() == 0
