from analytics_agent.gateway.results import Result
from analytics_agent.reports.excerpts import proof_of, table_of


def result(rows, **types):
    return Result(columns=list(types), types=list(types.values()), rows=rows, row_count=len(rows))


def test_a_table_groups_amounts_but_not_years_and_never_rounds_a_value_to_nothing():
    rows = [[2018, "1234567.125", 0.00042, 12000], [2019, "NaN", 0.5, None]]
    shown = table_of(result(rows, year="integer", total="numeric", rate="real", orders="bigint"))
    assert list(shown.rows.values()) == [
        ["2018", "1,234,567.13", "0.00042", "12,000"],
        ["2019", "NaN", "0.50000", "—"],
    ]


def test_a_proof_holds_the_cited_row_with_every_digit_and_says_what_it_leaves_out():
    shown = proof_of(result([[f"{n}.12345"] for n in range(2000)], x="numeric"), {(1500, "x")})
    assert shown.rows[1500] == ["1,500.12345"]
    assert shown.left_out == "8 of 2,000 rows"
