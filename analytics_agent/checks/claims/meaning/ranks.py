"""What "largest", "top 3" and "ranks second" say, and the order of rows that they speak of."""

from dataclasses import dataclass, replace

from analytics_agent.checks.claims.meaning.clauses import Clause
from analytics_agent.checks.claims.meaning.relations import direction
from analytics_agent.checks.claims.meaning.rows import is_other_side
from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.prose.tokens import Token, keys_of, noun_phrase
from analytics_agent.checks.claims.results.measures import FORMAL, Measure
from analytics_agent.checks.claims.results.table import Table
from analytics_agent.checks.claims.vocabulary import comparing, listed

_PLACES = listed("place position spot")
_PHRASE_ENDS = listed(", ( : with at and")
_GROUPS = words.GROUPS | words.keys("day week month quarter year")
_ANONYMOUS = words.keys("name title label")
_RANKING = words.MEASURES | words.TRAITS | {"change"}
_BY_PRICE = listed("expensive priciest cheapest")
_AMONG_THE_FIRST = 3


@dataclass(frozen=True)
class Rank:
    token: Token
    word: str
    """The superlative; for "ranks second" it is implied."""
    places: range
    """Counted from 0."""
    after: list[Token]
    """The words that follow, which say by what."""
    among: int | None = None
    """The 10 of "the highest price among the top 10"."""

    def sign(self, measure: Measure) -> int:
        sign = direction(self.word, measure, comparing.SUPERLATIVES)
        falls = any(comparing.MOVEMENTS.get(token.word) == -1 for token in self.after[:2])
        return -sign if measure.is_change and falls != measure.is_fall else sign

    def fits_extreme(self, measure: Measure) -> bool:
        """Whether it asks for what a `max` or `min` column holds."""
        end = "max" if self.sign(measure) > 0 else "min"
        return self.places == range(1) and end in measure.names


def rank_claims(clause: Clause) -> list[Rank]:
    """Its own and, in "the largest are A (9) and B (7)", that of the list it stands in."""
    members = [*reversed(clause.earlier), clause, *clause.later]
    inner = [token for member in members[1:] for token in member.head]
    is_list = members[1:] and all(any(token.rows for token in member.head) for member in members)
    spoken = {token.word for token in clause.sentence}
    if not (is_list or all(member.assigned for member in members)) or keys_of(inner):
        return _own_ranks(clause)
    leading, trailing = _own_ranks(members[0]), _own_ranks(members[-1])
    if "followed" in spoken and clause.earlier:
        return [replace(r, places=range(r.places.start + len(clause.earlier) + 1)) for r in leading]
    is_plural = not spoken.isdisjoint({"are", "were", "have"})
    shared = [
        r for r in (*leading, *trailing) if r.token.count or (is_plural and r.places == range(1))
    ]
    return [replace(r, places=range(r.token.count or len(members))) for r in shared] or _own_ranks(
        clause
    )


def _own_ranks(clause: Clause) -> list[Rank]:
    tokens, found = clause.tokens, []
    for at, token in enumerate(tokens):
        before, after = tokens[max(0, at - 3) : at], tokens[at + 1 :]
        if token.word in comparing.SUPERLATIVES and not _is_idle(token, after, clause):
            found.append(Rank(token, token.word, _places(token, before), after))
        elif (place := _ordinal(token)) and _is_place(after):
            found.append(Rank(token, "highest", range(place - 1, place), after))
        elif token.word == "last" and _is_place(after) and any(t.is_verb for t in before):
            found.append(Rank(token, "lowest", range(1), after))
    for field in found if found[1:] else ():
        if field.token.count and field.word == "top" and _is_field(field.token, tokens):
            return [replace(rank, among=field.token.count) for rank in found if rank is not field]
    return found


def _is_field(token: Token, tokens: list[Token]) -> bool:
    before = [other.word for other in tokens[: tokens.index(token)]][-2:]
    return before in (["of", "the"], ["among", "the"], ["in", "the"], ["within", "the"])


def _ordinal(token: Token) -> int:
    return int(token.key) if token.key.isdecimal() and not token.word.isdecimal() else 0


def _is_place(after: list[Token]) -> bool:
    if after and after[0].word in comparing.SUPERLATIVES:
        return False
    return not after or not after[0].is_content or after[0].word in _PLACES


