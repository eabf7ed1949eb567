from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis
from hypothesis import strategies as st
from sqlglot import exp

from analytics_agent import runtime
from analytics_agent.database.pool import Pool
from analytics_agent.errors import AnalyticsError
from analytics_agent.gateway import scope, statements
from analytics_agent.gateway.read import Gateway, Request
from analytics_agent.gateway.statements import Statement
from analytics_agent.gateway.tokens import POSTGRES
from tests.conftest import ITEMS, ToolFailure
from tests.gateway.statements import ACCEPTED, REFUSED

INTACT = "SELECT count(*), sum(price) FROM items", [[3, "0.60"]]


async def outcome(work):
    try:
        await work
    except AnalyticsError as error:
        return error.code
    except ToolFailure as failure:
        return str(failure).partition(":")[0]
    return "ran"


async def test_reads_of_every_shape_are_accepted(host):
    outcomes = {sql: await outcome(host.rows(sql)) for sql in ACCEPTED}
    assert {sql: code for sql, code in outcomes.items() if code != "ran"} == {}


async def test_the_first_wall_alone_refuses_everything(session, settings):
    """Behind it here is the owner's login, which may read the ledger and call anything."""
    database, workspace = session.services.database, session.workspace
    owner = Pool(lambda: database.connect({"search_path": workspace.id}), 1)
    unguarded = replace(session, workspace=replace(workspace, gateway=Gateway(owner, settings)))

    outcomes = {sql: await outcome(unguarded.query(sql)) for sql in REFUSED}

    assert {sql: code for sql, code in outcomes.items() if code != "REFUSED"} == {}
    assert (await unguarded.query("SELECT current_user")).result.rows != [[workspace.id]]
    assert (await unguarded.query(INTACT[0])).result.rows == INTACT[1]
    await owner.close()


async def test_the_second_wall_alone_runs_nothing(session, tmp_path):
    await session.query(INTACT[0])

    def unjudged(sql):
        statement = Statement(sql, exp.Null(), explains=sql.startswith("EXPLAIN"))
        return session.workspace.gateway.read(Request(statement, [], 10, 5, tmp_path / "spill"))

    escapes = ["SELECT 1) TO PROGRAM 'true' --", "SELECT 1) TO STDOUT; COMMIT; COPY (SELECT 1"]
    outcomes = {sql: await outcome(unjudged(sql)) for sql in REFUSED + escapes}

    assert [sql for sql, code in outcomes.items() if code == "ran"] == []
    assert (await unjudged(INTACT[0])).result.rows == INTACT[1]


@pytest.mark.parametrize(
    "attempt",
    [
        "DELETE FROM items",
        "DROP TABLE items",
        "CREATE TABLE things (n int)",
        "CREATE TABLE public.things (n int)",
        "CREATE TEMP TABLE things (n int)",
        "SET temp_file_limit = -1",
        "SELECT lo_create(0)",
    ],
)
async def test_the_reader_login_cannot_write_even_outside_a_read_only_transaction(session, attempt):
    await session.query(INTACT[0])
    async with session.workspace.gateway.readers.connection() as connection:
        await connection.execute("SET default_transaction_read_only = off")
        with pytest.raises(Exception, match=r"permission denied|must be owner"):
            await connection.execute(attempt)


async def test_both_walls_forbid_the_same_built_in_functions(session):
    async with session.workspace.gateway.readers.connection() as connection:
        cursor = await connection.execute(
            "SELECT proname FROM pg_proc WHERE has_function_privilege(oid, 'EXECUTE')"
            " AND pronamespace = 'pg_catalog'::regnamespace"
        )
        allowed = {name for (name,) in await cursor.fetchall()}
    # ts_rewrite has a harmless form beside the one that runs SQL.
    assert allowed & session.workspace.forbidden.names <= {"ts_rewrite"}
    assert {"random", "sum"} <= allowed - session.workspace.forbidden.names


