"""A figure covers the period that its sentence names, where no row stands for that period."""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from analytics_agent.checks.claims.meaning.topic import Topic
from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.prose.tokens import Token, keys_of
from analytics_agent.checks.claims.readings.amounts import Reading
from analytics_agent.checks.claims.results.coverage import Coverage, Stated, contains
from analytics_agent.checks.claims.results.measures import Measure
from analytics_agent.checks.claims.vocabulary import listed, plain
from analytics_agent.checks.claims.vocabulary.comparing import YEAR_ON_YEAR

_EVERY = {"daily": "day", "weekly": "week", "monthly": "month", "quarterly": "quarter"}
_EVERY |= {"yearly": "year", "annual": "year", "annually": "year"}
_GRAINS = ("day", "week", "month", "quarter", "year")
_NEWEST = listed("latest recent recently newest previous prior")
_PICKING = listed("per a each every last this past next first final latest")


def wrong_period(topic: Topic, reading: Reading) -> Iterator[str]:
    clause, measures = topic.clause, reading.measures
    tokens = next((found for s in clause.scopes[:-1] if (found := [t for t in s if t.period])), [])
    row = reading.operands[0].rows[:1]
    dates = [column[at] for column in topic.table.dates for at in row]
    calendar = topic.table.calendar
    if (
        "day" in reading.selection.named
        and calendar.is_weekly
        and "week" not in keys_of(clause.sentence)
    ):
        yield "Each row is a week, not a day"
    for token in clause.remark if dates else ():
        if token.period and not any(contains(token.period, day) for day in dates):
            yield f"No date in the result is {token.text}"
    for measure in measures:
        is_of_all_time = tokens[1:] and not any(c.start or c.end for c in measure.recipe.conditions)
        coverage = Coverage(measure, dates or (topic.around.span if is_of_all_time else ()))
        if word := _wrong_grain(topic, reading, measure, coverage):
            yield f'Nothing in the query makes `{measure.name}` "{word}"'
        if part := _cut_short(topic, reading, coverage):
            yield f"The query covers only a part of that {part}; name the months that it covers"
        # Two columns that are compared may each cover one of the periods.
        options = [tokens] if len(measures) == 1 else [tokens, *([token] for token in tokens)]
        if tokens and not any(coverage.is_just(_stated(option, topic)) for option in options):
            shown = " to ".join(token.text for token in tokens)
            yield f"`{measure.name}` is not known to cover just {shown}; filter or group by it"
        if not tokens and (narrow := _unsaid(topic, reading, measure, coverage)):
            yield f"`{measure.name}` covers only {narrow}; name that period"


def _cut_short(topic: Topic, reading: Reading, coverage: Coverage) -> str | None:
    """The year or quarter that is summed from rows, though the filter leaves some of it out."""
    calendar, (start, end) = topic.table.calendar, coverage.window
    times, summed = reading.selection.times, reading.operands[0].rows
    if len(times) != 1 or times == [calendar.grain] or not summed or topic.clause.says("every"):
        return None
    span = calendar.extent(summed[0], times[0])
    is_cut = span and ((start and span[0] < start) or (end and end < span[1]))
    return times[0] if is_cut else None


def _stated(tokens: list[Token], topic: Topic) -> Stated:
    sentence = topic.clause.sentence
    at = sentence.index(tokens[0]) if tokens[0] in sentence else 0
    before = [token.word for token in sentence[max(0, at - 4) : at]]
    joined = any(token.word in plain.THROUGH for token in sentence[at + 1 : at + 2])
    found = [token.period or {} for token in tokens]
    years = [period for period in found if period.keys() == {"year"}]
    if len(years) == 1 < len(found):
        found = [years[0] | period for period in found if period is not years[0]]
    return Stated(
        found, before, len(found) == 2 and (joined or before[-1:] in (["between"], ["from"]))
    )


def _is_grand_total(reading: Reading) -> bool:
    return reading.is_level and bool(reading.derivation) and not reading.selection.named


def _wrong_grain(
    topic: Topic, reading: Reading, measure: Measure, coverage: Coverage
) -> str | None:
    """ "Monthly revenue" is not the total of all time, nor "daily revenue" that of a month."""
    table, clause, parts = topic.table, topic.clause, topic.table.calendar.parts
    known = measure.lexicon | measure.operations | table.keys
    known |= {_EVERY[atom] for atom in measure.atoms if atom in _EVERY}
    unknown = [grain for grain in _GRAINS if known.isdisjoint({grain, words.key(grain)})]
    if parts and _is_grand_total(reading):
        wrong = list(_GRAINS)
    elif parts:
        wrong = list(takewhile(unknown.__contains__, _GRAINS)) if parts & {*_GRAINS} else []
    else:
        wrong = [] if measure.is_change or coverage.is_bounded else unknown
    for before, token in pairwise([clause.figure, *clause.own]):
        is_rate = before.word in ("a", "per") and not parts and token.word in {*unknown} - {"year"}
        if is_rate or (before.word in _PICKING and token.word in wrong):
            return f"{before.text} {token.text}"
        if token.word in _NEWEST and not (
            parts or table.dates or measure.period or coverage.is_bounded
        ):
            return token.text
        if _EVERY.get(token.word) in wrong and (parts or token.key not in known):
            return token.text
        if token.word in YEAR_ON_YEAR and measure.is_change and _is_sooner(topic, coverage):
            return token.text
    return None


def _is_sooner(topic: Topic, coverage: Coverage) -> bool:
    """Whether a column of change looks back less than a year."""
    measure, starts = coverage.measure, coverage.starts
    if "lag" in measure.operations and measure.recipe.literals.isdisjoint({4, 12, 52}):
        return topic.table.calendar.grain != "year" and "yoy" not in measure.atoms
    return bool(starts[1:]) and (starts[-1] - starts[0]).days < 360


def _unsaid(topic: Topic, reading: Reading, measure: Measure, coverage: Coverage) -> str | None:
    clause = topic.clause
    is_dated = topic.around.is_dated or (
        bool(topic.table.calendar.parts) and not _is_grand_total(reading)
    )
    is_dated |= any(token.period for token in (*clause.sentence, *clause.setting))
    if measure.period and not measure.is_change and not topic.difference:
        is_implied = clause.says("earlier", "previous", "prior") or clause.preposition == "from"
        return None if is_implied and is_dated else "the period in its name"
    for condition in measure.recipe.conditions:
        if condition.part and not topic.around.is_dated:
            is_row = condition.part[0] in topic.selection.named
            if not is_row and not any(voice <= topic.said for voice in condition.voices):
                return condition.text
    if is_dated:
        return None
    start, end = coverage.window
    is_short = start and end and (end - start).days <= 366
    is_total = (start or end) and reading.is_level and measure.is_additive and not measure.percent
    shown = f"{start or 'the start'} up to {end or 'the end'}"
    return shown if (is_short or is_total) and not measure.is_change else None
