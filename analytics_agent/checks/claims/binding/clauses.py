"""Divide a sentence among its figures."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from analytics_agent.checks.claims.binding.context import edge
from analytics_agent.checks.claims.prose.quantities import Quantity
from analytics_agent.checks.claims.prose.tokens import Token
from analytics_agent.checks.claims.vocabulary import comparing, listed, plain

_CONTRASTS = listed("while whereas but though although vs versus against compared")
_BREAKS = listed(", – — - ;")
_FILLERS = plain.ARTICLES | listed("( just only some")
_LIST_WORDS = listed(", and or vs versus against compared with to - – → ( )")


@dataclass(eq=False)
class Clause:
    """One figure, and the part of the sentence that is about it."""

    figure: Token
    head: list[Token]
    tail: list[Token] = field(default_factory=list)
    remark: list[Token] = field(default_factory=list)
    """What follows the tail after a comma: "…, well ahead of the rest"."""
    edge: str = ""
    """`>=` or `<=` if it is an end of a range."""
    is_denominator: bool = False
    earlier: list[Clause] = field(default_factory=list)
    """The sentence's other clauses, nearest first."""
    later: list[Clause] = field(default_factory=list)
    setting: list[Token] = field(default_factory=list)
    """The heading, lead-in or sentence that this one continues."""
    assigned: dict[str, Token] = field(default_factory=dict)
    """Its own among the rows that "A and B had 1 and 2" lists, by dimension."""

    @property
    def quantity(self) -> Quantity:
        assert self.figure.quantity
        return self.figure.quantity

    @property
    def own(self) -> list[Token]:
        return [*self.head, *self.tail]

    @property
    def tokens(self) -> list[Token]:
        return [*self.head, self.figure, *self.tail, *self.remark]

    @cached_property
    def sentence(self) -> list[Token]:
        found = {t for clause in (*self.earlier, self, *self.later) for t in clause.tokens}
        return sorted(found, key=lambda token: token.start)

    @property
    def scopes(self) -> list[list[Token]]:
        """Where to look for what the figure is about, in order."""
        others = [clause.own for clause in (*self.earlier, *self.later)]
        return [self.own, *others, self.setting, self.remark]

    @property
    def preposition(self) -> str:
        """The word before the figure."""
        return next((t.word for t in reversed(self.head) if t.word not in _FILLERS), "")

    @property
    def is_aside(self) -> bool:
        return bool(self.head) and self.head[-1].word == "("

    @cached_property
    def noun(self) -> list[Token]:
        """What the figure counts: "late orders" in "6,534 late orders" and "7% of late orders"."""
        tail = self.tail
        if (
            self.later
            and self.later[0].is_denominator
            and self.later[0].head[0].start < (tail or self.later[0].head)[0].end
        ):
            return self.later[0].noun
        if tail and tail[0].word == "of":
            tail = tail[1:]
        return noun_phrase(tail)

    def after(self, *openers: str) -> list[Token]:
        """The noun phrases that follow any of these words."""
        own = self.own
        places = [at for at, token in enumerate(own) if token.word in openers]
        return [token for at in places for token in noun_phrase(own[at + 1 :])]

    def says(self, *wanted: str) -> bool:
        return any(token.word in wanted or token.key in wanted for token in self.own)


def noun_phrase(tokens: list[Token]) -> list[Token]:
    """The noun phrase that the tokens open with, without its articles."""
    found: list[Token] = []
    for token in tokens:
        if not found and token.word in plain.ARTICLES:
            continue
        is_plural = (
            bool(found)
            and found[-1].text.endswith("s")
            and not found[-1].text.endswith(("ss", "'s", "’s"))
        )
        ends = (
            token.is_verb
            or token.word in comparing.MOVEMENTS
            or token.word in comparing.COMPARATIVES
        )
        if is_plural or (ends and found) or not (token.is_content or token.rows or token.period):
            break
        found.append(token)
        if token.word in ("men", "women", "people", "children") or token.text.lower() in (
            "men",
            "women",
        ):
            break
    return found


def split_clauses(
    tokens: list[Token], setting: list[Token], columns: frozenset[str]
) -> list[Clause]:
    """`columns` are the keys that name a column."""
    places = [at for at, token in enumerate(tokens) if token.quantity]
    if not places:
        return []
    clauses = [Clause(tokens[places[0]], tokens[: places[0]])]
    owner = clauses[0]
    for left, right in pairwise([*places, len(tokens)]):
        gap, clause = tokens[left + 1 : right], clauses[-1]
        clause.edge = edge(tokens, left)
        cut = _cut(clause, gap) if right < len(tokens) else len(gap)
        kept = _own_length(clause, gap[:cut]) if owner is not clause else cut
        clause.tail += gap[:kept]
        owner.tail += gap[kept:cut]
        if right < len(tokens):
            following = Clause(tokens[right], gap[cut:])
            leading = {token.word for token in following.head} - plain.ARTICLES
            is_total = all(
                t.key in ("total", "of", "out") or t.word in plain.ARTICLES for t in following.head
            )
            following.is_denominator = (
                "of" in leading and is_total and following.quantity.kind == "plain"
            )
            is_attached = following.is_denominator or (leading == {"("} and not owner.is_aside)
            clauses.append(following)
            owner = owner if is_attached else following
    _open_with_denominator(clauses)
    for at, clause in enumerate(clauses):
        clause.earlier, clause.later, clause.setting = (
            clauses[:at][::-1],
            clauses[at + 1 :],
            setting,
        )
        _split_remark(clause)
    for run in _runs(clauses):
        _deal_rows(run)
        _deal_columns(run, columns)
    return clauses


