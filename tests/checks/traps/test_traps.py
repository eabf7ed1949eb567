from pathlib import Path

import pytest
import sqlglot
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics_agent import runtime
from analytics_agent.checks.query.blocks import Query
from analytics_agent.checks.query.plain import only_fetches
from analytics_agent.checks.traps import TRAPS, suspicions


def cases():
    code = None
    for line in Path(__file__).with_name("cases.txt").read_text().splitlines():
        if line.startswith("["):
            code = line.strip("[]")
        elif line and not line.startswith("#"):
            yield code, *line.split(maxsplit=1)


CASES = list(cases())
TREES = [sqlglot.parse_one(sql, read="postgres") for *_, sql in CASES]


@pytest.fixture(scope="module")
async def catalog(store):
    return await store.workspace.tables.catalog(list(store.workspace.files.tables))


@pytest.mark.parametrize(("code", "expected", "sql"), CASES)
async def test_a_trap_is_caught_and_its_lookalike_is_not(store, caplog, code, expected, sql):
    execution = await store.query(sql)
    reply = await runtime.challenge_analysis(store, [execution.id], focus=code)

    assert not caplog.records
    assert not reply.undecided
    assert (code in {warning.code for warning in execution.warnings}) == (expected == "warn")
    assert bool(reply.findings) == (expected != "quiet")
    assert all(finding.execution_id for finding in reply.findings)


async def test_every_check_has_a_case(catalog):
    queries = [Query(tree, catalog) for tree in TREES]
    assert [trap for trap in TRAPS if not any(suspicions(trap, q) for q in queries)] == []


async def test_no_warning_is_lost_by_skipping_a_plain_fetch(catalog):
    fetches = [
        f"SELECT * FROM {table.table} {where} LIMIT 5"
        for table in catalog.tables.values()
        for column in table.columns
        for where in ("", *(f"WHERE {column.name} = {v}" for v in (10**9, "'x'", "'2018-01-02'")))
    ]
    trees = TREES + [sqlglot.parse_one(sql, read="postgres") for sql in fetches]
    skipped = [query for tree in trees if only_fetches(query := Query(tree, catalog))]

    assert any(query.arms[0].where for query in skipped)
    assert not [one for q in skipped for trap in TRAPS for one in suspicions(trap, q) if one.sure]


async def test_no_mixture_of_queries_breaks_a_check_or_is_changed_by_one(catalog):
    kinds = (sqlglot.exp.Condition, sqlglot.exp.Subquery)
    parts = [node for tree in TREES for node in tree.find_all(*kinds)]

    @settings(max_examples=300)
    @given(st.sampled_from(TREES), st.sampled_from(parts), st.integers(0, 999))
    def check(tree, part, place):
        mixed = tree.copy()
        places = list(mixed.find_all(sqlglot.exp.Column, sqlglot.exp.Literal, sqlglot.exp.Count))
        if places:
            places[place % len(places)].replace(part.copy())
        before, query = mixed.copy(), Query(mixed, catalog)
        for trap in TRAPS:
            assert all(one.fact and one.fix for one in suspicions(trap, query))
        assert repr(mixed) == repr(before)

    check()
