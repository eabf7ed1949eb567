"""Which rows a figure is about. They follow from the words alone, never from its value."""

from dataclasses import dataclass

from analytics_agent.checks.claims.binding.clauses import Clause
from analytics_agent.checks.claims.prose.periods import PARTS
from analytics_agent.checks.claims.prose.tokens import Token
from analytics_agent.checks.claims.results.table import Table
from analytics_agent.checks.claims.vocabulary import comparing, listed, plain

_RANGE_WORDS = listed("to through until - –")
_EARLIER = listed("earlier previous prior before preceding ago other others rest")
_CONTRASTS = listed("vs versus against compared")


@dataclass(frozen=True)
class Selection:
    named: dict[str, frozenset[int]]
    """The rows that the words allow, by dimension."""
    everything: frozenset[int]

    @property
    def rows(self) -> frozenset[int]:
        if not self.named:
            return self.everything
        rows = frozenset.intersection(*self.named.values())
        return rows & self.everything or rows

    def without(self, *names: str) -> "Selection":
        return Selection({n: r for n, r in self.named.items() if n not in names}, self.everything)

    def with_(self, name: str, rows: frozenset[int]) -> "Selection":
        return Selection({**self.named, name: rows}, self.everything)


def mentions(clause: Clause, *, inherit: bool = True) -> dict[str, list[Token]]:
    """For each dimension, its mentions in the nearest part of the sentence that has any."""
    found = {name: [token] for name, token in clause.assigned.items()}
    for scope in clause.scopes if inherit else [clause.own]:
        here: dict[str, list[Token]] = {}
        for token in scope:
            # A word that two columns hold, as a city and its state can, means the first one free.
            names = list(token.rows or ())
            name = next((n for n in names if n not in here), names[0]) if names else None
            if name and not (scope is clause.remark and is_other_side(token, scope)):
                here.setdefault(name, []).append(token)
        has_time = found.keys() & set(PARTS)
        for name, tokens in here.items():
            finer = (
                name in PARTS and has_time and PARTS.index(name) > min(map(PARTS.index, has_time))
            )
            if not finer:
                found.setdefault(name, tokens)
    return found


def word_before(token: Token, tokens: list[Token]) -> str:
    """The preposition or comparing word that governs a mention."""
    skipped = plain.ARTICLES | {"of", "in", "for", "with", "by", "on", "among"}
    before = tokens[: tokens.index(token)] if token in tokens else []
    while before and (
        before[-1].word in skipped or (before[-1].period is not None and before[-1].rows is None)
    ):
        before.pop()
    if before[1:] and before[-1].word == "to" and before[-2].word in ("compared", "relative"):
        before.pop()
    return before[-1].word if before else ""


def is_other_side(token: Token, tokens: list[Token]) -> bool:
    return word_before(token, tokens) in comparing.AGAINST


def _rows(token: Token, name: str) -> frozenset[int]:
    return (token.rows or {})[name]


def select(clause: Clause, table: Table, *, inherit: bool = True) -> Selection:
    """The rows of a figure that states a level."""
    sentence, named = clause.sentence, {}
    found = mentions(clause, inherit=inherit)
    for name, tokens in found.items():
        # A figure in brackets is about the label just before it, unless that ends a list.
        before = sentence[
            max(0, sentence.index(clause.figure) - 3) : sentence.index(clause.figure) - 1
        ]
        if (
            clause.is_aside
            and before[-1:] == tokens[-1:]
            and (before[0].word != "and" or clause.later)
        ):
            tokens = tokens[-1:]
        tokens = [token for token in tokens if not is_other_side(token, sentence)] or tokens
        # In "A cut it from 9 in B to 6", B is the 9's and A the 6's.
        start = next((c for c in (clause, *clause.earlier) if c.preposition == "from"), None)
        if start and tokens[0] in start.head and tokens[-1] in start.tail:
            tokens = tokens[-1:] if start is clause else tokens[:1]
        named[name] = _span(tokens, name, sentence, table)
    selection = Selection(named, table.rows)
    if len(table.rows) > 1 and _is_baseline(clause):
        return baseline(clause, selection, table) or Selection({"": frozenset()}, table.rows)
    if table.calendar.parts and not named.keys() & set(PARTS):
        follows = clause.preposition == "to" and not is_range(clause)
        if follows or clause.says("latest", "last", "final", "recent"):
            return _at_end(selection, table, -1)
    return selection


def _is_baseline(clause: Clause) -> bool:
    """Whether the figure is the one set against the subject's: "up from 3M", "vs 2.3"."""
    own = mentions(clause, inherit=False)
    if is_range(clause) or own.keys() & set(PARTS) or clause.assigned:
        return False
    if clause.says(*_EARLIER):
        return True
    if clause.preposition == "from":
        moves = any(token.word in comparing.MOVEMENTS for token in clause.sentence)
        leads_on = any(other.preposition == "to" for other in clause.later[:1])
        return (moves or leads_on) and not any(token.rows for token in clause.tail)
    return not own and any(token.word in _CONTRASTS for token in clause.head[-3:])


def is_range(clause: Clause) -> bool:
    ranges = any(token.word[:4] in ("rang", "vari", "vary") for token in clause.sentence)
    return bool(clause.edge) or (ranges and clause.preposition in ("from", "to"))


