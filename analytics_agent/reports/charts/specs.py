"""Checks a caller's Vega-Lite spec, and completes it from the result's columns."""

import json
import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.reports.charts.columns import Column

MAX_SPEC_BYTES = 20_000
_MAX_DEPTH = 30

# A chart is evidence of its execution, so it may bring no numbers of its own either.
_OWN_DATA = {"data", "datasets"}
_VIEWS = {"mark", "layer", "facet", "repeat", "concat", "hconcat", "vconcat"}
_RESHAPING = {"aggregate", "timeUnit", "bin"}
_LINKS = {"url", "href"}
# What transforms call their outputs when they have no `as`.
_DERIVED = {"key", "value", "density", "prob", "coef", "rSquared"}


def completed(given: dict[str, Any], columns: list[Column]) -> dict[str, Any]:
    """A copy in which fields have their columns' types and titles, unless it names others."""
    _check(given)
    spec: dict[str, Any] = json.loads(json.dumps(given))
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
        _complete(one.get("encoding", {}), by_name)
    return spec


def _complete(encoding: object, by_name: dict[str, Column]) -> None:
    if not isinstance(encoding, dict) or any(isinstance(one, str) for one in encoding.values()):
        message = 'Write `encoding` as {"x": {"field": "name"}, …}; there is no shorthand.'
        raise AnalyticsError(Code.BAD_ARGUMENT, message)
    for name, channel in encoding.items():
        column = by_name.get(str(channel.get("field"))) if isinstance(channel, dict) else None
        # Channels such as `x2` take their type from another.
        if not column or channel.keys() & _RESHAPING or re.search("2|Error|tude", name):
            continue
        channel.setdefault("type", column.vega_type)
        channel.setdefault("title", column.title)
        if name == "x" and channel["type"] in ("nominal", "ordinal") and column.distinct <= 6:
            channel.setdefault("axis", {"labelAngle": 0, "labelLimit": 600 // column.distinct})


def _check(spec: dict[str, Any]) -> None:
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


def _objects(value: object, depth: int = 0) -> Iterator[dict[str, Any]]:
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
