"""Hold a sentence to "largest", "top 3" and "ranks second"."""

import itertools
from dataclasses import dataclass

from analytics_agent.checks.claims.binding.clauses import Clause
from analytics_agent.checks.claims.binding.relations import direction
from analytics_agent.checks.claims.binding.rows import Selection, is_other_side, is_range
from analytics_agent.checks.claims.binding.wording import keys_of, knows
from analytics_agent.checks.claims.prose.periods import PARTS
from analytics_agent.checks.claims.prose.tokens import Token
from analytics_agent.checks.claims.results.measures import UNSPECIFIC, Measure
from analytics_agent.checks.claims.results.table import Table
from analytics_agent.checks.claims.vocabulary import comparing, concepts, listed

_WITHIN = listed("in of among for during within")
_LEADS = listed("lead leads led")
_INVERTING = listed("affordable punctual")


@dataclass(frozen=True)
class Rank:
    """What a sentence says of a row's place."""

    token: Token
    word: str
    places: range
    """Counted from 0."""
    tokens: list[Token]
    """The words from the superlative on, which say by what."""


def rank_claims(clause: Clause) -> list[Rank]:
    tokens, found = clause.tokens, []
    for at, token in enumerate(tokens):
        before = [t.word for t in tokens[max(0, at - 3) : at]]
        after = tokens[at + 1 :]
        ordinal = int(tokens[at - 1].key) if at and tokens[at - 1].key.isdecimal() else 0
        if token.word in comparing.SUPERLATIVES:
            is_comparison = token.word in _LEADS and any(
                t.rows and is_other_side(t, tokens) for t in after
            )
            is_idiom = after and (
                (after[0].word in ("recent", "of") and token.word == "most")
                or after[0].key.isdecimal()
                or (after[0].quantity and token.word == "top")
            )
            if (
                is_comparison
                or is_idiom
                or (
                    token in clause.remark
                    and any(t.rows for t in clause.remark[: clause.remark.index(token)])
                )
            ):
                continue
            several = token.count or (
                3 if before[-3:-1] == ["one", "of"] or "among" in before[-2:] else 0
            )
            places = range(several) if several else range(max(ordinal, 1) - 1, max(ordinal, 1))
            found.append(Rank(token, token.word, places, [token, *after]))
        elif token.key.isdecimal() and _is_place(token, before, after):
            found.append(Rank(token, "highest", range(int(token.key) - 1, int(token.key)), after))
        elif token.word == "last" and {"ranks", "ranked", "comes", "came"} & {*before}:
            found.append(Rank(token, "lowest", range(1), after))
    return found


def _is_place(token: Token, before: list[str], after: list[Token]) -> bool:
    if token.word.isdecimal() or int(token.key) < 1:
        return False
    if after and after[0].word in comparing.SUPERLATIVES:
        return False
    return not after or not after[0].is_content or after[0].word in ("place", "position", "spot")


def extreme_column(rank: Rank, measure: Measure) -> int:
    """1 if the word asks for what a `max` column holds, -1 if for its opposite, else 0."""
    held = ("max" in measure.names) - ("min" in measure.names)
    return held * direction(rank.word, measure, comparing.SUPERLATIVES)


def asks_for_extreme(clause: Clause, measure: Measure) -> bool:
    """Whether the sentence speaks of the end that a `max` or `min` column holds."""
    wanted = "max" if "max" in measure.names else "min"
    if is_range(clause):
        return (clause.edge == "<=" or clause.preposition == "to") == (wanted == "max")
    if clause.says(wanted, "high" if wanted == "max" else "low") or (
        wanted == "max" and clause.says("up")
    ):
        return True
    return any(
        extreme_column(rank, measure) > 0
        for c in (clause, *clause.earlier[:1])
        for rank in rank_claims(c)
    )


def ranked_by(rank: Rank, measure: Measure, table: Table) -> list[Measure]:
    """The columns that a superlative may be about: the one named, or else the figure's own."""
    phrase: list[Token] = []
    for token in rank.tokens:
        if (
            token.quantity
            or token.word in (",", "(", ":", "with", "at", "and")
            or (token.is_verb and phrase[1:])
        ):
            break
        phrase.append(token)
    said = keys_of(phrase) - UNSPECIFIC - table.keys | keys_of(phrase) & {"change"}
    named = [m for m in table.measures if any(knows(m.names, key) for key in said)]
    exact = [m for m in named if m.names & said] or named
    if exact:
        most = max(len(m.names & said) for m in exact)
        exact = [m for m in exact if len(m.names & said) == most]
        return [measure] if measure in exact else exact
    if any(not knows(measure.lexicon, key) for key in said & concepts.MEASURES.keys()):
        return []
    sizes = [m for m in table.measures if m.is_additive]
    if (
        rank.word in comparing.SIZES
        and not measure.is_additive
        and sizes
        and any(k in table.keys for k in keys_of(phrase[1:2]))
    ):
        return [*sizes, measure]
    return [measure]