def _span(tokens: list[Token], name: str, sentence: list[Token], table: Table) -> frozenset[int]:
    """The rows of a list, of "January to March", or of "since March"."""
    sets = [_rows(token, name) for token in tokens]
    if not all(sets):
        return frozenset()
    rows = frozenset().union(*sets)
    if name not in PARTS or not all(token in sentence for token in tokens):
        return rows
    order, at = table.calendar.order, sentence.index(tokens[0])
    opening = sentence[at - 1].word if at else ""
    low, high = min(map(order, rows)), max(map(order, rows))
    if len(tokens) == 2 and (opening == "between" or sentence[at + 1].word in _RANGE_WORDS):
        return frozenset(row for row in table.rows if low <= order(row) <= high)
    tests = {"since": lambda t: t >= low, "after": lambda t: t > high, "before": lambda t: t < low}
    if opening in tests:
        return frozenset(row for row in table.rows if tests[opening](order(row)))
    return rows


def _at_end(selection: Selection, table: Table, end: int) -> Selection:
    order = table.calendar.order
    moments = sorted(set(map(order, selection.rows))) or [()]
    rows = frozenset(row for row in selection.rows if order(row) == moments[end])
    return selection.with_("day", rows)


def baseline(clause: Clause, subject: Selection, table: Table) -> Selection | None:
    """What an unnamed other side is: the period before the subject, or the other row."""
    calendar = table.calendar
    times = [name for name in subject.named if name in PARTS]
    others = clause.says("other", "others", "rest")
    if calendar.parts and not others:
        if not times:
            return _at_end(subject, table, 0)
        moments = {calendar.order(row) for row in subject.rows}
        free = subject.without(*times)
        yearly = clause.says("yoy", "year", "year over year", "year on year")
        if (yearly or times == ["year"]) and "year" in calendar.parts:
            wanted = {(moment[0] - 1, *moment[1:]) for moment in moments}
        else:
            earlier = sorted({calendar.order(row) for row in free.rows} - moments)
            wanted = {*[m for m in earlier if m < min(moments, default=())][-len(moments) :]}
        rows = frozenset(row for row in free.rows if calendar.order(row) in wanted)
        return free.with_(times[0], rows) if rows else None
    for name, rows in subject.named.items():
        rest = subject.with_(name, table.rows - rows)
        if len(rest.rows) == 1 or (others and table.is_complete):
            return rest
    return None


def pair(clause: Clause, table: Table) -> tuple[Selection, Selection] | None:
    """The rows that a change, gap or multiple is about, and those that it is measured against."""
    sentence, found = clause.sentence, mentions(clause)
    subject = Selection(
        {name: _rows(tokens[0], name) for name, tokens in found.items()}, table.rows
    )
    for name, tokens in found.items():
        if len(tokens) == 1:
            tokens = _with_counterpart(tokens[0], name, clause)
        if len(tokens) < 2:
            continue
        is_base = [
            word_before(t, sentence) in comparing.AGAINST | {"from", "as", "over"} for t in tokens
        ]
        sides = [_rows(token, name) for token in tokens]
        if len(tokens) > 2:
            joined = [
                frozenset().union(*(s for s, b in zip(sides, is_base, strict=True) if b == base))
                for base in (False, True)
            ]
            sides = (
                [sides[0], frozenset().union(*sides[1:])]
                if is_base[1] and not is_base[0]
                else joined
            )
        elif is_base[0] != is_base[1]:
            sides = sides[::-1] if is_base[0] else sides
        elif name in PARTS and all(sides) and not _sets_against(tokens[1], clause):
            sides.sort(key=lambda rows: table.calendar.order(min(rows)), reverse=True)
        return subject.with_(name, sides[0]), subject.with_(name, sides[1])
    if table.calendar.parts:
        times = [name for name in found if name in PARTS]
        if times and word_before(found[times[0]][0], sentence) in comparing.AGAINST | {
            "from",
            "since",
            "over",
        }:
            return _at_end(subject.without(*times), table, -1), subject
        if not times:
            return _at_end(subject, table, -1), _at_end(subject, table, 0)
    if not found and len(table.rows) == 2 and clause.says("gap", "difference"):
        first, second = (subject.with_("", frozenset([row])) for row in table.rows)
        return first, second
    base = baseline(clause, subject, table)
    if base and len(found) == 1 and is_other_side(next(iter(found.values()))[0], sentence):
        return base, subject
    return (subject, base) if base else None


def _sets_against(token: Token, clause: Clause) -> bool:
    """Whether a period ends "… twice that of 2018", which makes it the base even if it is later."""
    tail = (
        [t.word for t in clause.tail[: clause.tail.index(token)]] if token in clause.tail else None
    )
    return tail is not None and not {"between", "from", "to", "in", "and"} & set(tail)


def _with_counterpart(token: Token, name: str, clause: Clause) -> list[Token]:
    """The other row of "2018 brought 7M, up 137% on 2017" or "from 3M in 2017 to 7M in 2018"."""
    sentence = clause.sentence
    rows = _rows(token, name)
    others = [t for t in sentence if name in (t.rows or ()) and _rows(t, name) != rows]
    comparing_words = comparing.AGAINST | {"from", "as", "over"}
    is_base = word_before(token, sentence) in comparing_words or (
        token in clause.tail and _sets_against(token, clause)
    )
    if is_base and (before := [t for t in others if t.start < token.start]):
        return [before[-1], token]
    if token not in clause.own and len({_rows(t, name) for t in others}) == 1:
        return sorted([others[0], token], key=lambda t: t.start)
    has_base = any(
        c.preposition in ("from", "than") and others[:1] and others[0] in c.own
        for c in clause.later[:1]
    )
    return [token, others[0]] if has_base or (is_base and others) else [token]
