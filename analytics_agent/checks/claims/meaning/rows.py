"""Which rows a figure is about. They follow from the words alone, never from its value."""

from dataclasses import dataclass
from functools import cached_property

from analytics_agent.checks.claims.meaning.clauses import Clause
from analytics_agent.checks.claims.prose.periods import PARTS
from analytics_agent.checks.claims.prose.tokens import Token
from analytics_agent.checks.claims.results.table import Table
from analytics_agent.checks.claims.vocabulary import comparing, listed, plain

PICKED = ""
"""The name under which rows are selected by their rank rather than by a label."""
_OTHERS = listed("other others rest elsewhere")
_EARLIER = listed("earlier previous prior before preceding ago")
_YEARLY = comparing.YEAR_ON_YEAR | {"year"}
_PASSED_OVER = plain.ARTICLES | listed("of in for with by on among")


@dataclass(frozen=True)
class Selection:
    named: dict[str, frozenset[int]]
    """The rows that the words allow, by dimension."""
    everything: frozenset[int]

    @cached_property
    def rows(self) -> frozenset[int]:
        if not self.named:
            return self.everything
        rows = frozenset.intersection(*self.named.values())
        return rows & self.everything or rows

    @property
    def times(self) -> list[str]:
        return [name for name in self.named if name in PARTS]

    def without(self, *names: str) -> "Selection":
        return Selection({n: r for n, r in self.named.items() if n not in names}, self.everything)

    def narrowed(self, name: str, rows: frozenset[int]) -> "Selection":
        return Selection({**self.named, name: rows}, self.everything)


def mentions(clause: Clause, *, inherit: bool = True) -> dict[str, list[Token]]:
    """For each dimension, its mentions in the nearest part of the sentence that has any."""
    found = {name: [token] for name, token in clause.assigned.items()}
    for scope in clause.scopes if inherit else [clause.own]:
        here: dict[str, list[Token]] = {}
        for token in scope:
            if token.rows and not (scope is clause.remark and is_other_side(token, scope)):
                # A word that two columns hold, as a city and its state can, means the first free.
                name = min(token.rows, key=lambda name: name in here)
                if all(other.rows[name] != token.rows[name] for other in here.setdefault(name, [])):
                    here[name].append(token)
        coarsest = min((PARTS.index(name) for name in found if name in PARTS), default=len(PARTS))
        for name, tokens in here.items():
            if name not in PARTS or PARTS.index(name) <= coarsest:
                found.setdefault(name, tokens)
    return found


def word_before(token: Token, tokens: list[Token]) -> str:
    """The preposition or comparing word that governs a mention."""
    before = [other for other in tokens if other.start < token.start]
    while before and (
        before[-1].word in _PASSED_OVER or (before[-1].period and not before[-1].rows)
    ):
        # "Higher in Texas" is said of Texas, unlike "higher than in Texas".
        if before.pop().word == "in" and before and before[-1].word in comparing.COMPARATIVES:
            return "in"
    if [other.word for other in before[-2:]] in (
        ["compared", "to"],
        ["relative", "to"],
        ["edges", "out"],
    ):
        before.pop()
    return before[-1].word if before else ""


def is_other_side(token: Token, tokens: list[Token]) -> bool:
    return word_before(token, tokens) in comparing.AGAINST


def select(clause: Clause, table: Table, *, inherit: bool = True) -> Selection:
    """The rows of a figure that states a level."""
    named = {
        name: _span(_meant(tokens, clause), name, clause.sentence, table)
        for name, tokens in mentions(clause, inherit=inherit).items()
    }
    selection = Selection(named, table.rows)
    if len(table.rows) > 1 and _is_baseline(clause):
        return baseline(clause, selection, table) or selection.narrowed(PICKED, frozenset())
    is_latest = clause.says("latest", "last", "final", "recent")
    moves = any(token.word in comparing.MOVEMENTS for token in clause.sentence)
    follows = any(other.preposition == "from" for other in clause.earlier[:1])
    is_end = clause.preposition == "to" and (moves or follows) and not clause.is_range
    if table.calendar.parts and not selection.times and (is_latest or is_end):
        return at_end(selection, table, -1)
    return selection


