from datetime import date, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evals.judge import matches

SAME = [
    ([[1]], [["1.000"]]),
    ([[Decimal("4.08642")]], [["4.09"]]),
    ([[Decimal("4.1042")]], [[4.1]]),
    ([[0.1 + 0.2]], [["0.3"]]),
    ([[3]], [[2.9999999999999996]]),
    ([[date(2018, 1, 1)]], [["2018-01-01 00:00:00"]]),
    ([[datetime(2018, 1, 1, 9, 30)]], [["2018-01-01 09:30:00"]]),
    ([["a", 1], ["b", 2]], [[2, "x", "b"], [1, "y", "a"]]),
    ([[1.001, 9], [1.004, 5]], [["1.00", 5], ["1.00", 9]]),
    ([[None], ["a"]], [["a"], [None]]),
    ([], []),
]
DIFFERENT = [
    ([[100_000_001]], [[100_000_002]]),
    ([["13591643.70"]], [["13591643.80"]]),
    ([[Decimal("4.08642")]], [["4.1"]]),
    ([[Decimal("4.08642")]], [["4.0899"]]),
    ([[Decimal("0.0042")]], [[0]]),
    ([[Decimal("0.62")]], [[0]]),
    ([["01310"]], [[1310]]),
    ([[None]], [[0]]),
    ([[None]], [["None"]]),
    ([[1, 2], [3, 4]], [[1, 2], [4, 3]]),
    ([[1], [1], [2]], [[1], [2], [2]]),
    ([[1], [1]], [[1]]),
    ([[5, 5]], [[5]]),
    ([], [[None]]),
]

cells = st.one_of(st.none(), st.integers(-3, 3), st.sampled_from(["a", "b", "007", "1.25"]))
tables = st.integers(1, 4).flatmap(
    lambda width: st.lists(st.lists(cells, min_size=width, max_size=width), min_size=1, max_size=8)
)


@pytest.mark.parametrize(("expected", "actual"), SAME)
def test_another_spelling_of_the_result_matches(expected, actual):
    assert matches(expected, actual)


@pytest.mark.parametrize(("expected", "actual"), DIFFERENT)
def test_another_result_does_not(expected, actual):
    assert not matches(expected, actual)


def test_row_order_counts_only_where_the_question_asks_for_one():
    assert matches([[1], [2]], [[2], [1]])
    assert not matches([[1], [2]], [[2], [1]], ordered=True)


@given(tables, st.data())
def test_any_shuffle_matches_and_any_changed_cell_does_not(rows, data):
    places = data.draw(st.permutations(range(len(rows[0]))))
    shuffled = [[row[place] for place in places] for row in data.draw(st.permutations(rows))]
    assert matches(rows, shuffled)
    data.draw(st.sampled_from(shuffled))[places[0]] = 99
    assert not matches(rows, shuffled)
