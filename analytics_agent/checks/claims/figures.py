"""The figures of one sentence, each bound to the first cited result that bears it out."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from analytics_agent.checks.claims.bind import Fit, Outcome, bind, bind_across, bind_rank
from analytics_agent.checks.claims.meaning.clauses import split_clauses
from analytics_agent.checks.claims.meaning.context import mark_context, mark_ranks
from analytics_agent.checks.claims.meaning.lists import deal_lists
from analytics_agent.checks.claims.meaning.mentions import mark_mentions
from analytics_agent.checks.claims.meaning.topic import Surroundings, Topic
from analytics_agent.checks.claims.prose.quantities import Quantity
from analytics_agent.checks.claims.prose.statements import MAX_SENTENCE_CHARACTERS
from analytics_agent.checks.claims.prose.tokens import Token, tokenize
from analytics_agent.checks.claims.records import Figure
from analytics_agent.checks.claims.results.table import Table
from analytics_agent.checks.claims.vocabulary.comparing import SUPERLATIVES
from analytics_agent.checks.claims.vocabulary.concepts import GENERIC

MAX_SENTENCE_FIGURES = 40
_SHOWN_CELLS = 6


def bind_figures(
    sentence: str, setting: str, tables: list[Table], around: Surroundings
) -> list[Figure]:
    """`setting` is the heading, lead-in or sentence that this one continues."""
    if len(sentence) > MAX_SENTENCE_CHARACTERS:
        reason = "This sentence is too long to check; split it."
        return [Figure(text=sentence[:40], start=0, end=40, status="unbound", reason=reason)]
    tokens = tokenize(sentence)
    numbers = [token for token in tokens if token.quantity]
    if len(numbers) > MAX_SENTENCE_FIGURES:
        return [_unbound(numbers[0], "This sentence has too many figures to check; split it")]
    if not numbers:
        return _superlative(sentence, tokens, setting, tables, around)
    if not tables:
        reason = "No cited result has rows; cite the query that gives this figure"
        return [_unbound(token, reason) for token in mark_ranks(tokens) if token.quantity]
    outcomes: dict[int, list[Outcome]] = defaultdict(list)
    for topic in _topics(sentence, tokens, setting, tables, around):
        found = outcomes[topic.clause.figure.start]
        found.append(bind(topic))
    best = {start: max(found, key=_merit) for start, found in outcomes.items()}
    bound = [outcome for outcome in best.values() if outcome.fit is Fit.BOUND]
    used = {outcome.topic.table for outcome in bound} or set(tables)
    figures = []
    for token in numbers:
        topics = {outcome.topic.table: outcome.topic for outcome in outcomes[token.start]}
        outcome = best.get(token.start)
        if outcome and outcome in bound:
            figures.append(_bound(token, outcome))
        elif not outcome or used - topics.keys():
            figures.append(_figure(token, status="context"))
        elif across := bound and bind_across(topics[bound[0].topic.table], bound):
            figures.append(_bound(token, across))
        else:
            figures.append(_missed(token, outcome))
    return figures


def _superlative(
    sentence: str, tokens: list[Token], setting: str, tables: list[Table], around: Surroundings
) -> list[Figure]:
    """ "West is the largest region" is read as if a figure of no value followed it."""
    word = next((token for token in tokens if token.word in SUPERLATIVES), None)
    if not word:
        return []
    end = len(sentence)
    blank = Token("", end, end, quantity=Quantity(end, end, 0, 1))
    topics = _topics(sentence, [*tokens, blank], setting, tables, around)
    outcome = max(filter(None, map(bind_rank, topics)), key=_merit, default=None)
    if not outcome:
        return []
    return [_bound(word, outcome) if outcome.fit is Fit.BOUND else _missed(word, outcome)]


def _merit(outcome: Outcome) -> tuple[Fit, bool]:
    """A cell is better evidence than a derivation."""
    return outcome.fit, bool(outcome.reading and not outcome.reading.derivation)


def _topics(
    sentence: str, tokens: list[Token], setting: str, tables: list[Table], around: Surroundings
) -> Iterator[Topic]:
    # The setting is put after the sentence, so that no two tokens start at one place.
    setting = setting and " " * (len(sentence) + 1) + setting[:MAX_SENTENCE_CHARACTERS]
    lead = tokenize(setting) if setting else []
    marked = {
        table: (
            mark_mentions(sentence, tokens, table),
            lead and mark_mentions(setting, lead, table),
        )
        for table in tables
    }
    spans = [t for own, led in marked.values() for t in (*own, *led) if t.rows and t.period is None]
    values = frozenset().union(*(table.filter_values for table in tables))
    labels = frozenset(
        token.start
        for token in (*tokens, *lead)
        if token.key not in GENERIC
        and (token.key in values or any(span.start <= token.start < span.end for span in spans))
    )
    for table, (own, led) in marked.items():
        clauses = split_clauses(mark_context(own, table), led)
        deal_lists(clauses, table)
        yield from (Topic(clause, table, replace(around, labels=labels)) for clause in clauses)


def _figure(token: Token, **fields: Any) -> Figure:
    """A figure's span leaves its hedge out."""
    start = (token.quantity or token).start
    return Figure(text=token.text[start - token.start :], start=start, end=token.end, **fields)


def _unbound(token: Token, reason: str, **fields: Any) -> Figure:
    return _figure(token, status="unbound", reason=f"{reason}.", **fields)


def _bound(token: Token, outcome: Outcome) -> Figure:
    assert outcome.reading
    operands = outcome.reading.operands
    shown = _SHOWN_CELLS // len(operands)
    return _figure(
        token,
        status="bound",
        execution_id=operands[0].table.execution_id,
        cells=[o.table.cell(row, o.measure) for o in operands for row in o.rows[:shown]],
        derivation=outcome.reading.derivation or None,
    )


def _missed(token: Token, outcome: Outcome) -> Figure:
    reading, nearest = outcome.reading, None
    if reading and not reading.derivation and outcome.fit > Fit.OTHER_MEANING:
        nearest = outcome.topic.table.cell(reading.operands[0].rows[0], reading.measure)
    return _unbound(token, outcome.reason, nearest=nearest)
