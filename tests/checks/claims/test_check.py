import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics_agent.checks.claims import check_claim, check_sentences
from analytics_agent.ledger.records import Finding
from tests.checks.claims.cases import LABELLED, cited, read_cases

BY_KIND = "SELECT kind, sum(price) AS revenue, count(*) AS orders FROM orders GROUP BY 1"
ROWS = ("fruit", 1_258_681.34, 900), ("seed_packets", 604_000.5, 300), ("{tools}", 50.0, 1)
KINDS = cited(BY_KIND, ["kind", "revenue", "orders"], *ROWS)
MONTHS = cited(
    "SELECT date_trunc('month', at) AS month, is_late, count(*) FROM orders GROUP BY 1, 2",
    ["month", "is_late", "count"],
    ("2023-01-01", True, 0),
    ("2023-01-01", False, 8),
    ("2023-02-01", True, None),
    (None, None, 5),
)


def python(code, columns, *rows, **fields):
    return cited(code, columns, *rows, kind="python", **fields)


def test_a_figure_has_its_span_and_its_cell():
    claim = "Sales were good. Seed packets brought in about **$0.6M**."
    (figure,) = check_claim(claim, [KINDS]).figures
    assert claim[figure.start : figure.end] == figure.text == "$0.6M"
    (cell,) = figure.cells
    assert (cell.execution_id, cell.row, cell.column) == (KINDS.execution.id, 1, "revenue")


def test_a_derived_figure_shows_its_operands():
    (figure,) = check_claim(
        "Fruit had three times as many orders as seed packets.", [KINDS]
    ).figures
    assert figure.derivation == "orders[fruit] / orders[seed_packets]"
    assert [cell.value for cell in figure.cells] == [900, 300]


def test_a_wrong_figure_gets_the_true_value_and_the_row_it_came_from():
    (figure,) = check_claim("Seed packets brought in $1.26M.", [KINDS]).figures
    assert figure.nearest.value == 604_000.5
    assert figure.reason == "revenue[seed_packets] is 604,000.50; $1.26M fits revenue[fruit]."


@pytest.mark.parametrize(
    "claim",
    [
        "Fruit sells well.",
        "See exe_3f9k2m8q1z and [the chart](art_0123456789) from 2 March 2023.",
        "The top 3 kinds follow.",
    ],
)
def test_dates_ranks_and_ids_are_no_figures(claim):
    assert check_claim(claim, [KINDS]).verdict == "no_figures"


def test_a_figure_with_nothing_cited_is_unsupported():
    assert check_claim("Revenue was $5M.", []).verdict == "unsupported"


def test_the_first_result_that_holds_a_figure_wins_and_brings_its_warnings():
    warned = cited(BY_KIND, KINDS.result.columns, *ROWS, warnings=[Finding(code="X", message="!")])
    assert check_claim("Fruit had 900 orders.", [KINDS, warned]).warnings == []
    (warning,) = check_claim("Fruit had 900 orders.", [warned, KINDS]).warnings
    assert warning.execution_id == warned.execution.id


def test_each_sentence_of_a_draft_has_a_verdict():
    draft = (
        "## Fruit\n\nRevenue was $1.26M. It had 300 orders.\n\n"
        "| # | Kind | Revenue ($K) | Share (%) of orders |\n|---|---|---|---|\n"
        "| 1 | Fruit | 1,259 | 74.9 |\n| 2 | Seed packets | 640 | 25.0 |\n"
    )
    checks = [check for _, check in check_sentences(draft, [KINDS])]
    verdicts = ["no_figures", "supported", "unsupported", "no_figures", "supported", "unsupported"]
    assert [check.verdict for check in checks] == verdicts
    assert [draft[f.start : f.end] for f in checks[-1].figures] == ["640", "25.0"]


@pytest.mark.parametrize(
    "text",
    [
        "```x``` is code.\n\nFruit had 7 orders.",
        "```\n~~~\n```\nFruit had 7 orders.",
        "```\r1\r\n```\rFruit had 7 orders.",
        "| Fruit had 7 orders | b |\n|-|-|",
    ],
)
def test_whatever_is_shown_as_prose_is_checked(text):
    assert [figure.text for figure in check_claim(text, [KINDS]).figures] == ["7"]


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("Fruit is the largest kind.", "supported"),
        ("Seed packets had the most orders.", "unsupported"),
        ("Fruit has the happiest buyers and the best reviews.", "no_figures"),
    ],
)
def test_a_superlative_without_a_number_is_judged_where_the_result_can(claim, verdict):
    assert check_claim(claim, [KINDS]).verdict == verdict


def test_an_introduction_may_name_the_filter_for_what_follows():
    texas = cited("SELECT count(*) FROM orders WHERE state = 'TX'", ["count"], [919])
    assert check_claim("There were 919 orders.", [texas]).verdict == "unsupported"
    assert check_claim("# Texas\n\nThere were 919 orders.", [texas]).verdict == "supported"


