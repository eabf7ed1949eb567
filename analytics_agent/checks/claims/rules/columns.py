"""A column's name and expression say what it is: a median, a maximum, the freight."""

from collections.abc import Iterator

from analytics_agent.checks.claims.meaning import ranks
from analytics_agent.checks.claims.meaning.topic import Topic, is_said
from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.prose.tokens import keys_of
from analytics_agent.checks.claims.prose.words import ENTITIES, STATISTICS
from analytics_agent.checks.claims.readings.amounts import Reading
from analytics_agent.checks.claims.results.measures import UNSPECIFIC, Measure
from analytics_agent.checks.claims.vocabulary import concepts, listed

_AT_AN_EDGE = listed("began started opened ended finished closed")


def wrong_column(topic: Topic, reading: Reading) -> Iterator[str]:
    said = topic.said.union(map(words.opposite, reading.implied))
    for measure in reading.measures:
        for key in _unsaid(measure, said | topic.table.keys):
            what = key.replace("!", "not ")
            yield f'`{measure.name}` is about "{what}", which the sentence does not say'
        if measure.names & {"max", "min"} and not _asks_for_extreme(topic, measure):
            yield f"`{measure.name}` is an extreme that the sentence does not ask for"
        if _is_of_prices(topic, measure):
            yield f"`{measure.name}` comes from a sum of prices, which is no price"
    if reading.is_level:
        yield from _not_per(topic, reading)
        yield from _other_money(topic, reading.measure)
        yield from _wrong_statistic(topic, reading.measure)


def _unsaid(measure: Measure, said: frozenset[str]) -> list[str]:
    marked = {key for key in measure.names if key in concepts.MARKED or key[0] == "!"}
    if (measure.alias - UNSPECIFIC - ENTITIES - marked) & said:
        marked &= measure.alias
    # `count(*) AS active_users` with no filter behind it counts all users.
    recipe = measure.recipe
    if not recipe.opaque and all(c.routine or c.start or c.end for c in recipe.conditions):
        marked -= (words.TRAITS - recipe.inputs - recipe.keys) if measure.is_count else set()
    return sorted(key for key in marked - measure.routine_keys if not is_said(key, said))


def _is_of_prices(topic: Topic, measure: Measure) -> bool:
    said = keys_of(topic.clause.head) & (concepts.MONEY | {"total", "amount", "average"})
    is_sum = "total" in measure.operations and measure.operations.isdisjoint({"count", "average"})
    is_share = measure.is_share and keys_of(topic.clause.base) & measure.alias
    return said == {"price"} and is_sum and not ("price" in measure.alias or is_share)


def _other_money(topic: Topic, measure: Measure) -> Iterator[str]:
    """Words for money stand in for each other, but not where the result tells them apart."""
    rivals = frozenset().union(
        *(other.alias for other in topic.table.measures if other.is_additive)
    )
    rivals |= {"cost"} if "revenue" in measure.alias else set()
    if measure.is_additive and not measure.percent and measure.is_money:
        for key in topic.near & concepts.MONEY & rivals - measure.lexicon:
            yield f'`{measure.name}` is not the "{key}"'


def _asks_for_extreme(topic: Topic, measure: Measure) -> bool:
    clause, is_max = topic.clause, "max" in measure.names
    if clause.is_range:
        return clause.is_upper_end == is_max
    if clause.says(*(("max", "high", "up") if is_max else ("min", "low", "start", "starting"))):
        return True
    claimed = [*topic.ranks, *(r for other in clause.earlier[:1] for r in ranks.rank_claims(other))]
    return any(rank.fits_extreme(measure) for rank in claimed)


def _wrong_statistic(topic: Topic, measure: Measure) -> Iterator[str]:
    clause, name = topic.clause, f"`{measure.name}`"
    is_typical = bool(topic.said & STATISTICS) or clause.says("per", "each", "overall")
    if (measure.is_centre or "per" in measure.atoms) and not is_typical:
        if "revenue" in topic.near or "total" in topic.near - measure.lexicon - topic.table.keys:
            yield f"{name} is an average, not a total"
        if any(token.word in _AT_AN_EDGE for token in clause.head):
            yield f"{name} is an average, not a first or last value"
        each = clause.after("every", "all")
        things = keys_of(each) & ENTITIES - topic.table.row_keys or any(t.rows for t in each)
        is_of_all = things and clause.sentence[0].word in ("every", "all")
        if is_of_all or topic.quantity.hedge in ("<=", ">="):
            yield f"{name} is an average, which sets no bound"
    is_other = keys_of(clause.noun[-1:]) & ENTITIES and measure.alias & words.MEASURES
    is_count = topic.counts and not keys_of(clause.noun) & measure.alias
    is_count = is_count and bool(is_other or not is_typical)
    if is_count and not (measure.is_whole or measure.is_additive):
        yield f"{name} is no count"
    roles = topic.near & ({"share", "rate"} if measure.is_count else {"share"}) - measure.lexicon
    if roles and topic.quantity.is_bare and not topic.counts and not measure.percent:
        yield f"{name} is no {min(roles)}"


def _not_per(topic: Topic, reading: Reading) -> Iterator[str]:
    """ "Revenue per state" may head a state's cell, but no total is an amount per anything."""
    measure = reading.measure
    per = keys_of(topic.clause.after("per", "each", "every")[-1:])
    if not reading.derivation:
        per &= ENTITIES - topic.table.row_keys
    is_change_of_sum = measure.is_change and "average" not in measure.lexicon
    if per and (is_change_of_sum or (measure.is_additive and not measure.percent)):
        yield f"`{measure.name}` is a total, not an amount per {min(per)}"
