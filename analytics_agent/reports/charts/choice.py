"""Picks a chart from a result's columns. Each one draws every row, and none adds rows up."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations, takewhile

import pyarrow as pa

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.reports.charts.channels import (
    Spec,
    along,
    as_label,
    as_names,
    binned,
    channel,
    title_of,
    within_sentence,
)
from analytics_agent.reports.charts.columns import Column, columns_of
from analytics_agent.reports.charts.theme import INK, MUTED
from analytics_agent.reports.column_names import is_rank

_MAX_PANELS = 4
_MAX_COLOURS = 10
_MAX_BARS = 100
_MAX_POINTS = 10_000


@dataclass(frozen=True)
class Shape:
    rows: int
    times: list[Column]
    categories: list[Column]
    measures: list[Column]

    def is_key(self, *columns: Column) -> bool:
        """Whether each row has its own place; if not, marks would hide or add to each other."""
        table = pa.table({str(index): column.cells for index, column in enumerate(columns)})
        return bool(table.group_by(table.column_names).aggregate([]).num_rows == self.rows)

    def series(self) -> Column | None:
        """A category with few enough values to have a colour each."""
        return next((c for c in self.categories if 1 < c.distinct <= _MAX_COLOURS), None)


def choose(table: pa.Table) -> Spec:
    columns = [column for column in columns_of(table) if column.cells.null_count < table.num_rows]
    shape = Shape(
        table.num_rows,
        [column for column in columns if column.role in ("time", "year")],
        [column for column in columns if column.role == "category"],
        [column for column in columns if column.role == "measure"],
    )
    for chart in _CHARTS:
        if spec := chart(shape):
            return spec
    raise AnalyticsError(
        Code.BAD_ARGUMENT,
        f"This result has no numbers or dates to draw, nor up to {_MAX_BARS} repeated labels to "
        "count. Aggregate it in SQL, or pass a `spec`.",
    )


def _figures(shape: Shape) -> Spec | None:
    if shape.rows > 1 or not shape.measures:
        return None
    tiles = [
        {
            "title": {"text": y.title, "fontSize": 13, "fontWeight": "normal", "color": MUTED},
            "width": 180,
            "height": 36,
            "mark": {"type": "text", "fontSize": 32, "fontWeight": "bold", "align": "left", "x": 0},
            "encoding": {"text": as_label(y)},
        }
        for y in shape.measures[: 3 * _MAX_PANELS]
    ]
    labels = [f"{c.title}: {c.cells[0]}" for c in shape.categories + shape.times]
    return {"concat": tiles, "columns": 3} | ({"title": ", ".join(labels)} if labels else {})


def _lines(shape: Shape) -> Spec | None:
    for x in shape.times if shape.measures else ():
        for keys in ([x], *([x, c] for c in shape.categories if c.distinct <= _MAX_COLOURS)):
            if x.distinct > 2 and shape.is_key(*keys):
                return _line_panels(shape.measures, *keys)
    return None


def _steps(shape: Shape) -> Spec | None:
    """Grouped by a number, such as a score or an hour."""
    if len(shape.measures) < 2 or shape.categories or shape.times:
        return None
    x, *measures = shape.measures
    if not (x.is_stepped and shape.is_key(x)):
        return None
    if shape.rows > 40:
        return _line_panels(measures, x)
    steps = channel(x, type="ordinal", axis={"labelAngle": 0})
    return _stacked({"mark": "bar", "encoding": {"x": steps}}, measures, x)


def _step_lines(shape: Shape) -> Spec | None:
    """Grouped by a number and by one thing more: month and year, or hour and weekday."""
    labels = shape.categories + shape.times
    if labels and shape.is_key(*labels):
        return None
    steps = list(takewhile(lambda column: column.is_stepped, shape.measures[:-1][:2]))
    years = [column for column in shape.times if column.role == "year"]
    pairs = [(x, series) for x in steps[:1] for series in shape.categories + years]
    for x, series in [*pairs, *permutations(sorted(steps, key=lambda c: -c.distinct), 2)]:
        repeats = shape.rows > max(x.distinct, series.distinct)
        if repeats and 1 < series.distinct <= _MAX_COLOURS and shape.is_key(x, series):
            measures = [y for y in shape.measures if y is not x and y is not series]
            return _line_panels(measures, x, series)
    return None


def _bars(shape: Shape) -> Spec | None:
    for y in shape.categories + shape.times if shape.measures else ():
        if shape.rows <= _MAX_BARS and shape.is_key(y):
            amounts = [x for x in shape.measures if not is_rank(x.name)]
            measures = (amounts or shape.measures)[:_MAX_PANELS]
            panels = [_bar_panel(x, y, None, len(measures), x is measures[0]) for x in measures]
            return {"title": title_of(measures, y), "hconcat": panels}
    return None


def _grid(shape: Shape) -> Spec | None:
    """Two labels to each number: grouped bars while they stay readable, then a heat map."""
    labels = shape.categories + shape.times
    if len(labels) < 2 or not shape.measures or not shape.is_key(*labels[:2]):
        return None
    few, many = sorted(labels[1::-1], key=lambda column: column.distinct)
    value, title = shape.measures[0], title_of(shape.measures[:1], many, few)
    if few.distinct <= 4 and few.distinct * many.distinct <= 60:
        return {"title": title} | _bar_panel(value, many, few, 1, True)
    if many.distinct > _MAX_BARS:
        return None
    across, down = (many, few) if many.role != "category" else (few, many)
    return {"title": title} | _heat_map(value, across, down)


def _boxes(shape: Shape) -> Spec | None:
    series = shape.series()
    if len(shape.measures) != 1 or not series or shape.rows < 5 * series.distinct:
        return None
    return {
        "title": title_of(shape.measures, series),
        "height": {"step": 44},
        "mark": {"type": "boxplot", "size": 20, "median": {"color": "white"}},
        "encoding": {"x": channel(shape.measures[0], scale={"zero": False}), "y": as_names(series)},
    }


def _points(shape: Shape) -> Spec | None:
    axes = shape.measures[:2] if len(shape.measures) > 1 else shape.times[:1] + shape.measures
    if len(axes) < 2 or not shape.measures:
        return None
    x, y = axes
    title = f"{y.title} against {within_sentence(x)}"
    if shape.rows > _MAX_POINTS:
        encoding = {"x": binned(x, 60), "y": binned(y, 40)}
        count = {"aggregate": "count", "scale": {"type": "log"}}
        return {"title": title, "mark": "rect", "encoding": encoding | {"color": count}}
    encoding = {"x": along(x), "y": channel(y, scale={"zero": False})}
    if series := shape.series():
        encoding["color"] = as_names(series, title=series.title)
    crowded = shape.rows > 1000
    mark = {"type": "circle", "size": 16 if crowded else 48, "opacity": 0.35 if crowded else 0.75}
    return {"title": title, "mark": mark, "encoding": encoding}


def _histogram(shape: Shape) -> Spec | None:
    for x in shape.measures + shape.times:
        return {
            "title": f"Distribution of {within_sentence(x)}",
            "mark": "bar",
            "encoding": {"x": binned(x, 40), "y": {"aggregate": "count"}},
        }
    return None


def _counts(shape: Shape) -> Spec | None:
    for y in shape.categories:
        if y.distinct <= _MAX_BARS and y.distinct < shape.rows:
            encoding = {"x": {"aggregate": "count"}, "y": as_names(y, sort="-x")}
            return {"title": f"Rows by {within_sentence(y)}", "mark": "bar", "encoding": encoding}
    return None


_CHARTS: tuple[Callable[[Shape], Spec | None], ...] = (
    _figures,
    _lines,
    _steps,
    _step_lines,
    _bars,
    _grid,
    _boxes,
    _points,
    _histogram,
    _counts,
)


def _line_panels(measures: list[Column], x: Column, series: Column | None = None) -> Spec:
    encoding = {"x": along(x)} | ({"color": as_names(series, title=series.title)} if series else {})
    mark = {"type": "line", "point": x.distinct <= 40}
    by = [x, series] if series else [x]
    return _stacked({"mark": mark, "encoding": encoding}, measures, *by)


def _stacked(shared: Spec, measures: list[Column], *by: Column) -> Spec:
    """A panel for each measure, since their units may differ."""
    measures = measures[:_MAX_PANELS]
    size: Spec = {"width": 640, "height": max(130, 320 // len(measures))}
    panels = [
        shared | size | {"encoding": shared["encoding"] | {"y": channel(y, axis={"minExtent": 64})}}
        for y in measures
    ]
    for upper in panels[:-1]:
        upper["encoding"]["x"] = upper["encoding"]["x"] | {"title": None}
    return {"title": title_of(measures, *by), "vconcat": panels}


def _bar_panel(x: Column, y: Column, series: Column | None, panels: int, named: bool) -> Spec:
    # The query's own order, which its author chose.
    names = as_names(y, sort=None) | ({} if named else {"axis": None})
    axis = {"labels": False, "ticks": False, "domain": False, "grid": False, "orient": "top"}
    length = channel(x, axis=axis | {"titleAnchor": "start"} if panels > 1 else None)
    bar: Spec = {"mark": "bar"}
    encoding = {"x": length, "y": names}
    if series:
        encoding["yOffset"] = as_names(series)
        bar["encoding"] = {"color": as_names(series, title=series.title)}
    # A negative bar's label stands to the right of zero, clear of the names.
    label = {
        "mark": {"type": "text", "align": "left", "dx": 5, "color": INK},
        "transform": [{"calculate": f"max(0, {x.datum})", "as": "_end"}],
        "encoding": {"x": length | {"field": "_end"}, "text": as_label(x)},
    }
    return {
        "width": max(170, 520 // panels),
        "height": {"step": 18 if series or y.distinct > 20 else 28},
        "encoding": encoding,
        "layer": [bar, label],
    }


def _heat_map(value: Column, across: Column, down: Column) -> Spec:
    layers: list[Spec] = [{"mark": "rect", "encoding": {"color": channel(value)}}]
    if roomy := across.distinct <= 10:
        dark = {"test": f"{value.datum} > {sum(value.extent) / 2}", "value": "white"}
        ink = {"condition": dark, "value": INK}
        layers.append({"mark": "text", "encoding": {"text": as_label(value), "color": ink}})
    tight = {"paddingInner": 0.06}
    axis = {"labelAngle": 0, "labelLimit": 80} if roomy else {"labelAngle": -45}
    return {
        "width": {"step": 84 if roomy else max(12, 760 // across.distinct)},
        "height": {"step": 24},
        "encoding": {
            "x": as_names(across, scale=tight, axis=axis),
            "y": as_names(down, scale=tight),
        },
        "layer": layers,
    }
