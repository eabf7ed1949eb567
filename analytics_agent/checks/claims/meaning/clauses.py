"""Divide a sentence among its figures."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from analytics_agent.checks.claims.meaning.context import edge
from analytics_agent.checks.claims.prose.quantities import Quantity
from analytics_agent.checks.claims.prose.tokens import Token, noun_phrase
from analytics_agent.checks.claims.vocabulary import listed, plain

_CONTRASTS = listed("while whereas but though although vs versus against compared")
_BREAKS = listed(", – — - ;")
_FILLERS = plain.ARTICLES | listed("( just only some")
_ASIDES = ({"("}, {",", "or"})
_RESTRICTING = listed("in for among during excluding")
_OF_A_PART = listed("them which whom including")
_ATTACHING = listed("of in for per on during from")


@dataclass(eq=False)
class Clause:
    """One figure, and the part of the sentence that is about it."""

    figure: Token
    head: list[Token]
    tail: list[Token] = field(default_factory=list)
    remark: list[Token] = field(default_factory=list)
    """What follows the tail after a comma: "…, well ahead of the rest"."""
    edge: str = ""
    """`>=` or `<=` if it is an end of "3–5" or "between 3 and 5"."""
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
        found = {token for clause in (*self.earlier, self, *self.later) for token in clause.tokens}
        return sorted(found, key=lambda token: token.start)

    @cached_property
    def scopes(self) -> list[list[Token]]:
        """Where to look for what the figure is about, in order."""
        # In "168 birds, 124 of them male" the 168 are not male.
        later = [clause for clause in self.later if not clause.says(*_OF_A_PART)]
        others = [clause.own for clause in (*self.earlier, *later)]
        return [self.own, *others, self.setting, self.remark]

    @property
    def preposition(self) -> str:
        """The word before the figure."""
        return next((t.word for t in reversed(self.head) if t.word not in _FILLERS), "")

    @property
    def is_aside(self) -> bool:
        return bool(self.head) and self.head[-1].word == "("

    @property
    def is_range(self) -> bool:
        varies = any(token.word in plain.RANGING for token in self.sentence)
        return bool(self.edge) or (varies and self.preposition in ("from", "to"))

    @property
    def is_upper_end(self) -> bool:
        return self.edge == "<=" or self.preposition == "to"

    @cached_property
    def base(self) -> list[Token]:
        """The "late orders" of "7% of late orders"."""
        return noun_phrase(self.tail[1:]) if self.tail and self.tail[0].word == "of" else []

    def groups(self, named: Collection[str]) -> set[str]:
        """The dimensions that narrow a share's base: the state in "7% of the orders in Texas".

        Where nothing else is named, as in "we take 7% of orders by card", that is the part.
        """
        phrase = self.tail[: _phrase_length(self.tail)] if self.base else []
        found = {name for token in phrase for name in token.rows}
        return found if {*named} - found else {name for token in self.base for name in token.rows}

    @cached_property
    def noun(self) -> list[Token]:
        """What the figure counts, or is a share of."""
        following = self.later[0] if self.later else None
        if following and following.is_denominator and not self.before(following.head[0]):
            return following.noun
        return self.base or noun_phrase(self.tail)

    def before(self, token: Token) -> list[Token]:
        """What stands between the figure and a later token."""
        return [other for other in self.tail if other.start < token.start]

    def after(self, *openers: str) -> list[Token]:
        """The noun phrases that follow any of these words."""
        own = self.own
        places = [at for at, token in enumerate(own) if token.word in openers]
        return [token for at in places for token in noun_phrase(own[at + 1 :])]

    def says(self, *wanted: str) -> bool:
        return any(token.word in wanted or token.key in wanted for token in self.own)


def split_clauses(tokens: list[Token], setting: list[Token]) -> list[Clause]:
    places = [at for at, token in enumerate(tokens) if token.quantity]
    if not places:
        return []
    owner = Clause(tokens[places[0]], tokens[: places[0]])
    clauses = [owner]
    for left, right in pairwise([*places, len(tokens)]):
        gap, clause = tokens[left + 1 : right], clauses[-1]
        clause.edge = edge(tokens, left)
        cut = _cut(clause, gap) if right < len(tokens) else len(gap)
        kept = cut if owner is clause else _own_length(clause, gap[:cut])
        clause.tail += gap[:kept]
        owner.tail += gap[kept:cut]
        if right < len(tokens):
            clause = Clause(tokens[right], gap[cut:])
            clauses.append(clause)
            leading = {token.word for token in clause.head} - plain.ARTICLES
            clause.is_denominator = leading - {"total", "out"} == {"of"}
            if not clause.is_denominator and (leading not in _ASIDES or owner.is_aside):
                owner = clause
    _open_with_denominator(clauses)
    for at, clause in enumerate(clauses):
        clause.earlier, clause.later = clauses[:at][::-1], clauses[at + 1 :]
        clause.setting = setting
        _split_remark(clause)
    return clauses


def _words(tokens: list[Token]) -> list[str]:
    """The dash of "January–March" joins, and so is no break."""
    joined = {a for a, b in pairwise(tokens) if a.end == b.start and b.is_mention}
    return [
        "" if token in joined and token.word in plain.THROUGH else token.word for token in tokens
    ]


def _cut(clause: Clause, gap: list[Token]) -> int:
    """Where the words between two figures stop being about the first."""
    words = _words(gap)
    pairs = list(pairwise([*words, ""]))
    for firsts, seconds in (
        ({";"}, None),
        (_BREAKS, _CONTRASTS | {"and"}),
        (_CONTRASTS, None),
        (_BREAKS, None),
    ):
        for at, (word, following) in enumerate(pairs):
            # In "and the best rating, 4.1" the comma only hands over to the figure.
            hands_over = (
                word == "," and "and" in words[:at] and {*words[at + 1 :]} <= {"at", "with"}
            )
            if word in firsts and (seconds is None or following in seconds) and not hands_over:
                return at
    closing = words.index(")") + 1 if ")" in words and "(" not in words[: words.index(")")] else 0
    if closing and clause.is_aside and (words[-1] == "(" or any(t.rows for t in gap[closing:])):
        return closing
    for at, word in enumerate(words):
        if word in ("and", "plus") and "between" not in words[:at]:
            return at
    for wanted in ("(", "from", "to", "than", "with", ":"):
        at = max((at for at, word in enumerate(words) if word == wanted), default=-1)
        rest = gap[at:]
        is_open = ")" not in words[at:] if wanted == "(" else not any(t.is_mention for t in rest)
        if at >= closing and is_open:
            return at
    return max(closing, _phrase_length(gap))


def _phrase_length(gap: list[Token]) -> int:
    """A figure's noun, and the places and times that follow it."""
    at = 0
    while at < len(gap):
        start = at + (gap[at].word in _ATTACHING)
        phrase = noun_phrase(gap[start:]) if start > at or at == 0 else []
        if not phrase or phrase[0].is_verb:
            break
        at = gap.index(phrase[-1]) + 1
    return at