def standings(rank: Rank, by: Measure, rows: frozenset[int], table: Table) -> list[int] | None:
    """The rows from first place on, or None if a LIMIT may have cut the first ones off."""
    sign = direction(rank.word, by, comparing.SUPERLATIVES)
    following = {token.word for token in rank.tokens[1:2]}
    if following & _INVERTING or (
        by.is_change
        and any(comparing.MOVEMENTS.get(t.word) == -1 for t in rank.tokens[1:3])
        and not by.is_fall
    ):
        sign = -sign
    values = by.values
    order = sorted(
        (row for row in rows if values[row] is not None), key=lambda row: -sign * (values[row] or 0)
    )
    if table.is_complete:
        return order if len(table.rows) > 1 else None
    sorter = next(
        (m for m in table.measures if table.shape.order and m.position == table.shape.order[0]),
        None,
    )
    follows = sorter is by or bool(
        sorter and by.is_share and by.recipe.inputs == sorter.recipe.inputs
    )
    from_top = (
        follows and table.shape.order and table.shape.order[1] == sign and not table.shape.offset
    )
    return order if from_top else None


def peers(rank: Rank, clause: Clause, selection: Selection, table: Table) -> frozenset[int]:
    """The rows that compete: in "the best month of 2018", those of 2018."""
    sentence, varying = clause.sentence, keys_of(rank.tokens[1:4])
    is_peak = rank.word.startswith(("peak", "bottomed", "record", "all time")) or varying & {*PARTS}
    times = [name for name in selection.named if name in PARTS]
    finest = max(table.calendar.parts, key=PARTS.index, default="")
    fixed = {}
    for name, rows in selection.named.items():
        governed = any(
            name in (b.rows or ()) and (a.word in _WITHIN or b in rank.tokens[1:2])
            for a, b in itertools.pairwise(sentence)
        )
        if name in times:
            keep = (governed and name != finest) or (
                not is_peak and len(times) < len(selection.named)
            )
        else:
            keep = bool(is_peak and table.calendar.parts) or (governed and len(selection.named) > 1)
        if keep:
            fixed[name] = rows
    rows = Selection(fixed, table.rows).rows
    return rows if len(rows) > len(selection.rows) else table.rows


def pick(rank: Rank, measure: Measure, rows: frozenset[int], table: Table) -> frozenset[int]:
    """The rows that a superlative picks where the sentence names none."""
    for by in ranked_by(rank, measure, table)[:1]:
        order = standings(rank, by, rows, table) or []
        if len(order) >= rank.places.stop:
            return frozenset(order[place] for place in rank.places)
    return frozenset()


def wrong_rank(
    rank: Rank, clause: Clause, measure: Measure, selection: Selection, table: Table
) -> str | None:
    says = f'"{rank.token.text}"'
    if (len(table.rows) == 1 and not table.is_one_of_many) or not selection.named:
        if (
            rank.word == "most"
            and rank.tokens[1:]
            and not any(t.word == "the" for t in clause.head[-3:])
            and clause.head[:1] == [rank.token]
        ):
            return (
                None
                if clause.quantity.kind != "percent" or clause.quantity.value >= 50
                else f"{says} needs more than half"
            )
        if extreme_column(rank, measure) > 0 or rank.word in measure.atoms:
            return None
    if rank.word != rank.token.word and len(table.rows) == 1 and not table.is_one_of_many:
        return None
    # "The lowest score, 1" orders the labels themselves.
    next_keys = keys_of(rank.tokens[1:2])
    if any(
        d.keys & next_keys and d.name in selection.named and all(map(str.isdecimal, d.rows))
        for d in table.dimensions
    ):
        return None
    problem = f"The result cannot show {says}: cite one with every row, or sorted from that end"
    rows = selection.rows
    for by in ranked_by(rank, measure, table):
        if not (order := standings(rank, by, peers(rank, clause, selection, table), table)):
            continue
        places = (
            rank.places
            if len(rank.places) > 1
            else range(rank.places.start, rank.places.start + len(rows))
        )
        allowed = {by.values[row] for row in order[places.start : places.stop]}
        wrong = [row for row in sorted(rows) if by.values[row] not in allowed]
        if not wrong:
            return None
        place = f"number {order.index(wrong[0]) + 1}" if wrong[0] in order else "unranked"
        standing = f"{table.label(wrong[0])} is {place} and {table.label(order[0])} is first"
        problem = f"{says} does not hold: by `{by.name}`, {standing}"
    return problem
