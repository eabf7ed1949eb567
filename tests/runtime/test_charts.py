import base64
import json
from pathlib import Path

import pytest

from tests.conftest import ToolFailure


async def content(host, artifact_id):
    return Path((await host("get_artifact", artifact_id=artifact_id))["path"]).read_bytes()


async def test_a_chart_is_shown_and_kept_with_its_svg_and_spec(host):
    query = await host("query_data", sql="SELECT name, price FROM items")
    result = await host.client.call_tool("create_chart", {"execution_id": query["execution_id"]})
    reply, picture = result.structured_content, result.content[1]
    assert picture.mime_type == "image/png"
    assert base64.b64decode(picture.data) == await content(host, reply["artifact_id"])
    assert b">plum<" in await content(host, reply["svg_artifact_id"])
    assert json.loads(await content(host, reply["spec_artifact_id"]))["title"] == "Price by name"


async def test_the_whole_result_is_drawn_and_the_reply_stays_small(host):
    sql = "SELECT sin(n) AS x, cos(n * n) AS y FROM generate_series(1, 2500) n"
    query = await host("query_data", sql=sql, max_rows=5)
    result = await host.client.call_tool("create_chart", {"execution_id": query["execution_id"]})
    svg = await content(host, result.structured_content["svg_artifact_id"])
    assert svg.count(b"<path transform") == 2500
    assert len(result.model_dump_json()) < 40_000


async def test_a_result_without_rows_is_named(host):
    query = await host("query_data", sql="SELECT 1 WHERE false")
    with pytest.raises(ToolFailure, match=r"^BAD_ARGUMENT.*no rows"):
        await host("create_chart", execution_id=query["execution_id"])