async def test_neither_wall_lets_a_query_read_another_workspace(session, settings, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "secrets.csv").write_text(ITEMS)
    async with runtime.connect(tmp_path / "other", settings) as other:
        await other.query("TABLE secrets")
    sql = f"SELECT * FROM {other.workspace.id}.secrets"

    assert await outcome(session.query(sql)) == "REFUSED"
    request = Request(Statement(sql, exp.Null()), [], 10, 5, tmp_path / "spill")
    assert await outcome(session.workspace.gateway.read(request)) == "REFUSED"
    listed = await session.query("SELECT table_name::text FROM information_schema.tables")
    assert ["items"] in listed.result.rows
    assert not {"secrets", "executions"} & {name for (name,) in listed.result.rows}


FORBIDDEN = scope.ForbiddenFunctions(frozenset({"pg_sleep"}), frozenset({"pg_sleep"}))
PIECES = [word for sql in ACCEPTED + REFUSED for word in sql.split()] + list("()'\";$\\\n\r\0é")


def judge(sql):
    statement = statements.parse(sql, 100_000)
    scope.require_harmless_calls(statement, FORBIDDEN)
    return scope.tables_read(statement, "ws", {"items"})


@hypothesis(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_any_text_is_judged_or_gets_a_coded_error(pieces):
    try:
        assert set(judge(" ".join(["SELECT", *pieces]))) <= {"items"}
    except AnalyticsError as error:
        assert error.code in ("REFUSED", "INVALID_SQL")


HOLES = [
    "SELECT ({})",
    "SELECT * FROM ({}) t",
    "WITH c AS ({}) SELECT 1",
    "SELECT 1 UNION ({})",
    "SELECT 1 FROM items WHERE 1 IN ({})",
    "SELECT 1 FROM items a JOIN LATERAL ({}) b ON true",
    "SELECT sum(1) FILTER (WHERE EXISTS ({})) OVER ()",
    "SELECT 1 LIMIT ({})",
    "VALUES (ARRAY({}))",
    "SELECT * FROM unnest(ARRAY({}))",
    "SELECT date_trunc(({}), now()), to_char(now(), 'YY')",
    "SELECT 'x' IS NORMALIZED, ({})",
]


@given(
    st.lists(st.sampled_from(HOLES), max_size=4),
    st.sampled_from(["SELECT pg_sleep(1)", "TABLE pg_authid", "SELECT 1 FROM ledger.links"]),
)
def test_what_is_refused_is_refused_at_any_depth(holes, sql):
    for hole in holes:
        sql = hole.format(sql)
    with pytest.raises(AnalyticsError, match=r"^REFUSED"):
        judge(sql)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT " + "(" * 5000 + "1" + ")" * 5000,
        "SELECT " + "NOT " * 40_000 + "true",
        "SELECT " + "- " * 90_000 + "1",
        "SELECT 1 FROM items " + "JOIN items " * 500,
        "SELECT 1" + " + 1" * 45_000,
    ],
    ids=["parentheses", "nots", "signs", "joins", "sums"],
)
async def test_absurd_nesting_is_an_error_and_no_crash(host, sql):
    with pytest.raises(ToolFailure, match=r"^(TOO_LARGE|INVALID_SQL)"):
        await host.rows(sql)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT now() AT LOCAL FROM -- using (a) as\n pg_class items",
        "SELECT now() AT LOCAL FROM -- search depth first by a set\n pg_class items",
        "SELECT now() AT LOCAL FROM items -- collation\nFOR UPDATE",
    ],
)
def test_a_comment_that_reads_like_a_clause_hides_nothing_after_it(sql):
    with pytest.raises(AnalyticsError, match="REFUSED"):
        judge(sql)


async def test_no_function_hides_a_table_in_an_argument(session):
    """sqlglot drops the arguments that it does not expect of a function that it knows."""
    async with session.workspace.gateway.readers.connection() as connection:
        cursor = await connection.execute("SELECT DISTINCT upper(proname), pronargs FROM pg_proc")
        signatures = await cursor.fetchall()
    known = POSTGRES.parser_class.FUNCTIONS | POSTGRES.parser_class.FUNCTION_PARSERS
    read = {}
    for name, count in signatures:
        for place in range(count if name in known else 0):
            arguments = ["(SELECT 1 FROM items)" if at == place else "'a'" for at in range(count)]
            sql = f"SELECT {name}({', '.join(arguments)})"
            with suppress(AnalyticsError):
                read[sql] = judge(sql)
    assert len(read) > 200
    assert [sql for sql, tables in read.items() if not tables] == []