def _places(token: Token, before: list[Token]) -> range:
    spoken = [other.word for other in before]
    if token.count:
        return range(token.count)
    if spoken[-3:-1] == ["one", "of"] or "among" in spoken[-2:]:
        return range(_AMONG_THE_FIRST)
    place = max([1, *map(_ordinal, before[-1:])])
    return range(place - 1, place)


def _is_idle(token: Token, after: list[Token], clause: Clause) -> bool:
    """Whether it ranks nothing, or ranks another row than the figure's."""
    if after and token.word == "most" and after[0].word == "recent":
        return True
    if token.word in comparing.COMPARATIVES:
        return any(other.rows and is_other_side(other, [token, *after]) for other in after)
    if any(t.rows and t.start < token.start and is_other_side(t, clause.tail) for t in clause.tail):
        return True
    return token in clause.remark and any(t.rows for t in clause.remark if t.start < token.start)


def ranked_by(rank: Rank, measure: Measure, table: Table) -> list[Measure]:
    """The columns that a superlative may be about: the one named, or else the figure's own."""
    phrase = [rank.token]
    for token in rank.after:
        if token.quantity or token.word in _PHRASE_ENDS or (token.is_verb and phrase[1:]):
            break
        phrase.append(token)
    if (
        "total" in measure.operations
        and measure.is_additive
        and any(token.word in _BY_PRICE for token in phrase)
    ):
        return [m for m in table.measures if m.is_money and not m.is_additive and not m.percent]
    said = keys_of(phrase) - (FORMAL - {"change"}) - table.keys
    if said - {rank.token.key} == {"sell"} and rank.word in ("best", "top", "biggest"):
        # By units or by money, but by no average.
        sales = [m for m in table.measures if m.is_additive and words.knows(m.names, "sell")]
        return sales or [measure]
    matched = {
        m: (len(m.names & said), sum(words.knows(m.names, k) for k in said)) for m in table.measures
    }
    if (most := max(matched.values())) > (0, 0):
        best = [m for m, matches in matched.items() if matches == most]
        return [measure] if measure in best else best
    if not all(words.knows(measure.lexicon, key) for key in said & _RANKING):
        return []
    # "The largest state has a mean delay of 8 days" ranks by a size.
    if (
        rank.word in comparing.SIZES
        and not measure.is_additive
        and keys_of(phrase[1:2]) & table.keys
    ):
        return [m for m in table.measures if m.is_additive] or [measure]
    return [measure]


def standings(rank: Rank, by: Measure, rows: frozenset[int], table: Table) -> list[int]:
    """The rows from first place on; none if a LIMIT may have cut the first ones off."""
    sign = rank.sign(by)
    if rank.among:
        if rank.among > len(table.rows) or not any(table.starts_at(m, 1) for m in table.measures):
            return []
        rows &= frozenset(range(rank.among))
    elif not (len(table.rows) > 1 if table.is_complete else table.starts_at(by, sign)):
        return []
    values = {row: value for row in sorted(rows) if (value := by.values[row]) is not None}
    return sorted(values, key=lambda row: -sign * values[row])


def is_of_rows(rank: Rank, table: Table) -> bool:
    """Whether the rows are what is ranked: "the top seller" is none of five categories."""
    noun = keys_of(noun_phrase(rank.after)[-1:]) & (words.ENTITIES | _GROUPS)
    measured = frozenset().union(*(measure.names for measure in table.measures))
    # Rows that are called only `name` may be of anything that the query reads.
    is_anonymous = not (noun & _GROUPS and table.keys & _GROUPS) and any(
        dimension.keys & _ANONYMOUS for dimension in table.dimensions
    )
    known = table.lexicon if is_anonymous else table.keys
    is_quantity = rank.word in ("most", "fewest", "least", "highest", "lowest") and noun <= measured
    return is_quantity or all(words.knows(known, key) for key in noun)


def is_rankable(rank: Rank, measure: Measure, table: Table) -> bool:
    """Whether the result settles the rank by this very column."""
    has_order = len(table.rows) > 1 and standings(rank, measure, table.rows, table)
    return bool(has_order) and measure in ranked_by(rank, measure, table)


def pick(rank: Rank, measure: Measure, rows: frozenset[int], table: Table) -> frozenset[int]:
    """The rows that a superlative picks where the sentence names none."""
    for by in ranked_by(rank, measure, table)[:1]:
        order = standings(rank, by, rows, table)
        if len(order) >= rank.places.stop:
            return frozenset(order[rank.places.start : rank.places.stop])
    return frozenset()
