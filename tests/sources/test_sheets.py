from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pytest

from analytics_agent.errors import AnalyticsError
from analytics_agent.sources.discovery import discover
from tests.sources.loading import load_folder


def workbook(folder, rows, top=1, left=1, edit=lambda sheet: None):
    book = openpyxl.Workbook()
    for line, row in enumerate(rows, top):
        for column, value in enumerate(row, left):
            book.active.cell(line, column, value)
    edit(book.active)
    book.save(folder / "book.xlsx")
    return folder


def test_a_sheet_is_laid_out_and_typed_like_a_csv_file(tmp_path):
    rows = [
        ["Sales in May"],
        [],
        ["Zip", "Day", "At", "Amount", "Paid", 2020],
        ["01001", date(2020, 5, 1), datetime(2020, 5, 1, 9), 0.1 + 0.2, True, 1.234],
        ["20002", date(2020, 5, 2), datetime(2020, 5, 2), "#DIV/0!", False, 0.00001],
        ["Total", None, None, 0.3],
    ]
    loaded = load_folder(workbook(tmp_path, rows, top=3, left=2))
    assert loaded.names == ["zip", "day", "at", "amount", "paid", "_2020"]
    assert loaded.rows == [
        (
            "01001",
            date(2020, 5, 1),
            datetime(2020, 5, 1, 9),
            Decimal("0.3"),
            True,
            Decimal("1.234"),
        ),
        ("20002", date(2020, 5, 2), datetime(2020, 5, 2), None, False, Decimal("0.00001")),
    ]
    assert all(word in loaded.notices for word in ("(line 3)", "(line 8)", "#DIV/0!"))


def test_numbers_stored_as_text_get_no_help_from_real_ones(tmp_path):
    loaded = load_folder(workbook(tmp_path, [["real", "typed", "other"], [1.234, "1.234", "2,5"]]))
    assert loaded.rows == [(Decimal("1.234"), "1.234", Decimal("2.5"))]


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    rows = [["land", "n"], ["Peru", 1], [None, 2], ["Chad", 4]]
    loaded = load_folder(workbook(tmp_path, rows, edit=lambda sheet: sheet.merge_cells("A2:A3")))
    assert loaded["land"] == ["Peru", "Peru", "Chad"]


def test_a_formula_that_was_never_calculated_is_named(tmp_path):
    assert "1 formulas" in load_folder(workbook(tmp_path, [["a", "b"], [1, "=A2*2"]])).notices


def test_one_far_off_cell_does_not_exhaust_memory(tmp_path):
    workbook(tmp_path, [["a"], [1]], edit=lambda sheet: sheet.cell(1_000_000, 1500, "x"))
    with pytest.raises(AnalyticsError, match="TOO_LARGE"):
        load_folder(tmp_path)


def test_each_visible_sheet_with_cells_is_a_table(tmp_path):
    def add_sheets(sheet):
        sheet.parent.create_sheet("Q2 & later").append(["b"])
        sheet.parent.create_sheet("Empty")
        sheet.parent.create_sheet("Hidden").append(["c"])
        sheet.parent["Hidden"].sheet_state = "hidden"

    assert [(s.path, s.table) for s in discover(workbook(tmp_path, [["a"]], edit=add_sheets))] == [
        ("book.xlsx#Sheet", "book_sheet"),
        ("book.xlsx#Q2 & later", "book_q2_later"),
    ]
