"""Set aside the numbers that measure nothing: ranks, and the query's own thresholds."""

from dataclasses import replace
from itertools import pairwise, product

from analytics_agent.checks.claims.meaning.idioms import mark_idioms
from analytics_agent.checks.claims.meaning.mentions import is_beside, whole_number
from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.prose.tokens import Token, keys_of, noun_phrase
from analytics_agent.checks.claims.results.conditions import BOUNDS, NEGATED, threshold_key
from analytics_agent.checks.claims.results.table import Table
from analytics_agent.checks.claims.vocabulary import listed
from analytics_agent.checks.claims.vocabulary.comparing import SUPERLATIVES
from analytics_agent.checks.claims.vocabulary.concepts import MONEY
from analytics_agent.checks.claims.vocabulary.plain import REMARK_NOUNS
from analytics_agent.checks.claims.vocabulary.units import HEDGES, UNITS

_FEW_REMARKS = 10
_NUMBERED = listed("Appendix Chart Exhibit Figure Finding Query Section Step Table")


def mark_context(tokens: list[Token], table: Table) -> list[Token]:
    """Each such number becomes a word, whose key the bound column must know like any other."""
    tokens = _mark_percentile(_every_for_none(mark_ranks(tokens), table), table)
    tokens = mark_idioms(tokens, table)
    tokens = [token for at, token in enumerate(tokens) if not _counts_remarks(tokens, at, table)]
    used: set[str] = set()
    # In "over 1,000 orders were over R$1,000" only the last is the threshold.
    for at in [at for at, t in enumerate(tokens) if t.quantity or t.count or whole_number(t)][::-1]:
        found = (
            read(tokens, at, table)
            for read in (_top_key, _threshold_key, _equality_key, _name_key, _future_key)
        )
        key = next(filter(None, found), None)
        if key and (key not in used or not tokens[at].quantity):
            used.add(key)
            tokens[at] = replace(tokens[at], quantity=None, count=None, key=key, word=key)
    return tokens


def edge(tokens: list[Token], at: int) -> str:
    """`>=` and `<=` for the two ends of "between 3 and 5" or "3–5"."""
    for low, side in ((at, ">="), (at - 2, "<=")):
        if low < 0 or low + 2 >= len(tokens):
            continue
        ends = tokens[low], tokens[low + 2]
        if all(end.quantity or end.key[:2] in BOUNDS for end in ends):
            opened = low > 0 and tokens[low - 1].word == "between"
            if tokens[low + 1].word in ("-", "–") or (opened and tokens[low + 1].word == "and"):
                return side
    return ""


def mark_ranks(tokens: list[Token]) -> list[Token]:
    found: list[Token] = []
    for token in tokens:
        last = found[-1] if found else token
        if last.word in ("top", "bottom") and not last.count and (count := _count(token)):
            found[-1] = replace(last, text=f"{last.text} {token.text}", end=token.end, count=count)
        elif last.word in ("top", "bottom") and token.quantity and token.quantity.kind == "percent":
            key = f"{last.word} {token.quantity.value:g}%"
            found[-1] = replace(last, text=key, end=token.end, word=key, key=key)
        elif token.word in SUPERLATIVES and (count := _count(last)) and _follows_article(found):
            found[-1] = replace(
                token, text=f"{last.text} {token.text}", start=last.start, count=count
            )
        elif last.count and token.word in SUPERLATIVES:
            found[-1] = replace(last, word=token.word, key=token.key)
        else:
            found.append(token)
    return found


def _every_for_none(tokens: list[Token], table: Table) -> list[Token]:
    """ "No seller exceeds 5M" says that every seller has at most 5M."""
    first, *rest = tokens[tokens[0].word == "single" and len(tokens) > 1 :]
    figures = [(token, token.quantity) for token in tokens if token.quantity]
    if not first.negated or first.key[1:] not in table.keys or len(figures) != 1:
        return tokens
    ((figure, quantity),) = figures
    if quantity.hedge not in BOUNDS:
        return tokens
    flipped = replace(figure, quantity=replace(quantity, hedge=NEGATED[quantity.hedge]))
    every = replace(first, word="every", key="every", negated=False)
    return [every, *(flipped if token is figure else token for token in rest)]


def _mark_percentile(tokens: list[Token], table: Table) -> list[Token]:
    """ "90% take under 23 days" and "the slowest 10% take over 23" name the 90th percentile."""
    figures = [(at, token.quantity) for at, token in enumerate(tokens) if token.quantity]
    for (at, share), (end, bound) in reversed(list(pairwise(figures))):
        side = HEDGES.get(tokens[end - 1].word, bound.hedge)
        if share.kind != "percent" or side not in BOUNDS or share.hedge in BOUNDS:
            continue
        rank = f"{share.value if '<' in side else 100 - share.value:g}"
        tail = SUPERLATIVES.get(tokens[at - 1].word, 0) if at else 0
        is_same_side = not tail or (tail > 0) == (">" in side)
        if is_same_side and any(measure.percentile == rank for measure in table.measures):
            keys = (rank, "median" if rank == "50" else "percentile")
            named = [replace(tokens[at], quantity=None, word=key, key=key) for key in keys]
            tokens = [*tokens[: at - abs(tail)], *named, *tokens[at + 1 :]]
    return tokens


