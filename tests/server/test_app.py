import asyncio
import json
import subprocess
import sys

import pytest

from benchmarks.stock import free_port
from tests.conftest import ToolFailure, changed, over_stdio

CONTRACT = """create_session list_sources inspect_source search_metadata query_data execute_python
    create_chart list_artifacts get_artifact register_evidence list_evidence export_report
    register_external_execution validate_analysis challenge_analysis""".split()


async def test_the_tool_list_is_whole_small_and_annotated(host):
    tools = (await host.client.list_tools()).tools
    shown = [[tool.name, tool.description, tool.input_schema] for tool in tools]

    assert sorted(tool.name for tool in tools) == sorted(CONTRACT)
    assert len(json.dumps(shown, separators=(",", ":"))) < 9000
    assert all("session_id" in tool.input_schema["properties"] for tool in tools)
    assert all(tool.annotations.read_only_hint for tool in tools)
    assert "list_sources" in host.client.instructions


def test_listing_the_tools_imports_no_heavy_library():
    script = (
        "import sys, analytics_agent.cli.serve, analytics_agent.server.app as app;"
        "[tool.listed(sys.modules['analytics_agent.settings'].Settings()) for tool in app.TOOLS];"
        "print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    heavy = {"psycopg", "sqlglot", "pyarrow", "numpy", "docker", "fastembed", "pydantic_ai"}
    assert heavy & set(loaded.decode().split()) == set()


async def test_tools_are_listed_while_the_database_is_down(folder, settings):
    nowhere = changed(settings, database_url=f"postgresql://me@127.0.0.1:{free_port()}/db")
    async with over_stdio(folder, nowhere) as host:
        assert len((await host.client.list_tools()).tools) == len(CONTRACT)
        with pytest.raises(ToolFailure, match=r"^UNAVAILABLE: .*refused"):
            await host.rows("SELECT 1")


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("query_data", {}, "BAD_ARGUMENT: `sql`: Field required"),
        ("query_data", {"query": "SELECT 1"}, "BAD_ARGUMENT: .* takes sql, max_rows, session_id"),
        ("query_data", {"sql": "SELECT 1", "max_rows": -1}, "BAD_ARGUMENT"),
        ("query_data", {"sql": "SELECT 1", "session_id": "ses_\0"}, "NOT_FOUND: No session"),
        ("create_session", {"mode": "lax"}, "BAD_ARGUMENT: `mode`"),
        ("create_session", {"workspace_root": "/"}, "REFUSED"),
        ("create_session", {"workspace_root": "items.csv"}, "NOT_FOUND"),
        ("get_artifact", {"artifact_id": "../../postgres/owner.password"}, "NOT_FOUND"),
        ("run_sql", {}, "NOT_FOUND: .* query_data"),
    ],
)
async def test_a_failure_starts_with_its_code(host, tool, arguments, message):
    with pytest.raises(ToolFailure, match=f"^{message}"):
        await host(tool, **arguments)


async def test_sessions_keep_separate_trails(host):
    opened = await host("create_session", mode="permissive")
    assert opened["capabilities"]["external_executions"] is True
    await host("query_data", sql="TABLE items", max_rows=1, session_id=opened["session_id"])

    assert (await host("list_artifacts", session_id=opened["session_id"]))["total"] == 1
    assert (await host("list_artifacts", kind=None))["total"] == 0
    assert (await host("list_artifacts", all_sessions=True, kind="table"))["total"] == 1


async def test_a_long_load_reports_progress(host, folder):
    (folder / "long.csv").write_text("n,text\n" + "12345,some words\n" * 1_500_000)
    reports = []

    async def note(progress, total, message):
        reports.append(progress)

    arguments = {"sql": "SELECT count(*) FROM long"}
    result = await host.client.call_tool("query_data", arguments, progress_callback=note)
    await asyncio.sleep(0)
    assert result.structured_content["rows"] == [[1_500_000]]
    assert reports and reports == sorted(set(reports))