def _meant(tokens: list[Token], clause: Clause) -> list[Token]:
    """Which of several mentions in one dimension the figure is about."""
    sentence = clause.sentence
    # A figure in brackets is about the label just before it, unless that ends a list.
    before = sentence[: sentence.index(clause.figure)][-3:-1]
    if clause.is_aside and before[-1:] == tokens[-1:] and (before[0].word != "and" or clause.later):
        return tokens[-1:]
    # In "A cut it from 9 in B to 6", B is the 9's and A the 6's.
    start = next(
        (other for other in (clause, *clause.earlier) if other.preposition == "from"), None
    )
    if start and tokens[0] in start.head and tokens[-1] in start.tail:
        return tokens[-1:] if start is clause else tokens[:1]
    return [token for token in tokens if not is_other_side(token, sentence)] or tokens


def _span(tokens: list[Token], name: str, sentence: list[Token], table: Table) -> frozenset[int]:
    """The rows of a list, of "January to March", or of "since March"."""
    if not all(token.rows[name] for token in tokens):
        return frozenset()
    rows = frozenset().union(*(token.rows[name] for token in tokens))
    if name not in PARTS or not all(token in sentence for token in tokens):
        return rows
    order, at = table.calendar.order, sentence.index(tokens[0])
    opening = sentence[at - 1].word if at else ""
    low, high = min(map(order, rows)), max(map(order, rows))
    if len(tokens) == 2 and (opening == "between" or sentence[at + 1].word in plain.THROUGH):
        return frozenset(row for row in table.rows if low <= order(row) <= high)
    tests = {"since": low.__le__, "after": high.__lt__, "before": low.__gt__}
    if any(token.key == "total" for token in sentence):
        tests |= dict.fromkeys(("by", "until", "through"), high.__ge__)
    if opening in tests:
        return frozenset(row for row in table.rows if tests[opening](order(row)))
    return rows


def _is_baseline(clause: Clause) -> bool:
    """Whether the figure is the one set against the subject's: "up from 3M", "vs 2.3"."""
    own = mentions(clause, inherit=False)
    if clause.is_range or own.keys() & set(PARTS) or clause.assigned:
        return False
    if clause.says(*_EARLIER) or _says_others(clause):
        return True
    if clause.preposition == "from":
        moves = any(token.word in comparing.MOVEMENTS for token in clause.sentence)
        leads_on = any(other.preposition == "to" for other in clause.later[:1])
        return (moves or leads_on) and not any(token.is_mention for token in clause.tail)
    return not own and any(
        t.word in ("vs", "versus", "against", "compared") for t in clause.head[-3:]
    )


def _says_others(clause: Clause) -> bool:
    return any(token.word in _OTHERS for token in clause.own)


def at_end(selection: Selection, table: Table, end: int) -> Selection:
    """The first (0) or last (-1) period among the selected rows."""
    order = table.calendar.order
    moments = sorted(set(map(order, selection.rows))) or [()]
    rows = frozenset(row for row in selection.rows if order(row) == moments[end])
    return selection.narrowed(table.calendar.grain, rows)


def baseline(clause: Clause, subject: Selection, table: Table) -> Selection | None:
    """What an unnamed other side is: the period before the subject, or the other row."""
    if table.calendar.parts and not _says_others(clause):
        return (
            _period_before(clause, subject, table) if subject.times else at_end(subject, table, 0)
        )
    for name, rows in subject.named.items():
        rest = subject.narrowed(name, table.rows - rows)
        if table.is_complete and (len(rest.rows) == 1 or _says_others(clause)):
            return rest
    return None


def _period_before(clause: Clause, subject: Selection, table: Table) -> Selection | None:
    order, free = table.calendar.order, subject.without(*subject.times)
    moments = set(map(order, subject.rows))
    if "year" in table.calendar.parts and (clause.says(*_YEARLY) or subject.times == ["year"]):
        wanted = {(moment[0] - 1, *moment[1:]) for moment in moments}
    else:
        first = min(moments, default=())
        earlier = sorted(moment for moment in set(map(order, free.rows)) if moment < first)
        wanted = set(earlier[-len(moments) :])
    rows = frozenset(row for row in free.rows if order(row) in wanted)
    return free.narrowed(subject.times[0], rows) if rows else None
