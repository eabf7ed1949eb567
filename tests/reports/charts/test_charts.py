import json
import re
import socket
from contextlib import aclosing
from datetime import UTC, date, datetime

import pyarrow as pa
import pytest

from analytics_agent.errors import AnalyticsError
from analytics_agent.gateway.spills import schema_of
from analytics_agent.reports.charts.choice import choose
from analytics_agent.reports.charts.columns import columns_of
from analytics_agent.reports.charts.intervals import with_intervals_as_numbers
from analytics_agent.reports.charts.renderer import Renderer
from analytics_agent.reports.charts.specs import completed

SALES = pa.table({"region": ["north", "south"], "revenue": [3.5, 2.0]})
BARS = {"mark": "bar", "encoding": {"x": {"field": "region"}, "y": {"field": "revenue"}}}
MONTHS = [date(2024, month, 1) for month in (1, 2, 3)]


@pytest.fixture(scope="module")
async def renderer():
    async with aclosing(Renderer()) as opened:
        yield opened


async def draw(renderer, spec, table=SALES):
    return (await renderer.render(completed(spec, columns_of(table)), table)).svg.decode()


@pytest.mark.parametrize(
    ("columns", "mark", "shown"),
    [
        ({"revenue": [1234.5]}, "text", "1,234.5"),
        ({"state": ["SP"], "revenue": [1]}, "text", "State: SP"),
        ({"month": MONTHS, "orders": [1, 3, 2]}, "line", "Jan 2024"),
        ({"month": ["2024-01", "2024-02", "2024-03"], "orders": [1, 3, 2]}, "line", "Jan 2024"),
        ({"year": [2021, 2022, 2023], "orders": [1, 3, 2]}, "line", "2022"),
        ({"day": MONTHS * 2, "shop": [*"aaabbb"], "orders": range(6)}, "line", "Shop"),
        (
            {"at": [datetime(2024, 1, 1, h, tzinfo=UTC) for h in (1, 2)], "n": [5, 7]},
            "bar",
            "02:00",
        ),
        ({"score": [1, 2, 3], "reviews": [9, 4, 7]}, "bar", "Reviews by score"),
        ({"bucket": [50, 100, 200], "items": [9, 4, 7]}, "bar", "Items by bucket"),
        (
            {"year": [2023, 2024] * 2, "month": [1, 1, 2, 2], "n": range(4)},
            "line",
            "month and year",
        ),
        ({"day": [0, 1] * 3, "hour": [7, 7, 8, 8, 9, 9], "n": range(6)}, "line", "hour and day"),
        ({"rank": [1, 2], "shop": [*"ab"], "sales": [9, 4]}, "bar", "Sales by shop"),
        ({"shop_id": [2**60, 2**60 + 1], "sales": [9, 4]}, "bar", str(2**60 + 1)),
        ({"a.b": ["<x>\x01", None], "it's [n]": [0.25, float("nan")]}, "bar", "&lt;x&gt;"),
        ({"größe\\": [*"ab"], '收入"😀': [12.5, 40.0]}, "bar", "12.5"),
        ({"a": [*"vwxyz"] * 5, "b": sorted("abcde" * 5), "n": range(25)}, "rect", "24"),
        ({"kind": [*"ab"] * 10, "price": range(20)}, "boxplot", "Price by kind"),
        ({"x": [0.5, 1.5, 2.25], "y": [1, 2, 4]}, "circle", "Y against x"),
        ({"price": [0.5, 1.5, 2.25]}, "bar", "Distribution of price"),
        ({"flag": [True, True, False]}, "bar", "Rows by flag"),
    ],
)
async def test_a_chart_is_chosen_from_the_columns(renderer, columns, mark, shown):
    table = pa.table({name: list(cells) for name, cells in columns.items()})
    spec = choose(table)
    assert re.search(r'"mark": (?:{"type": )?"(\w+)"', json.dumps(spec))[1] == mark
    svg = (await renderer.render(spec, table)).svg.decode()
    assert shown in svg and "NaN" not in svg and "undefined" not in svg


