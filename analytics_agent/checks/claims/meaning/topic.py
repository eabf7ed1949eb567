"""What a figure is said to measure, and which columns that names best."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from analytics_agent.checks.claims.meaning import ranks, rows
from analytics_agent.checks.claims.meaning.clauses import Clause
from analytics_agent.checks.claims.meaning.ranks import Rank
from analytics_agent.checks.claims.meaning.relations import Difference, difference
from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.prose.periods import Period
from analytics_agent.checks.claims.prose.tokens import Token, keys_of
from analytics_agent.checks.claims.prose.words import ENTITIES, STATISTICS, knows
from analytics_agent.checks.claims.results.measures import FORMAL, UNSPECIFIC, Measure
from analytics_agent.checks.claims.results.table import Table
from analytics_agent.checks.claims.vocabulary import concepts

_COUNTABLE = ENTITIES | words.PEOPLE_KEYS | words.TRAITS
_SUBORDINATING = ("from", "across", "on", "in")
_ROLES = {"change", "total", "share", "rate", "count"}


@dataclass(frozen=True)
class Surroundings:
    """What is known of a sentence beyond the one result."""

    labels: frozenset[int] = frozenset()
    """Where it names a row or a filter's value of any cited result."""
    heard: frozenset[str] = frozenset()
    """The keys of the headings and introductions before it."""
    is_dated: bool = False
    """Whether those name a period."""
    span: Sequence[Period] = ()
    """The first and last dates of all the data, if a cited result has them."""


