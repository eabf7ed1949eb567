# ruff: noqa: E501
from datetime import UTC, date, datetime, time
from decimal import Decimal as D

import pytest

from tests.sources.loading import load


def column(cells, separator=",", beside="x", **options):
    rows = "".join(f'"{beside}"{separator}"{cell}"\n' for cell in cells)
    return load(f"other{separator}v\n{rows}", **options)


def assert_same(got, expected):
    assert [(type(value), value) for value in got] == [(type(value), value) for value in expected]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "-2", "", " 3 ", "0"], [1, -2, None, 3, 0]),
        (["9223372036854775807", "-1"], [2**63 - 1, -1]),
        (["9223372036854775808", "1"], [D(2**63), D(1)]),
        (["0.1", "2", "-.25"], [D("0.1"), D(2), D("-0.25")]),
        (["1234567890.1234567", "1.5"], [D("1234567890.1234567"), D("1.5")]),
        (["1.000000000000000001", "2"], [D("1.000000000000000001"), D(2)]),
        (["-23.551336655288804", "1.5"], [-23.551336655288804, 1.5]),
        (["1.5e10", "1e-05", "3", "-inf"], [1.5e10, 1e-5, 3.0, float("-inf")]),
        (["1.000000000000000056e-01", "2.5e+00"], [0.1, 2.5]),
        (["1.125", "2"], [D("1.125"), D(2)]),
        (["31/12/19", "31/12/20"], [date(2019, 12, 31), date(2020, 12, 31)]),
        (["6,718", "12"], [6718, 12]),
        (["1,234,567.5", "12,34,567"], [D("1234567.5"), D(1234567)]),
        (["1.234,5", "2,25"], [D("1234.5"), D("2.25")]),
        (["0,123", "1,234"], [D("0.123"), D("1.234")]),
        (["1\u00a0234,5", "2 000"], [D("1234.5"), D(2000)]),
        (["1'234.50", "CHF 2"], [D("1234.5"), D(2)]),
        (["$1,200.50", "($200.25)", "-$1", "$-2", " $-   "], [*map(D, ["1200.5", "-200.25", "-1", "-2", "0"])]),
        (["R$ 1.234,56", "R$ 2,00"], [D("1234.56"), D(2)]),
        (["12,50 €", "-3,00 €"], [D("12.5"), D(-3)]),
        (["Rs.5", "Rs. 20"], [5, 20]),
        (["12.5%", "-3 %"], [D("12.5"), D(-3)]),
        (["−5", "7-", "+2"], [-5, -7, 2]),
        (["1", "NA", "?", "#DIV/0!", "-", "n/a", "NaN"], [1, *[None] * 6]),
        (["TRUE", "false", "NA"], [True, False, None]),
        (["2020-02-29", "2020/3/1", "2020.03.02"], [date(2020, 2, 29), date(2020, 3, 1), date(2020, 3, 2)]),
        (["03/04/2020", "25/04/2020"], [date(2020, 4, 3), date(2020, 4, 25)]),
        (["3/4/20", "4/25/99"], [date(2020, 3, 4), date(1999, 4, 25)]),
        (["01/01/2020", "02/02/2021"], [date(2020, 1, 1), date(2021, 2, 2)]),
        (["09-Mar-11", "1st May 2020", "2. März 2020", "03JAN2020"], [date(2011, 3, 9), date(2020, 5, 1), date(2020, 3, 2), date(2020, 1, 3)]),
        (["Mar 9, 2011", "Friday, May 1, 2020"], [date(2011, 3, 9), date(2020, 5, 1)]),
        (["2020-01-01", "2020-01-02T03:04"], [datetime(2020, 1, 1), datetime(2020, 1, 2, 3, 4)]),
        (["1/31/2020 12:05 AM", "1/1/2020 12:00:01 pm"], [datetime(2020, 1, 31, 0, 5), datetime(2020, 1, 1, 12, 0, 1)]),
        (["2020-01-01T00:30:00+01:00", "2020-01-01 00:00:00.5Z"], [datetime(2019, 12, 31, 23, 30, tzinfo=UTC), datetime(2020, 1, 1, 0, 0, 0, 500000, UTC)]),
        (["2020-01-01 00:00:00 -0330", "2020-01-01 00:00:00 UTC"], [datetime(2020, 1, 1, 3, 30, tzinfo=UTC), datetime(2020, 1, 1, tzinfo=UTC)]),
        (["0001-01-01", "9999-12-31"], [date.min, date.max]),
        (["18:00:05", "9:30 PM"], [time(18, 0, 5), time(21, 30)]),
    ],
)  # fmt: skip
def test_a_spelling_that_fits_every_cell_types_the_column(cells, values):
    assert_same(column(cells)["v"], values)


