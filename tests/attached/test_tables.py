import pytest

from analytics_agent.runtime.tables import attached
from benchmarks.stock import stock_postgres
from tests.attached.conftest import PASSWORD
from tests.catalog.workspaces import arrows, by_table
from tests.conftest import ToolFailure

LINES = "Sales.Order Lines"


async def test_orientation_shows_what_the_login_may_read(host):
    reply = await host("list_sources")
    sources = by_table(reply)
    assert {"items", "fruit", "kinds", "staff", "Sales.items", LINES} <= sources.keys()
    assert not {"payroll", "private.keys"} & sources.keys()
    assert "salary" not in str(reply) and "987654" not in str(reply)
    assert sources["items"]["description"] == "What the greengrocer stocks"
    assert sources["items"]["columns"][3] == {
        "name": "price",
        "type": "numeric",
        "description": "In euros",
        "distinct": 3,
        "range": ["0.10", "0.30"],
    }
    lines = sources[LINES]
    assert (lines["path"], lines["key"]) == ('"Sales"."Order Lines"', ["LineId"])
    assert (lines["rows"], lines["estimated"]) == (120_000, True)
    assert lines["columns"][2]["values"] == ["paid", "open"]
    assert lines["columns"][3]["range"] == ["2024-01-01", "2024-03-30"]
    assert "rows" not in sources["fruit"]
    assert arrows(reply["joins"]) == {f"{LINES}.article > items.id"}


async def test_search_covers_comments_values_and_notes(host, folder):
    assert (await host("search_metadata", question="greengrocer"))["tables"][0]["table"] == "items"
    assert (await host("search_metadata", question="paid"))["tables"][0]["table"] == LINES
    (folder / "analytics.toml").write_text('[tables.kinds]\ndescription = "Botany"')
    assert (await host("search_metadata", question="botany"))["tables"][0]["table"] == "kinds"


async def test_inspection_reads_a_bounded_sample(host):
    reply = await host("inspect_source", source='"Sales"."Order Lines"', column="stage")
    assert (reply["estimated"], reply["fingerprint"], reply["duplicate_rows"]) == (True, None, None)
    assert 10_000 < sum(rows for _, rows in reply["distribution"]["values"]) <= attached.SAMPLE_ROWS
    view = await host("inspect_source", source="FRUIT")
    assert (view["row_count"], view["columns"][2]["values"]) == (2, {"fruit": 2})
    assert (await host("inspect_source", source="staff"))["sample"] == [[1]]


async def test_a_view_that_never_ends_is_still_described(host, monkeypatch):
    monkeypatch.setattr("analytics_agent.catalog.attached.estimates._SAMPLE_SECONDS", 0.1)
    monkeypatch.setattr("analytics_agent.runtime.inspection._SAMPLE_SECONDS", 0.1)
    reply = await host("inspect_source", source="endless")
    assert (reply["columns"], reply["row_count"]) == ([{"name": "n", "type": "bigint"}], None)


async def test_evidence_is_recorded_and_its_freshness_is_unknown(host, primary):
    written = "SELECT pg_snapshot_xmax(pg_current_snapshot())"
    before = primary.psql(written)
    execution = await host("query_data", sql="SELECT count(*) AS items FROM items")
    cited = {"claim": "There are 3 items.", "execution_ids": [execution["execution_id"]]}
    evidence = await host("register_evidence", classification="derived_fact", **cited)
    assert evidence["verdict"] == "supported"
    assert "unknown" in str(await host("validate_analysis")).lower()
    source_id = (await host("inspect_source", source="items"))["source_id"]
    assert source_id in str(await host("list_evidence"))
    assert primary.psql(written) == before


async def test_declared_keys_give_a_fan_out_warning(host):
    sql = 'SELECT sum(i.price) FROM items i JOIN "Sales"."Order Lines" l ON l.article = i.id'
    execution = await host("query_data", sql=sql)
    findings = await host("challenge_analysis", execution_ids=[execution["execution_id"]])
    assert "FAN_OUT" in {
        one["code"] for one in execution.get("warnings", []) + findings["findings"]
    }


