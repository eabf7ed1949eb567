import hashlib

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.catalog.workspaces import write
from tests.conftest import ToolFailure


async def test_a_source_shows_its_fingerprint_profile_and_sample(folder, host):
    reply = await host("inspect_source", source="items.csv", sample_rows=1)
    assert reply["fingerprint"] == hashlib.sha256((folder / "items.csv").read_bytes()).hexdigest()
    assert (reply["table"], reply["row_count"], reply["duplicate_rows"]) == ("items", 3, 0)
    assert reply["columns"][2]["values"] == {"fruit": 2, "seed": 1}
    assert reply["sample"] == [[1, "apple", "fruit", "0.10"]]


async def test_a_number_has_quantiles_and_a_histogram_of_every_row(folder, host):
    write(folder, "sales", "Net%Value", [(n,) for n in [*range(1, 1001), 10**9]])
    found = (await host("inspect_source", source="sales", column="Net%Value"))["distribution"]
    assert (found["distinct"], found["statistics"]["median"]) == (1001, 501)
    assert (found["histogram"]["[100, 200)"], sum(found["histogram"].values())) == (100, 1001)
    assert len(found["execution_ids"]) == 3


async def test_every_kind_of_column_has_a_distribution(folder, host):
    rows = range(300)
    columns = {
        "value": [float("nan"), float("inf"), *map(float, rows[2:])],
        "row_count": [1e300 * (n - 150) for n in rows],
        "mean": [float("nan")] * 300,
        "nothing": pa.array([None] * 300, "int64"),
        "day": pa.array([n * 40 for n in rows], "date32"),
        "flag": [n % 2 == 0 for n in rows],
        "nested": [[n] for n in rows],
        "essay": ["\x01语" * 900 + str(n % 90) for n in rows],
    }
    pq.write_table(pa.table(columns), folder / "kinds.parquet")
    found = {
        name: (await host("inspect_source", source="kinds", column=name))["distribution"]
        for name in columns
    }
    assert [one["distinct"] for one in found.values()] == [300, 300, 1, 0, 300, 2, 300, 90]
    assert found["value"]["statistics"]["mean"] == 150.5
    assert sum(found["day"]["years"].values()) == 300


async def test_a_wide_table_is_paged_by_column(folder, host):
    names = [f"measurement_of_sensor_{n}" for n in range(500)]
    write(folder, "wide", " ".join(names), [[n % 7 + row for n in range(500)] for row in range(3)])
    seen = []
    while len(seen) < len(names):
        reply = await host("inspect_source", source="wide", offset=len(seen))
        seen += [column["name"] for column in reply["columns"]]
        assert len(reply["sample"][0]) == len(reply["columns"])
        assert (f"offset={len(seen)}" in reply.get("more", "")) == (len(seen) < len(names))
    assert seen == names


async def test_options_are_remembered_until_replaced(host):
    plain = await host("inspect_source", source="items")
    texts = await host("inspect_source", source="items", options={"types": {"id": "text"}})
    assert texts["source_id"] != plain["source_id"]
    assert await host.rows("SELECT min(id) FROM items") == [["1"]]
    assert (await host("inspect_source", source="items", options={})) == plain


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"source": "itmes"}, "NOT_FOUND.*`items`"),
        ({"source": "../items.csv"}, "REFUSED"),
        ({"source": "items", "column": "prise"}, "NOT_FOUND.*`price`"),
        ({"source": "items", "options": {"sep": ";"}}, "BAD_ARGUMENT.*separator"),
        ({"source": "items", "sample_rows": -1}, "BAD_ARGUMENT"),
    ],
)
async def test_a_mistake_says_what_to_do(host, arguments, expected):
    with pytest.raises(ToolFailure, match=expected):
        await host("inspect_source", **arguments)
