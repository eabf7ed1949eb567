"""Plain words can pick out a part of what a column covers: "big orders", "are still open"."""

from collections.abc import Iterator
from itertools import pairwise

from analytics_agent.checks.claims.meaning.topic import Topic
from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.prose.tokens import Token
from analytics_agent.checks.claims.prose.words import ENTITIES, GROUPS, knows
from analytics_agent.checks.claims.readings.amounts import Reading
from analytics_agent.checks.claims.vocabulary import plain
from analytics_agent.checks.claims.vocabulary.concepts import DEADLINES, ROLES
from analytics_agent.checks.claims.vocabulary.units import UNITS

_THINGS = ENTITIES | words.PEOPLE_KEYS
_EXISTING = words.all_keys(plain.EXISTING)


def only_a_part(topic: Topic, reading: Reading) -> Iterator[str]:
    known = topic.table.keys.union(reading.implied, *(m.lexicon for m in reading.measures))
    own = topic.clause.own
    # "Sellers in Texas" are Texas sellers.
    turned = zip(own, own[1:], own[2:], strict=False)
    pairs = [(c, a) for a, b, c in turned if c.rows and b.word in ("in", "of", "from")]
    picking = [pair for pair in (*pairwise(own), *pairs) if _picks(*pair, topic, reading, known)]
    for tokens in filter(None, [*picking, _predicate(topic, known)]):
        said = " ".join(token.text for token in tokens)
        yield f'Nothing in the query limits `{reading.measure.name}` to "{said}"'


def _picks(
    first: Token, second: Token, topic: Topic, reading: Reading, known: frozenset[str]
) -> bool:
    measure = reading.measure
    if first.rows:
        # A row of `customer_city` is neither the state of that name nor the sellers there.
        lexicon = topic.table.lexicon
        kinds = ((GROUPS, words.all_keys(first.rows)), (ROLES, lexicon))
        return any(named & kind and second.key in kind - lexicon for kind, named in kinds)
    if first.word in ("each", "every"):
        return second.key in GROUPS - known
    if first.word == "per":
        return second.is_content and second.word not in UNITS and second.key not in known | _THINGS
    if first.word in plain.QUALITIES and second.key in _THINGS:
        return not knows(known, first.key) and not topic.clause.says("most", "least")
    if first.word in DEADLINES and first in topic.clause.head[:2]:
        return first.key not in measure.names | measure.recipe.inputs and not measure.percent
    if first.word in plain.INTENSIFIERS and (second.rows or second.key in words.TRAITS):
        return first.word not in measure.atoms
    is_everything = not reading.selection.named and all(
        condition.routine for condition in measure.recipe.conditions
    )
    is_some = first.word in plain.SOME and second.key in _THINGS | GROUPS | words.MEASURES
    return is_some and is_everything and measure.is_additive and reading.is_level


def _predicate(topic: Topic, known: frozenset[str]) -> list[Token]:
    """What "900 orders" or "5% of orders" are said to be or do, if the query does not test it."""
    clause = topic.clause
    if not (topic.counts or clause.base) or not clause.noun or clause.is_denominator:
        return []
    rest = [token for token in clause.tail if token.start > clause.noun[-1].start]
    if not rest or not (rest[0].is_verb or rest[0].word.endswith("ed")):
        return []
    said = [token for token in rest if token.is_content]
    if any(token.rows and token.period is None for token in rest):
        return []
    strange = [token for token in said if not knows(known, token.key)]
    if any(token.key in ENTITIES - _EXISTING for token in strange):
        return rest
    return rest if said and strange == said and said[0].key not in _EXISTING else []