def test_a_python_value_is_evidence():
    run = python("df = sql('SELECT price FROM orders')\ndf.price.median()", ["value"], [55.44])
    assert check_claim("The median price is $55.44.", [run]).verdict == "supported"
    assert check_claim("The median tip is $55.44.", [run]).verdict == "unsupported"


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("Fruit is the largest kind, with 900 orders.", "supported"),
        ("Seeds are the smallest kind, with 300 orders.", "unsupported"),
        ("There were 1,200 orders.", "unsupported"),
    ],
)
def test_python_that_keeps_the_first_rows_has_no_last_and_no_total(claim, verdict):
    run = python("df.nlargest(2, 'orders')", ["kind", "orders"], ("fruit", 900), ("seed", 300))
    assert check_claim(claim, [run]).verdict == verdict


def test_a_models_scores_are_told_apart():
    run = python("{'rmse': rmse, 'r2': model.score(x, y)}", ["rmse", "r2"], (0.1379, 0.6521))
    assert check_claim("RMSE is 0.138 and R² is 0.65.", [run]).verdict == "supported"
    assert check_claim("RMSE is 0.65 and R² is 0.138.", [run]).verdict == "unsupported"
    run = python("fitted = OLS(y, x).fit()\n{'rmse': rmse}", ["rmse"], [0.1379])
    assert check_claim("The model has an RMSE of 0.138.", [run]).verdict == "supported"


@pytest.mark.parametrize(
    "run",
    [
        python("sql('SELECT price FROM orders')\n{'revenue': 15_200_000}", ["revenue"], [15.2e6]),
        python("{'revenue': 152 * 10 ** 5}", ["revenue"], [15.2e6], source_ids=()),
        cited("SELECT 15200000 AS revenue FROM orders", ["revenue"], [15_200_000]),
        cited("SELECT sum(price) * 0 + 152e5 AS revenue FROM orders", ["revenue"], [15.2e6]),
        cited("SELECT max(x) FROM (SELECT 152e5 AS x FROM orders) t", ["revenue"], [15.2e6]),
    ],
)
def test_a_typed_number_is_no_evidence(run):
    assert check_claim("Revenue was $15.2M.", [run]).verdict == "unsupported"


@pytest.mark.parametrize("claim", ["Fruit had 900 orders" + " and so on" * 300, "900, " * 100])
def test_an_endless_sentence_is_refused_unread(claim):
    (figure,) = check_claim(claim, [KINDS]).figures
    assert "split it" in figure.reason


CLAIMS = [case.claim for path in sorted(LABELLED.glob("*.txt")) for case in read_cases(path)]
WORDS = sorted({word for claim in CLAIMS for word in claim.split(" ")})
ODD = [
    "fruit",
    "seed packets",
    "{tools}",
    "late",
    "January",
    "0",
    "1.2.3",
    "9" * 400,
    "(",
    "|",
    "٣",
]
texts = st.lists(st.sampled_from(WORDS) | st.sampled_from(ODD) | st.text(max_size=3), max_size=14)


@settings(max_examples=400)
@given(texts.map(" ".join))
def test_any_text_gets_a_verdict_with_true_spans(text):
    for figure in check_claim(text, [KINDS, MONTHS]).figures:
        assert text[figure.start : figure.end] == figure.text
        assert (figure.status == "unbound") == bool(figure.reason)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("Not defined had 3 orders.", "supported"),
        ("Not defined had 97 orders.", "unsupported"),
        ("40 orders took under 10 days.", "supported"),
        ("<10 days: 40 orders.", "supported"),
        ("40 orders took over 10 days.", "unsupported"),
        ("A had 57 orders.", "supported"),
        ("A total of 57 orders came in.", "unsupported"),
    ],
)
def test_labels_that_look_like_grammar_are_read_as_labels(claim, verdict):
    rows = ("not_defined", 3), ("<10 days", 40), ("A", 57)
    result = cited("SELECT kind, count(*) FROM orders GROUP BY 1", ["kind", "count"], *rows)
    assert check_claim(claim, [result]).verdict == verdict


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("Women travelling alone paid the highest average fare, $30.50.", "supported"),
        ("The largest order value of men travelling alone was $90.", "supported"),
        ("Women travelling alone ended at a fare of $30.50.", "unsupported"),
    ],
)
def test_a_group_is_named_by_plain_words_under_a_filter_that_keeps_everyone(claim, verdict):
    result = cited(
        "SELECT sex, travelling, avg(fare), max(fare) FROM t WHERE sex IN ('F', 'M') GROUP BY 1, 2",
        ["sex", "travelling", "avg_fare", "max_order_value"],
        ("F", "alone", 30.5, 80),
        ("M", "alone", 20.5, 90),
        ("M", "in a group", 10.5, 70),
    )
    assert check_claim(claim, [result]).verdict == verdict
