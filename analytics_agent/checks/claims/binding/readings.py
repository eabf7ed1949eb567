"""The values that a figure may stand for: a named cell, or a few derivations from named cells."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from analytics_agent.checks.claims.binding import ranking, rows, wording
from analytics_agent.checks.claims.binding.clauses import Clause, noun_phrase
from analytics_agent.checks.claims.binding.relations import Difference, difference, direction
from analytics_agent.checks.claims.binding.rows import Selection
from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.prose.periods import PARTS
from analytics_agent.checks.claims.prose.tokens import Token
from analytics_agent.checks.claims.results.measures import ENTITIES, Measure
from analytics_agent.checks.claims.results.table import Table
from analytics_agent.checks.claims.vocabulary import comparing


@dataclass(frozen=True)
class Amount:
    """One column's value over some rows."""

    value: float
    measure: Measure
    rows: list[int]
    table: Table

    def describe(self) -> str:
        if len(self.rows) == 1:
            return self.table.address(self.rows[0], self.measure)
        return f"sum of {self.measure.name} over {len(self.rows)} rows"


@dataclass(frozen=True)
class Reading:
    value: float
    """In the figure's own terms: per cent, its unit, and positive for the fall that it states."""
    operands: list[Amount]
    selection: Selection
    formula: str = ""
    """With `{}` for each operand; empty for a cell as it stands."""
    implied: frozenset[str] = field(default_factory=frozenset)
    """Keys that the derivation itself makes true, such as `average`."""

    @property
    def measures(self) -> list[Measure]:
        return list(dict.fromkeys(operand.measure for operand in self.operands))


def amount(measure: Measure, selection: Selection, table: Table) -> Amount | None:
    """The cell of one row, or the sum of several where that means something."""
    chosen = sorted(selection.rows)
    if not selection.named and table.total_rows and len(table.total_rows) == 1:
        chosen = list(table.total_rows)
    values = [value for row in chosen if (value := measure.values[row]) is not None]
    if not values or (len(chosen) > 1 and not measure.is_additive):
        return None
    if not table.is_complete and not _is_all_there(selection, table):
        return None
    return Amount(math.fsum(values), measure, chosen, table)


def _is_all_there(selection: Selection, table: Table) -> bool:
    """Whether a LIMIT cannot have cut off more rows that the same words would name."""
    if "" in selection.named or not selection.named:
        return bool(selection.named)
    groups = [dimension for dimension in table.dimensions if dimension.recipe.is_key]
    if any(
        d.name in selection.named and d.keys & words.keys("id name title") for d in table.dimensions
    ):
        return True
    finest = max(table.calendar.parts, key=PARTS.index, default=None)
    is_timed = finest is None or finest in selection.named
    return is_timed and all(
        d.name in selection.named or d.keys & words.keys("id code") for d in groups
    )


def readings(clause: Clause, table: Table) -> Iterator[Reading]:
    gap = difference(clause)
    if gap or clause.quantity.kind == "multiple" or _is_proportion_of_row(clause):
        yield from _comparisons(clause, table, gap)
        if gap or clause.quantity.kind == "multiple":
            return
    if counted := list(_row_count(clause, table)):
        yield from counted
        return
    for measure in table.measures:
        if measure.is_change and not (clause.quantity.signed or clause.says("growth", "change")):
            continue
        for selection in _selections(clause, measure, table):
            yield from _levels(clause, measure, selection, table)
            yield from _shares(clause, measure, selection, table)
            yield from _quotients(clause, measure, selection, table)


def _selections(clause: Clause, measure: Measure, table: Table) -> Iterator[Selection]:
    selection = rows.select(clause, table)
    is_whole = clause.is_denominator or (
        clause.says("total", "all", "overall", "national", "nationwide", "nationally")
        and clause.earlier
    )
    if is_whole:
        yield rows.select(clause, table, inherit=False)
    claims = [rank for c in (clause, *clause.earlier) for rank in ranking.rank_claims(c)]
    is_open = (
        len(selection.rows) > 1 and not selection.named.keys() - {*PARTS}
    ) or not selection.named
    for rank in (
        claims[:1]
        if is_open
        or (claims and claims[0].token.count and len(selection.rows) > claims[0].token.count)
        else ()
    ):
        has_choice = len(table.rows) > 1 or table.is_one_of_many
        if has_choice and (picked := ranking.pick(rank, measure, selection.rows, table)):
            yield selection.with_("", picked)
            if not selection.named:
                return
    if not selection.named and not table.is_complete and clause.says("these", "those"):
        yield selection.with_("", table.rows)
    elif selection.named or not (
        len(table.rows) == 1 and table.is_one_of_many and not _is_filtered(table)
    ):
        yield selection


