"""Bind one figure to one result, or say why it cannot be."""

from dataclasses import dataclass, replace
from enum import IntEnum

from analytics_agent.checks.claims import explain
from analytics_agent.checks.claims.meaning import ranks
from analytics_agent.checks.claims.meaning.topic import Topic
from analytics_agent.checks.claims.prose.tokens import keys_of
from analytics_agent.checks.claims.prose.words import ENTITIES, STATISTICS, knows
from analytics_agent.checks.claims.readings import readings
from analytics_agent.checks.claims.readings.amounts import Reading
from analytics_agent.checks.claims.readings.comparisons import compare
from analytics_agent.checks.claims.results.measures import FORMAL
from analytics_agent.checks.claims.rules import OF_MEANING, OF_SUPPORT, objection
from analytics_agent.checks.claims.rules.strangers import stranger
from analytics_agent.checks.claims.vocabulary.comparing import SIZES

_CLOSE = {"<": "nearly", ">": "just over"}
_AMBIGUOUS = "The sentence does not say which column it is about; name it as the result does"


class Fit(IntEnum):
    """How far a figure got, so that among several results the nearest miss is reported."""

    NO_CELL = 0
    OTHER_MEANING = 1
    OTHER_MEANING_SAME_VALUE = 2
    OTHER_VALUE = 3
    NOT_BORNE_OUT = 4
    BOUND = 5


@dataclass(frozen=True)
class Outcome:
    topic: Topic
    fit: Fit
    reading: Reading | None = None
    """The one that holds, or else the likeliest meant."""
    objection: str | None = None

    @property
    def reason(self) -> str:
        """Worked out only for the miss that is reported, since a hint may search the result."""
        if self.objection:
            return self.objection
        if self.reading:
            return explain.other_value(self.topic, self.reading)
        return explain.no_cell(self.topic)


def bind(topic: Topic) -> Outcome:
    found = readings(topic)
    if not found:
        return Outcome(topic, Fit.NO_CELL)
    objections = [objection(OF_MEANING, topic, reading) for reading in found]
    meant = _best_named(topic, [r for r, o in zip(found, objections, strict=True) if not o])
    if not meant:
        at = found.index(_nearest(topic, found))
        fit = Fit.OTHER_MEANING_SAME_VALUE if _holds(topic, found[at]) else Fit.OTHER_MEANING
        return Outcome(topic, fit, found[at], objections[at] or _AMBIGUOUS)
    measure = meant[0].measure
    is_named = (measure.names & topic.said) - FORMAL and not measure.names & STATISTICS - topic.said
    alone = bool(is_named) and (len(found) == 1 or (len(meant) == 1 and not topic.quantity.is_bare))
    outcome = Outcome(topic, Fit.OTHER_VALUE, _nearest(topic, meant))
    for reading in sorted(meant, key=lambda reading: bool(reading.derivation)):
        if _holds(topic, reading, alone=alone):
            if not (problem := objection(OF_SUPPORT, topic, reading)):
                return Outcome(topic, Fit.BOUND, reading)
            outcome = Outcome(topic, Fit.NOT_BORNE_OUT, reading, problem)
    return outcome


def bind_rank(topic: Topic) -> Outcome | None:
    """A superlative with no number. It is judged only if every column that it may mean agrees."""
    if not topic.selection.named or len(topic.ranks) != 1:
        return None
    found = [reading for reading in readings(topic) if not objection(OF_MEANING, topic, reading)]
    meant = [
        r
        for r in _best_named(topic, found)
        if ranks.is_rankable(topic.ranks[0], r.measure, topic.table)
    ]
    sizes = [r for r in meant if r.measure.is_additive and topic.ranks[0].word in SIZES]
    meant = sizes or meant
    problems = [objection(OF_SUPPORT, topic, reading) for reading in meant]
    if not meant or any(problems) != all(problems):
        return None
    return Outcome(topic, Fit.NOT_BORNE_OUT if problems[0] else Fit.BOUND, meant[0], problems[0])