@pytest.mark.parametrize(
    ("cells", "notice"),
    [
        (["123", "00123"], "leading zeros"),
        (["12E3", "45E1"], ""),
        (["0x1F", "0x20"], ""),
        (["NO", "NO"], ""),
        (["NA", "DE"], "`NA`"),
        (["+4915112345678", "+33612345678"], ""),
        (["1.2.10", "1.3.11"], ""),
        (["3:45", "2:10"], ""),
        (["1" * 39, "2"], "digits"),
        (["1.23457E+15", "1234567890123457"], "digits"),
        (["$5", "€6"], "mixes"),
        (["5%", "0.06"], "mixes"),
        (["1.5", "2.5", "3,5"], "`3,5` (line 4)"),
        (["1", "2", "about 3"], "`about 3` (line 4)"),
        (["1", "2", "(3"], "`(3` (line 4)"),
        (["03/04/2020", "05/06/2020"], "`date_order`"),
        (["25/04/2020", "26/04/2020", "04/27/2020"], "`04/27/2020` (line 4)"),
        (["2021-02-28", "2021-02-29"], "`2021-02-29` (line 3)"),
        (["2020-01-01 10:00:00", "2020-01-01 24:30:00"], "(line 3)"),
        (["2020-01-01 10:00:00", "2020-01-01 10:00:00Z"], "offset"),
        (["2020-01-01 10:00 CST", "2020-01-01 10:00 IST"], ""),
        (["  padded ", "plain"], "spaces around `padded` (line 2)"),
        (["(1994)", "(2001)"], "no negatives"),
        (["24-01-05", "24-01-17"], "year may come first"),
        (["$1.200", "$990"], "`decimal`"),
        (["12.000", "1.249", "139"], "`decimal`"),
        (["Jan-24", "Feb-24"], ""),
        (["t", "f"], ""),
        (["USA", "usa"], "`USA` and `usa`"),
    ],
)
def test_anything_else_stays_text_as_written(cells, notice):
    loaded = column(cells)
    assert loaded["v"] == cells
    assert notice in loaded.notices


@pytest.mark.parametrize(
    ("cell", "separator", "beside", "options", "value"),
    [
        ("1.234", ",", "x", {}, D("1.234")),
        ("1.234", "\t", "x", {}, D("1.234")),
        ("1.234", ";", "x", {}, "1.234"),
        ("1,234", ";", "x", {}, "1,234"),
        ("1,234", "\t", "x", {}, "1,234"),
        ("$1,234", "\t", "x", {}, 1234),
        ("1.234", ",", "2,5", {}, "1.234"),
        ("1.234", ";", "2,5", {}, 1234),
        ("1,234", ";", "2,5", {}, D("1.234")),
        ("1,234", ";", "2.5", {}, 1234),
        ("1,234", ";", "x", {"decimal": ","}, D("1.234")),
        ("1,234", ",", "x", {"decimal": ","}, D("1.234")),
        ("03/04/2020", ",", "25/04/2020", {}, date(2020, 4, 3)),
        ("03/04/2020", ",", "04/25/2020", {}, date(2020, 3, 4)),
        ("03/04/2020", ",", "25 Apr 2020", {}, "03/04/2020"),
        ("03.04.2020", ";", "x", {}, date(2020, 4, 3)),
        ("03/04/2020", ",", "x", {"date_order": "mdy"}, date(2020, 3, 4)),
        ("20/04/03", ",", "x", {"date_order": "ymd"}, date(2020, 4, 3)),
        ("3 Apr 45", ",", "x", {"first_year": 1920}, date(1945, 4, 3)),
        ("12", ",", "x", {"types": {"v": "text"}}, "12"),
        ("012", ",", "x", {"types": {"v": "number"}}, 12),
        ("NA", ",", "x", {"missing": ["NA"]}, None),
    ],
)
def test_only_evidence_or_an_option_settles_two_readings(cell, separator, beside, options, value):
    assert_same(column([cell], separator, beside, **options)["v"], [value])


def test_a_forced_type_names_the_cells_that_it_drops():
    loaded = column(["1", "n.v.", "two", "three"], types={"v": "number"})
    assert loaded["v"] == [1, None, None, None]
    assert "`n.v.` (line 3)" in loaded.notices


def test_a_version_and_a_cell_marked_as_text_are_codes():
    assert load('version,zip\n1.1,="123"\n1.10,="007"\n').rows == [("1.1", "123"), ("1.10", "007")]


def test_numbering_stays_apart_and_amounts_do_not():
    loaded = load("step,price,size\n1.1,1.1,1.1\n1.2,1.2,1.05\n1.10,1.10,1.10\n")
    assert loaded.rows[-1] == ("1.10", D("1.1"), D("1.1"))
    assert "`size`: 1.1 and 1.10 were read as one number" in loaded.notices
    assert "`price`" not in loaded.notices


def test_a_code_in_groups_is_neither_a_number_nor_a_date():
    row = ("10.100.200.123", "612 345 678", "30-09-12")
    assert load("ip,phone,sort_code\n" + ",".join(row)).rows == [row]


