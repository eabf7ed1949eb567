"""A true claim about one of 200 rows is supported, and is not once a part of it is changed."""

from itertools import product
from random import Random

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from analytics_agent.checks.claims import check_claim
from tests.checks.claims.cases import cited

FIRSTS = "alder birch cedar elm fir hazel larch maple oak pine"
SECONDS = """bank bridge brook cliff croft dale ferry field ford gate grove heath hill mill moor
    park port ridge vale wood"""
SQL = """
    SELECT branch, sum(price) AS revenue_usd, count(*) AS orders,
           100 * (sum(price) / sum(last_price) - 1) AS growth_pct
    FROM orders GROUP BY 1
"""
random = Random(7)
ROWS = [
    (
        f"{first}_{second}",
        round(random.uniform(1e5, 9e6), 2),
        random.randint(1001, 9999),
        random.choice((-1, 1)) * random.uniform(2, 60),
    )
    for first, second in product(FIRSTS.split(), SECONDS.split())
]
RESULT = cited(SQL, ["branch", "revenue_usd", "orders", "growth_pct"], *ROWS)
COLUMNS = {
    1: ["{} brought in {}.", "Revenue at {} was {}.", "{}: {} in sales."],
    2: ["{} took {} orders.", "The number of orders in {} was {}."],
    3: ["{} {moved} {}.", "In {}, sales {moved} by {}."],
}
claims = st.sampled_from([(at, text) for at, texts in COLUMNS.items() for text in texts])
rows = st.sampled_from(ROWS)
styles = st.sampled_from(
    [(1, "", 0), (1, "", 2), (1e3, "K", 0), (1e6, "M", 2), (1e6, " million", 3)]
)
many = settings(max_examples=200)


def figure(column, value, style):
    size, scale, places = style
    if column == 1:
        return f"${value / size:,.{places}f}{scale}"
    return f"{value:,}" if column == 2 else f"{abs(value):.1f}%"


def verdict(template, row, text, rises=None):
    moved = "grew" if (row[3] > 0 if rises is None else rises) else "fell"
    claim = template.format(row[0].replace("_", " ").title(), text, moved=moved)
    return check_claim(claim, [RESULT]).verdict


@many
@given(claims, rows, styles)
def test_a_true_claim_is_supported(claim, row, style):
    column, template = claim
    assert verdict(template, row, figure(column, row[column], style)) == "supported"


@many
@given(claims, rows, styles, st.data())
def test_a_changed_digit_is_rejected(claim, row, style, data):
    column, template = claim
    text = figure(column, row[column], style)
    at = data.draw(st.sampled_from([at for at, mark in enumerate(text) if mark.isdigit()]))
    # A last digit changed to 0 can be a fair rounding.
    other = data.draw(st.sampled_from([digit for digit in "123456789" if digit != text[at]]))
    assert verdict(template, row, text[:at] + other + text[at + 1 :]) == "unsupported"


@many
@given(claims, rows, styles, st.sampled_from([10, 100, 1000]))
def test_a_changed_scale_is_rejected(claim, row, style, factor):
    column, template = claim
    assert verdict(template, row, figure(column, row[column] * factor, style)) == "unsupported"


@many
@given(claims, rows, styles)
def test_a_changed_sign_is_rejected(claim, row, style):
    column, template = claim
    text = figure(column, row[column], style)
    changed = {"text": text, "rises": row[3] < 0} if column == 3 else {"text": f"-{text}"}
    assert verdict(template, row, **changed) == "unsupported"


@many
@given(claims, rows, rows, styles)
def test_another_rows_figure_is_rejected(claim, row, other, style):
    column, template = claim
    text = figure(column, other[column], style)
    assume(text != figure(column, row[column], style))
    assert verdict(template, row, text) == "unsupported"


@many
@given(claims, rows, styles, st.sampled_from(["Yew Marsh", "the new branch", "Oak Marsh"]))
def test_a_row_that_the_result_lacks_is_rejected(claim, row, style, name):
    column, template = claim
    assert verdict(template, (name, *row[1:]), figure(column, row[column], style)) == "unsupported"