def _open_with_denominator(clauses: list[Clause]) -> None:
    """In "Of 261 women, 197 lived" and "Deaths among the 582 were 24%", the first is the whole."""
    first = clauses[0]
    words = [token.word for token in first.head]
    opens = words in (["of"], ["out", "of"], ["among"], ["across"])
    follows = words[-2:-1] in (["of"], ["among"]) and words[-1] in plain.ARTICLES
    if len(clauses) > 1 and first.quantity.is_bare and (opens or follows):
        first.is_denominator = True
        kept = _phrase_length(first.tail) if follows and words[2:] else len(first.tail)
        clauses[1].head = [*first.head[:-2], *first.tail[kept:], *clauses[1].head]
        first.head, first.tail = first.head[-2:], first.tail[:kept]


def _cut(clause: Clause, gap: list[Token]) -> int:
    """Where the words between two figures stop being about the first."""
    words = [token.word for token in gap]
    pairs = list(pairwise([*words, ""]))
    closing = words.index(")") + 1 if ")" in words and "(" not in words[: words.index(")")] else 0
    for is_cut in (
        lambda word, following: word == ";",
        lambda word, following: word in _BREAKS and following in _CONTRASTS | {"and"},
        lambda word, following: word in _CONTRASTS,
        lambda word, following: word in _BREAKS,
    ):
        if found := [at for at, pair in enumerate(pairs) if is_cut(*pair)]:
            return found[0]
    if closing and clause.is_aside and any(token.rows for token in gap[closing:]):
        return closing
    joints = [
        at
        for at, word in enumerate(words)
        if word in ("and", "plus") and "between" not in words[:at]
    ]
    if joints:
        return joints[0]
    for word in ("(", "from", "to", "than", "with", ":"):
        if word in words[closing:] and (word != "(" or ")" not in words[words.index(word) :]):
            at = len(words) - 1 - words[::-1].index(word)
            if word == "(" or not any(token.rows or token.period for token in gap[at:]):
                return at
    return max(closing, _phrase_length(gap))


def _phrase_length(gap: list[Token]) -> int:
    """A figure's noun, and the places and times that follow it."""
    at = 0
    while at < len(gap):
        start = at + (gap[at].word in ("of", "in", "for", "per", "on", "during", "from"))
        phrase = noun_phrase(gap[start:]) if start > at or at == 0 else []
        if not phrase or phrase[0].is_verb:
            break
        at = gap.index(phrase[-1]) + 1
    return at


def _own_length(clause: Clause, gap: list[Token]) -> int:
    """In "6,534 of 96,470 orders (7%) were late", "were late" goes back to 6,534."""
    words = [token.word for token in gap]
    if clause.is_denominator:
        return _phrase_length(gap)
    return words.index(")") + 1 if ")" in words else len(gap)


def _split_remark(clause: Clause) -> None:
    for at, token in enumerate(clause.tail):
        following = [t.word for t in clause.tail[at + 1 : at + 2]]
        restricts = following and following[0] in ("in", "for", "among", "during", "excluding")
        opens = not clause.earlier and not any(t.is_content or t.rows for t in clause.head)
        if token.word in plain.REMARKS or (token.word in _BREAKS and not restricts and not opens):
            clause.tail, clause.remark = clause.tail[:at], clause.tail[at:]
            return


def _runs(clauses: list[Clause]) -> Iterator[list[Clause]]:
    """Figures that are listed one after another, as in "4.29 vs 2.27"."""
    run = clauses[:1]
    for last, clause in pairwise(clauses):
        joined = all(token.word in _LIST_WORDS | {"from"} for token in clause.head)
        bare = not any(t.rows or t.period for t in last.tail) and len(last.tail) <= 2
        if joined and bare and not clause.is_aside and last.quantity.kind == clause.quantity.kind:
            is_new = clause.preposition == "from" and last.preposition != "to"
            if not is_new:
                run.append(clause)
                continue
        yield from [run] * (len(run) > 1)
        run = [clause]
    yield from [run] * (len(run) > 1)


def _deal_rows(run: list[Clause]) -> None:
    first, last = run[0], run[-1]
    hosts = [
        [*first.head, *last.tail, *last.remark],
        *(c.own for c in first.earlier),
        first.setting,
    ]
    order = run[::-1] if last.preposition == "from" else run
    for name in {name for host in hosts for token in host for name in token.rows or ()}:
        for host in hosts:
            mentions = [token for token in host if name in (token.rows or ())]
            if len(mentions) == len(run):
                around = mentions[0] in first.head and mentions[-1] not in first.head
                for clause, mention in zip(run if around else order, mentions, strict=True):
                    clause.assigned[name] = mention
            if mentions:
                break
    dates = [token for token in hosts[0] if token.period and not token.rows]
    if len(dates) == len(run):
        first.head = [token for token in first.head if token not in dates]
        last.tail = [token for token in last.tail if token not in dates]
        for clause, date in zip(order, dates, strict=True):
            clause.tail.append(date)


def _deal_columns(run: list[Clause], columns: frozenset[str]) -> None:
    groups: list[list[Token]] = [[]]
    for token in run[0].head:
        if token.word in (",", "and", "vs"):
            groups.append([])
        elif token.key in columns or token.word in comparing.SUPERLATIVES:
            groups[-1].append(token)
    groups = [group for group in groups if group]
    if len(groups) == len(run):
        for clause, group in zip(run[1:], groups[1:], strict=True):
            run[0].head = [token for token in run[0].head if token not in group]
            clause.head = [*group, *clause.head]
