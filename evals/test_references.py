"""The benchmark with no model: its references are right, and its judge tells right from wrong."""

from collections import Counter
from decimal import Decimal

import duckdb
import pytest
from mcp import Client

from analytics_agent.server.access import Access
from analytics_agent.server.app import AnalyticsServer
from evals import questions
from evals.judge import matches

MONEY = ("price", "freight_value", "payment_value")


@pytest.fixture(scope="session")
def duck(installation):
    """An independent engine, with its own reading of the files."""
    with duckdb.connect() as database:
        for file in installation.folders[0].glob("*.csv"):
            database.read_csv(file).create(file.stem)
            for column in set(MONEY) & set(database.table(file.stem).columns):
                database.execute(f"ALTER TABLE {file.stem} ALTER {column} TYPE DECIMAL(12, 2)")
        yield database


@pytest.fixture
async def served(case):
    """Runs a statement through the MCP server, and gives its reply."""
    opened, _ = case
    access = Access(opened.folders, opened.services.settings, opened=opened)
    async with Client(AnalyticsServer(access)) as client:

        async def run(statement):
            reply = await client.call_tool("query_data", {"sql": statement})
            assert not reply.is_error, reply.content[0].text
            return reply.structured_content

        yield run


def nudged(cell):
    try:
        return str(Decimal(str(cell)) + Decimal("0.02"))
    except ArithmeticError:
        return f"{cell}x"


def broken_variants(rows, ordered):
    yield "a lost row", rows[1:]
    yield "a repeated row", [*rows, rows[0]]
    for place in range(len(rows[0])):
        last = [nudged(cell) if at == place else cell for at, cell in enumerate(rows[-1])]
        yield f"a wrong cell in column {place}", [*rows[:-1], last]
    if len(rows[0]) > 1:
        yield "a lost column", [row[1:] for row in rows]
    if len(rows) > 1:
        yield "one row in another's place", [*rows[:-1], rows[0]]
        if ordered:
            yield "the opposite order", rows[::-1]
        if len({tuple(row[1:]) for row in rows}) > 1:
            labels = [row[0] for row in rows[1:] + rows[:1]]
            yield "shifted labels", [[a, *row[1:]] for a, row in zip(labels, rows, strict=True)]
            yield "columns swapped in one row", [rows[0][::-1], *rows[1:]]


async def test_reference(case, served, pytestconfig, request):
    _, question = case
    replies = [await served(statement) for statement in question.references]
    if pytestconfig.getoption("questions"):
        return  # another's set is written for PostgreSQL alone: that it runs is all we can check
    rows, ordered = replies[0]["rows"], question.ordered
    second_opinion = request.getfixturevalue("duck").execute(question.references[0]).fetchall()
    assert rows and not replies[0]["truncated"]
    assert matches(second_opinion, rows, ordered=ordered), (second_opinion, rows)
    assert matches(rows, [["extra", *row[::-1]] for row in rows], ordered=ordered)
    for fault, variant in broken_variants(rows, ordered):
        assert not matches(rows, variant, ordered=ordered), fault
    if question.trap:
        assert not matches(rows, (await served(question.trap))["rows"], ordered=ordered)


def test_the_sets_are_large_enough():
    asked = questions.olist()
    assert len({one.id for one in asked}) == len(asked) >= 100
    assert sum(bool(one.trap) for one in asked) >= 25
    routes = Counter(questions.routing().values())
    assert routes == {"lookup": 40, "investigation": 30, "out_of_scope": 30}
