"""Whether a result answers a question, judged by its rows against the reference's."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import TypeAlias

Value: TypeAlias = Decimal | str | None
Column: TypeAlias = tuple[Value, ...]
Rows: TypeAlias = Sequence[Sequence[object]]

TOLERANCE = Decimal("1e-7")
# Leading zeros make a code, and an exponent counts only as floats print it.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?(e[-+][0-9]{2,3})?")
_MIDNIGHT = re.compile(r"(?<=^\d{4}-\d\d-\d\d)[ T]00:00:00(\+00(:00)?)?$")


def matches(expected: Rows, actual: Rows, *, ordered: bool = False) -> bool:
    """Each expected column needs an actual column of its own, the same one in every row.

    Names, the order of columns and further columns are ignored; duplicate rows count.
    """
    if len(expected) != len(actual):
        return False
    wanted, offered = _columns(expected), _columns(actual)

    def extend(chosen: list[Column], left: list[Column]) -> bool:
        if not _same_rows(wanted[: len(chosen)], chosen, ordered):
            return False
        return len(chosen) == len(wanted) or any(
            extend([*chosen, column], left[:place] + left[place + 1 :])
            for place, column in enumerate(left)
            if column not in left[:place]
        )

    return extend([], offered)


def _columns(rows: Rows) -> list[Column]:
    return [tuple(map(_value, column)) for column in zip(*rows, strict=True)]


def _value(cell: object) -> Value:
    if cell is None:
        return None
    text = str(cell)
    return Decimal(text) if _NUMBER.fullmatch(text) else _MIDNIGHT.sub("", text)


def _same_rows(wanted: list[Column], chosen: list[Column], ordered: bool) -> bool:
    expected, actual = list(zip(*wanted, strict=True)), list(zip(*chosen, strict=True))
    if ordered:
        return all(map(_same_row, expected, actual))
    # Rounding can reorder near ties, so sorting only brings each row's partner close.
    unpaired = sorted(actual, key=_sort_key)
    for row in sorted(expected, key=_sort_key):
        place = next((at for at, other in enumerate(unpaired) if _same_row(row, other)), None)
        if place is None:
            return False
        del unpaired[place]
    return True


def _sort_key(row: Sequence[Value]) -> tuple[list[str], list[Decimal]]:
    return (
        [str(value) for value in row if not isinstance(value, Decimal)],
        [value for value in row if isinstance(value, Decimal)],
    )


def _same_row(expected: Sequence[Value], actual: Sequence[Value]) -> bool:
    return all(map(_same_value, expected, actual))


def _same_value(expected: Value, actual: Value) -> bool:
    """Whole numbers are exact. Others may differ by float error, or be rounded to 2+ places."""
    if not (isinstance(expected, Decimal) and isinstance(actual, Decimal)):
        return expected == actual
    gap = abs(expected - actual)
    if expected == expected.to_integral() or actual == 0:
        return gap < TOLERANCE
    rounding = Decimal("0.5").scaleb(min(-2, int(actual.as_tuple().exponent)))
    return gap <= max(rounding, min(abs(expected) * TOLERANCE, Decimal("0.005")))
