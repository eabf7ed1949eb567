"""Random tables, written in random dialects, read back as the same values."""

import csv
import io
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from analytics_agent.errors import AnalyticsError
from analytics_agent.sources.formats import text
from tests.sources.loading import load

# Each kind's values, and one that leaves its spelling in no doubt.
KINDS = {
    "whole": (st.integers(-(2**63), 2**63 - 1), 7),
    "amount": (st.decimals(-(10**12), 10**12, places=2), Decimal("1234567.25")),
    "day": (st.dates(date(1900, 1, 1)), date(2020, 4, 25)),
    "moment": (st.datetimes(datetime(1900, 1, 1)), datetime(2020, 4, 25, 1, 2, 3)),
    "flag": (st.booleans(), True),
    "words": (st.text("ab ,;|\t\"'\\\n\réß€", max_size=12).map(lambda s: f"w{s}."), "wéß."),
}


@st.composite
def tables(draw):
    kinds = draw(st.lists(st.sampled_from(list(KINDS)), min_size=1, max_size=5))
    row = st.tuples(*(st.none() | KINDS[kind][0] for kind in kinds))
    rows = draw(st.lists(row, max_size=12)) * draw(st.sampled_from([1, 12]))
    rows.insert(draw(st.integers(0, len(rows))), tuple(KINDS[kind][1] for kind in kinds))
    return [(at, *row) for at, row in enumerate(rows)]


STYLES = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t|"),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
        "marks": st.sampled_from([",.", ".,", " ,", "'."]),
        "amount": st.sampled_from(["{:f}", "{:,f}", "{:,f} €", "${:,f}"]),
        "date": st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"]),
        "null": st.sampled_from(["", "NA", "#N/A"]),
        "title": st.booleans(),
        "block_bytes": st.sampled_from([512, 1 << 20]),
    }
)


def spell(value, style):
    if isinstance(value, Decimal):
        return style["amount"].format(value).translate(str.maketrans(",.", style["marks"]))
    if isinstance(value, datetime):
        return value.strftime(style["date"] + " %H:%M:%S.%f")
    return value.strftime(style["date"]) if isinstance(value, date) else str(value)


def save(rows, style):
    is_text = [any(isinstance(cell, str) for cell in column) for column in zip(*rows, strict=True)]
    lines = [["Quarterly figures"], []] if style["title"] else []
    lines.append([f"Field {at}" for at in range(len(is_text))])
    for row in rows:
        nulls = ("" if words else style["null"] for words in is_text)
        cells = zip(row, nulls, strict=True)
        lines.append([null if cell is None else spell(cell, style) for cell, null in cells])
    saved = ""
    for line in lines:
        out = io.StringIO()
        csv.writer(out, delimiter=style["separator"], quoting=style["quoting"]).writerow(line)
        saved += out.getvalue().removesuffix("\r\n") + style["line_end"]
    return saved.encode(style["encoding"])


@settings(max_examples=100)
@given(tables(), STYLES)
def test_a_table_reads_back_as_it_was_written(rows, style):
    with patch.object(text, "BLOCK_BYTES", style["block_bytes"]):
        assert load(save(rows, style)).rows == rows


PIECES = [
    *",;\t\"'\\\n\n\n\r -.#%$(",
    "a",
    "0",
    "1",
    "2020",
    "Total",
    "NA",
    "é",
    "1/2/03",
    "\ufeff",
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.binary(max_size=60))
def test_any_bytes_give_a_valid_table_or_a_clear_error(content):
    with suppress(AnalyticsError):
        load(content).table.validate(full=True)
