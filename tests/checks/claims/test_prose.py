import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics_agent.checks.claims import split_sentences
from analytics_agent.checks.claims.prose.tokens import tokenize


def quantity(text):
    (found,) = (token.quantity for token in tokenize(text) if token.quantity)
    return found


@pytest.mark.parametrize(
    ("text", "fair", "unfair"),
    [
        ("R$13.6M", 13_591_643, 13_540_000),
        ("13,6 Mio. €", 13_591_643, 136e6),
        ("1.234.567,89", 1_234_567.89, 1.23),
        ("1 234 567", 1_234_567, 1_234_568),
        ("12,34,567", 1_234_567, 12.34),
        ("99,400", 99_441, 99_460),
        ("940", 940, 943),
        ("$1M", 1_040_000, 1_260_000),
        ("exactly 3,000", 3000, 2997),
        ("about 100,000", 96_096, 88_000),
        ("just under 3,000", 2997, 3003),
        ("more than 3,000", 3001, 3000),
        ("3,000+", 3000, 2999),
        ("−26.4%", -26.36, 26.36),
        ("25 bps", 0.25, 25),
        ("a third", 34, 38),
        ("one in twelve", 8.1, 12),
        ("half a million", 484_000, 400_000),
        ("twenty-seven", 27, 20),
        ("doubled", 2.1, 2.4),
        ("placed 2017 orders", 2017, 2018),
    ],
)
def test_a_figure_holds_at_its_stated_precision(text, fair, unfair):
    assert quantity(text).holds(fair)
    assert not quantity(text).holds(unfair)


@given(st.floats(1, 1e11), st.integers(0, 2), st.booleans())
def test_a_printed_number_is_read_back(value, places, european):
    text = f"{value:,.{places}f}"
    if european and places:
        text = text.translate(str.maketrans(",.", ".,"))
    assert quantity(f"€{text}").holds(value)


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("in Nov. 2017", {"year": 2017, "month": 11}),
        ("2017-11-24", {"year": 2017, "month": 11, "day": 24}),
        ("on the 24th of November", {"month": 11, "day": 24}),
        ("Q4 '17", {"year": 2017, "quarter": 4}),
        ("the second half of 2018", {"year": 2018, "half": 2}),
        ("at 5 p.m.", {"hour": 17}),
    ],
)
def test_a_period_is_no_quantity(text, period):
    tokens = tokenize(text)
    assert [token.period for token in tokens if token.period] == [period]
    assert not any(token.quantity for token in tokens)


def test_markdown_is_split_into_sentences():
    text = (
        "# Sales\n\nIt was 4.2 vs. 3. The next\nwraps.\n\nBy kind:\n1. Fruit\n- Seeds\n\n"
        "| a | b |\n|--|--|\n| x | 3 |\n\n```sql\nSELECT 1\n```\n"
    )
    sentences = split_sentences(text)
    expected = ["Sales", "It was 4.2 vs. 3.", "The next\nwraps.", "By kind:", "Fruit", "Seeds"]
    assert [sentence.text for sentence in sentences] == [*expected, "| a | b |", "| x | 3 |"]
    assert [sentences[at].lead for at in (1, 4)] == ["Sales", "By kind:"]
    assert sentences[-1].headers == ("a", "b")


@given(st.text("ab1 .|-#`\n:", max_size=60))
def test_a_sentence_is_its_span(text):
    for sentence in split_sentences(text):
        assert text[sentence.start : sentence.end] == sentence.text
