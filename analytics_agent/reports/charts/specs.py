"""Checks a caller's Vega-Lite spec, and completes it from the result's columns."""

import json
import re
from collections.abc import Iterator
from difflib import get_close_matches

import pyarrow as pa
import pyarrow.compute as pc

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.reports.charts.channels import Spec, time_unit
from analytics_agent.reports.charts.columns import Column

MAX_SPEC_BYTES = 20_000
_MAX_DEPTH = 30

# A chart is evidence of its execution, so it may bring no numbers of its own either.
_OWN_DATA = {"data", "datasets"}
_VIEWS = {"mark", "layer", "facet", "repeat", "concat", "hconcat", "vconcat"}
_RESHAPING = {"aggregate", "timeUnit", "bin"}
_CONTINUOUS = (None, "quantitative")
_LINKS = {"url", "href"}
# What transforms call their outputs when they have no `as`.
_DERIVED = {"key", "value", "density", "prob", "coef", "rSquared"}


def completed(given: Spec, columns: list[Column]) -> Spec:
    """A copy in which fields have their columns' types and titles, unless it names others."""
    _check(given)
    spec: Spec = json.loads(json.dumps(given))
    objects = list(_objects(spec))
    by_name = {name: column for column in columns for name in (column.field, column.name)}
    derived = {str(name) for one in objects for name in _listed(one.get("as"))}
    if any("transform" in one for one in objects):
        derived |= _DERIVED
    for one in objects:
        name = one.get("field")
        if not isinstance(name, str) or name in derived - by_name.keys():
            continue
        if name in by_name:
            one["field"] = by_name[name].field
        elif not any("pivot" in other for other in objects):  # its columns come from the data
            raise _unknown(name, columns)
    for one in objects:
        _complete(one, by_name, alone=one is spec)
    return spec


def _complete(view: Spec, by_name: dict[str, Column], alone: bool) -> None:
    """A view that is not `alone` may share its scales, so their kind stays as it is."""
    encoding, mark = view.get("encoding", {}), view.get("mark")
    if not isinstance(encoding, dict) or any(isinstance(one, str) for one in encoding.values()):
        message = 'Write `encoding` as {"x": {"field": "name"}, …}; there is no shorthand.'
        raise AnalyticsError(Code.BAD_ARGUMENT, message)
    columns = {
        name: by_name[str(channel.get("field"))]
        for name, channel in encoding.items()
        if isinstance(channel, dict) and str(channel.get("field")) in by_name
        # Channels such as `x2` take their type from another.
        if not (channel.keys() & _RESHAPING or re.search("2|Error|tude", name))
    }
    is_bar = (mark.get("type") if isinstance(mark, dict) else mark) == "bar"
    if alone and is_bar and "x2" not in encoding:
        _widen_bars(encoding, columns)
    for name, column in columns.items():
        channel = encoding[name]
        channel.setdefault("type", column.vega_type)
        channel.setdefault("title", column.title)
        if name in ("x", "y") and channel["type"] in ("nominal", "ordinal"):
            encoding[name] = _for_labels(name, column) | channel


def _widen_bars(encoding: Spec, columns: dict[str, Column]) -> None:
    """On a continuous scale, Vega-Lite draws a bar as a sliver."""
    x, y = columns.get("x"), columns.get("y")
    if x and y and y.role == "measure":
        if x.role == "time" and time_unit(x) in ("yearmonth", "yearmonthdate"):
            encoding["x"].setdefault("timeUnit", time_unit(x))
        elif x.is_stepped and x.distinct <= 40 and encoding["y"].get("type") in _CONTINUOUS:
            encoding["x"].setdefault("type", "ordinal")


def _for_labels(name: str, column: Column) -> Spec:
    """Defaults for an axis that names each value."""
    defaults: Spec = {}
    if column.role == "time":
        defaults["timeUnit"] = time_unit(column)
    elif _is_list_of_words(column):
        defaults["sort"] = None  # the query's order: the alphabet would put Friday first
    if name == "x" and column.distinct <= (12 if column.role == "measure" else 7):
        defaults["axis"] = {"labelAngle": 0, "labelLimit": 600 // column.distinct}
    return defaults


def _is_list_of_words(column: Column) -> bool:
    """Each once, and with no digit: `2024-Q1` and its like sort well as text."""
    once = column.cells.type == pa.string() and column.distinct == len(column.cells)
    return once and not pc.any(pc.match_substring_regex(column.cells, r"\d")).as_py()


def _check(spec: Spec) -> None:
    for one in _objects(spec):
        if found := one.keys() & _OWN_DATA:
            raise AnalyticsError(
                Code.REFUSED,
                f"Leave `{found.pop()}` out of the spec: a chart draws its execution's rows and "
                "loads nothing else. For a reference line, use `datum`.",
            )
        if one.keys() & _LINKS or "image" in (one.get("mark"), one.get("type")):
            message = "A chart can load or link to no URL or file. Leave out `url`, `href`, images."
            raise AnalyticsError(Code.REFUSED, message)
    if spec.keys() - {"title"} and not spec.keys() & _VIEWS:
        message = "A spec needs a `mark`, or views such as `layer`. Or give only a `title`."
        raise AnalyticsError(Code.BAD_ARGUMENT, message)
    if len(json.dumps(spec)) > MAX_SPEC_BYTES:
        raise AnalyticsError(Code.TOO_LARGE, f"A spec may hold {MAX_SPEC_BYTES:,} bytes.")


def _objects(value: object, depth: int = 0) -> Iterator[Spec]:
    if depth > _MAX_DEPTH:
        raise AnalyticsError(Code.TOO_LARGE, f"A spec may be nested {_MAX_DEPTH} levels deep.")
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _objects(item, depth + 1)


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _unknown(name: str, columns: list[Column]) -> AnalyticsError:
    """Vega-Lite would draw an empty chart without a word."""
    names = [column.name for column in columns]
    nearest = get_close_matches(name, names, 1)
    hint = f"did you mean `{nearest[0]}`?" if nearest else f"it has {', '.join(names[:30])}."
    return AnalyticsError(Code.BAD_ARGUMENT, f"No column `{name[:80]}` in the result; {hint}")