def _is_filtered(table: Table) -> bool:
    return (
        table.is_complete
        and not any(d.recipe.is_key for d in table.dimensions)
        and not table.calendar.parts
        and bool(table.recipes[0].conditions)
    )


def _levels(
    clause: Clause, measure: Measure, selection: Selection, table: Table
) -> Iterator[Reading]:
    factor = measure.factor(clause.quantity)
    cells = (
        [
            Amount(value, measure, [row], table)
            for row in sorted(selection.rows)
            if (value := measure.values[row]) is not None
        ]
        if len(selection.rows) > 1
        and (rows.is_range(clause) or clause.says("each", "every", "both", "all", "average"))
        else []
    )
    if factor is None:
        return
    if cells and table.is_complete | bool(selection.named):
        low, high = (pick(cells, key=lambda cell: cell.value) for pick in (min, max))
        if rows.is_range(clause):
            end = high if clause.edge == "<=" or clause.preposition == "to" else low
            yield Reading(end.value * factor, [end], selection)
            return
        if clause.says("each", "every", "both") and not (
            clause.says("average") and measure.is_additive
        ):
            worst = low if not clause.quantity.holds(low.value * factor, alone=True) else high
            yield Reading(
                (low if ">" in clause.quantity.hedge else worst).value * factor, [worst], selection
            )
            return
    if not (found := amount(measure, selection, table)):
        return
    if rows.is_range(clause) and not clause.edge and not measure.names & {"min", "max"}:
        return
    is_sum = len(found.rows) > 1
    if is_sum and cells and clause.says("average") and not measure.percent:
        per = {
            b.key
            for a, b in zip(clause.own, clause.own[1:], strict=False)
            if a.word in ("per", "a", "each", "average")
        }
        if not per & ENTITIES - table.keys - measure.names or per & table.keys:
            yield Reading(
                found.value * factor / len(cells),
                [found],
                selection,
                f"{{}} / {len(cells)}",
                frozenset(["average"]),
            )
    yield Reading(found.value * factor, [found], selection, "{}" if is_sum else "")
    if clause.quantity.kind == "percent" and not is_sum:
        contrary = frozenset(map(words.opposite, measure.names)) & wording.keys_of(clause.own)
        if contrary:
            yield Reading(100 - found.value * factor, [found], selection, "100% - {}", contrary)


def _base_phrase(clause: Clause, *openers: str) -> list[Token]:
    """What follows "of", "per" or "than" after the figure."""
    for at, token in enumerate(clause.tail):
        if token.word in openers:
            return noun_phrase(clause.tail[at + 1 :])
    return []


def _is_proportion_of_row(clause: Clause) -> bool:
    """ "RJ sold 31% of what SP did", "half as many as SP"."""
    if clause.quantity.kind != "percent":
        return False
    return any(
        len(tokens) == 2 and tokens[0] in clause.head and tokens[1] in clause.tail
        for tokens in rows.mentions(clause, inherit=False).values()
    )


def _shares(
    clause: Clause, measure: Measure, selection: Selection, table: Table
) -> Iterator[Reading]:
    """The named rows as a share of all rows, or of those named after "of"."""
    if clause.quantity.kind != "percent" or measure.percent or not measure.is_additive:
        return
    within = (
        {name for token in _base_phrase(clause, "of") for name in token.rows or ()}
        if clause.tail[:1] and clause.tail[0].word == "of"
        else set()
    )
    sentence = clause.sentence
    within |= {
        name for a, b in itertools.pairwise(sentence) if a.word == "among" for name in b.rows or ()
    }
    if not within and len(selection.named) > 1:
        flags = {
            d.name
            for d in table.dimensions
            if d.is_flag or (len(d.rows) == 2 and d.meanings.keys() & {"survive", "late"})
        }
        within = (
            selection.named.keys() - flags
            if clause.says("rate") and flags
            else selection.named.keys() & {*PARTS}
        )
    elif (
        clause.says("rate")
        and not within
        and len(table.dimensions) + bool(table.calendar.parts) == 1
        and not any(d.meanings for d in table.dimensions)
    ):
        return
    within |= (
        selection.named.keys() & {*PARTS} if selection.named.keys() - within - {*PARTS} else set()
    )
    whole = selection.without(*(selection.named.keys() - within))
    part, total = amount(measure, selection, table), amount(measure, whole, table)
    if part and total and total.value and whole.rows > selection.rows and table.is_complete:
        yield Reading(100 * part.value / total.value, [part, total], selection, "{} / {}")


