import logging

import pytest

from benchmarks.stock import free_port
from tests.attached.conftest import PASSWORD
from tests.conftest import ToolFailure
from tests.gateway.statements import ACCEPTED, REFUSED
from tests.gateway.test_walls import INTACT, outcome

ALSO_REFUSED = [
    "SELECT touch(1)",
    "SELECT public.touch(1)",
    "SELECT i.touch FROM items i",
    'SELECT (SELECT l.touch FROM items l LIMIT 1) FROM "Sales"."Order Lines" l',
    'SELECT l.touch FROM "Sales"."Order Lines" l (a, b, c, d, e, f)',
    'SELECT (l.article).touch FROM "Sales"."Order Lines" l',
    'SELECT (SELECT l.touch FROM (SELECT 1) l) FROM "Sales"."Order Lines" l',
    "SELECT private.round(1, 2, 3)",
    "SELECT 1 <#> 2",
    "SELECT 1 OPERATOR(public.<#>) 2",
    "SELECT stepped(id) FROM items",
    "SELECT 1::trap",
    "SELECT * FROM private.keys",
    "SELECT * FROM public.payroll",
    "SELECT salary FROM staff",
    "SELECT * FROM pg_stat_activity",
    "SELECT * FROM information_schema.user_mapping_options",
]
ALSO_ACCEPTED = [
    "SELECT doubled(id), round(price, 1) FROM public.items",
    'SELECT l.touch, touch FROM "Sales"."Order Lines" l LIMIT 1',
    'SELECT code FROM "Sales".items',
    "SELECT * FROM fruit, kinds",
    "SELECT staff_id FROM staff",
]


@pytest.mark.parametrize("which", ["primary", "replica"])
async def test_reads_run_and_everything_else_is_refused(attach, request, which):
    expected = dict.fromkeys(ACCEPTED + ALSO_ACCEPTED, "ran")
    expected |= dict.fromkeys(REFUSED + ALSO_REFUSED, "REFUSED")
    async with attach(request.getfixturevalue(which)) as host:
        assert {sql: await outcome(host.rows(sql)) for sql in expected} == expected
        assert await host.rows(INTACT[0]) == INTACT[1]


async def test_a_function_made_after_the_start_is_refused_at_once(host, primary):
    await host.rows(INTACT[0])
    primary.psql("CREATE FUNCTION late() RETURNS int LANGUAGE sql AS 'SELECT 1'")
    with pytest.raises(ToolFailure, match=r"REFUSED.*`late` is volatile"):
        await host.rows("SELECT late()")


@pytest.mark.parametrize(
    ("power", "said"),
    [
        ("ALTER ROLE {0} SUPERUSER", "is a superuser"),
        ("ALTER ROLE {0} CREATEROLE", "can create roles"),
        ("GRANT UPDATE (name) ON items TO {0}", "can write to public.items"),
        ("GRANT TRUNCATE ON payroll TO {0}", "can write to public.payroll"),
        ("GRANT CREATE ON SCHEMA private TO {0}", "can create tables in private"),
        ("GRANT CREATE ON DATABASE postgres TO {0}", "can create schemas"),
        ("GRANT pg_read_server_files TO {0}", "pg_read_server_files"),
        (
            "CREATE ROLE w; GRANT INSERT ON items TO w; GRANT w TO {0} WITH INHERIT FALSE",
            "can write",
        ),
    ],
)
async def test_a_login_that_can_do_more_than_read_is_refused(attach, primary, power, said):
    login = f"login_{abs(hash(power))}"
    primary.psql(f"CREATE ROLE {login} LOGIN PASSWORD '{PASSWORD}'; {power.format(login)}")
    async with attach(primary, login) as host:
        with pytest.raises(ToolFailure, match=f"(?s)REFUSED.*{said}.*CREATE ROLE"):
            await host.rows("SELECT 1")


async def test_the_sql_in_that_refusal_makes_a_login_that_is_accepted(attach, primary):
    primary.psql("CREATE DATABASE fresh")
    primary.psql("CREATE TABLE one AS SELECT 1 AS n", "fresh")
    async with attach(primary.url("fresh")) as host:
        with pytest.raises(ToolFailure) as refusal:
            await host("list_sources")
    primary.psql(str(refusal.value).partition("\n")[2].replace("...", PASSWORD), "fresh")
    async with attach(primary.url("fresh", "analytics_reader", PASSWORD)) as host:
        assert await host.rows("TABLE one") == [[1]]


async def test_the_password_is_in_no_reply_log_or_record(attach, primary, session, caplog):
    caplog.set_level(logging.DEBUG)
    here, shown = f"127.0.0.1:{primary.port}", []
    for url in (
        f"postgresql://reader:{PASSWORD}@{here}/postgres",
        f"postgresql://reader@{here}/postgres?password={PASSWORD}",
        f"postgresql://reader:{PASSWORD}-wrong@{here}/postgres",
        f"postgresql://reader:{PASSWORD}@127.0.0.1:{free_port()}/postgres",
        f"postgresql://reader:x@{PASSWORD}@{here}/postgres",
        f"postgresql://reader:{PASSWORD}/x@{here}/postgres",
        f"postgresql://reader:{PASSWORD}%zz@{here}/postgres",
    ):
        async with attach(url) as host:
            for tool, arguments in (("create_session", {}), ("query_data", {"sql": "TABLE items"})):
                shown.append(str(await host.client.call_tool(tool, arguments)))
    async with session.services.database.owner.connection() as connection:
        for table in (
            "catalog.workspaces",
            "ledger.sessions",
            "ledger.sources",
            "ledger.executions",
        ):
            shown.append(str(await (await connection.execute(f"TABLE {table}")).fetchall()))
    assert "apple" in shown[1] and "apple" in shown[3] and "cannot be reached" in shown[7]
    assert PASSWORD not in "".join(shown) + caplog.text
