# ruff: noqa: E501
import hashlib
import io
import json
import uuid
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from analytics_agent.errors import AnalyticsError
from tests.sources.loading import load, load_folder

UUID = uuid.UUID(int=5)
# Each array, and PostgreSQL's type and text for its value.
TYPES = {
    "int8": (pa.array([-128], pa.int8()), "bigint", "-128"),
    "uint64": (pa.array([2**64 - 1], pa.uint64()), "numeric", str(2**64 - 1)),
    "float32": (pa.array([1.1], pa.float32()), "double precision", "1.1"),
    "decimal32": (pa.array([Decimal("-0.0001")], pa.decimal32(5, 4)), "numeric", "-0.0001"),
    "decimal256": (pa.array([Decimal("9" * 50 + ".5")]), "numeric", "9" * 50 + ".5"),
    "view": (pa.array(["é"], pa.string_view()), "text", "é"),
    "nul": (pa.array(["a\0b"]), "text", "a�b"),
    "category": (pa.array(["a"]).dictionary_encode(), "text", "a"),
    "nothing": (pa.nulls(1), "text", None),
    "bytes": (pa.array([b"\0\xff"], pa.binary(2)), "bytea", "\\x00ff"),
    "uuid": (pa.array([UUID.bytes], pa.uuid()), "uuid", str(UUID)),
    "day": (pa.array([date(1, 1, 1)], pa.date64()), "date", "0001-01-01"),
    "clock": (pa.array([time(1, 2)], pa.time32("ms")), "time without time zone", "01:02:00"),
    "span": (pa.array([timedelta(hours=-30)], pa.duration("s")), "interval", "-30:00:00"),
    "zoned": (pa.array([0], pa.timestamp("ms", "Asia/Tokyo")), "timestamp with time zone", "1970-01-01 00:00:00+00"),
    "nanos": (pa.array([1999], pa.timestamp("ns")), "timestamp without time zone", "1970-01-01 00:00:00.000001"),
    "ancient": (pa.array([-(2**62)], pa.timestamp("us")), "timestamp without time zone", None),
    "json": (pa.array(['{"a":1}'], pa.json_()), "jsonb", '{"a": 1}'),
    "list": (pa.array([[1.5, None, float("nan")]]), "jsonb", '[1.5, null, "NaN"]'),
    "record": (pa.array([{"a": Decimal("0.12345678901234567890"), "b": date(2020, 1, 2)}]), "jsonb", '{"a": 0.12345678901234567890, "b": "2020-01-02"}'),
    "map": (pa.array([[(1, "a")]], pa.map_(pa.int8(), pa.string())), "jsonb", '{"1": "a"}'),
    "pairs": (pa.array([[("k", 1), ("k", 2)]], pa.map_(pa.string(), pa.int8())), "jsonb", '[["k", 1], ["k", 2]]'),
}  # fmt: skip


def parquet(table, **options):
    saved = io.BytesIO()
    pq.write_table(pa.table(table), saved, **options)
    return saved.getvalue()


def write_parts(folder, parts):
    for name, table in parts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(parquet(table))


async def test_every_type_reaches_postgres_unchanged_or_with_a_notice(folder, host):
    write_parts(folder, {"types.parquet": {name: case[0] for name, case in TYPES.items()}})
    pairs = ", ".join(f'pg_typeof("{name}")::text, "{name}"::text' for name in TYPES)
    (row,) = await host.rows(f"SELECT {pairs} FROM types")
    assert list(zip(row[::2], row[1::2], strict=True)) == [case[1:] for case in TYPES.values()]
    notices = " ".join((await host("inspect_source", source="types"))["notices"])
    assert all(f"`{name}`" in notices for name in ("nul", "nanos", "ancient", "list"))


def test_sparks_last_year_does_not_wrap_round():
    last = datetime(9999, 12, 31)
    content = parquet({"at": [last]}, use_deprecated_int96_timestamps=True, store_schema=False)
    loaded = load(content, "data.parquet")
    assert (loaded["at"], loaded.fingerprint) == ([last], hashlib.sha256(content).hexdigest())


def test_what_pandas_keeps_in_its_metadata_is_restored():
    about = {
        "index_columns": [
            {"kind": "range", "name": "year", "start": 2020, "stop": 2024, "step": 2}
        ],
        "columns": [{"field_name": "quarter", "numpy_type": "period[Q-DEC]"}],
    }
    table = pa.table({"quarter": [217, None]}, metadata={"pandas": json.dumps(about)})
    loaded = load(parquet(table, row_group_size=1), "data.parquet")
    assert (loaded.names, loaded.rows) == (
        ["quarter", "year"],
        [(date(2024, 4, 1), 2020), (None, 2022)],
    )


async def test_duckdbs_intervals_and_endless_dates_are_read(folder, host):
    rows = "SELECT interval '1 month 2 days 3.5 seconds' AS span, 'infinity'::date AS until"
    duckdb.sql(rows).write_parquet(str(folder / "duck.parquet"))
    assert await host.rows("SELECT span::interval, until FROM duck") == [
        ["1 mon 2 days 00:00:03.5", None]
    ]


def test_partition_folders_become_typed_columns(tmp_path):
    parts = {
        "sales/month=01/shop=a%20b/part-0.parquet": {"Units": [1, 2]},
        "sales/month=12/shop=__HIVE_DEFAULT_PARTITION__/part-0.parquet": {"Units": [3]},
    }
    write_parts(tmp_path, parts)
    (tmp_path / "sales/_SUCCESS").touch()
    loaded = load_folder(tmp_path)
    assert loaded.names == ["units", "month", "shop"]
    assert loaded.rows == [(1, 1, "a b"), (2, 1, "a b"), (3, 12, None)]


def test_parts_are_matched_by_column_name(tmp_path):
    parts = {"t/part-0.parquet": {"a": [1], "b": ["x"]}, "t/part-1.parquet": {"c": [9], "a": [2.5]}}
    write_parts(tmp_path, parts)
    loaded = load_folder(tmp_path)
    assert loaded.rows == [(1, "x", None), (2.5, None, 9)]
    assert "`b`, `c`: is NULL" in loaded.notices


@pytest.mark.parametrize(
    ("second", "cause"),
    [({"a": ["x"]}, "disagree"), ({"z": [1]}, "no column in common"), ({"a": [0.5]}, "part-0")],
)
def test_parts_that_do_not_make_one_table_are_refused(tmp_path, second, cause):
    write_parts(tmp_path, {"t/part-0.parquet": {"a": [2**60 + 1]}, "t/part-1.parquet": second})
    with pytest.raises(AnalyticsError, match=f"BAD_FILE.*{cause}"):
        load_folder(tmp_path)


def test_a_delta_table_is_not_mistaken_for_its_parts(tmp_path):
    write_parts(tmp_path, {"t/part-0.parquet": {"a": [1]}, "t/_delta_log/1.checkpoint.parquet": {}})
    with pytest.raises(AnalyticsError, match="Delta Lake"):
        load_folder(tmp_path)


@pytest.mark.parametrize("store_schema", [True, False])
def test_a_small_file_that_expands_enormously_is_refused(tmp_path, store_schema):
    cells = pa.DictionaryArray.from_arrays(pa.repeat(0, 50_000), ["x" * 100_000])
    pq.write_table(pa.table({"v": cells}), tmp_path / "a.parquet", store_schema=store_schema)
    with pytest.raises(AnalyticsError, match=r"TOO_LARGE.*expands"):
        load_folder(tmp_path)
