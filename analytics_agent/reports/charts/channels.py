"""A column on one of a chart's channels, with the title, scale and format that suit it."""

from typing import Any, TypeAlias

import pyarrow.compute as pc

from analytics_agent.reports.charts.columns import Column

Spec: TypeAlias = dict[str, Any]


def channel(column: Column, **more: object) -> Spec:
    return {"field": column.field, "type": column.vega_type, "title": column.title, **more}


def as_names(column: Column, **more: object) -> Spec:
    if column.role != "time":
        return channel(column, type="nominal", title=None) | more
    return channel(column, type="ordinal", title=None, timeUnit=time_unit(column)) | more


def as_label(column: Column) -> Spec:
    decimals = column.decimals if max(map(abs, column.extent)) < 10_000 else 0
    return {"field": column.field, "type": "quantitative", "format": f",.{decimals}f"}


def along(column: Column) -> Spec:
    if column.role == "measure":
        return channel(column, scale={"zero": False})
    if column.role == "year":
        axis = {"format": "d", "tickMinStep": 1, "grid": False}
        scale = {"zero": False, "nice": False}
        return channel(column, type="quantitative", title=None, axis=axis, scale=scale)
    days = _days(column)
    if time_unit(column) == "yearmonth" and days < 1800:
        ticks = {"interval": "month", "step": 1 if days < 300 else 3 if days < 900 else 6}
        return channel(column, title=None, axis={"format": "%b %Y", "tickCount": ticks})
    return channel(column, title=None)


def binned(column: Column, bins: int) -> Spec:
    if column.role == "time":
        days = _days(column)
        unit = "year" if days > 5000 else "yearmonth" if days > 150 else "yearmonthdate"
        return channel(column, timeUnit=unit, title=None)
    axis = {"format": "d"} if column.role == "year" else {}
    return channel(column, type="quantitative", bin={"maxbins": bins}, axis=axis)


def time_unit(column: Column) -> str:
    for unit, name in (("month", "yearmonth"), ("day", "yearmonthdate")):
        if pc.all(pc.equal(pc.floor_temporal(column.cells, unit=unit), column.cells)).as_py():
            return name
    return "yearmonthdatehoursminutesseconds"


def title_of(measures: list[Column], *by: Column) -> str:
    def listed(columns: list[Column]) -> str:
        *others, last = map(within_sentence, columns)
        return f"{', '.join(others)} and {last}" if others else last

    text = f"{listed(measures)} by {listed(list(by))}"
    return text[0].upper() + text[1:]


def within_sentence(column: Column) -> str:
    return (
        column.title if column.name[:1].isupper() else column.title[:1].lower() + column.title[1:]
    )


def _days(column: Column) -> int:
    return int(pc.days_between(pc.min(column.cells), pc.max(column.cells)).as_py())
