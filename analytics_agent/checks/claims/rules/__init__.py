"""Reasons why a reading does not support a sentence. Each rule yields its objections."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from analytics_agent.checks.claims.meaning.topic import Topic
from analytics_agent.checks.claims.readings.amounts import Reading
from analytics_agent.checks.claims.rules.bases import wrong_base
from analytics_agent.checks.claims.rules.columns import wrong_column
from analytics_agent.checks.claims.rules.directions import wrong_direction
from analytics_agent.checks.claims.rules.entities import wrong_entity
from analytics_agent.checks.claims.rules.filters import unsaid_filter
from analytics_agent.checks.claims.rules.parts import only_a_part
from analytics_agent.checks.claims.rules.periods import wrong_period
from analytics_agent.checks.claims.rules.ranks import wrong_rank
from analytics_agent.checks.claims.rules.scales import wrong_scale
from analytics_agent.checks.claims.rules.strangers import strange_word
from analytics_agent.checks.claims.rules.typed import typed_in

Rule: TypeAlias = Callable[[Topic, Reading], Iterator[str]]

# The reading is of something else than the sentence speaks about, whatever its value.
OF_MEANING: tuple[Rule, ...] = (
    strange_word,
    wrong_column,
    wrong_entity,
    wrong_base,
    unsaid_filter,
    wrong_period,
    only_a_part,
)
# The reading is the one meant and its value fits, yet the sentence is not borne out.
OF_SUPPORT: tuple[Rule, ...] = (typed_in, wrong_scale, wrong_rank, wrong_direction)


def objection(rules: tuple[Rule, ...], topic: Topic, reading: Reading) -> str | None:
    return next((found for rule in rules for found in rule(topic, reading)), None)