async def test_a_bare_name_follows_the_search_path_and_a_change_shows_at_once(attach, primary):
    primary.psql(
        f"""
        CREATE ROLE seller LOGIN PASSWORD '{PASSWORD}' IN ROLE reader;
        ALTER ROLE seller SET search_path = "Sales", public
        """
    )
    async with attach(primary, "seller") as host:
        before = await host("inspect_source", source="items")
        assert before["path"] == '"Sales".items'
        assert (await host("query_data", sql="TABLE items"))["columns"] == ["code"]
        assert "public.items" in by_table(await host("list_sources"))
        primary.psql('ALTER TABLE "Sales".items ADD note text')
        assert (await host("inspect_source", source="items"))["source_id"] != before["source_id"]
        with pytest.raises(ToolFailure, match=r"INVALID_SQL.*`fruit`"):
            await host.rows("TABLE friut")


async def test_a_folder_can_still_be_opened_and_sessions_outlive_the_server(attach, primary):
    async with attach(primary) as host:
        database = (await host("create_session"))["session_id"]
        files = (await host("create_session", workspace_root="."))["session_id"]
    async with attach(primary) as host:
        assert list(by_table(await host("list_sources", session_id=files))) == ["items"]
        assert await host.rows("SELECT count(*) FROM fruit", session_id=database) == [[2]]


async def test_it_starts_while_the_database_is_down_and_outlives_a_restart(attach, replica):
    replica.stop()
    async with attach(replica) as host:
        for _ in range(2):
            with pytest.raises(ToolFailure, match="UNAVAILABLE: The attached database"):
                await host.rows("TABLE kinds")
            replica.start()
            assert len(await host.rows("TABLE kinds")) == 2
            replica.stop()
    replica.start()


async def test_a_table_whose_parts_lie_on_two_more_servers_is_one_table(attach, primary):
    primary.psql("CREATE DATABASE spread")
    script = """
        CREATE EXTENSION postgres_fdw;
        CREATE TABLE visits (year int, hits int) PARTITION BY LIST (year);
        GRANT SELECT ON visits TO reader;
    """
    with stock_postgres() as east, stock_postgres() as west:
        for year, server in ((2023, east), (2024, west)):
            server.psql(
                f"""
                CREATE TABLE part AS SELECT {year} AS year, generate_series(1, 100) AS hits;
                CREATE ROLE remote LOGIN PASSWORD '{PASSWORD}';
                GRANT SELECT ON part TO remote
                """
            )
            script += f"""
                CREATE SERVER s{year} FOREIGN DATA WRAPPER postgres_fdw
                    OPTIONS (host '127.0.0.1', port '{server.port}', dbname 'postgres');
                CREATE USER MAPPING FOR PUBLIC SERVER s{year}
                    OPTIONS (user 'remote', password '{PASSWORD}');
                CREATE FOREIGN TABLE visits_{year} PARTITION OF visits FOR VALUES IN ({year})
                    SERVER s{year} OPTIONS (table_name 'part');
            """
        primary.psql(f"{script} ANALYZE visits", "spread")
        async with attach(primary.url("spread", "reader", PASSWORD)) as host:
            [source] = (await host("list_sources"))["sources"]
            assert (source["table"], source["rows"]) == ("visits", 200)
            totals = "SELECT year, sum(hits) FROM visits GROUP BY 1 ORDER BY 1"
            assert await host.rows(totals) == [[2023, 5050], [2024, 5050]]
            spread = await host("inspect_source", source="visits", column="hits")
            assert spread["distribution"]["distinct"] == 100
            west.stop()
            with pytest.raises(ToolFailure, match="UNAVAILABLE"):
                await host.rows(totals)
            assert await host.rows("SELECT count(*) FROM visits WHERE year = 2023") == [[100]]
