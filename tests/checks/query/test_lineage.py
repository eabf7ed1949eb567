import pytest
import sqlglot

from analytics_agent.catalog.records import Catalog, ColumnProfile, TableProfile
from analytics_agent.checks.query.blocks import Query, TooComplex
from analytics_agent.checks.query.grounding import grounded_outputs
from analytics_agent.checks.query.lineage import used_columns


def table(name, *names):
    columns = tuple(ColumnProfile(name=column, type="bigint") for column in names)
    return TableProfile(table=name, source_id="src", row_count=9, columns=columns)


CATALOG = Catalog({"t": table("t", "a", "id", "b"), "u": table("u", "id", "c")})


def analysed(sql, catalog=CATALOG):
    return Query(sqlglot.parse_one(sql, read="postgres"), catalog, cpu_seconds=0.2)


@pytest.mark.parametrize("catalog", [CATALOG, Catalog({})], ids=["profiled", "unprofiled"])
@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT 152 AS revenue, a FROM t LIMIT 1", "-+"),
        ("SELECT max(152), max(a), sum(152), sum(1), count(*) FROM t", "-+-++"),
        ("SELECT count(*) * 0 + 5, sum(a) - sum(a) + 5, 100.0 * sum(a) / count(*) FROM t", "--+"),
        ("WITH v(x) AS (VALUES (1), (2)) SELECT sum(x) FROM v", "-"),
        ("SELECT x, a FROM (VALUES (1)) v(x), t", "-+"),
        ("SELECT x, y FROM t, LATERAL (VALUES (1, a), (2, b)) v(x, y)", "-+"),
        ("SELECT a, b FROM t UNION ALL SELECT 152, c FROM u", "-+"),
        ("SELECT a, NULL FROM t UNION ALL SELECT NULL, c FROM u", "++"),
        ("SELECT count(*), sum(g) FROM generate_series(1, 152) g", "--"),
        ("SELECT CASE WHEN count(*) > 0 THEN 152 END, coalesce(sum(a), 0) FROM t", "-+"),
        ("SELECT coalesce(max(a) FILTER (WHERE false), 152), greatest(max(a), 9) FROM t", "--"),
        ("SELECT avg(x) FROM (SELECT CASE WHEN a > 1 THEN 1 ELSE 0 END x FROM t) s", "+"),
        ("SELECT (SELECT sum(c) FROM u), (SELECT 152 FROM u LIMIT 1)", "+-"),
        ("SELECT max(152) OVER (ORDER BY a), rank() OVER (ORDER BY a) FROM t", "-+"),
        ("SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY a) FROM t", "+"),
        ("WITH t AS (SELECT 152 AS a) SELECT a FROM t", "-"),
        ("WITH s AS (SELECT *, 152 AS k FROM t) SELECT a, k FROM s", "+-"),
        ("WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT n + 1 FROM r) SELECT n FROM r", "-"),
        ("SELECT * FROM t", "+++"),
        ("VALUES (1, 2)", "--"),
    ],
)
def test_typed_figures_are_told_from_those_of_the_data(sql, expected, catalog):
    flags = grounded_outputs(analysed(sql, catalog), len(expected))
    assert "".join("+" if flag else "-" for flag in flags) == expected


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT count(*) FROM t", {}),
        ("SELECT * FROM u", {"u": {"id", "c"}}),
        ("SELECT C FROM T JOIN u USING (id)", {"t": {"id"}, "u": {"id", "c"}}),
        ("WITH s AS (SELECT * FROM t) SELECT sum(a) FROM s", {"t": {"a"}}),
        ("SELECT 1 FROM t WHERE EXISTS (SELECT FROM u WHERE c = a)", {"t": {"a"}, "u": {"c"}}),
        ("SELECT x FROM (SELECT * FROM t) s(x)", {"t": {"a"}}),
    ],
)
def test_used_columns_are_followed_to_their_tables(sql, expected):
    assert used_columns(analysed(sql)) == expected


def test_star_shows_the_columns_of_using_once_and_first():
    outputs = analysed("SELECT * FROM t JOIN u USING (id)").arms[0].outputs
    assert [output.name for output in outputs] == ["id", "a", "b", "c"]


def test_a_statement_that_doubles_at_each_step_is_given_up():
    steps = "".join(f", s{n + 1} AS (SELECT x.a FROM s{n} x, s{n} y)" for n in range(40))
    with pytest.raises(TooComplex):
        analysed(f"WITH s0 AS (SELECT a FROM t){steps} SELECT a FROM s40")
