import json
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics_agent.sandbox import values
from analytics_agent.sandbox.files import checked_file
from analytics_agent.sandbox.runs import RunFailed

CELLS = st.one_of(
    st.none(), st.booleans(), st.integers(), st.floats(), st.text(), st.decimals(), st.datetimes()
)
NESTED = st.recursive(
    CELLS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.parametrize(
    ("value", "kind", "rows"),
    [
        (0, "scalar", [{"value": 0}]),
        (Decimal("1.10"), "scalar", [{"value": "1.10"}]),
        (2**70, "scalar", [{"value": "1180591620717411303424"}]),
        ({date(2024, 1, 2): 1, ("a", 1): 2}, "mapping", [{"2024-01-02": 1, "a, 1": 2}]),
        ({"a": {"b": 1}, "a.b": 2}, "mapping", [{"a.b": 1, "a.b_2": 2}]),
        ({1: "number", "1": "text"}, "mapping", [{"1": "number", "1_2": "text"}]),
        ([1, 2.5], "table", [{"value": 1.0}, {"value": 2.5}]),
        ([{"a": 1}, {"b": "x"}], "table", [{"a": 1, "b": None}, {"a": None, "b": "x"}]),
        ([("x", 1)], "table", [{"0": "x", "1": 1}]),
        ([None], "table", [{"value": None}]),
    ],
)
def test_a_value_becomes_a_table(value, kind, rows):
    shaped = values.from_object(value)
    assert (shaped.kind, shaped.table.to_pylist()) == (kind, rows)


@given(NESTED.filter(lambda value: value is not None))
def test_any_nesting_gives_strict_json_and_a_table(value):
    shaped = values.from_object(value)
    assert "\\u0000" not in json.dumps(shaped.as_json, allow_nan=False).replace("\\\\", "")
    shaped.table.validate(full=True)


def test_a_value_that_repeats_itself_is_counted_as_it_would_be_written(monkeypatch):
    monkeypatch.setattr(values, "MAX_ITEMS", 1000)
    value = [1]
    for _ in range(30):
        value = [value, value]
    with pytest.raises(RunFailed, match="summary"):
        values.from_object(value)


@pytest.mark.parametrize(
    "read",
    [
        lambda: values.from_json(b"\x80\x04K\x01."),
        lambda: values.from_json(b"[" * 100_000),
        lambda: values.from_json(b'{"\\u0000type": "eval", "text": "1"}'),
        lambda: values.from_csv(["a"], ["bigint"], b"0\nword\n"),
        lambda: values.from_csv(["a"], ["pickle"], b"0\n1\n"),
    ],
)
def test_what_a_container_sends_is_not_trusted(read):
    with pytest.raises(RunFailed, match="cannot be read"):
        read()


@given(st.text())
def test_a_file_name_is_safe_in_any_folder(path):
    name = checked_file(path, b"").name
    assert name[0] not in ".-" and not set(name) & set("/\\\0\n") and len(name.encode()) < 255


@pytest.mark.parametrize("name", ["plot.png", "page.html", "drawing.svg", "model.pkl"])
def test_a_file_is_typed_only_if_harmless_and_what_it_says(name):
    assert checked_file(name, b"<script>").media_type == "application/octet-stream"