def _quotients(
    clause: Clause, measure: Measure, selection: Selection, table: Table
) -> Iterator[Reading]:
    """One column over another in the same rows: a rate, an amount per order, or two added up."""
    if measure.percent or not (top := amount(measure, selection, table)):
        return
    quantity, own = clause.quantity, clause.own
    said = wording.keys_of(wording.subject(clause, table))
    is_percent = quantity.kind == "percent"
    base = wording.keys_of(_base_phrase(clause, "of") if is_percent else clause.after("per"))
    if not is_percent and not base and clause.says("average"):
        base = said & ENTITIES
    for other in table.measures:
        if (
            other is measure
            or other.percent
            or not (bottom := amount(other, selection, table))
            or not bottom.value
        ):
            continue
        is_base = any(wording.knows(other.names, key) for key in base)
        is_named = any(
            wording.knows(measure.names - other.names, key)
            for key in said - (base if is_percent else frozenset())
        )
        if is_percent:
            alike = (
                measure.is_count == other.is_count and measure.is_additive and other.is_additive
            ) or (measure.is_count and other.is_count)
            is_all = (
                other.is_count
                and top.value <= bottom.value
                and not any(
                    any(wording.knows(m.names, key) for key in base) for m in table.measures
                )
            )
            if alike and is_named and (is_base or is_all):
                yield Reading(100 * top.value / bottom.value, [top, bottom], selection, "{} / {}")
        elif (
            is_base
            and other.is_count
            and measure.is_additive
            and (factor := measure.factor(quantity))
        ):
            yield Reading(
                factor * top.value / bottom.value,
                [top, bottom],
                selection,
                "{} / {}",
                frozenset(["average", "ticket"]),
            )
        elif (
            measure.position < other.position
            and measure.is_additive
            and other.is_additive
            and (factor := measure.factor(quantity))
            and factor == other.factor(quantity)
        ):
            both = all(said & (a.names - b.names) for a, b in ((measure, other), (other, measure)))
            if both and any(token.word in ("and", "plus", "including") for token in own):
                yield Reading(
                    factor * (top.value + bottom.value),
                    [top, bottom],
                    selection,
                    "{} + {}",
                    frozenset(["plus"]),
                )


def _row_count(clause: Clause, table: Table) -> Iterator[Reading]:
    """ "27 states", where each row is a state."""
    noun = wording.keys_of(clause.noun[-1:])
    if not clause.quantity.is_bare or not noun:
        return
    if any(
        measure.is_count and noun & (measure.names | measure.entities) for measure in table.measures
    ):
        return
    selection = rows.select(clause, table, inherit=False)
    if not table.is_complete and not clause.says("these", "those"):
        return
    chosen = sorted(selection.rows)
    counter = table.row_counter
    for dimension in table.dimensions:
        if noun & dimension.keys:
            distinct = len({dimension.cells[row] for row in chosen} - {None})
            yield Reading(
                distinct,
                [Amount(distinct, counter, [], table)],
                selection,
                f"number of {dimension.name} values".replace("{", "{{").replace("}", "}}"),
            )
            return
    is_listing = (
        not any(recipe.is_key or recipe.operations for recipe in table.recipes)
        and not counter.recipe.opaque
    )
    if (is_listing and noun & (counter.lexicon | {"row"} | words.PEOPLE_KEYS)) or (
        noun == {max(table.calendar.parts, key=PARTS.index, default="")} and not table.dimensions
    ):
        yield Reading(
            len(chosen), [Amount(len(chosen), counter, [], table)], selection, "number of rows"
        )


def _comparisons(clause: Clause, table: Table, gap: Difference | None) -> Iterator[Reading]:
    sides = rows.pair(clause, table)
    for measure in table.measures:
        yield from _stated_comparison(clause, measure, sides, table, gap)
        if sides and not measure.is_change:
            first, second = (amount(measure, side, table) for side in sides)
            if (
                first
                and second
                and not sides[0].rows & sides[1].rows
                and len(first.rows) == len(second.rows) | 0
            ) or (
                first and second and not table.calendar.parts and not sides[0].rows & sides[1].rows
            ):
                yield from compare(clause, first, second, sides[0], gap)
    selection = rows.select(clause, table)
    if len(selection.rows) == 1 or selection.named:
        for first_measure, second_measure in _column_pairs(clause, table):
            first, second = (amount(m, selection, table) for m in (first_measure, second_measure))
            if first and second:
                yield from compare(clause, first, second, selection, gap)