def _own_length(clause: Clause, gap: list[Token]) -> int:
    """In "6,534 of 96,470 orders (7%) were late", "were late" goes back to 6,534."""
    if clause.is_denominator:
        is_only_verb = len(gap) == 1 and gap[0].word.endswith("ed")
        return 0 if is_only_verb else _phrase_length(gap)
    closing, own = (")", 1) if clause.is_aside else (",", 0)
    return next((at + own for at, token in enumerate(gap) if token.word == closing), len(gap))


def _open_with_denominator(clauses: list[Clause]) -> None:
    """In "Of 261 women, 197 lived" and "Deaths among the 582 were 24%", the first is the whole."""
    first = clauses[0]
    words = [token.word for token in first.head]
    opens = words in (["of"], ["out", "of"], ["among"], ["across"])
    follows = words[-2:-1] in (["of"], ["among"], ["across"]) and words[-1] in plain.ARTICLES
    if len(clauses) > 1 and first.quantity.is_bare and (opens or follows):
        first.is_denominator = True
        kept = _phrase_length(first.tail) if words[2:] else len(first.tail)
        clauses[1].head = [*first.head[:-2], *first.tail[kept:], *clauses[1].head]
        first.head, first.tail = first.head[-2:], first.tail[:kept]


def _split_remark(clause: Clause) -> None:
    """ "At 5M, toys led" has its subject after the comma, so nothing there is a remark."""
    has_subject = bool(clause.earlier) or any(t.is_content or t.rows for t in clause.head)
    for at, (word, following) in enumerate(pairwise([*_words(clause.tail), ""])):
        is_break = word in _BREAKS and following not in _RESTRICTING
        if word in plain.REMARKS or (
            is_break and (has_subject or any(t.is_verb for t in clause.tail[:at]))
        ):
            clause.tail, clause.remark = clause.tail[:at], clause.tail[at:]
            return
