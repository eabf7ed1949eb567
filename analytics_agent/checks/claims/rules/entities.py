"""Orders are not customers, and neither is money."""

from collections.abc import Iterator

from analytics_agent.checks.claims.meaning.topic import Topic
from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.prose.tokens import Token, keys_of, noun_phrase
from analytics_agent.checks.claims.prose.words import ENTITIES, knows
from analytics_agent.checks.claims.readings.amounts import Reading
from analytics_agent.checks.claims.results.measures import UNSPECIFIC
from analytics_agent.checks.claims.vocabulary.concepts import MARKED, MONEY, ROLES


def wrong_entity(topic: Topic, reading: Reading) -> Iterator[str]:
    measure, clause = reading.measure, topic.clause
    if measure is topic.table.row_counter:
        return
    name, is_percent = f"`{measure.name}`", topic.quantity.kind == "percent"
    is_rate = "average" in measure.operations and bool(measure.recipe.grain)
    from_counts = measure.is_count or (is_percent and (is_rate or "count" in measure.operations))
    if topic.quantity.is_bare and topic.quantity.is_whole:
        own = measure.lexicon if measure.recipe.opaque else measure.names | measure.recipe.inputs
        if keys_of(clause.noun[-1:]) & words.GROUPS - own:
            yield f"{name} is no number of {clause.noun[-1].text}"
    counted = _counted(topic)
    is_number = "count" in topic.near - measure.alias and not topic.quantity.currencies
    counts = is_number or counted - {"payment"}
    if measure.is_money and counts and measure.operations.isdisjoint({"count", "correlation"}):
        yield f"{name} is computed from money, and counts nothing"
    tested = frozenset().union(*(condition.keys for condition in measure.recipe.conditions))
    tested |= measure.recipe.keys if tested and not measure.recipe.opaque else set()
    valued = topic.near & MONEY - {"pay", "spend"}
    if not _entities(clause.base[-1:]):
        valued |= keys_of(clause.base) & {"amount", "spend"}
    valued -= measure.names | topic.table.keys
    if (
        from_counts
        and not measure.is_money
        and any(not knows(tested & (MONEY | {"amount", "total"}), key) for key in valued)
    ):
        yield f"{name} is computed from counts, not from values"
    known = topic.table.keys.union(*(other.lexicon for other in reading.measures))
    for key in counted | _entities(clause.after("per")):
        if not knows(known, key) and known & ENTITIES:
            yield f"{name} is not about {key}s"
    if measure.names & {"max", "min"} and (grain := measure.recipe.grain & ENTITIES):
        for rank in topic.ranks:
            ranked = _entities(noun_phrase(rank.after)) - measure.alias
            if any(not knows(grain, key) for key in ranked):
                yield f"{name} is the extreme among {' or '.join(sorted(grain))}s"
    if from_counts:
        wanted = counted or (_entities(topic.subject) if measure.is_count else frozenset())
        yield from _counts_other(wanted, reading, is_percent)
    elif (measure.is_centre or "per" in measure.atoms) and not reading.derivation:
        per = _entities(
            clause.after("per", "each") or clause.after("average", "mean", "median")[:1]
        )
        is_told = measure.is_money or (measure.alias | measure.recipe.grain) & ENTITIES
        named = measure.entities if is_told else frozenset()
        if per and named and not any(knows(named, key) for key in per):
            yield f"{name} is per {' or '.join(sorted(named))}"


def _entities(tokens: list[Token]) -> frozenset[str]:
    """ "Ordered" is a verb, and counts nothing."""
    return keys_of([token for token in tokens if not token.word.endswith("ed")]) & ENTITIES


def _counted(topic: Topic) -> frozenset[str]:
    """What the figure is a number or a share of."""
    if topic.quantity.currencies:
        return frozenset()
    counted = _entities([token for token in topic.clause.noun if token.key][-1:])
    measured = topic.near & (words.MEASURES | words.TRAITS | {"rate"}) - {"pay", "sell"}
    if topic.quantity.kind == "percent" and not counted and not measured:
        # In "shop S1 grew 4%" and "the top shop grew 4%" the shop is only the row.
        rows = {d for d in topic.table.dimensions if d.name in topic.selection.named or topic.ranks}
        return _entities(topic.subject) - ROLES - words.all_keys(d.name for d in rows)
    return counted


def _counts_other(wanted: frozenset[str], reading: Reading, is_percent: bool) -> Iterator[str]:
    measure = reading.measure
    possible = frozenset().union(*(other.entities for other in reading.measures))
    is_told = (measure.alias | measure.recipe.grain) & ENTITIES or "distinct" in measure.operations
    if is_percent and not is_told:
        possible |= measure.lexicon & ENTITIES
    if wanted and possible and not any(knows(possible, key) for key in wanted):
        yield f"`{measure.name}` counts {' or '.join(sorted(possible))}s"
    names_other = measure.alias - UNSPECIFIC - MARKED
    if not possible and names_other and wanted - ROLES - measure.lexicon:
        yield f"`{measure.name}` counts something else"