def bind_across(topic: Topic, bound: list[Outcome]) -> Outcome | None:
    """A figure that follows from two others of its sentence, which different results hold.

    Such is the 4.4% in "262 of 6,000 orders (4.4%)", or the 50% in "up 50%, from 2M to 3M".
    """
    levels = [
        (o.topic.clause, o.reading) for o in bound if o.reading and o.topic.quantity.kind == "plain"
    ]
    if len(levels) != 2 or (not topic.difference and topic.quantity.kind == "plain"):
        return None
    levels.sort(key=lambda level: level[0].is_denominator or level[0].preposition == "from")
    top, bottom, *more = (operand for _, reading in levels for operand in reading.operands)
    one, other = top.measure, bottom.measure
    if (
        more
        or top.table is bottom.table
        or (one.is_count, one.unit) != (other.is_count, other.unit)
    ):
        return None
    if stranger(topic, one.lexicon | other.lexicon, is_named=True):
        return None
    holding = (r for r in compare(topic, top, bottom, levels[0][1].selection) if _holds(topic, r))
    return next((Outcome(topic, Fit.BOUND, reading) for reading in holding), None)


def _best_named(topic: Topic, found: list[Reading]) -> list[Reading]:
    if topic.quantity.is_bare:
        found = _counts_or_others(topic, found)
    single = dict.fromkeys(reading.measure for reading in found if len(reading.measures) == 1)
    best = topic.best_named(list(single))
    return [reading for reading in found if reading.measures[1:] or reading.measure in best]


def _counts_or_others(topic: Topic, found: list[Reading]) -> list[Reading]:
    """Whether a bare number is a count, where the words name a count and another column too."""
    counts = [r.measure for r in found if r.measure.is_count]
    others = [r.measure for r in found if not r.measure.is_count]
    described = topic.near - ENTITIES
    if not (topic.quantity.is_whole or topic.quantity.grouped):
        # In "late orders score 2.27" the orders only say whose score it is.
        is_other = any(knows(measure.names, key) for measure in others for key in described)
        return [r for r in found if r.derivation or not r.measure.is_count] if is_other else found
    if topic.clause.preposition == "n":
        return [r for r in found if "count" in r.measure.operations | r.measure.alias] or found
    # "Items sold: 900" and "900 deliveries" count, whatever else is sold or delivered.
    noun = keys_of(topic.clause.noun[-1:])
    is_unrivalled = not any(measure.names & described for measure in others)
    if any(m.alias & (topic.near if is_unrivalled else noun) for m in counts):
        return [r for r in found if r.measure.is_count or r.measures[1:]]
    return found


def _nearest(topic: Topic, found: list[Reading]) -> Reading:
    return min(found, key=lambda reading: abs(abs(reading.value) - abs(topic.quantity.value)))


def _holds(topic: Topic, reading: Reading, *, alone: bool = False) -> bool:
    quantity, measure = topic.quantity, reading.measure
    if quantity.grouped and measure.is_count and not reading.derivation:
        quantity = replace(quantity, value=quantity.grouped, step=1)
    if edge := topic.clause.edge:
        is_inside = len(reading.selection.rows) == 1 and not measure.names & {"min", "max"}
        # The ends of a range may be rounded outwards.
        is_near = abs(reading.value - quantity.value) < min(
            quantity.step, 0.05 * abs(quantity.value)
        )
        if is_inside or (is_near and not quantity.holds(reading.value)):
            quantity = replace(quantity, hedge=edge)
    # In "$5M over 900 orders", "over" is no bound.
    is_spread = (
        topic.clause.noun and topic.clause.earlier and topic.clause.figure.text.startswith("over")
    )
    if is_spread and not topic.clause.head and reading.value == quantity.value:
        return True
    # A percentile is itself the bound, so "90% within 23 days" must be close to it.
    if measure.percentile in topic.near and (close := _CLOSE.get(quantity.hedge[:1])):
        return any(replace(quantity, hedge=hedge).holds(reading.value) for hedge in ("", close))
    return quantity.holds(reading.value, alone=alone)