def test_a_code_that_a_spreadsheet_rounded_is_no_number():
    loaded = load("ean,mass\n4.00638E+12,4.00638E+12\n")
    assert loaded.rows == [("4.00638E+12", 4.00638e12)]
    assert "lost digits" in loaded.notices


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("16 de enero de 2024", "2024-01-16"),
        ("2024. 1. 16.", "2024-01-16"),
        ("16.1.2024 10.30.05", "2024-01-16 10:30:05"),
        ("16-JAN-24 01.30.00.000000000 PM", "2024-01-16 13:30:00"),
        ("16JAN2024:10:30:00", "2024-01-16 10:30:00"),
        ("2024/01/16 3:00:00 PM GMT+1", "2024-01-16 14:00:00+00:00"),
        ("2024/01/16 3:00:00 PM GMT+5:30", "2024-01-16 09:30:00+00:00"),
        ("Jan  5 2024 10:00AM", "2024-01-05 10:00:00"),
        ("July 5, 2024 at 10:00 AM PDT", "2024-07-05 17:00:00+00:00"),
        ("1 200,50 руб.", "1200.50"),
        ("2024-01-16 10.50", "2024-01-16 10.50"),
        ("12:30.45", "12:30.45"),
        ("12.–", "12"),
        ("300円", "300"),
    ],
)
def test_spellings_of_other_programs_and_countries(cell, value):
    assert str(column([cell])["v"][0]) == value


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("order_date", ["20240131", "NA"], [date(2024, 1, 31), None]),
        ("order_date", ["20240131"] * 400 + ["20240199"], [20240131] * 400 + [20240199]),
        ("order_id", ["20240131"], [20240131]),
        ("month", ["Jan-24", "März 2024"], [date(2024, 1, 1), date(2024, 3, 1)]),
        ("month", ["May", "June"], ["May", "June"]),
        ("month", ["1", "2"], [1, 2]),
        ("is_paid", ["t", "f"], [True, False]),
        ("dob", ["15-Mar-45"], [date(1945, 3, 15)]),
        ("duration", ["03:45"], ["03:45"]),
    ],
)
def test_a_name_settles_what_cells_alone_cannot(small_blocks, name, cells, values):
    assert_same(load("\n".join([f"k,{name}", *(f"x,{cell}" for cell in cells)]))[name], values)


@pytest.mark.parametrize(
    ("cell", "beside", "value"),
    [("NULL", "NULL", None), ("NULL", "7", "NULL"), ("\\N", "7", None), ("NA", "NA", "NA")],
)
def test_a_databases_null_is_null_among_any_number_of_words(small_blocks, cell, beside, value):
    rows = "".join(f"{at},word {at}\n" for at in range(600))
    loaded = load(f"n,v\n{rows}{beside},{cell}\n")
    assert loaded["v"][-1] == value
    assert f"`{cell}` as {'text' if value else 'NULL'}" in loaded.notices


def test_given_markers_replace_the_usual_ones():
    assert column(["1", "-999", "2", "?"], missing=["-999"])["v"] == ["1", None, "2", "?"]


def test_a_label_with_a_no_break_space_matches_the_typed_one():
    assert column(["New\u00a0York", "Rome"])["v"] == ["New York", "Rome"]


def test_differences_that_nobody_can_see_do_not_split_a_label():
    loaded = column(["São Luís", " São Luís ", "Sa\u0303o Lui\u0301s", "São\u00a0Luís"])
    assert set(loaded["v"]) == {"São Luís"}
    assert "were joined to it on line 4" in loaded.notices
    assert "`trim`" in loaded.notices


@pytest.mark.parametrize(
    ("early", "late", "first", "last"),
    [
        ("1", "1.5", D(1), D("1.5")),
        ("1.5", "1.125", D("1.5"), D("1.125")),
        ("123", "00123", "123", "00123"),
        ("", "7", None, 7),
        ("NA", "7", None, 7),
        ("NA", "DE", "NA", "DE"),
        ("03/04/2020", "25/04/2020", date(2020, 4, 3), date(2020, 4, 25)),
        ("1,234", "1,5", D("1.234"), D("1.5")),
        ("2020-01-01", "2020-01-01 10:00", datetime(2020, 1, 1), datetime(2020, 1, 1, 10)),
    ],
)
def test_the_last_row_has_as_much_say_as_the_first(small_blocks, early, late, first, last):
    loaded = column([early] * 1000 + [late])
    assert_same(loaded["v"], [first] * 1000 + [last])
    assert loaded.restarts <= 1


def test_a_late_cell_is_named_by_its_line_after_cells_of_several_lines(small_blocks):
    loaded = column(["1"] * 500 + ["many"], beside="two\nlines")
    assert "`many` (line 1002)" in loaded.notices


def test_notices_are_bounded():
    header = ",".join(f"c{at}" for at in range(100))
    odd = ",".join(f"{'x' * 300}{at}"[::-1] for at in range(100))
    notices = load("\n".join([header, *["1," * 99 + "1"] * 3, odd])).notices.splitlines()
    assert len(notices) == 25
    assert "76 more" in notices[-1]
    assert max(map(len, notices)) <= 450
