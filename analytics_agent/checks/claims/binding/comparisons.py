"""Hold the words that compare two figures, "rose from … to" and "higher than", to the cells."""

from analytics_agent.checks.claims.binding import rows
from analytics_agent.checks.claims.binding.clauses import Clause
from analytics_agent.checks.claims.binding.readings import Reading, amount
from analytics_agent.checks.claims.binding.relations import difference, direction
from analytics_agent.checks.claims.binding.wording import keys_of
from analytics_agent.checks.claims.prose.tokens import Token
from analytics_agent.checks.claims.results.measures import UNSPECIFIC
from analytics_agent.checks.claims.results.table import Table
from analytics_agent.checks.claims.vocabulary import comparing


def wrong_direction(clause: Clause, reading: Reading, table: Table) -> str | None:
    quantity = clause.quantity
    if difference(clause) or quantity.kind == "multiple":
        return None
    if quantity.kind == "percent" and quantity.value < 50 and clause.says("majority"):
        return '"majority" needs more than half'
    return _wrong_movement(clause, reading, table) or _wrong_comparative(clause, reading, table)


def _wrong_movement(clause: Clause, reading: Reading, table: Table) -> str | None:
    earlier = [token for token in clause.sentence if token.start < clause.figure.start]
    moved = next((t for t in reversed(earlier) if t.word in comparing.MOVEMENTS), None)
    if not moved or clause.preposition not in ("from", "to") or rows.is_range(clause):
        return None
    quantity, operand = clause.quantity, reading.operands[0]
    alike = [
        c
        for c in (*clause.later[:1], *clause.earlier)
        if c.quantity.kind == quantity.kind and not difference(c)
    ]
    if clause.preposition == "from":
        alike = [c for c in alike if c.preposition == "to" or c in clause.earlier]
        change = alike[0].quantity.value - quantity.value if alike else 0
    elif any(other.preposition == "from" for other in alike):
        return None
    else:
        base = rows.baseline(clause, reading.selection, table) if table.calendar.parts else None
        before = amount(operand.measure, base, table) if base else None
        change = operand.value - before.value if before else 0
    if change * direction(moved.word, operand.measure) < 0:
        return f'"{moved.text}" does not hold: `{operand.measure.name}` went the other way'
    return None


def _wrong_comparative(clause: Clause, reading: Reading, table: Table) -> str | None:
    sentence = clause.sentence
    for word in (token for token in clause.tokens if token.word in comparing.COMPARATIVES):
        at = sentence.index(word)
        measure = reading.operands[0].measure
        nearby = keys_of(sentence[at : at + 3]) - UNSPECIFIC - table.keys
        if not measure.names & nearby and (
            at + 1 < len(sentence) and sentence[at + 1].word != "than"
        ):
            beside = keys_of(sentence[at : at + 2]) & nearby
            measure = next((m for m in table.measures if m.names & beside), measure)
        for name, first, second in _sides(sentence, at):
            one, other = (
                amount(
                    measure,
                    reading.selection.without("").with_(name, (side.rows or {})[name]),
                    table,
                )
                for side in (first, second)
            )
            if one and other and (one.value - other.value) * direction(word.word, measure) <= 0:
                values = f"{one.value:,.6g} for {first.text}, {other.value:,.6g} for {second.text}"
                return f'"{word.text}" does not hold: `{measure.name}` is {values}'
        if not _sides(sentence, at) and (wrong := _against_figure(clause, word, reading)):
            return wrong
    return None


def _sides(sentence: list[Token], at: int) -> list[tuple[str, Token, Token]]:
    """The mention before a comparative and the one after it, in each dimension that has both."""
    found = []
    for second in (token for token in sentence[at:] if token.rows):
        for name, rows_after in (second.rows or {}).items():
            before = [
                t for t in sentence[:at] if (t.rows or {}).get(name, rows_after) != rows_after
            ]
            if before:
                found.append((name, before[-1], second))
    return found[:1]


def _against_figure(clause: Clause, word: Token, reading: Reading) -> str | None:
    """Where columns or results are compared, the two figures stand for the two sides."""
    figures = [c.quantity for c in (*reversed(clause.earlier), clause, *clause.later)]
    if len(figures) != 2 or len({(q.kind, q.unit, q.currencies) for q in figures}) > 1:
        return None
    if (figures[0].value - figures[1].value) * direction(
        word.word, reading.operands[0].measure
    ) < 0:
        return f'"{word.text}" does not hold between the two figures'
    return None
