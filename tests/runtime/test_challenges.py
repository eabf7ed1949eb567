import logging

import pytest
import sqlglot

from analytics_agent import runtime
from analytics_agent.catalog.records import Catalog
from analytics_agent.checks.challenges.review import CODES
from analytics_agent.ledger.records import Execution
from analytics_agent.records import MAX_REPLY_BYTES
from analytics_agent.runtime import warnings
from tests.conftest import ITEMS, ToolFailure, changed, in_process

PAID = "SELECT sum(payment_value) FROM olist_order_payments_dataset p"
INFLATED = f"{PAID} JOIN olist_order_items_dataset USING (order_id)"
CORRECTED = f"{PAID} WHERE order_id IN (SELECT order_id FROM olist_order_items_dataset)"
SHARE = "SELECT count(*) FILTER (WHERE kind = 'fruit') / count(*) FROM items"


async def test_a_host_is_warned_and_then_shown_both_figures(shop_host):
    right = await shop_host("query_data", sql=CORRECTED)
    wrong = await shop_host("query_data", sql=INFLATED)
    reply = await shop_host("challenge_analysis")

    assert "warnings" not in right
    assert [warning["code"] for warning in wrong["warnings"]] == ["FAN_OUT"]
    (finding,) = reply["findings"]
    assert finding["challenged"] == wrong["execution_id"]
    assert all(f"{float(one['rows'][0][0]):,.2f}" in finding["message"] for one in (right, wrong))
    skipped = [code for reason in reply["skipped"] for code in reason["checks"]]
    assert sorted(reply["ran"] + skipped) == sorted(CODES)


async def test_probes_are_recorded_under_the_statement(session):
    execution = await session.query(SHARE)
    (finding,) = (await runtime.challenge_analysis(session, focus="integer")).findings
    probe = await session.get(Execution, finding.execution_id)
    assert (probe.parent_id, probe.source_ids) == (execution.id, execution.source_ids)
    assert float(probe.result.rows[0][0]) == pytest.approx(2 / 3)


async def test_there_are_at_most_three_warnings(session):
    execution = await session.query(
        "SELECT count(*) / count(id), sum(id), count(price > 1) FROM items"
        " WHERE kind <> 'Fruit' OR name = NULL"
    )
    assert len({warning.code for warning in execution.warnings}) == len(execution.warnings) == 3


async def test_a_warning_that_changes_nothing_is_cleared(session):
    execution = await session.query("SELECT count(*) / count(id) FROM items")
    reply = await runtime.challenge_analysis(session, focus="INTEGER_DIVISION")
    assert [one.code for one in reply.cleared] == [one.code for one in execution.warnings] != []
    assert reply.findings == []


async def test_an_edited_file_is_not_taken_for_an_effect(session, folder):
    await session.query("SELECT id / 2 FROM items WHERE id = 2")
    (folder / "items.csv").write_text(f"{ITEMS}2,pear,fruit,0.40\n")
    reply = await runtime.challenge_analysis(session, focus="INTEGER_DIVISION")
    assert reply.findings == reply.ran == []
    assert "no longer gives its recorded result" in reply.undecided[0].reason


async def test_without_time_a_warning_stands_unmeasured(folder, settings):
    async with in_process(folder, changed(settings, challenge_seconds=0.001)) as host:
        await host("query_data", sql=SHARE)
        reply = await host("challenge_analysis")
    assert [(one["code"], "execution_id" in one) for one in reply["findings"]] == [
        ("INTEGER_DIVISION", False)
    ]
    assert "INTEGER_DIVISION" in reply["undecided"][0]["checks"]
    assert "INTEGER_DIVISION" not in reply["ran"]


async def test_estimated_counts_decide_nothing(session, monkeypatch):
    catalog = session.workspace.tables.catalog

    async def estimated(*wanted):
        exact = (await catalog(*wanted)).tables
        return Catalog({name: t.model_copy(update={"exact": False}) for name, t in exact.items()})

    monkeypatch.setattr(session.workspace.tables, "catalog", estimated)
    await session.query("SELECT count(*) FROM items WHERE kind = 'Fruit'")
    reply = await runtime.challenge_analysis(session)
    assert "'fruit' has 2" in reply.findings[0].message
    assert "NULL_LOGIC" in reply.undecided[0].checks


async def test_a_broken_check_is_logged_and_the_others_go_on(session, monkeypatch):
    logged = []
    monkeypatch.setattr(warnings, "TRAPS", (lambda block: 1 / 0, *warnings.TRAPS))
    monkeypatch.setattr(warnings.logger, "handle", logged.append)
    execution = await session.query(SHARE)
    assert [warning.code for warning in execution.warnings] == ["INTEGER_DIVISION"]
    assert [record.levelno for record in logged] == [logging.ERROR]


async def test_a_huge_statement_is_given_up_without_an_error(session):
    await session.query("SELECT * FROM items")
    steps = "".join(f", s{n + 1} AS (SELECT x.id / 2 id FROM s{n} x, s{n} y)" for n in range(40))
    tree = sqlglot.parse_one(f"WITH s0 AS (SELECT id FROM items){steps} SELECT id FROM s40")
    assert warnings.suspect(tree, await session.workspace.tables.catalog(["items"])) == []


async def test_many_findings_fit_in_a_reply(session):
    tests = ", ".join(f"kind = '{'語' * 80}{n}'" for n in range(12))
    ids = [(await session.query(f"SELECT {n}, {tests} FROM items")).id for n in range(10)]
    reply = await runtime.challenge_analysis(session, ids, "UNKNOWN_VALUE")
    assert reply.findings and reply.more
    assert len(reply.to_json().encode()) <= MAX_REPLY_BYTES


async def test_what_is_no_result_is_skipped_with_the_reason(session):
    with pytest.raises(Exception, match="REFUSED"):
        await session.query("DROP TABLE items")
    await session.query("EXPLAIN SELECT 1")
    ids = [one.id for one in await session.ledger.find(Execution, session_id=session.id)]
    reply = await runtime.challenge_analysis(session, ids)
    assert reply.ran == reply.findings == []
    assert ["refused" in one.reason for one in reply.skipped] == [True, False]


@pytest.mark.parametrize(
    ("ids", "code"),
    [([], "BAD_ARGUMENT"), (["exe_none"], "NOT_FOUND"), (list("abcdefghijk"), "BAD_ARGUMENT")],
)
async def test_bad_ids_get_a_clear_error(host, ids, code):
    with pytest.raises(ToolFailure, match=code):
        await host("challenge_analysis", execution_ids=ids)


async def test_a_python_run_is_challenged_by_its_queries(folder, settings):
    async with in_process(folder, changed(settings, sandbox="monty")) as host:
        run = await host("execute_python", code=f"sql({SHARE!r})")
        reply = await host("challenge_analysis", execution_ids=[run["execution_id"]], focus="int")
    assert [finding["code"] for finding in reply["findings"]] == ["INTEGER_DIVISION"]


async def test_values_and_names_stay_text_in_probes(session, folder):
    odd = "O'Neil {0} \\ %s; --"
    (folder / "order.csv").write_text(f"select,from\n{odd},1\n{odd.lower()},2\nx,3\n")
    literal = odd.replace("'", "''")
    await session.query(f"""SELECT sum("from") FROM "order" "a b" WHERE "select" = '{literal}'""")
    reply = await runtime.challenge_analysis(session)
    assert not reply.undecided
    assert f"misses 1 with '{literal.lower()}'" in reply.findings[0].message
