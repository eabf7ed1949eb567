import pytest

from tests.catalog.workspaces import arrows, by_table, write
from tests.conftest import ToolFailure

NOTES = """
description = "The bakery's books."

[tables.t1]
description = "One row for each loaf sold."
columns.amt = "Takings in euros, before tax."

[[joins]]
from = "t1.loc"
to = "t2.n"

[metrics.turnover]
description = "What the tills took."
sql = "SELECT sum(amt) AS turnover FROM t1 ORDER BY turnover"

[[examples]]
question = "Which branch is the busiest?"
sql = "SELECT loc FROM t1 JOIN t2 ON loc = n GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"
"""


@pytest.fixture
def note(folder):
    write(
        folder, "t1", "amt loc day", [(2.5, 1, "03/04/2020"), (3.5, 1, "05/06/2020"), (1.5, 9, "")]
    )
    write(folder, "t2", "n town", [(1, "Ulm"), (2, "Hof")])
    return (folder / "analytics.toml").write_text


async def test_notes_appear_in_orientation(note, host):
    note(NOTES)
    reply = await host("list_sources")
    table = by_table(reply)["t1"]
    assert (reply["description"], table["description"]) == (
        "The bakery's books.",
        "One row for each loaf sold.",
    )
    assert table["columns"][0]["description"] == "Takings in euros, before tax."
    assert arrows(reply["joins"]) == {"t1.loc > t2.n"}
    assert (reply["joins"][0]["declared"], reply["joins"][0]["orphans"]) == (True, 1)
    assert [metric["name"] for metric in reply["metrics"]] == ["turnover"]
    assert len(reply["examples"]) == 1
    assert "notices" not in reply


async def test_notes_are_searched_as_soon_as_they_are_saved(note, host):
    assert "metrics" not in await host("search_metadata", question="turnover")
    note(NOTES)
    reply = await host("search_metadata", question="turnover")
    assert (reply["tables"][0]["table"], reply["tables"][0]["metrics"]) == ("t1", ["turnover"])
    assert reply["metrics"][0]["sql"].startswith("SELECT sum(amt)")
    assert (await host("search_metadata", question="busiest branch"))["examples"]
    reply = await host("search_metadata", question="tax")
    assert reply["tables"][0]["columns"][0]["name"] == "amt"


async def test_reading_options_apply_to_queries_and_yield_to_inspect_source(note, host):
    first = "SELECT min(day)::text FROM t1"
    assert await host.rows(first) == [["03/04/2020"]]
    note('\ufeff[tables.t1.options]\r\ndate_order = "dmy"\r\n')
    assert await host.rows(first) == [["2020-04-03"]]
    await host("inspect_source", source="t1", options={"date_order": "mdy"})
    assert await host.rows(first) == [["2020-03-04"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[tables.t1]\ndescripton = 'x'", "`tables.t1.descripton`: there is no such key"),
        ("[tables.t1.options]\ndecimal = ';'", "`tables.t1.options.decimal`"),
        ("[metrics.m]\ndescription = 'x'", "`metrics.m.sql`: it is missing"),
        ("[[joins]]\nfrom = 't1'\nto = 't2.n'", r"`joins\[1\].from`: write"),
        ("[joins]\nfrom = 't1.loc'", r"start each entry with \[\[joins\]\]"),
        ("\n\ndescription = unquoted", "line 3"),
    ],
)
async def test_a_malformed_file_stops_reading_and_names_the_key(note, host, text, expected):
    note(text)
    with pytest.raises(ToolFailure, match=f"BAD_FILE: analytics.toml: .*{expected}"):
        await host.rows("SELECT * FROM t1")


async def test_names_that_do_not_fit_are_reported_with_their_keys(note, host):
    wrong = NOTES.replace("columns.amt", "columns.amount").replace('"t2.n"', '"t22.n"')
    note(wrong.replace("sum(amt)", "sum(amnt)").replace("LIMIT 1", "LIMIT ("))
    assert (await host("list_sources"))["notices"] == [
        "analytics.toml: `tables.t1.columns.amount`: no column `amount`; did you mean `amt`?",
        "analytics.toml: `joins[1].to`: no table `t22`; did you mean `t2`?",
        "analytics.toml: `metrics.turnover.sql`: no column `amnt`; did you mean `amt`?",
        "analytics.toml: `examples[1].sql`: it does not parse as PostgreSQL.",
    ]


async def test_notes_outside_the_workspace_are_not_followed(folder, host):
    (folder.parent / "private.toml").write_text('description = "private"')
    (folder / "analytics.toml").symlink_to(folder.parent / "private.toml")
    with pytest.raises(ToolFailure, match="within the workspace"):
        await host("list_sources")


async def test_the_longest_notes_fit_every_reply(note, host):
    long = "売上 " * 2600
    metrics = "".join(f'metrics.m{n} = {{description = "{long}", sql = "1"}}\n' for n in range(9))
    columns = f'columns = {{amt = "{long}", loc = "{long}", day = "{long}"}}'
    note(
        f'description = "{long}"\n{metrics}[tables.t1]\ndescription = "{long}"\n{columns}', "utf-8"
    )
    assert len((await host("list_sources"))["sources"]) == 2
    assert len((await host("inspect_source", source="t1"))["columns"]) == 3
    reply = await host("search_metadata", question="売上")
    assert reply["tables"][0]["table"] == "t1" and reply["metrics"]