def _counts_remarks(tokens: list[Token], at: int, table: Table) -> bool:
    """ "Two caveats" and "Figure 2" count parts of the text."""
    if not 0 < (_count(tokens[at]) or 0) <= _FEW_REMARKS:
        return False
    if at and tokens[at - 1].text in _NUMBERED and tokens[at - 1].end + 1 == tokens[at].start:
        return True
    noun = noun_phrase(tokens[at + 1 :])[-1:]
    return any(token.word in REMARK_NOUNS and token.key not in table.lexicon for token in noun)


def _follows_article(found: list[Token]) -> bool:
    return len(found) == 1 or found[-2].word in ("the", "our", "its", "their")


def _count(token: Token) -> int | None:
    quantity = token.quantity
    if quantity and quantity.is_bare and not quantity.hedge and quantity.is_whole:
        return int(quantity.value) if quantity.value < 1e9 else None
    return None


def _top_key(tokens: list[Token], at: int, table: Table) -> str | None:
    """ "Top 10", where a column sums just those or is named for them."""
    token = tokens[at]
    if not token.count or table.has_choice:
        return None
    end = "top" if SUPERLATIVES[token.word] > 0 else "bottom"
    return key if (key := f"{end} {token.count}") in table.lexicon else None


def _threshold_key(tokens: list[Token], at: int, table: Table) -> str | None:
    """ "More than R$1,000", where the query has `> 1000`."""
    quantity = tokens[at].quantity
    if not quantity:
        return None
    # "543 sellers make 80% of sales", where a running share is cut at 0.8.
    is_of_money = quantity.kind == "percent" and keys_of(noun_phrase(tokens[at + 2 :])) & MONEY
    is_running = bool(is_of_money) and any("cumulative" in c.subject for c in table.conditions)
    if (operator := edge(tokens, at) or quantity.hedge or "<=" * is_running) not in BOUNDS:
        return None
    values = [quantity.value, quantity.value / 100][: 1 + (quantity.kind == "percent")]
    counts = quantity.is_bare and keys_of(tokens[at + 1 : at + 2]) & words.ENTITIES
    for condition in table.conditions:
        if counts and condition.subject & MONEY:
            continue
        mine, theirs = quantity.unit, condition.unit
        sizes = [mine.size / theirs.size if mine and theirs else 1]
        # "Within a week" is `d <= 7`, if a column's name speaks of weeks or days.
        if mine and not theirs and mine.name == "week" and table.lexicon & {"week", "day"}:
            sizes.append(7)
        for value, size in product(values, sizes):
            if (key := threshold_key(operator, value * size)) in condition.keys:
                return key
    recipe = table.recipes[0]
    if recipe.opaque and not recipe.literals.isdisjoint(values):
        return f"{quantity.value:.0f}"
    return None


def _equality_key(tokens: list[Token], at: int, table: Table) -> str | None:
    """ "Five-star", where the query has `score = 5`; "eight months", where it has `month <= 8`."""
    if number := whole_number(tokens[at]):
        key = threshold_key("=", float(number))
        for condition in table.conditions:
            part = words.keys(condition.part[0]) if condition.part else frozenset()
            # "One" is no figure, so it must be caught here when the query has another number.
            is_rival = not tokens[at].quantity and any(k[0] in "=>" for k in condition.keys)
            subjects = [condition.subject | part]
            # `n = 1` does not say what `n` counts, but `one_order_sellers` does.
            if not tokens[at].quantity:
                subjects += [
                    words.keys(after)
                    for measure in table.measures
                    if condition in measure.recipe.conditions
                    for before, after in pairwise(measure.atoms)
                    if before in ("one", "single", "multi", "multiple")
                ]
            if (key in condition.keys or is_rival) and any(
                is_beside(tokens, at, subject) for subject in subjects
            ):
                return key
    return None


def _name_key(tokens: list[Token], at: int, table: Table) -> str | None:
    """A number that is part of a column's name, as in `days_30_retention` or `vitamin_b1`."""
    quantity = tokens[at].quantity
    if not quantity or not quantity.is_whole:
        return None
    key = f"{quantity.value:.0f}"
    spoken = {
        words.stem(word)
        for token in tokens[max(0, at - 1) : at + 2]
        for word in words.atoms(token.text)
    }
    for measure in table.measures:
        if key in measure.atoms:
            position = measure.atoms.index(key)
            around = {
                words.stem(atom) for atom in measure.atoms[max(0, position - 1) : position + 2]
            }
            is_same_unit = (
                not quantity.unit or quantity.unit.name in around or not around & UNITS.keys()
            )
            is_same_side = not quantity.hedge or any(
                HEDGES.get(atom) == quantity.hedge for atom in measure.atoms
            )
            if around & spoken - {key} and is_same_unit and is_same_side:
                return key
    return None


def _future_key(tokens: list[Token], at: int, _: Table) -> str | None:
    """ "The next 30 days" is a plan's, and no column knows it."""
    quantity = tokens[at].quantity
    is_ahead = at > 0 and tokens[at - 1].word in ("next", "coming")
    is_time = quantity and quantity.unit and quantity.unit.family == "time"
    return "forecast" if is_ahead and is_time else None
