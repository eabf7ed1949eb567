import base64
import io
import json

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics_agent.gateway import spills
from analytics_agent.gateway.cells import line_of, rows_of
from analytics_agent.records import MAX_REPLY_BYTES

CELLS = {
    "2 ^ 0.5::float8": 2**0.5,
    "'Infinity'::real": "Infinity",
    "'nan'::float8": "NaN",
    "-9007199254740992": -(2**53),
    "-9007199254740993": "-9007199254740993",
    "1.500": "1.500",
    "1e30": "1" + "0" * 30,
    "false": False,
    "NULL::int": None,
    "''": "",
    r"'\N'": r"\N",
    r"E'tab\t line\n back\\ return\r \b\f'": "tab\t line\n back\\ return\r \b\f",
    "'\ufeff\"größe\" 😀\u2028'": '\ufeff"größe" 😀\u2028',
    "date '-infinity'": "-infinity",
    "timestamptz '2021-06-01 00:30+01'": "2021-05-31 23:30:00+00",
    "interval '2 months 3 hours'": "2 mons 03:00:00",
    r"'\xdead'::bytea": r"\xdead",
    "ARRAY['a b', NULL]": '{"a b",NULL}',
    "'{\"n\": 12345678901234567890}'::jsonb": '{"n": 12345678901234567890}',
}


async def test_cells_are_exact_in_a_reply_and_in_a_spilled_page(host):
    sql, expected = f"SELECT {', '.join(CELLS)} FROM generate_series(1, 2)", list(CELLS.values())
    reply = await host("query_data", sql=sql, max_rows=1)
    page = await host("get_artifact", artifact_id=reply["artifact_id"])

    assert reply["rows"] == [expected]
    assert page["rows"] == [expected, expected]
    assert page["columns"] == reply["columns"] and page["types"] == reply["types"]


@given(st.lists(st.text(st.characters(exclude_characters="\0", codec="utf-8")), min_size=1))
def test_any_text_survives_both_decoders(tmp_path_factory, texts):
    lines = b"".join(line_of(text.encode()) for text in texts)
    path = tmp_path_factory.getbasetemp() / "texts.parquet"
    writer = spills.Writer(path, ["text"], ["text"])
    writer.write(lines)
    writer.close()

    assert rows_of(lines, ["text"]) == spills.read(path).rows == [[text] for text in texts]


async def test_no_rows_still_have_their_columns(host):
    reply = await host("query_data", sql="SELECT id, price FROM items LIMIT 0")
    assert (reply["columns"], reply["types"]) == (["id", "price"], ["bigint", "numeric"])
    assert (reply["rows"], reply["row_count"], reply["truncated"]) == ([], 0, False)


async def test_a_large_result_is_evaluated_once_and_kept_whole(host):
    sql = "SELECT n, random() AS luck, repeat('x', 60) FROM generate_series(0, 149999) n"
    reply = await host("query_data", sql=sql)
    assert (len(reply["rows"]), reply["row_count"], reply["truncated"]) == (200, 150_000, True)

    first = await host("get_artifact", artifact_id=reply["artifact_id"])
    last = await host("get_artifact", artifact_id=reply["artifact_id"], offset=149_990)
    assert (first["rows"], first["next_offset"]) == (reply["rows"], 200)
    assert [row[0] for row in last["rows"]] == list(range(149_990, 150_000))
    assert "next_offset" not in last

    (content,) = (await host.client.read_resource(first["uri"])).contents
    table = pq.read_table(io.BytesIO(base64.b64decode(content.blob)))
    assert table["n"].to_pylist() == list(range(150_000))
    listed = await host("list_artifacts")
    assert [one["artifact_id"] for one in listed["artifacts"]] == [reply["artifact_id"]]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT repeat('é', 900) FROM generate_series(1, 150)",
        "SELECT repeat(chr(1), 30000), repeat('\"', 500000)",
    ],
)
async def test_a_reply_stays_within_its_size_and_says_how_to_get_the_rest(host, sql):
    reply = await host("query_data", sql=sql)
    size = len(json.dumps(reply, ensure_ascii=False, separators=(",", ":")).encode())

    assert size <= MAX_REPLY_BYTES
    assert reply["rows"] and reply["truncated"] and reply["more"] and reply["artifact_id"]


async def test_a_whole_result_comes_typed_for_computing(session):
    sql = "SELECT price, price, date '2020-02-03' AS day, now(), 'infinity'::date AS far FROM items"
    for max_rows in (1, 200):
        table = await session.table(await session.query(sql, max_rows=max_rows))
        assert table.column_names == ["price", "price_2", "day", "now", "far"]
        assert [str(kind) for kind in table.schema.types] == [
            *("double", "double", "date32[day]", "timestamp[us, tz=UTC]", "string")
        ]
        assert table["price"].to_pylist() == [0.1, 0.2, 0.3]