def _column_pairs(clause: Clause, table: Table) -> Iterator[tuple[Measure, Measure]]:
    """Two columns that the sentence tells apart: "revenue is 6x freight", 2018's against 2017's."""
    from analytics_agent.checks.claims.binding.timing import named_period

    tokens = [token for token in clause.sentence if token.is_content]
    for first in table.measures:
        for second in table.measures:
            if first is second or (first.percent, first.is_count, first.unit) != (
                second.percent,
                second.is_count,
                second.unit,
            ):
                continue
            times = [[named_period(m).get(part, 0) for part in PARTS] for m in (first, second)]
            if all(map(any, times)):
                if (
                    times[0] > times[1]
                    and {k for k in first.alias ^ second.alias if k in words.CONCEPT_KEYS} == set()
                ):
                    yield first, second
                continue
            places = [
                next((t.start for t in tokens if t.key in a.names - b.names), None)
                for a, b in ((first, second), (second, first))
            ]
            if places[0] is not None and places[1] is not None and places[0] < places[1]:
                yield first, second


def compare(
    clause: Clause, first: Amount, second: Amount, selection: Selection, gap: Difference | None
) -> Iterator[Reading]:
    quantity, measure, operands = clause.quantity, first.measure, [first, second]
    sign = direction(gap.word.word, measure) if gap and gap.word and not quantity.signed else 1
    is_gap = (
        gap
        and not gap.word
        and not quantity.signed
        and clause.says("gap", "difference", "apart", "spread")
    )
    if quantity.kind == "multiple" or not gap:
        if first.value > 0 and second.value > 0:
            if sign < 0 and quantity.value > 1:
                first, second = second, first
            ratio = first.value / second.value * (100 if quantity.kind == "percent" else 1)
            yield Reading(ratio, [first, second], selection, "{} / {}")
    elif quantity.kind == "percent":
        if second.value > 0:
            yield Reading(
                100 * sign * (first.value / second.value - 1), operands, selection, "{} / {} - 1"
            )
    elif factor := measure.factor(quantity):
        if quantity.kind == "plain" and measure.percent and clause.says("point"):
            factor = measure.percent
        value = factor * sign * (first.value - second.value)
        yield Reading(abs(value) if is_gap else value, operands, selection, "{} - {}")


def _stated_comparison(
    clause: Clause,
    measure: Measure,
    sides: tuple[Selection, Selection] | None,
    table: Table,
    gap: Difference | None,
) -> Iterator[Reading]:
    """A column that holds the change, gap or ratio itself."""
    quantity = clause.quantity
    factor = measure.factor(quantity)
    is_multiple = quantity.kind == "multiple"
    if factor is None or not (
        is_multiple or (gap and (measure.is_change or "subtract" in measure.operations))
    ):
        return
    in_points = {"pp", "points", "pts"} & {*measure.atoms} or (
        "subtract" in measure.operations and "divide" not in measure.operations
    )
    if (
        measure.percent
        and not measure.recipe.opaque
        and (quantity.kind == "points") != bool(in_points)
        and quantity.kind != "plain"
    ):
        return
    candidates = list(_selections(clause, measure, table))
    if (
        sides
        and len(rows.mentions(clause))
        and any(len(t) > 1 for t in rows.mentions(clause).values())
    ):
        before = rows.baseline(clause, sides[0], table)
        candidates = [sides[0]] if before and before.rows == sides[1].rows else []
    elif sides and not rows.mentions(clause) and len(table.rows) == 2:
        candidates = [sides[0]]
    sign = direction(gap.word.word, measure) if gap and gap.word and not quantity.signed else 1
    sign *= -1 if measure.is_fall else 1
    if _is_reversed(clause, measure) and not (
        gap and gap.word and gap.word.word in comparing.MOVEMENTS
    ):
        if is_multiple or quantity.kind == "percent":
            return
        sign = -sign
    for selection in candidates:
        if len(selection.rows) == 1 and (found := amount(measure, selection, table)):
            value = found.value * factor * (1 if is_multiple else sign)
            is_gap = (
                gap and not gap.word and not quantity.signed and clause.says("gap", "difference")
            )
            yield Reading(abs(value) if is_gap else value, [found], selection)


def _is_reversed(clause: Clause, measure: Measure) -> bool:
    """Whether the sentence's subject is what the column subtracts or divides by."""
    left, right = measure.recipe.sides or (frozenset(), frozenset())
    first = next((token.key for token in clause.sentence if token.key in left | right), None)
    return first in right
