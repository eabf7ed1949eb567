import pytest

from analytics_agent.checks.validation.causal_language import causal_wording

CAUSAL = """\
Late delivery causes low scores.
Scores fell because parcels came late.
In May, the discount led to more orders.
Free shipping increases sales.
Smoking reduces survival.
The effect of instalments on basket size is large.
The launch boosted revenue, and may again.
Churn was driven by price.
Reminders make customers more loyal."""

HARMLESS = """\
Late orders have lower scores.
Late delivery may cause low scores.
This does not show that delay causes low scores.
October is left out because it is incomplete.
Totals differ due to rounding.
Does price cause churn?
Revenue increases in November.
The leading cause of death was cancer.
The South leads the ranking.
Hard drives sold best."""


@pytest.mark.parametrize("sentence", CAUSAL.splitlines())
def test_a_stated_cause_is_found(sentence):
    assert causal_wording(sentence)


@pytest.mark.parametrize("sentence", HARMLESS.splitlines())
def test_an_association_a_doubt_or_a_method_is_no_stated_cause(sentence):
    assert causal_wording(sentence) is None