def test_fields_get_their_columns_types_and_unknown_ones_are_named():
    assert completed(BARS, columns_of(SALES))["encoding"]["y"]["type"] == "quantitative"
    with pytest.raises(AnalyticsError, match="did you mean `revenue`"):
        completed({"mark": "bar", "encoding": {"y": {"field": "revenu"}}}, columns_of(SALES))


@pytest.mark.parametrize(
    ("cells", "completion"),
    [
        (["Mon", "Tue", "Fri"], {"sort": None}),
        (["Q3", "Q1", "Q2"], {}),
        (MONTHS, {"timeUnit": "yearmonth"}),
        ([1, 2, 3], {"type": "ordinal"}),
    ],
)
def test_a_specs_bars_are_wide_and_in_an_order_that_means_something(cells, completion):
    table = pa.table({"region": cells, "revenue": [3.5, 2.0, 1.0]})
    x = completed(BARS, columns_of(table))["encoding"]["x"]
    assert completion.items() <= x.items()
    assert ("sort" in x) == ("sort" in completion)


def test_an_interval_is_drawn_as_a_number_in_a_named_unit():
    cells = ["1 mon 2 days 12:00:00", "-1 days +06:00:00", "-36:00:00.0", "infinity", None]
    table = with_intervals_as_numbers(pa.table([cells], schema=schema_of(["wait"], ["interval"])))
    (column,) = columns_of(table)
    assert (column.title, column.role) == ("Wait (days)", "measure")
    assert column.cells.to_pylist() == [32.5, -0.75, -1.5, None, None]


async def test_a_transform_may_make_fields(renderer):
    spec = {
        "transform": [{"calculate": "datum.revenue * 111", "as": "more"}],
        "mark": "text",
        "encoding": {"text": {"field": "more"}},
    }
    assert ">222<" in await draw(renderer, spec)


async def test_a_spec_loads_no_url_or_file_and_brings_no_data(renderer, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/x"
        for spec in (
            BARS | {"data": {"url": url}},
            BARS | {"data": {"values": [{"region": "east", "revenue": 9}]}},
            {"layer": [BARS | {"data": {"url": f"file://{tmp_path}/x.csv"}}]},
            BARS | {"transform": [{"lookup": "region", "from": {"data": {"url": url}}}]},
            {"mark": "image", "encoding": {"url": {"value": url}}},
            {"mark": {"type": "bar", "href": url}},
            {"mark": {"type": "point", "fill": f"url({url})"}},
        ):
            with pytest.raises(AnalyticsError, match=r"load"):
                await draw(renderer, spec)
        with pytest.raises(AnalyticsError):  # the renderer is a wall of its own
            await renderer.render({"layer": [BARS | {"data": {"url": url}}]}, SALES)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (BARS | {"width": 10**6}, "a side may be"),
        (BARS | {"transform": [{"filter": "datum.revenu > 1"}]}, "no row gives a mark"),
        ({"mark": "pie"}, "cannot be drawn"),
        ({"mark": "bar", "encoding": {"x": "revenue:Q"}}, "no shorthand"),
        ({"width": 100}, "needs a `mark`"),
    ],
)
async def test_a_spec_that_cannot_be_drawn_says_why(renderer, spec, message):
    with pytest.raises(AnalyticsError, match=message):
        await draw(renderer, spec)


async def test_a_runaway_spec_is_stopped_and_the_next_is_drawn(renderer, monkeypatch):
    endless = {"loess": "revenue", "on": "x", "bandwidth": 1}
    many = [{"calculate": "sequence(100000)", "as": "x"}, {"flatten": ["x"]}, endless]
    with monkeypatch.context() as patch:
        patch.setattr(renderer, "_timeout_seconds", 0.5)
        with pytest.raises(AnalyticsError, match="TIMEOUT"):
            await draw(renderer, BARS | {"transform": many})
    assert ">north<" in await draw(renderer, BARS)