class Topic:
    """One figure's clause, read against one result."""

    def __init__(self, clause: Clause, table: Table, around: Surroundings) -> None:
        self.clause, self.table, self.around = clause, table, around
        self.quantity = clause.quantity

    @cached_property
    def selection(self) -> rows.Selection:
        return rows.select(self.clause, self.table)

    @cached_property
    def difference(self) -> Difference | None:
        return difference(self.clause)

    @cached_property
    def ranks(self) -> list[Rank]:
        return ranks.rank_claims(self.clause)

    @cached_property
    def nearest_rank(self) -> Rank | None:
        """Its own first rank, or else that of the nearest clause before it."""
        earlier = (rank for other in self.clause.earlier for rank in ranks.rank_claims(other))
        return self.ranks[0] if self.ranks else next(earlier, None)

    @cached_property
    def counts(self) -> bool:
        """Whether the figure is a number of things, as in "6,534 orders"."""
        noun = self.clause.noun[-1:]
        is_announced = any(token.word == "n" for token in self.clause.head[-1:])
        is_counted = any(token.rows or token.key in _COUNTABLE for token in noun)
        return self.quantity.is_bare and (is_counted or is_announced)

    @cached_property
    def subject(self) -> list[Token]:
        """Its own words and, if they name no measure, those of the like figure before it."""
        clause, own = self.clause, self.clause.own
        naming = words.MEASURES.union(
            words.TRAITS, *(measure.names - FORMAL - ENTITIES for measure in self.table.measures)
        )
        has_noun = self.counts or keys_of(clause.noun) & (ENTITIES | self.table.row_keys)
        # "Orders: 900", as a table's header puts it.
        if self.quantity.is_bare and self.quantity.is_whole and not clause.tail:
            has_noun = has_noun or keys_of(clause.head[-2:]) & ENTITIES - self.table.row_keys
        if clause.is_denominator or has_noun or keys_of(own) & naming:
            return own
        before = clause.sentence[: clause.sentence.index(clause.figure)][-2:-1]
        if clause.is_aside and self.quantity.kind == "plain" and keys_of(before) & naming:
            return [*own, *before]
        listed = [c for c in clause.later[:1] if not keys_of(c.head) and not keys_of(clause.tail)]
        for other in (*self._hosts, *listed):
            taken = [
                token
                for token in other.own
                if token.key in naming | ENTITIES or (token.negated and clause.is_aside)
            ]
            alike = other.quantity.is_like(self.quantity)
            is_host = taken or other.quantity.currencies
            if is_host and not other.is_denominator and (alike or self.quantity.kind != "plain"):
                if alike and not keys_of(own) & STATISTICS:
                    taken += [token for token in other.own if token.key in STATISTICS]
                return [*own, *taken]
        return [*own, *(token for token in clause.setting if token.key in naming)]

    @cached_property
    def _hosts(self) -> list[Clause]:
        """The clauses that it may continue: in "5M from 900 orders, up 4%" the 5M is up."""
        clause = self.clause
        main = [
            c
            for c in clause.earlier
            if not (c.earlier and c.preposition in _SUBORDINATING and c.noun)
        ]
        return main if self.difference and not clause.is_aside else clause.earlier

    @cached_property
    def near(self) -> frozenset[str]:
        return keys_of(self.subject)

    @cached_property
    def said(self) -> frozenset[str]:
        """Whatever the figure may lean on to say what its column is."""
        return self.near.union(*map(keys_of, self._other_scopes))

    @cached_property
    def _other_scopes(self) -> list[list[Token]]:
        clause = self.clause
        if clause.is_denominator:
            return []
        is_finished = self.counts or keys_of(clause.tail)
        continuing = takewhile(lambda other: not keys_of(other.head), clause.later)
        others = self._hosts if is_finished else (*self._hosts, *continuing)
        return [*(other.own for other in others), clause.setting, clause.remark]

    def denies(self, measure: Measure) -> frozenset[str]:
        """Its words that are the opposite of a column's: "on time" for `late`."""
        own = keys_of(self.clause.own)
        return frozenset() if "missing" in own else own & {*map(words.opposite, measure.names)}

    def names(self, measure: Measure) -> bool:
        return any(knows(measure.names, key) for key in self.said - FORMAL)

    def best_named(self, measures: list[Measure]) -> list[Measure]:
        """The columns that no other beats at matching the words, the nearest words first."""
        # "4.5 km, 23% more" is 23% more kilometres, unless it says otherwise.
        if self.quantity.kind != "plain" and not any(
            keys_of(self.clause.own) & m.names - FORMAL for m in measures
        ):
            for host in self._hosts[:1]:
                measures = [m for m in measures if m.percent or m.factor(host.quantity)] or measures
        # The money in "$5M from 900 orders" is no average per order.
        if self.quantity.currencies and not self.said & STATISTICS:
            named = self.near - FORMAL
            measures = [m for m in measures if not m.is_centre or m.names & named] or measures
        for keys in (self.near, *map(keys_of, self._other_scopes[:-1])):
            keys -= _ROLES
            measures = _unbeaten(
                {m: frozenset(k for k in keys if knows(m.names, k)) for m in measures}
            )
            measures = _unbeaten({m: keys & m.names for m in measures})
        # `sales` and `revenue` share a key, so between them the very word decides.
        stems = {words.stem(token.word) for token in self.subject}
        spelled = {m: len(stems.intersection(map(words.stem, m.atoms))) for m in measures}
        measures = [
            m
            for m in measures
            if all(spelled[m] >= spelled[o] for o in measures if o.alias == m.alias)
        ]
        # "Customers" means `customers` rather than `gold_customers`.
        whole = [m for m in measures if m.names & self.said and self._says_all_of(m)]
        measures = [
            m
            for m in measures
            if m in whole or not any(m.names & self.said <= o.names for o in whole)
        ]
        # Between `bill_mm` and `flipper_mm` the figure's value must not be what chooses.
        return [m for m in measures if len(measures) == 1 or self._tells(m)]

    def _tells(self, measure: Measure) -> bool:
        telling = measure.names - UNSPECIFIC - words.CONCEPT_KEYS - self.table.keys
        return not telling & measure.alias or any(is_said(key, self.said) for key in telling)

    def _says_all_of(self, measure: Measure) -> bool:
        return all(is_said(key, self.said) for key in measure.alias - UNSPECIFIC)


def is_said(key: str, said: frozenset[str]) -> bool:
    """Whether a key of the query is among a sentence's, or stands close enough to one."""
    is_lack = key in ("!", "missing") or (key[0] == "!" and key[1:] not in words.TRAITS)
    if is_lack and (
        "missing" in said or (key in ("!", "missing") and any(k[0] == "!" for k in said))
    ):
        return True
    # "Paid" says `revenue`, but only a narrow word such as "fee" says `freight`.
    others = said & concepts.NARROW if key in concepts.MARKED else said
    return key in said or any(key in concepts.RELATED.get(other, ()) for other in others)


def _unbeaten(matched: dict[Measure, frozenset[str]]) -> list[Measure]:
    distinct = set(matched.values())
    return [m for m, keys in matched.items() if not any(keys < other for other in distinct)]
